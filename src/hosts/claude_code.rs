//! Claude Code.

use serde_json::{Value, json};

use super::{
    Host,
    adapter::{Adapter, Answer, EventKind::*},
    command::{Arguments, Command},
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
        command: Some(COMMAND),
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
        ("StopFailure", ApiError),
        ("SessionEnd", Close),
    ],
    read: |kind, payload| READER.read(kind, payload),
    reply,
    variable_prefix: None,
};

const READER: ClaudeReader = ClaudeReader {
    typed,
    finishing_tools: &["SubagentHandback", "StructuredOutput"],
    question_tools: &["AskUserQuestion"],
};

/// How it begins a prompt that carries the report of a background job or of another agent.
const AUTOMATIC_PROMPTS: [&str; 5] =
    ["<task-notification", "<agent-message", "<cross-session-message", "<teammate-message", "<channel "];

pub(super) fn typed(text: &str) -> Option<String> {
    if prompt::starts_with_any(text, &AUTOMATIC_PROMPTS) {
        return None;
    }
    let text = prompt::without_blocks(&prompt::without_blocks(text, "ide_opened_file"), "ide_selection");
    let text = prompt::without_images(&text);
    // Usually a paste is material for the task. But the task itself may have been pasted, with its bracket.
    let around_pastes = prompt::without_blocks(&text, "pasted_content");
    let with_pastes = prompt::without_tags(&text, "pasted_content");
    let has_bracket = |text: &str| prompt::starts_with_any(text, &["["]);
    let is_task_pasted = around_pastes.trim().is_empty() || (has_bracket(&with_pastes) && !has_bracket(&around_pastes));
    Some(if is_task_pasted { with_pastes } else { around_pastes })
}

/// It shows a blocked `Stop` to the user as an error. Context for the model sends the agent back as well, and is not.
fn reply(mut answer: Answer) -> Option<Value> {
    if answer.event_name == "Stop" {
        answer.to_model = answer.refusal.take();
    }
    ClaudeReply::with_end_of_turn(answer).into_json()
}

const COMMAND: Command = Command {
    program: "claude",
    obstacle: |arguments| {
        let skips_hooks = arguments.has_any(&["--bare", "--safe-mode"]);
        skips_hooks
            .then_some("with --bare or --safe-mode, claude skips the hooks, so the agent will not be held or warned")
    },
    headless: &["-p", "--print"],
    resume,
    resumes_unanswered: true,
    spending_caps: &["--max-budget-usd", "--max-turns"],
};

fn resume(arguments: Arguments, session: &str) -> Arguments {
    if arguments.has_any(&["--no-session-persistence"]) {
        return arguments;
    }
    let arguments = arguments.without_switches(&["-c", "--continue", "--fork-session"]);
    arguments.without_options(&["-r", "--resume", "--session-id"]).with(&["--resume", session])
}
