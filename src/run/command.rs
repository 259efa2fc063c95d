//! The command that `run` was given, and what is known of it if it is an agent host.

use std::{ffi::OsString, path::Path};

use crate::{
    hosts::{
        HOSTS, Host,
        command::{Arguments, Command},
    },
    text::excerpt,
};

pub struct CommandLine {
    pub program: OsString,
    pub arguments: Arguments,
}

impl CommandLine {
    pub fn host(&self) -> Option<(&'static Host, &'static Command)> {
        let name = Path::new(&self.program).file_stem()?;
        known_commands().find(|(_, command)| command.programs.iter().any(|program| name == *program))
    }

    /// Each launch would start such a cap anew, so a run that resumes could spend it many times over.
    pub fn spending_cap(&self) -> Option<&'static str> {
        // Another program, such as a shell, may hold a host's whole command line in one argument.
        let split =
            |argument: &OsString| argument.to_string_lossy().split_whitespace().map(OsString::from).collect::<Vec<_>>();
        let words = match self.host() {
            Some(_) => self.arguments.clone(),
            None => Arguments(self.arguments.0.iter().flat_map(split).filter(|word| word != "--").collect()),
        };
        let mut caps = known_commands().flat_map(|(_, command)| command.spending_caps).copied();
        caps.find(|cap| words.has_any(&[cap]))
    }

    pub fn is_interactive_host(&self) -> bool {
        self.host().is_some_and(|(_, command)| !self.arguments.has_any(command.headless))
    }

    /// The arguments of a later launch. A known host goes on with its conversation, and anything else runs as it was.
    pub fn arguments_to_resume(&self, session: Option<&str>, has_answered: bool) -> Arguments {
        // The id came from outside, and must not pass for a flag.
        let session = session.filter(|id| id.starts_with(char::is_alphanumeric) && excerpt(id) == *id);
        match self.host().zip(session) {
            Some(((_, command), session)) if has_answered || command.resumes_unanswered => {
                (command.resume)(self.arguments.clone(), session)
            }
            _ => self.arguments.clone(),
        }
    }
}

fn known_commands() -> impl Iterator<Item = (&'static Host, &'static Command)> {
    HOSTS.iter().filter_map(|host| Some((host, host.hooks.as_ref()?.command.as_ref()?)))
}
