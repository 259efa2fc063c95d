//! `hook` without `--host`: any host that copies Claude Code's or Gemini CLI's events.

use serde_json::Value;

use super::{
    adapter::{Adapter, Answer, EventKind::*},
    claude_code, gemini,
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
        ("BeforeAgent", Prompt),
        ("BeforeTool", BeforeTool),
        ("AfterTool", AfterTool),
        ("AfterAgent", Finish),
    ],
    read: |kind, payload| READER.read(kind, payload),
    reply,
};

const READER: ClaudeReader = ClaudeReader { typed: |prompt| claude_code::typed(gemini::typed(prompt)?) };

/// It never ends the turn: some hosts take that for a failed hook, and then run the tool.
fn reply(answer: Answer) -> Option<Value> {
    match answer.event_name {
        "BeforeTool" => gemini::reply(Answer { ends_turn: false, ..answer }),
        _ => ClaudeReply::new(answer).into_json(),
    }
}
