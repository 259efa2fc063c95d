//! Where and how a host is told of the server and the hook, as data. `setup`, `install`, `uninstall` and `doctor` all
//! work from this.

use std::path::PathBuf;

use serde_json::Value;

use super::{adapter::Adapter, command::Command};

pub struct Server {
    pub entry: Entry,
    pub rewrites: Rewrites,
    pub by_hand: ByHand,
}

pub enum Entry {
    /// `command`, `args` and `env`.
    Plain,
    /// The same, with `"type": "stdio"`.
    Stdio,
    /// `Plain`, with the members of this object, unless the user has given them other values.
    PlainWith(fn() -> Value),
    /// `"type": "local"`, all words in `command`, and `environment`.
    Local,
}

/// What a host does to a command before it runs it.
#[derive(PartialEq)]
pub enum Rewrites {
    Nothing,
    /// It replaces `$NAME`, `${NAME}` or `{env:NAME}`, and has no escape for that.
    Variables,
    /// It also hands a command that has no arguments to the shell, unquoted.
    VariablesAndLoneCommands,
}

/// How a user registers a server without `install`.
pub enum ByHand {
    /// By the host's own command, given the server's words.
    Run(for<'a> fn(&[&'a str]) -> Vec<&'a str>),
    Paste,
    /// The file belongs to whichever editor the host runs in, so `install` does not write it either.
    PasteOnly,
}

pub struct Hooks {
    /// The file in the host's folder that `setup` names, if that is not the one that `install` writes.
    pub pasted_into: Option<&'static str>,
    pub layout: Layout,
    /// What the host puts before a tool's name, given its server's.
    pub tool_prefix: fn(&str) -> String,
    /// Whether our tools run unasked only if the hook approves them.
    pub approves_tools: bool,
    /// Whether a server gets the user's variables. A hook always does.
    pub servers_inherit_environment: bool,
    pub adapter: &'static Adapter,
    pub command: Option<Command>,
}

pub enum Layout {
    /// Each event has groups, and each group has `hooks`. A hook with `args` is run with no shell.
    Grouped { takes_args: bool },
    /// Each event has its hooks, in a file with a `version`. A hook with `exec` is run with no shell.
    Flat,
    /// As `Grouped`, but a hook never has `args`, and on Windows it must name its shell.
    GroupedWithShell,
    /// Each event has its hooks, and a hook has its line under the name of a system: `linux`, `osx` or `windows`.
    BySystem,
    /// As `Flat`, but a hook is a `command` that the host pipes into, and one for finishing needs a `loop_limit`.
    Piped,
    /// For a plugin of ours, which runs the `exec` and `args` of an event's hook with no shell.
    Plugin,
}

/// A host's user-level settings on this machine.
pub struct Files {
    pub folder: PathBuf,
    /// Whether the user seems to have the host. Usually that means that its folder exists.
    pub is_present: bool,
    /// A new registration goes in the first. An earlier one stays where it is.
    pub servers: Vec<Table>,
    /// An earlier registration moves out of these, into a file of our own.
    pub replaced_servers: Vec<Table>,
    /// Our hooks go in the first, and are taken out of the others.
    pub hooks: Vec<File>,
    /// The host wants all hooks in one file, so ours go in the one that has the user's.
    pub wants_one_hooks_file: bool,
    /// A project's or an administrator's hooks. Other people share these files, so they are never edited.
    pub shared_hooks: Vec<File>,
    /// The same for servers, each file with the key of its servers. In a key, `*` stands for any member.
    pub shared_servers: Vec<(File, &'static [&'static str])>,
    pub own: Vec<OwnFile>,
    /// What runs the hooks, in a host that has none of its own. It comes and goes with them.
    pub plugin: Option<OwnFile>,
    pub switches: Vec<Switch>,
    pub trust: Option<Trust>,
}

impl Files {
    pub(super) fn new(folder: PathBuf, servers: Table) -> Files {
        Files {
            is_present: folder.is_dir(),
            folder,
            servers: vec![servers],
            replaced_servers: vec![],
            hooks: vec![],
            wants_one_hooks_file: false,
            shared_hooks: vec![],
            shared_servers: vec![],
            own: vec![],
            plugin: None,
            switches: vec![],
            trust: None,
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct File {
    pub path: PathBuf,
    pub syntax: Syntax,
    /// Its text with nothing registered in it.
    pub blank: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    /// For a file that the host must read for our sake, and would not with comments or a byte-order mark.
    Json,
    /// With comments and trailing commas.
    Jsonc,
    Toml,
}

impl File {
    pub fn json(path: PathBuf) -> File {
        File { path, syntax: Syntax::Json, blank: "{}\n" }
    }

    pub fn jsonc(path: PathBuf) -> File {
        File { syntax: Syntax::Jsonc, ..File::json(path) }
    }

    pub fn toml(path: PathBuf) -> File {
        File { path, syntax: Syntax::Toml, blank: "" }
    }
}

/// The place in a file where servers are listed by name.
#[derive(Clone, PartialEq)]
pub struct Table {
    pub file: File,
    pub key: &'static [&'static str],
    /// What the host puts before the name of a server from here.
    pub scope: &'static str,
}

impl Table {
    pub(super) fn new(file: File, key: &'static [&'static str]) -> Table {
        Table { file, key, scope: "" }
    }
}

/// A file that `install` writes whole.
pub struct OwnFile {
    pub path: PathBuf,
    /// Given the names of the server and its tools.
    pub text: fn(&str, &[String]) -> String,
    /// Words that the text has in every release. A file without them is someone else's.
    pub marker: &'static str,
}

/// A hook in a host's settings, ours or not.
#[derive(Clone)]
pub struct HookEntry {
    pub file: File,
    pub event: String,
    /// The way down from the event: to its group and then to it, or straight to it.
    pub position: Vec<String>,
    pub value: Value,
    pub matcher: Option<String>,
}

impl HookEntry {
    /// Whether it fires for only some of its event's tools or causes.
    pub fn is_limited(&self) -> bool {
        self.matcher.as_deref().is_some_and(|it| !["", "*", ".*"].contains(&it))
    }

    pub fn path(&self) -> Vec<&str> {
        ["hooks", &self.event].into_iter().chain(self.position.iter().map(String::as_str)).collect()
    }
}

/// A file whose settings can keep a hook from running.
pub struct Switch {
    pub file: File,
    /// Given the file's content: what to change in it so that the hook runs. `None` if it does run.
    pub needed_change: fn(&Value, &HookEntry) -> Option<&'static str>,
}

/// For a host that runs only the hooks that the user has reviewed. It knows a hook by its content and its position.
pub struct Trust {
    /// Where the host records the reviews.
    pub file: File,
    /// Given that file's content.
    pub is_trusted: fn(&Value, &HookEntry) -> bool,
    /// Tells the user how to trust new hooks.
    pub instruction: &'static str,
}
