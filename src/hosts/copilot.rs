//! GitHub Copilot CLI.

use std::fs;

use serde_json::Value;

use super::{
    Host,
    adapter::{Adapter, Answer, EventKind::*},
    folders,
    settings::{ByHand, Entry, File, Files, Hooks, Layout, Rewrites, Server, Switch, Table},
    wire::{ClaudeReader, ClaudeReply, prompt},
};

pub const HOST: Host = Host {
    name: "copilot",
    server: Server {
        entry: Entry::Stdio,
        rewrites: Rewrites::Variables,
        by_hand: ByHand::Run(|server| [&["copilot", "mcp", "add", "time", "--"], server].concat()),
    },
    files,
    hooks: Some(Hooks {
        pasted_into: "hooks/timekeeper.json",
        layout: Layout::Flat,
        tool_prefix: |server| format!("{server}-"),
        approves_tools: true,
        servers_inherit_environment: true,
        adapter: &ADAPTER,
        command: None,
    }),
};

/// It reads every JSON file in `hooks`.
fn files() -> Files {
    let folder = folders::variable("COPILOT_HOME").unwrap_or_else(|| folders::home().join(".copilot"));
    let (own, settings) = (folder.join("hooks").join("timekeeper.json"), File::jsonc(folder.join("settings.json")));
    let mut others: Vec<_> =
        fs::read_dir(folder.join("hooks")).into_iter().flatten().flatten().map(|it| it.path()).collect();
    others.retain(|path| *path != own && path.extension().is_some_and(|it| it == "json"));
    others.sort();
    let own = File { blank: "{\n  \"version\": 1\n}\n", ..File::json(own) };
    let servers = Table::new(File::jsonc(folder.join("mcp-config.json")), &["mcpServers"]);
    Files {
        hooks: [own, settings.clone()].into_iter().chain(others.into_iter().map(File::jsonc)).collect(),
        project: vec![(File::jsonc(".mcp.json".into()), &["mcpServers"])],
        switches: vec![Switch { file: settings, key: &["disableAllHooks"], off: true }],
        ..Files::new(folder, servers)
    }
}

static ADAPTER: Adapter = Adapter {
    // A subagent has a session of its own, which ends with `Stop`.
    events: &[
        ("SessionStart", Start),
        ("UserPromptSubmit", Prompt),
        ("PreToolUse", BeforeTool),
        ("PostToolUse", AfterTool),
        ("PostToolUseFailure", AfterFailedTool),
        ("Stop", Finish),
    ],
    read: |kind, payload| READER.read(kind, payload),
    reply,
};

const READER: ClaudeReader = ClaudeReader { typed };

/// It writes a prompt itself when a background job ends.
fn typed(prompt: &str) -> Option<&str> {
    (!prompt::starts_with_any(prompt, &["<system_notification>"])).then_some(prompt)
}

/// It reads what the model is to be told at the top level only.
fn reply(answer: Answer) -> Option<Value> {
    let mut reply = ClaudeReply::new(answer);
    reply.top.additional_context = reply.specific.additional_context.take();
    reply.into_json()
}
