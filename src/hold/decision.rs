//! What the rules decide: what is said, and what is to be stored.

use uuid::Uuid;

use super::state::{ClockState, Conversation};
use crate::{
    now::Now,
    timer::{Budget, Timer},
};

#[derive(Default)]
pub struct Decision {
    pub verdict: Verdict,
    pub conversation: Conversation,
    pub clock: ClockState,
    pub timers: TimerChanges,
}

/// What to say, a line at a time.
#[derive(Debug, Default, PartialEq)]
pub struct Verdict {
    /// Why the prompt, the tool call or the finish is refused. If this is empty, it goes through.
    pub refusal: Vec<String>,
    /// Asks the host to end the agent's turn.
    pub ends_turn: bool,
    pub to_user: Vec<String>,
    pub to_model: Vec<String>,
}

#[derive(Default)]
pub struct TimerChanges {
    /// A budget that the prompt has set.
    pub new_budget: Option<Timer>,
    pub edits: Vec<(Uuid, TimerEdit)>,
}

/// Applied to the timer as it is stored by then, since another process may have stopped it meanwhile.
#[derive(Clone, Copy)]
pub enum TimerEdit {
    Stop,
    SetBudget(Budget),
}

impl TimerEdit {
    pub fn apply(self, timer: Timer, now: Now) -> Timer {
        match self {
            TimerEdit::Stop => timer.stop(now),
            TimerEdit::SetBudget(budget) => Timer { budget: Some(Box::new(budget)), ..timer },
        }
    }
}
