//! Reads an event in Claude Code's JSON.

use uuid::Uuid;

use super::{
    loose::{Loose, Payload},
    tool_result,
};
use crate::{
    hold::{Action, Event, Origin},
    hosts::adapter::EventKind,
};

/// No host keeps more for one conversation.
const MAX_SCHEDULED_PROMPTS: usize = 100;

/// What differs between the hosts that send such events.
pub struct ClaudeReader {
    /// What the user typed, given the prompt as the hook gets it. `None` if the host wrote the prompt itself.
    pub typed: fn(&str) -> Option<&str>,
}

impl ClaudeReader {
    pub fn read(&self, kind: EventKind, payload: &Payload) -> Result<Option<Event>, String> {
        let session = payload.required("session_id")?;
        // Without an id, all such conversations would be taken for one.
        if session.is_empty() {
            return Ok(None);
        }
        // A subagent has its parent's session and an id of its own, or its own session and its parent's id.
        let agent = payload.text("agent_id").filter(|agent| !agent.is_empty() && *agent != session);
        let parent = if agent.is_some() { Some(session.clone()) } else { payload.text("parent_agent_id") };
        Ok(Some(Event {
            conversation: conversation_id(&session, &agent.unwrap_or_default()),
            parent: parent.filter(|parent| !parent.is_empty()).map(|parent| conversation_id(&parent, "")),
            directory: payload.text("cwd"),
            action: self.action(kind, payload),
        }))
    }

    fn action(&self, kind: EventKind, payload: &Payload) -> Action {
        match kind {
            EventKind::Start => Action::NewContext(match payload.text("source").as_deref() {
                Some("fork") => Origin::Fork,
                Some("clear") => Origin::Clear,
                _ => Origin::Other,
            }),
            EventKind::Prompt => match (self.typed)(&payload.text("prompt").unwrap_or_default()) {
                Some(typed) => Action::Prompt(typed.into()),
                None => Action::NewContext(Origin::Other),
            },
            EventKind::BeforeTool => Action::BeforeTool,
            EventKind::AfterTool if payload.text("tool_name").is_some_and(|tool| tool.ends_with("start_timer")) => {
                Action::AfterTool { started_timer: tool_result::started_timer(payload) }
            }
            EventKind::AfterTool | EventKind::AfterFailedTool => Action::AfterTool { started_timer: None },
            EventKind::Finish => Action::Finish {
                has_background_jobs: payload.get("background_tasks").and_then(|jobs| jobs.find_item(Some)).is_some(),
                scheduled_prompts: payload.get("session_crons").map(scheduled_prompts).unwrap_or_default(),
            },
        }
    }
}

fn conversation_id(session: &str, agent: &str) -> Uuid {
    Uuid::new_v5(&Uuid::nil(), serde_json::json!([session, agent]).to_string().as_bytes())
}

fn scheduled_prompts(list: Loose) -> Vec<String> {
    let mut prompts = Vec::new();
    list.find_item(|item| {
        prompts.push(item.members().get("prompt").and_then(|prompt| prompt.text()).unwrap_or_default());
        (prompts.len() == MAX_SCHEDULED_PROMPTS).then_some(())
    });
    prompts
}
