//! The values that make a host run a command, as its server or as a hook.

use std::{collections::BTreeMap, path::Path};

use serde_json::{Value, json};

use crate::{
    hosts::{
        Host,
        settings::{Entry, Hooks, Layout, Rewrites, Server},
    },
    platform,
    text::{excerpt, printable},
};

pub const VARIABLE_WARNING: &str = "A path here holds $ or {, which the host may replace as a variable. \
                                    If the server does not start, choose a path with neither.";

pub const TRUST_STEP: &str =
    "Start codex and trust the new hooks when it asks. Until then, `codex exec` skips them silently.";

/// How the user spelled some words, with the host's variables, by what they mean.
pub type Spellings = BTreeMap<String, String>;

/// A path as a word of a command.
pub fn word(path: &Path) -> Result<&str, String> {
    let text = path.to_str().filter(|text| printable(text).eq(text.chars()));
    text.ok_or_else(|| {
        let path = excerpt(&path.to_string_lossy());
        format!("the path '{path}' is not printable Unicode, so it cannot go into a host's settings")
    })
}

fn looks_like_variable(word: &str) -> bool {
    word.contains(['$', '{'])
}

impl Server {
    pub fn shell_reads_lone_command(&self) -> bool {
        self.rewrites == Rewrites::VariablesAndLoneCommands && platform::EXEC_SHELL.is_some()
    }

    /// Whether the host would run something else than these words.
    pub fn would_alter(&self, words: &[&str], spellings: &Spellings) -> bool {
        match (&self.rewrites, words) {
            (Rewrites::Nothing, _) => false,
            (_, [binary]) if self.shell_reads_lone_command() => platform::command_line(words) != *binary,
            _ => words.iter().any(|word| looks_like_variable(word) && !spellings.contains_key(*word)),
        }
    }

    /// What to register so that these words are run: through a shell, if the host would alter them.
    pub fn spell(&self, words: &[&str], spellings: &Spellings) -> Vec<String> {
        match platform::EXEC_SHELL.filter(|_| self.would_alter(words, spellings)) {
            Some(shell) => vec![shell.into(), "-c".into(), format!("exec {}", platform::command_line(words))],
            None => words.iter().map(|&word| spellings.get(word).map_or(word, String::as_str).into()).collect(),
        }
    }
}

impl Entry {
    pub fn value(&self, words: &[String]) -> Value {
        match self {
            Entry::Plain => json!({"command": words[0], "args": words[1..]}),
            Entry::Stdio => json!({"type": "stdio", "command": words[0], "args": words[1..]}),
            Entry::Local => json!({"type": "local", "command": words}),
        }
    }

    pub fn environment_key(&self) -> &'static str {
        if matches!(self, Entry::Local) { "environment" } else { "env" }
    }
}

/// The command that a host runs at each event.
pub struct HookCommand<'a> {
    pub binary: &'a Path,
    pub host: &'a Host,
    pub state_folder: &'a Path,
    pub zone: Option<&'a str>,
    pub tells_time: bool,
    /// What the host puts before the names of our tools, if the hook is to approve them.
    pub approved_prefix: Option<&'a str>,
}

impl<'a> HookCommand<'a> {
    pub fn words(&self) -> Result<Vec<&'a str>, String> {
        let mut words =
            vec![word(self.binary)?, "hook", "--host", self.host.name, "--state-dir", word(self.state_folder)?];
        words.extend(self.zone.into_iter().flat_map(|zone| ["--local-timezone", zone]));
        words.extend(self.tells_time.then_some("--clock"));
        words.extend(self.approved_prefix.into_iter().flat_map(|prefix| ["--approve", prefix]));
        Ok(words)
    }
}

impl Hooks {
    /// Every member that says what a hook runs, in any of the forms.
    pub const COMMAND_KEYS: [&str; 6] = ["command", "bash", "powershell", "exec", "args", "shell"];

    /// One hook. On Windows it skips the shell where it can, since PowerShell takes a third of a second to start.
    pub fn value(&self, words: &[&str]) -> Value {
        let line = platform::command_line(words);
        let is_direct = !words.iter().any(|word| looks_like_variable(word));
        match (&self.layout, platform::QUOTES_FOR_POWERSHELL) {
            (Layout::Grouped { takes_args: true }, true) if is_direct => {
                json!({"type": "command", "command": words[0], "args": words[1..]})
            }
            (Layout::Grouped { takes_args: true }, true) => {
                json!({"type": "command", "command": line, "shell": "powershell"})
            }
            (Layout::Grouped { .. }, _) => json!({"type": "command", "command": line}),
            (Layout::Flat, true) => json!({"type": "command", "exec": words[0], "args": words[1..]}),
            (Layout::Flat, false) => json!({"type": "command", "bash": line}),
        }
    }

    /// One hook, as an item of an event's list.
    pub fn item(&self, words: &[&str]) -> Value {
        match self.layout {
            Layout::Grouped { .. } => json!({"hooks": [self.value(words)]}),
            Layout::Flat => self.value(words),
        }
    }
}
