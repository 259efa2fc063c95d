//! Codex.

use serde_json::Value;

use super::{
    Host,
    adapter::{Adapter, Answer, EventKind::*},
    command::{Arguments, Command},
    folders,
    settings::{ByHand, Entry, File, Files, Hooks, Layout, Rewrites, Server, Switch, Table},
    wire::{ClaudeReader, ClaudeReply, prompt},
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
        ("SessionEnd", Close),
    ],
    read: |kind, payload| READER.read(kind, payload),
    reply,
    variable_prefix: None,
};

const READER: ClaudeReader = ClaudeReader {
    typed: |text| Some(typed(text)),
    finishing_tools: &["update_goal"],
    question_tools: &["request_user_input"],
};

/// An editor puts its context in front of the prompt, and `$name` calls a skill as a slash command would.
pub(super) fn typed(text: &str) -> String {
    let has_context = prompt::starts_with_any(text, &["# Context from my IDE setup:"]);
    let request = text.rsplit_once("## My request for Codex:").filter(|_| has_context).map_or(text, |(_, rest)| rest);
    let request = prompt::without_images(request);
    request.trim_start().strip_prefix('$').map(|skill| format!("/{skill}")).unwrap_or(request)
}

/// Codex starts turn after turn while a goal is active, and nothing that a hook replies stops that. Only the model can.
const END_GOAL: &str = " If a goal is active, the user's budget asks you to pause it: call update_goal now, with the \
     status \"paused\", or \"complete\" if it is achieved.";

/// It never ends the turn: Codex takes that request for a failed hook, and then runs the tool.
fn reply(mut answer: Answer) -> Option<Value> {
    if let Some(text) = answer.refusal.as_mut().or(answer.to_model.as_mut()).filter(|_| answer.is_out_of_time) {
        *text += END_GOAL;
    }
    ClaudeReply::new(answer).into_json()
}

const COMMAND: Command = Command {
    program: "codex",
    obstacle,
    headless: &["exec", "e", "review"],
    resume,
    resumes_unanswered: true,
    spending_caps: &[],
};

/// Interactive Codex runs its hooks in a shared daemon, which does not get the environment of `run`.
fn obstacle(arguments: &Arguments) -> Option<&'static str> {
    let uses_daemon = !arguments.has_any(COMMAND.headless) && !arguments.has_any(&["--no-daemon"]);
    uses_daemon.then_some("interactive codex needs --no-daemon, or its hooks will not see this budget")
}

/// `resume` goes last, since it takes few of the flags of `exec`. It uses the prompt that stands before it.
fn resume(arguments: Arguments, session: &str) -> Arguments {
    let runs_as_it_was = arguments.has_any(&["resume", "fork", "review", "--ephemeral"]);
    if runs_as_it_was { arguments } else { arguments.with(&["resume", session]) }
}
