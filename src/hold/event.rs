//! What happens in a host, in no host's words.

use uuid::Uuid;

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// A hash of the host's ids, which come from outside and must never become part of a path.
    pub conversation: Uuid,
    /// For a subagent, the conversation that it works for.
    pub parent: Option<Uuid>,
    pub directory: Option<String>,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// The model may know nothing of what came before.
    NewContext(Origin),
    Prompt(String),
    BeforeTool,
    AfterTool {
        started_timer: Option<Uuid>,
    },
    /// The agent tries to finish. A background job or a scheduled prompt will wake it again.
    Finish {
        has_background_jobs: bool,
        scheduled_prompts: Vec<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// A copy of another conversation, under a new id.
    Fork,
    /// The user cleared a conversation, and this one takes its place.
    Clear,
    Other,
}
