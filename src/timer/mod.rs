//! A timer's bounds and status. The time is always passed in.

mod agent;
mod budget;
mod report;
mod rules;

pub use agent::{Activity, Agent, AgentState, Cause, JournalEntry};
pub use budget::{Budget, Outcome, Terms};
pub use report::{Report, thinned};
pub use rules::{Bound, Bounds, Timer};
use uuid::{Uuid, fmt::Hyphenated};

/// How long a timer stays on disk after it was stopped or its last bound passed.
pub const KEPT_FOR: std::time::Duration = std::time::Duration::from_secs(30 * 24 * 60 * 60);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The timer of this timer_id is stopped, and cannot be revised. A new task needs a new timer.")]
    Stopped,
    #[error(
        "The user set this timer as a budget, so only the user can change or stop it: with `timekeeper-mcp timers stop \
         {0}`, or, if a prompt set it, by beginning a prompt with [stop timer] or with a new budget."
    )]
    SetByUser(Uuid),
    #[error(
        "The maximum of {max} seconds (max_seconds or finish_by) is below the minimum of {min} seconds (min_seconds or \
         until). Raise the maximum or lower the minimum. For one exact deadline, give until alone."
    )]
    MaximumBelowMinimum { min: u64, max: u64 },
}

/// An id in its usual form, in either case.
pub fn parse_id(text: &str) -> Option<Uuid> {
    text.parse().ok().map(Hyphenated::into_uuid)
}
