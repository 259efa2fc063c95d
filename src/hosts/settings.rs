//! Where and how a host is told of the server and the hook, as data. `setup`, `install`, `uninstall` and `doctor` all
//! work from this.

use std::path::PathBuf;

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
    /// The file in the host's folder that `setup` names.
    pub pasted_into: &'static str,
    pub layout: Layout,
    /// What the host puts before a tool's name, given its server's.
    pub tool_prefix: fn(&str) -> String,
    /// Whether it is the hook that lets our tools run unasked.
    pub approves_tools: bool,
    /// Hooks always do.
    pub servers_inherit_environment: bool,
    pub adapter: &'static Adapter,
    pub command: Option<Command>,
}

pub enum Layout {
    /// Each event has groups, and each group has `hooks`. A hook with `args` is run with no shell.
    Grouped { takes_args: bool },
    /// Each event has its hooks, in a file with a `version`. A hook with `exec` is run with no shell.
    Flat,
}

/// A host's user-level settings on this machine.
pub struct Files {
    /// The host counts as present if this exists.
    pub folder: PathBuf,
    /// A new registration goes in the first. An earlier one stays where it is.
    pub servers: Vec<Table>,
    /// An earlier registration moves out of these, into a file of our own.
    pub replaced_servers: Vec<Table>,
    /// Our hooks go in the first, and are taken out of the others.
    pub hooks: Vec<File>,
    /// Those of the project in the working directory, with the key of their servers, in which `*` stands for any
    /// member. They may be shared with other people, so they are only read.
    pub project: Vec<(File, &'static [&'static str])>,
    pub own: Vec<Own>,
    pub switches: Vec<Switch>,
    /// Where the host notes the hooks that the user trusts, if it runs no others.
    pub trust: Option<File>,
}

impl Files {
    pub(super) fn new(folder: PathBuf, servers: Table) -> Files {
        Files {
            folder,
            servers: vec![servers],
            replaced_servers: vec![],
            hooks: vec![],
            project: vec![],
            own: vec![],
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

/// Servers by name.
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

/// A file that is wholly ours. Its text names timekeeper-mcp, which tells it from another's in that place.
pub struct Own {
    pub path: PathBuf,
    /// Given the names of the server and its tools.
    pub text: fn(&str, &[String]) -> String,
}

/// A setting that keeps our hooks from running when it has the value `off`.
pub struct Switch {
    pub file: File,
    pub key: &'static [&'static str],
    pub off: bool,
}
