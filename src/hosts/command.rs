//! What `run` needs to know of a host's command line.

use std::ffi::OsString;

pub struct Command {
    /// The names that the program is installed under.
    pub programs: &'static [&'static str],
    /// Why the hooks will not see the budget under these arguments, if they will not.
    pub obstacle: fn(&Arguments) -> Option<&'static str>,
    /// The words, any one of which makes it run without a person at the terminal.
    pub headless: &'static [&'static str],
    /// The arguments that go on with a conversation, given the first launch's and the conversation's id.
    pub resume: fn(Arguments, &str) -> Arguments,
    /// Whether it can resume a conversation in which the model never answered.
    pub resumes_unanswered: bool,
    /// Flags that limit what one launch may spend.
    pub spending_caps: &'static [&'static str],
}

/// The words after the program's name.
#[derive(Clone, Debug, PartialEq)]
pub struct Arguments(pub Vec<OsString>);

impl Arguments {
    /// Whether one of these words stands before any `--`. A flag also counts as `--flag=value`.
    pub fn has_any(&self, words: &[&str]) -> bool {
        self.0[..self.end_of_flags()].iter().any(|argument| is_one_of(argument, words))
    }

    /// Takes out flags that have no value.
    pub fn without_switches(mut self, flags: &[&str]) -> Arguments {
        self.0.extract_if(..self.end_of_flags(), |argument| is_one_of(argument, flags)).for_each(drop);
        self
    }

    /// Takes out flags, each with the value that follows it, if one does.
    pub fn without_options(mut self, flags: &[&str]) -> Arguments {
        while let Some(at) = self.0[..self.end_of_flags()].iter().position(|argument| is_one_of(argument, flags)) {
            let is_joined = self.0.remove(at).as_encoded_bytes().contains(&b'=');
            if !is_joined && self.0.get(at).is_some_and(|next| !next.as_encoded_bytes().starts_with(b"-")) {
                self.0.remove(at);
            }
        }
        self
    }

    /// Adds words after the last flag, and before any `--`.
    pub fn with(mut self, words: &[&str]) -> Arguments {
        let at = self.end_of_flags();
        self.0.splice(at..at, words.iter().map(OsString::from));
        self
    }

    fn end_of_flags(&self) -> usize {
        self.0.iter().position(|argument| argument == "--").unwrap_or(self.0.len())
    }
}

fn is_one_of(argument: &OsString, words: &[&str]) -> bool {
    let argument = argument.to_string_lossy();
    let name = argument.split_once('=').map(|(name, _)| name).filter(|name| name.starts_with('-'));
    words.contains(&name.unwrap_or(&argument))
}
