//! Qwen Code.

use serde_json::{Value, json};

use super::{
    Host,
    adapter::{Adapter, EventKind, EventKind::*},
    command::{Arguments, Command},
    folders, gemini,
    settings::{ByHand, Entry, File, Files, HookEntry, Hooks, Layout, Rewrites, Server, Switch, Table},
    wire::{ClaudeReader, ClaudeReply, Payload, prompt},
};
use crate::hold::Event;

pub const HOST: Host = Host {
    name: "qwen",
    server: Server {
        // Otherwise the model must search for a tool before it can call it.
        entry: Entry::PlainWith(|| json!({"alwaysLoadTools": true})),
        rewrites: Rewrites::Variables,
        by_hand: ByHand::Run(|server| gemini::add_command("qwen", server)),
    },
    files,
    hooks: Some(Hooks {
        pasted_into: Some("settings.json"),
        layout: Layout::GroupedWithShell,
        tool_prefix: |server| format!("mcp__{server}__"),
        approves_tools: true,
        servers_inherit_environment: true,
        adapter: &ADAPTER,
        command: Some(COMMAND),
    }),
};

/// An extension loads by itself.
fn files() -> Files {
    let folder = folders::variable("QWEN_HOME").unwrap_or_else(|| folders::home().join(".qwen"));
    let extension = folder.join("extensions").join("timekeeper");
    let (settings, project) = (File::jsonc(folder.join("settings.json")), File::jsonc(".qwen/settings.json".into()));
    let blank = "{\n  \"name\": \"timekeeper\",\n  \"version\": \"1.0.0\"\n}\n";
    let manifest = File { blank, ..File::json(extension.join("qwen-extension.json")) };
    Files {
        switches: [&settings, &project].map(|file| Switch { file: file.clone(), needed_change }).into(),
        replaced_servers: vec![Table::new(settings.clone(), &["mcpServers"])],
        hooks: vec![File::json(extension.join("hooks").join("hooks.json")), settings],
        shared_hooks: vec![project.clone()],
        shared_servers: vec![(project, &["mcpServers"])],
        ..Files::new(folder, Table::new(manifest, &["mcpServers"]))
    }
}

fn needed_change(settings: &Value, _: &HookEntry) -> Option<&'static str> {
    (settings["disableAllHooks"] == true).then_some("set disableAllHooks to false")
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
    read,
    reply: |answer| ClaudeReply::new(answer).into_json(),
    variable_prefix: None,
};

const READER: ClaudeReader = ClaudeReader {
    typed,
    finishing_tools: &["structured_output", "update_goal"],
    question_tools: &["ask_user_question"],
};

fn read(kind: EventKind, payload: &Payload) -> Result<Option<Event>, String> {
    // Where it knows what the user submitted, that lacks the files and the commands' texts that `prompt` has.
    let payload =
        payload.clone().with("prompt", payload.get("submitted_prompt")).with("session_crons", payload.get("crons"));
    // An empty prompt follows every tool's result.
    if kind == Prompt && payload.text("prompt").unwrap_or_default().trim().is_empty() {
        return Ok(None);
    }
    READER.read(kind, &payload)
}

fn typed(text: &str) -> Option<String> {
    let text = prompt::without_blocks(text, "system-reminder");
    let is_automatic =
        text.trim().is_empty() || prompt::starts_with_any(&text, &["<task-notification", "<teammate_message"]);
    (!is_automatic).then_some(text)
}

const COMMAND: Command = Command {
    programs: &["qwen"],
    obstacle: |arguments| {
        let skips_hooks = arguments.has_any(&["--bare", "--safe-mode"]);
        skips_hooks
            .then_some("with --bare or --safe-mode, qwen skips the hooks, so the agent will not be held or warned")
    },
    headless: &["-p", "--prompt"],
    resume,
    resumes_unanswered: true,
    spending_caps: &["--max-session-turns", "--max-tool-calls", "--max-wall-time"],
};

fn resume(arguments: Arguments, session: &str) -> Arguments {
    let arguments = arguments.without_switches(&["-c", "--continue", "--fork-session"]);
    arguments.without_options(&["-r", "--resume", "--session-id"]).with(&["--resume", session])
}
