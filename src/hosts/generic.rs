//! `hook` without `--host`: any host that copies Claude Code's or Gemini CLI's events.

use serde_json::Value;

use super::{
    adapter::{Adapter, Answer, EventKind::*},
    claude_code, codex, copilot, gemini,
    wire::{ClaudeReader, ClaudeReply},
};

pub static ADAPTER: Adapter = Adapter {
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
        ("BeforeAgent", Prompt),
        ("BeforeTool", BeforeTool),
        ("AfterTool", AfterTool),
        ("AfterAgent", Finish),
    ],
    read: |kind, payload| READER.read(kind, payload),
    reply,
    variable_prefix: None,
};

/// The host is not known, so this allows for what any of them may send.
const READER: ClaudeReader = ClaudeReader {
    typed: |text| claude_code::typed(&copilot::typed(&codex::typed(&gemini::typed(text)))?),
    finishing_tools: &["SubagentHandback", "StructuredOutput", "update_goal", "complete_task", "task_complete"],
    question_tools: &["AskUserQuestion", "request_user_input", "ask_user"],
};

/// It never ends the turn: some hosts take that for a failed hook, and then run the tool.
fn reply(answer: Answer) -> Option<Value> {
    match answer.event_name {
        "BeforeTool" => gemini::reply(Answer { ends_turn: false, ..answer }),
        _ => ClaudeReply::new(answer).into_json(),
    }
}
