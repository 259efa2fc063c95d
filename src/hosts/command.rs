//! What `run` needs to know of a host's command line.

pub struct Command {
    /// The program's name.
    pub program: &'static str,
    /// Given the arguments: why the hooks will not see the budget, if they will not.
    pub obstacle: fn(&[String]) -> Option<&'static str>,
}

pub fn has_any(arguments: &[String], words: &[&str]) -> bool {
    arguments.iter().any(|argument| words.contains(&argument.as_str()))
}
