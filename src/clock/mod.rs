//! Zones, moments, the calendar and schedules. The time is always passed in.

mod bound;
mod business;
mod calendar;
mod database;
mod dst;
mod duration;
mod local;
pub mod moment;
mod names;
mod offset;
mod schedule;
mod suggest;
mod zone;

pub use bound::{time_from_now, time_until};
pub use business::{BusinessDays, Weekend};
pub use calendar::{add, between, in_words};
pub use database::Database;
pub use schedule::Schedule;
pub use zone::{Zone, time_difference};

use jiff::civil::DateTime;

/// Why a value cannot be used. Each message is the end of a sentence: the caller puts the argument and its value first.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// What is wrong with this text, and what would work.
    #[error("{0}")]
    Unreadable(String),
    /// Each reading, written so that it can be sent back.
    #[error("is ambiguous. Send the one that is meant: {}", .0.join(" or "))]
    Ambiguous(Vec<String>),
    #[error(
        "is no duration that can be added. Use ISO 8601 or words, such as P1M, 3 days 4 hours, -90m or 2 weeks ago, \
         with days and larger units whole, and a result within the years 1 to 9999"
    )]
    NotADuration,
    #[error("does not exist on {} in {zone}: a clock change skips it. Use a time outside the change", .local.date())]
    Skipped { local: DateTime, zone: String },
    #[error("leads outside the years 1 to 9999. Stay within 0001-01-01 and 9999-12-30")]
    OutOfRange,
}

/// An [`Error::Unreadable`], from `format!`'s arguments.
macro_rules! unreadable {
    ($($message:tt)+) => { $crate::clock::Error::Unreadable(format!($($message)+)) };
}
use unreadable;

/// jiff's arithmetic fails only at the ends of its range.
impl From<jiff::Error> for Error {
    fn from(_: jiff::Error) -> Error {
        Error::OutOfRange
    }
}
