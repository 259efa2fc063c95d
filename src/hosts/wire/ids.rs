//! Turns a host's names and ids into ours.

use uuid::Uuid;

use crate::tools;

/// Which of our tools this is. Hosts put the server's name in front, each in its own way.
pub fn our_tool(full_name: &str) -> Option<&str> {
    let ends = full_name.rmatch_indices(|c: char| !c.is_alphanumeric()).map(|(at, gap)| &full_name[at + gap.len()..]);
    ends.chain([full_name]).find(|name| tools::exists(name))
}

/// `agent` is empty, unless a subagent shares its parent's session.
pub fn conversation_id(session: &str, agent: &str) -> Uuid {
    Uuid::new_v5(&Uuid::nil(), serde_json::json!([session, agent]).to_string().as_bytes())
}

pub fn call_id(id: &str) -> u32 {
    Uuid::new_v5(&Uuid::nil(), id.as_bytes()).as_fields().0
}
