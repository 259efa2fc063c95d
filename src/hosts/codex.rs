//! Codex.

use super::{
    Host,
    adapter::{Adapter, EventKind::*},
    command::{Command, has_any},
    folders,
    settings::{ByHand, Entry, File, Files, Hooks, Layout, Rewrites, Server, Switch, Table},
    wire::{ClaudeReader, ClaudeReply},
};

pub const HOST: Host = Host {
    name: "codex",
    server: Server {
        entry: Entry::Plain,
        rewrites: Rewrites::Nothing,
        by_hand: ByHand::Run(|server| [&["codex", "mcp", "add", "time", "--"], server].concat()),
    },
    files,
    hooks: Some(Hooks {
        pasted_into: "hooks.json",
        layout: Layout::Grouped { takes_args: false },
        tool_prefix: |server| format!("mcp__{server}__"),
        // It runs tools unasked that say they destroy nothing and reach nothing outside.
        approves_tools: false,
        servers_inherit_environment: false,
        adapter: &ADAPTER,
        command: Some(COMMAND),
    }),
};

/// A plugin would need a new review at each version, so the user's own files are edited.
fn files() -> Files {
    let folder = folders::variable("CODEX_HOME").unwrap_or_else(|| folders::home().join(".codex"));
    let config = File::toml(folder.join("config.toml"));
    Files {
        hooks: vec![File::json(folder.join("hooks.json")), config.clone()],
        project: vec![
            (File::toml(".codex/config.toml".into()), &["mcp_servers"]),
            (File::jsonc(".codex/hooks.json".into()), &["mcp_servers"]),
        ],
        switches: vec![Switch { file: config.clone(), key: &["features", "hooks"], off: false }],
        trust: Some(config.clone()),
        ..Files::new(folder, Table::new(config, &["mcp_servers"]))
    }
}

static ADAPTER: Adapter = Adapter {
    events: &[
        ("SessionStart", Start),
        ("UserPromptSubmit", Prompt),
        ("PreToolUse", BeforeTool),
        ("PostToolUse", AfterTool),
        ("Stop", Finish),
        ("SubagentStop", Finish),
    ],
    read: |kind, payload| READER.read(kind, payload),
    // Codex takes a request to end the turn for a failed hook, and then runs the tool.
    reply: |answer| ClaudeReply::new(answer).into_json(),
};

const READER: ClaudeReader = ClaudeReader { typed: |prompt| Some(prompt) };

const COMMAND: Command = Command { program: "codex", obstacle };

/// Interactive Codex runs its hooks in a shared daemon, which does not get the environment of `run`.
fn obstacle(arguments: &[String]) -> Option<&'static str> {
    let uses_daemon = !has_any(arguments, &["exec", "e", "review", "--no-daemon"]);
    uses_daemon.then_some("interactive codex needs --no-daemon, or its hooks will not see this budget")
}
