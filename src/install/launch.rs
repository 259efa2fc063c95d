//! Tells whether a command in a host's settings runs this program, and how.

use std::{
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
};

use serde_json::Value;

use super::{PROGRAM, entry::Spellings};
use crate::{
    clock::Database,
    hosts::{
        folders,
        settings::{Hooks, Rewrites, Server},
    },
    platform::{self, installing::FOLLOWS_XDG},
    shell,
};

/// Programs that run the next program named, and their subcommands.
const RUNNERS: [&str; 13] =
    ["exec", "env", "cmd", "/c", "uvx", "uv", "tool", "run", "pipx", "npx", "bunx", "pnpm", "dlx"];
/// Those of their flags that take a value.
const RUNNER_OPTIONS: [&str; 9] =
    ["--from", "--spec", "--package", "-p", "--python", "--with", "--index", "--find-links", "--registry"];

/// A command that runs this program. Its words are what they mean, with variables replaced.
#[derive(Clone, Default)]
pub struct Launch {
    /// Such as `uvx` and its flags.
    pub runner: Vec<String>,
    pub program: String,
    pub args: Vec<String>,
    pub environment: BTreeMap<String, String>,
    pub spellings: Spellings,
    /// It is one part of a longer shell command, which is the user's own work.
    pub is_embedded: bool,
}

impl Launch {
    pub fn of_server(entry: &Value, server: &Server) -> Option<Launch> {
        let meant = |word: &str| if server.rewrites == Rewrites::Nothing { word.into() } else { shell::expand(word) };
        let written = strings(entry, &["command", "args"]);
        let words: Vec<String> = written.iter().map(|word| meant(word)).collect();
        let mut launch = match &written[..] {
            [program, flag, line] if name(program).ends_with("sh") && ["-c", "-lc"].contains(&&**flag) => {
                Launch::of_line(line)?
            }
            [line] if server.shell_reads_lone_command() => Launch::of_line(line)?,
            _ => Launch { spellings: words.iter().cloned().zip(written).collect(), ..Launch::of_words(&words)? },
        };
        for (name, value) in entry[server.entry.environment_key()].as_object().into_iter().flatten() {
            launch.environment.entry(name.clone()).or_insert_with(|| meant(value.as_str().unwrap_or_default()));
        }
        Some(launch)
    }

    pub fn of_hook(hook: &Value) -> Option<Launch> {
        let launch = if hook.get("args").is_some() {
            let words = strings(hook, &["exec", "command", "args"]);
            Launch::of_words(&words.iter().map(|word| shell::expand(word)).collect::<Vec<_>>())
        } else {
            strings(hook, &Hooks::COMMAND_KEYS).iter().find_map(|line| Launch::of_line(line))
        };
        launch.filter(|launch| launch.args.iter().any(|word| word == "hook"))
    }

    fn of_line(line: &str) -> Option<Launch> {
        let commands = shell::commands(line);
        Some(Launch { is_embedded: commands.len() > 1, ..commands.iter().find_map(|words| Launch::of_words(words))? })
    }

    /// Our name as an argument of another program, such as a folder to serve, does not count.
    fn of_words(words: &[String]) -> Option<Launch> {
        let own_name = env::current_exe().ok().map(|path| name(&path.to_string_lossy()));
        let (mut launch, mut words) = (Launch::default(), words.iter());
        while let Some(word) = words.next() {
            let assignment = word.split_once('=').filter(|(it, _)| it.chars().all(|c| c.is_alphanumeric() || c == '_'));
            if let Some((name, value)) = assignment {
                launch.environment.insert(name.into(), value.into());
            } else if RUNNER_OPTIONS.contains(&&**word) {
                launch.runner.extend([word.clone(), words.next()?.clone()]);
            } else if word.starts_with('-') || RUNNERS.contains(&&**word) || RUNNERS.contains(&&*name(word)) {
                launch.runner.extend(Some(word.clone()).filter(|word| word != "exec"));
            } else {
                let is_ours = name(word).split(['@', '=']).next() == Some(PROGRAM) || Some(name(word)) == own_name;
                return is_ours.then(|| Launch { program: word.clone(), args: words.cloned().collect(), ..launch });
            }
        }
        None
    }

    pub fn words(&self) -> Vec<&str> {
        self.runner.iter().chain([&self.program]).chain(&self.args).map(String::as_str).collect()
    }

    /// The arguments, each flag with its value.
    pub fn flags(&self) -> impl Iterator<Item = (&str, &[String])> {
        let groups = self.args.chunk_by(|_, next| !next.starts_with("--") && next != "hook");
        groups.map(|group| (group[0].split('=').next().unwrap_or_default(), group))
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags().any(|(name, _)| name == flag)
    }

    pub fn value_of(&self, flag: &str) -> Option<&str> {
        let (_, group) = self.flags().find(|(name, _)| *name == flag)?;
        group[0].split_once('=').map(|(_, value)| value).or(group.get(1).map(String::as_str))
    }

    /// The arguments but for these flags.
    pub fn args_without(&self, flags: &[&str]) -> Vec<String> {
        self.flags().filter(|(name, _)| !flags.contains(name)).flat_map(|(_, group)| group.to_vec()).collect()
    }

    /// Where it keeps timers, if on disk. It may or may not inherit the user's variables.
    pub fn state_folder(&self, inherits_environment: bool) -> Option<PathBuf> {
        if let Some(folder) = self.value_of("--state-dir").map(Path::new) {
            return folders::expand_home(folder);
        }
        let home = match self.environment.get("XDG_STATE_HOME") {
            Some(chosen) if FOLLOWS_XDG => chosen.into(),
            None if FOLLOWS_XDG && !inherits_environment => folders::home().join(".local/state"),
            _ => platform::state_home()?,
        };
        (self.has("--persist") || self.has("hook")).then(|| home.join(PROGRAM))
    }

    /// The local zone that its arguments or its own variables choose.
    pub fn zone(&self) -> Option<&str> {
        let variable = |name| self.environment.get(name).map(String::as_str).filter(|value| !value.is_empty());
        let system = || Some(variable("TZ")?.trim_start_matches(':')).filter(|it| Database::newest().get(it).is_some());
        self.value_of("--local-timezone").or(variable("LOCAL_TIMEZONE")).or_else(system)
    }
}

/// A program's name, without its folder or what Windows adds.
fn name(program: &str) -> String {
    let name = program.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    name.trim_end_matches(".exe").trim_end_matches(".cmd").into()
}

/// The strings under these keys, alone or in lists.
fn strings(object: &Value, keys: &[&str]) -> Vec<String> {
    let values = keys.iter().filter_map(|key| object.get(key));
    let values = values.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    values.filter_map(Value::as_str).map(String::from).collect()
}
