//! Claude Code.

use serde_json::json;

use super::{
    Host,
    adapter::{Adapter, EventKind::*},
    folders,
    settings::{ByHand, Entry, File, Files, Hooks, Layout, Own, Rewrites, Server, Switch, Table},
    wire::{ClaudeReader, ClaudeReply, prompt},
};

pub const HOST: Host = Host {
    name: "claude-code",
    server: Server {
        entry: Entry::Stdio,
        rewrites: Rewrites::Variables,
        by_hand: ByHand::Run(|server| [&["claude", "mcp", "add", "--scope", "user", "time", "--"], server].concat()),
    },
    files,
    hooks: Some(Hooks {
        pasted_into: "settings.json",
        layout: Layout::Grouped { takes_args: true },
        tool_prefix: |server| {
            format!("mcp__{}__", server.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_"))
        },
        approves_tools: true,
        servers_inherit_environment: true,
        adapter: &ADAPTER,
        command: None,
    }),
};

/// A plugin in `skills` loads by itself.
fn files() -> Files {
    let chosen = folders::variable("CLAUDE_CONFIG_DIR");
    let state = File::jsonc(chosen.clone().unwrap_or_else(folders::home).join(".claude.json"));
    let folder = chosen.unwrap_or_else(|| folders::home().join(".claude"));
    let (plugin, settings) = (folder.join("skills").join("timekeeper"), File::jsonc(folder.join("settings.json")));
    let servers = Table::new(File::json(plugin.join(".mcp.json")), &["mcpServers"]);
    let manifest = |_: &str, _: &[String]| {
        let description = "Timers and right answers about time, from timekeeper-mcp";
        format!("{:#}\n", json!({"name": "timekeeper", "description": description}))
    };
    Files {
        replaced_servers: vec![Table::new(state.clone(), &["mcpServers"])],
        project: vec![
            (state, &["projects", "*", "mcpServers"]),
            (File::jsonc(".mcp.json".into()), &["mcpServers"]),
            (File::jsonc(".claude/settings.json".into()), &["mcpServers"]),
            (File::jsonc(".claude/settings.local.json".into()), &["mcpServers"]),
        ],
        hooks: vec![File::json(plugin.join("hooks").join("hooks.json")), settings.clone()],
        own: vec![Own { path: plugin.join(".claude-plugin").join("plugin.json"), text: manifest }],
        switches: vec![
            Switch { file: settings.clone(), key: &["disableAllHooks"], off: true },
            Switch { file: settings, key: &["enabledPlugins", "timekeeper@skills-dir"], off: false },
        ],
        ..Files::new(folder, Table { scope: "plugin_timekeeper_", ..servers })
    }
}

static ADAPTER: Adapter = Adapter {
    events: &[
        ("SessionStart", Start),
        ("UserPromptSubmit", Prompt),
        ("PreToolUse", BeforeTool),
        ("PostToolUse", AfterTool),
        ("PostToolUseFailure", AfterFailedTool),
        ("Stop", Finish),
        ("SubagentStop", Finish),
    ],
    read: |kind, payload| READER.read(kind, payload),
    reply: |answer| ClaudeReply::with_end_of_turn(answer).into_json(),
};

const READER: ClaudeReader = ClaudeReader { typed };

/// It writes a prompt itself when a background job ends.
pub(super) fn typed(prompt: &str) -> Option<&str> {
    (!prompt::starts_with_any(prompt, &["<task-notification>"])).then_some(prompt)
}
