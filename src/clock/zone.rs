//! A zone, and how an instant reads in it.

use std::fmt::Write;

use jiff::{
    Timestamp,
    civil::{Date, DateTime, Time},
    tz::{AmbiguousOffset, Offset, TimeZone},
};

use super::{Error, dst};
use crate::schema::results::{Reading, Weekday};

#[derive(Clone, Debug)]
pub struct Zone {
    pub(super) rules: TimeZone,
    /// The built-in data never marks a backward shift as DST. Other data may.
    pub(super) is_built_in: bool,
}

impl Zone {
    pub const UTC: Zone = Zone { rules: TimeZone::UTC, is_built_in: true };

    /// The name that gives this zone when it is passed back. A nameless zone has one only if its offset never changes.
    pub fn name(&self) -> Option<String> {
        self.rules.iana_name().map(String::from).or_else(|| {
            let offset = self.rules.to_offset(Timestamp::MIN);
            self.rules.following(Timestamp::MIN).all(|change| change.offset() == offset).then(|| offset_text(offset))
        })
    }

    pub fn reading(&self, at: Timestamp) -> Result<Reading, Error> {
        let (local, offset) = self.local(at)?;
        let is_dst = if self.is_built_in { dst::is_flagged(&self.rules, at) } else { dst::is_forward(&self.rules, at) };
        Ok(Reading {
            timezone: self.rules.iana_name().map_or_else(|| offset_text(offset), String::from),
            datetime: datetime_text(local, None, offset),
            day_of_week: WEEK[local.weekday().to_monday_zero_offset() as usize],
            is_dst,
        })
    }

    /// Such as `2024-01-01T13:00:00+01:00`.
    pub fn datetime(&self, at: Timestamp) -> Result<String, Error> {
        self.local(at).map(|(local, offset)| datetime_text(local, None, offset))
    }

    /// Such as `2024-01-01T13:00:00.120+01:00`.
    pub fn datetime_with_millis(&self, at: Timestamp) -> Result<String, Error> {
        self.local(at).map(|(local, offset)| datetime_text(local, Some(local.millisecond()), offset))
    }

    pub fn date(&self, at: Timestamp) -> Result<Date, Error> {
        self.local(at).map(|(local, _)| local.date())
    }

    pub fn offset(&self, at: Timestamp) -> Offset {
        self.rules.to_offset(at)
    }

    /// `at` itself, if it falls in the years 1 to 9999 here.
    pub fn in_range(&self, at: Timestamp) -> Result<Timestamp, Error> {
        self.local(at).map(|_| at)
    }

    pub(super) fn local(&self, at: Timestamp) -> Result<(DateTime, Offset), Error> {
        let offset = self.offset(at);
        let local = offset.to_datetime(at);
        if local.year() < 1 { Err(Error::OutOfRange) } else { Ok((local, offset)) }
    }

    /// When the clocks show `local`, and when they show it again if a clock change repeats it.
    pub fn occurrences(&self, local: DateTime) -> Result<(Timestamp, Option<Timestamp>), Error> {
        match self.rules.to_ambiguous_timestamp(local).offset() {
            AmbiguousOffset::Unambiguous { offset } => Ok((offset.to_timestamp(local)?, None)),
            AmbiguousOffset::Fold { before, after } => {
                Ok((before.to_timestamp(local)?, Some(after.to_timestamp(local)?)))
            }
            AmbiguousOffset::Gap { .. } => Err(Error::Skipped { local, zone: self.in_words() }),
        }
    }

    pub(super) fn only_occurrence(&self, local: DateTime) -> Result<Timestamp, Error> {
        match self.occurrences(local)? {
            (only, None) => Ok(only),
            (first, Some(second)) => {
                let [first, second] = [first, second].map(|at| offset_text(self.offset(at)));
                Err(Error::Repeated { local, zone: self.in_words(), first, second })
            }
        }
    }

    pub(super) fn start_of(&self, date: Date) -> Result<Timestamp, Error> {
        let midnight = date.to_datetime(Time::MIN);
        match self.occurrences(midnight) {
            // The day begins with the change, unless that skips all of it.
            Err(skipped @ Error::Skipped { .. }) => {
                let before = self.rules.to_ambiguous_timestamp(midnight).earlier()?;
                let change = self.rules.following(before).next().map(|change| change.timestamp());
                change.filter(|&at| self.date(at) == Ok(date)).ok_or(skipped)
            }
            occurrences => Ok(occurrences?.0),
        }
    }

    fn in_words(&self) -> String {
        self.rules.iana_name().unwrap_or("the local zone").into()
    }
}

const WEEK: [Weekday; 7] = {
    use Weekday::*;
    [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]
};

/// The target's offset less the source's, such as `+14.0h` or `-4.75h`.
pub fn time_difference(source: Offset, target: Offset) -> String {
    let hours = format!("{:+.2}", f64::from(target.seconds() - source.seconds()) / 3600.0).replace("-0.00", "+0.00");
    format!("{}h", hours.strip_suffix('0').unwrap_or(&hours))
}

/// jiff's own forms round an offset to minutes, or drop its minutes when they are zero.
pub(super) fn offset_text(offset: Offset) -> String {
    let mut text = String::new();
    push_offset(&mut text, offset);
    text
}

fn datetime_text(local: DateTime, millis: Option<i16>, offset: Offset) -> String {
    let mut text = String::with_capacity("2024-01-01T13:00:00.120+01:00:00".len());
    _ = write!(text, "{local:.0}");
    if let Some(millis) = millis {
        _ = write!(text, ".{millis:03}");
    }
    push_offset(&mut text, offset);
    text
}

fn push_offset(text: &mut String, offset: Offset) {
    let (sign, seconds) = (if offset.is_negative() { '-' } else { '+' }, offset.seconds().unsigned_abs());
    _ = write!(text, "{sign}{:02}:{:02}", seconds / 3600, seconds / 60 % 60);
    if seconds % 60 != 0 {
        _ = write!(text, ":{:02}", seconds % 60);
    }
}
