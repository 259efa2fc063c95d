//! When several people's working hours overlap.

use std::ops::Range;

use jiff::{SignedDuration, Timestamp, ToSpan, civil::Time};

use super::{BusinessDays, Days, Error, Zone, holidays::Holiday, moment::Period, unreadable};

const MAX_DAYS: i32 = 31;

pub const USUAL_HOURS: Range<SignedDuration> = SignedDuration::from_hours(9)..SignedDuration::from_hours(17);

pub struct Person {
    pub zone: Zone,
    /// On the clock, from the start of a working day. Hours that cross midnight end after 24.
    pub hours: Range<SignedDuration>,
    pub working_days: BusinessDays,
}

/// Spans of time in order, none of which touches another.
pub type Windows = Vec<Range<Timestamp>>;

/// The shortest gap between one person's end of work and another's start, at a time when all the others are near.
pub struct NearestMiss {
    pub gap: Range<Timestamp>,
    /// Positions in the list of people.
    pub stops_first: usize,
    pub starts_last: usize,
}

pub fn check_length(period: &Period, zone: &Zone) -> Result<(), Error> {
    let limit = zone.same_time_on(zone.date(period.start)?.checked_add(MAX_DAYS.days())?, period.start)?;
    if period.end > limit {
        return Err(unreadable!("is longer than {MAX_DAYS} days. Ask for a shorter period, such as next week"));
    }
    Ok(())
}

impl Person {
    /// When this person works within the period.
    pub fn shifts(&self, period: &Period) -> Result<Windows, Error> {
        let days = self.days(period)?;
        let holidays = self.holidays(period)?;
        let mut shifts = Windows::new();
        for date in days.dates() {
            if self.working_days.is_weekend(date) || holidays.iter().any(|holiday| holiday.date == date) {
                continue;
            }
            let midnight = date.to_datetime(Time::MIN);
            let hours = midnight.checked_add(self.hours.start)?..midnight.checked_add(self.hours.end)?;
            shifts.extend(self.zone.spans_showing(hours)?);
        }
        shifts.sort_by_key(|shift| shift.start);
        shifts.dedup_by(|next, previous| {
            let touches = next.start <= previous.end;
            if touches {
                previous.end = previous.end.max(next.end);
            }
            touches
        });
        Ok(overlap(&shifts, &[period.start..period.end]))
    }

    /// The holidays that take a shift away.
    pub fn holidays(&self, period: &Period) -> Result<Vec<Holiday>, Error> {
        let days = self.days(period)?;
        self.working_days.place.iter().try_for_each(|place| place.check_covers(days))?;
        self.working_days.holidays_skipped(days)
    }

    /// The days whose shifts can reach into the period. A shift belongs to the day on which it starts.
    pub fn days(&self, period: &Period) -> Result<Days, Error> {
        let days = Days::between(self.zone.date(period.start)?, self.zone.date(period.last_instant())?);
        let crosses_midnight = self.hours.end > SignedDuration::from_hours(24);
        Ok(if crosses_midnight { Days { first: days.first.yesterday()?, ..days } } else { days })
    }
}

/// When everyone works.
pub fn common(shifts: &[Windows]) -> Windows {
    shifts.iter().cloned().reduce(|common, next| overlap(&common, &next)).unwrap_or_default()
}

/// For shifts with no time in common. `None` if someone has no shift.
pub fn nearest_miss(shifts: &[Windows]) -> Option<NearestMiss> {
    let ends = shifts.iter().enumerate().flat_map(|(person, own)| own.iter().map(move |shift| (person, shift.end)));
    let misses = ends.filter_map(|(stops_first, end)| {
        let start_of_next = |own: &Windows| own.iter().find(|shift| shift.end >= end).map(|shift| shift.start);
        let starts: Vec<Timestamp> = shifts.iter().map(start_of_next).collect::<Option<_>>()?;
        let (starts_last, start) = starts.into_iter().enumerate().max_by_key(|&(_, start)| start)?;
        Some(NearestMiss { gap: end..start, stops_first, starts_last })
    });
    misses.min_by_key(|miss| (miss.gap.end.duration_since(miss.gap.start), miss.gap.start))
}

fn overlap(one: &[Range<Timestamp>], other: &[Range<Timestamp>]) -> Windows {
    let pairs = one.iter().flat_map(|a| other.iter().map(move |b| a.start.max(b.start)..a.end.min(b.end)));
    pairs.filter(|span| !span.is_empty()).collect()
}
