//! Timers, and the two places that keep them. The time is always passed in.

mod disk;
pub mod folder;
mod memory;
mod rules;

pub use disk::{Disk, KEPT_FOR, Record};
pub use memory::{MAX_TIMERS, Memory};
pub use rules::{Bound, Bounds, Timer};
use uuid::{Uuid, fmt::Hyphenated};

use crate::now::Now;

pub trait Store {
    fn insert(&mut self, timer: Timer) -> Result<(), Error>;
    fn get(&self, id: Uuid) -> Result<Timer, Error>;
    /// Replaces a timer with what `change` makes of it. No other change comes between, and on an error the old stands.
    fn update(&mut self, id: Uuid, change: &dyn Fn(Timer) -> Result<Timer, Error>) -> Result<Timer, Error>;
    /// The newest running timers, newest first, and how many are running in all.
    fn running(&self, limit: usize, now: Now) -> Result<(Vec<Timer>, usize), Error>;
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "Unknown timer_id: {0}. Elapsed time cannot be verified: the id is wrong, or its timer was lost in a restart. \
         Tell the user, and do not treat the minimum as met."
    )]
    Unknown(Uuid),
    #[error("Timer {0} cannot be read, so elapsed time cannot be verified: {1}")]
    Unreadable(Uuid, folder::Error),
    #[error("Nothing was changed, because the state folder failed: {0}")]
    Folder(#[from] folder::Error),
    #[error("The timer of this timer_id is stopped, and cannot be revised. A new task needs a new timer.")]
    Stopped,
    #[error(
        "The maximum of {max} seconds (max_seconds or finish_by) is below the minimum of {min} seconds (min_seconds or \
         until). Raise the maximum or lower the minimum. For one exact deadline, give until alone."
    )]
    MaximumBelowMinimum { min: u64, max: u64 },
    #[error("This server already holds its limit of {MAX_TIMERS} timers. Restart it, or run it with --persist.")]
    Full,
}

/// An id in its usual form, in either case.
pub fn parse_id(text: &str) -> Option<Uuid> {
    text.parse().ok().map(Hyphenated::into_uuid)
}
