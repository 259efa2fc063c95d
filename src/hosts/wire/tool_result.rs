//! Finds a timer's id in the result of `start_timer`, however a host has wrapped that.

use uuid::Uuid;

use crate::{
    hosts::payload::{Loose, Payload},
    timer,
};

/// The members that lead from an event down to a tool's result.
const WRAPPERS: [&str; 9] = [
    "result",
    "tool_response",
    "tool_result",
    "structuredContent",
    "content",
    "llmContent",
    "returnDisplay",
    "text_result_for_llm",
    "text",
];
/// No host wraps a tool's result deeper.
const MAX_DEPTH: usize = 8;

pub fn started_timer(payload: &Payload) -> Option<Uuid> {
    WRAPPERS.iter().find_map(|name| timer_in(payload.get(name)?, MAX_DEPTH))
}

/// Follows only the wrappers. A plain search would also find an id in a label, or in the arguments that a host repeats
/// in an error.
fn timer_in(result: Loose, depth: usize) -> Option<Uuid> {
    let depth = depth.checked_sub(1)?;
    if let Some(text) = result.text() {
        // A text holds the status itself.
        return timer_in(Loose::first_in(&text[text.find('{')?..])?, 1);
    }
    let members = result.members();
    let json = |name| members.get(name).map_or("null", |value| value.json());
    if json("isError") == "true" || json("error") != "null" {
        return None;
    }
    // Other servers have a `start_timer` and a `timer_id` too.
    let id = members
        .get("timer_id")
        .filter(|_| members.contains_key("minimum_met"))
        .and_then(|id| timer::parse_id(&id.text()?));
    id.or_else(|| WRAPPERS.iter().find_map(|name| timer_in(*members.get(*name)?, depth)))
        .or_else(|| result.find_item(|item| timer_in(item, depth)))
}
