//! Business days, by arithmetic: the cost does not grow with the distance.

use jiff::{SignedDuration, Timestamp, civil::Date};

use super::{Error, Zone};

/// Day 0, a Monday.
const FIRST_DAY: Date = Date::constant(1, 1, 1);

pub struct BusinessDays {
    /// Day numbers, sorted, without weekends or repeats.
    holidays: Vec<i64>,
}

impl BusinessDays {
    pub fn new(holidays: &[Date]) -> BusinessDays {
        let mut holidays: Vec<i64> = holidays.iter().copied().map(day_number).filter(|day| day % 7 < 5).collect();
        holidays.sort_unstable();
        holidays.dedup();
        BusinessDays { holidays }
    }

    /// Counts `end` and not `start`, in either direction.
    pub fn between(&self, start: Date, end: Date) -> i64 {
        self.count(day_number(start), day_number(end))
    }

    /// The same time of day, `days` business days on.
    pub fn step(&self, start: Timestamp, days: i64, zone: &Zone) -> Result<Timestamp, Error> {
        if days == 0 {
            return Ok(start);
        }
        let from = day_number(zone.date(start)?);
        let is_reached = |day| self.count(from, day).unsigned_abs() >= days.unsigned_abs();
        // Bisects for the nearest day that is far enough.
        let (mut short, mut reached) = (from, if days > 0 { day_number(Date::MAX) } else { 0 });
        if !is_reached(reached) {
            return Err(Error::OutOfRange);
        }
        while short.abs_diff(reached) > 1 {
            let middle = short.midpoint(reached);
            *(if is_reached(middle) { &mut reached } else { &mut short }) = middle;
        }
        zone.same_time_on(FIRST_DAY.checked_add(SignedDuration::from_hours(reached * 24))?, start)
    }

    fn count(&self, start: i64, end: i64) -> i64 {
        if end > start { self.before(end + 1) - self.before(start + 1) } else { self.before(end) - self.before(start) }
    }

    /// How many business days there are from day 0 up to `day`, which is not counted.
    fn before(&self, day: i64) -> i64 {
        day / 7 * 5 + (day % 7).min(5) - self.holidays.partition_point(|&holiday| holiday < day) as i64
    }
}

fn day_number(date: Date) -> i64 {
    date.duration_since(FIRST_DAY).as_hours() / 24
}
