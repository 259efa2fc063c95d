//! A run of whole days.

use std::{fmt, ops::RangeInclusive};

use jiff::{Span, ToSpan, civil::Date};

use super::Error;

/// Both ends are included, and `first` is never after `last`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Days {
    pub first: Date,
    pub last: Date,
}

impl Days {
    pub fn one(date: Date) -> Days {
        Days { first: date, last: date }
    }

    /// Between two dates, in either order.
    pub fn between(one: Date, other: Date) -> Days {
        Days { first: one.min(other), last: one.max(other) }
    }

    pub fn starting(first: Date, length: Span) -> Result<Days, Error> {
        Ok(Days { first, last: first.checked_add(length)?.yesterday()? })
    }

    pub fn count(self) -> i64 {
        self.last.duration_since(self.first).as_hours() / 24 + 1
    }

    pub fn contains(self, date: Date) -> bool {
        (self.first..=self.last).contains(&date)
    }

    pub fn years(self) -> RangeInclusive<i16> {
        self.first.year()..=self.last.year()
    }

    pub fn dates(self) -> impl Iterator<Item = Date> {
        self.first.series(1.day()).take(self.count() as usize)
    }

    pub(super) fn is_month(self) -> bool {
        self.first.day() == 1 && self.last == self.first.last_of_month()
    }
}

/// In a form that is read back as the same days.
impl fmt::Display for Days {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.first == self.last { self.first.fmt(out) } else { write!(out, "{} to {}", self.first, self.last) }
    }
}
