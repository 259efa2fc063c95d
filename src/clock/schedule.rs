//! When a cron schedule fires, as Debian's cron has it.

use std::{collections::BTreeSet, ops::RangeInclusive};

use jiff::{
    Timestamp, ToSpan,
    civil::{Date, Time},
};

use super::{
    Error, Zone,
    local::{self, Local},
    names, unreadable,
};
use crate::text::excerpt;

const MAX_BYTES: usize = 1000;
/// The rarest day is a 29 February on one weekday, which can take 40 years to come round.
const YEARS_SEARCHED: i16 = 41;

pub struct Schedule {
    minutes: Field,
    hours: Field,
    days: Field,
    months: Field,
    /// Sunday is both 0 and 7.
    weekdays: Field,
}

pub struct Firings {
    pub times: Vec<Timestamp>,
    /// A sentence for each surprising rule that shaped them.
    pub notes: Vec<String>,
}

impl Schedule {
    pub fn parse(text: &str) -> Result<Schedule, Error> {
        if text.len() > MAX_BYTES {
            return Err(unreadable!("is too long. A schedule has at most {MAX_BYTES} bytes"));
        }
        let text = text.trim().to_ascii_lowercase();
        let fields: Vec<&str> = expand_nickname(&text)?.split_whitespace().collect();
        let [minutes, hours, days, months, weekdays] = fields[..] else {
            let advice = match fields.len() {
                6 | 7 => {
                    "Seconds and years belong to another dialect, that of Quartz and Spring. Leave out those, or a command"
                }
                _ => "Write it like 0 9 * * mon-fri",
            };
            return Err(unreadable!(
                "does not have cron's five fields (minute, hour, day of month, month, day of week), but {}. {advice}",
                fields.len()
            ));
        };
        let weekday = |name: &str| names::weekday(name).map(|weekday| weekday.to_sunday_zero_offset());
        Ok(Schedule {
            minutes: Field::parse(minutes, "minute", 0..=59, |_| None)?,
            hours: Field::parse(hours, "hour", 0..=23, |_| None)?,
            days: Field::parse(days, "day of month", 1..=31, |_| None)?,
            months: Field::parse(months, "month", 1..=12, names::month)?,
            weekdays: Field::parse(weekdays, "day of week", 0..=7, weekday)?,
        })
    }

    /// The first `count` times after `start`, or fewer where the calendar ends.
    pub fn after(&self, start: Timestamp, count: usize, zone: &Zone) -> Result<Firings, Error> {
        let is_fixed_time = !self.minutes.starts_with_star && !self.hours.starts_with_star;
        let (mut times, mut changes) = (BTreeSet::new(), Vec::new());
        // Clocks that go back over midnight mix two dates' times, so the search takes in one more day at each end.
        let first_day = zone.date(start)?.yesterday()?;
        let mut last_day = first_day.saturating_add(YEARS_SEARCHED.years());
        for date in first_day.series(1.day()) {
            if date > last_day {
                break;
            }
            let found_before = times.len();
            for time in self.times_on(date) {
                let (fires, again) = match local::resolve(&zone.rules, date.to_datetime(time)) {
                    Ok(Local::Occurs { first, second: Some(second) }) if is_fixed_time => {
                        changes.extend((second > start).then(|| (first, repeated(date))));
                        (first, None)
                    }
                    Ok(Local::Occurs { first, second }) => (first, second),
                    Ok(Local::Skipped { change, .. }) if is_fixed_time => {
                        changes.extend((change > start).then(|| (change, skipped(date))));
                        (change, None)
                    }
                    Ok(Local::Skipped { .. }) | Err(_) => continue,
                };
                times.extend([fires].into_iter().chain(again).filter(|&at| at > start));
            }
            if found_before < count.min(times.len()) {
                last_day = date.saturating_add(if times.len() < count { YEARS_SEARCHED.years() } else { 1.day() });
            }
        }

        let times: Vec<Timestamp> = times.into_iter().take(count).collect();
        let Some(&last) = times.last() else {
            let never =
                unreadable!("never fires: none of its months has such a day, or the clocks always skip its time");
            return Err(if last_day == Date::MAX { Error::OutOfRange } else { never });
        };
        let changes = changes.into_iter().filter(|(at, _)| *at <= last).map(|(_, note)| note);
        let mut notes: Vec<String> = self.day_rule().map(String::from).into_iter().chain(changes).collect();
        notes.dedup();
        Ok(Firings { times, notes })
    }

    fn times_on(&self, date: Date) -> impl Iterator<Item = Time> {
        let (by_day, by_weekday) =
            (self.days.has(date.day()), self.has_weekday(date.weekday().to_sunday_zero_offset()));
        let is_day = if self.needs_both_days() { by_day && by_weekday } else { by_day || by_weekday };
        let hours = if is_day && self.months.has(date.month()) { 0..24 } else { 0..0 };
        let in_hour = move |hour| {
            (0..60).filter(|&it| self.minutes.has(it)).map(move |minute| Time::constant(hour, minute, 0, 0))
        };
        hours.filter(|&hour| self.hours.has(hour)).flat_map(in_hour)
    }

    fn has_weekday(&self, from_sunday: i8) -> bool {
        self.weekdays.has(from_sunday) || (from_sunday == 0 && self.weekdays.has(7))
    }

    fn needs_both_days(&self) -> bool {
        self.days.starts_with_star || self.weekdays.starts_with_star
    }

    fn day_rule(&self) -> Option<&'static str> {
        let are_both_restricted = !(1..=31).all(|day| self.days.has(day)) && !(0..7).all(|day| self.has_weekday(day));
        if self.needs_both_days() {
            are_both_restricted
                .then_some("A day field starts with *, so the day of month and the day of week must both match.")
        } else {
            Some("Both day fields are set, so it fires when either the day of month or the day of week matches.")
        }
    }
}

fn skipped(date: Date) -> String {
    format!("On {date} a clock change skips its time, so it fires at the change.")
}

fn repeated(date: Date) -> String {
    format!("On {date} a clock change repeats its time, and it fires once, the first time.")
}

fn expand_nickname(text: &str) -> Result<&str, Error> {
    Ok(match text {
        "@hourly" => "0 * * * *",
        "@daily" | "@midnight" => "0 0 * * *",
        "@weekly" => "0 0 * * 0",
        "@monthly" => "0 0 1 * *",
        "@yearly" | "@annually" => "0 0 1 1 *",
        _ if text.starts_with('@') => {
            return Err(unreadable!("names no times. Use @hourly, @daily, @weekly, @monthly, @yearly or five fields"));
        }
        _ => text,
    })
}

struct Field {
    /// A bit for each value.
    values: u64,
    /// Cron's rules for day fields and clock changes test this, and not whether the field has every value.
    starts_with_star: bool,
}

impl Field {
    fn parse(
        text: &str,
        name: &str,
        all: RangeInclusive<i8>,
        by_name: impl Fn(&str) -> Option<i8>,
    ) -> Result<Field, Error> {
        let (min, max) = (*all.start(), *all.end());
        let wrong = |piece: &str, why: &str| unreadable!("has \"{}\" in its {name} field, {why}", excerpt(piece));
        let value = |piece: &str| {
            let value = number(piece).and_then(|it| it.try_into().ok()).or_else(|| by_name(piece));
            value.filter(|value| all.contains(value)).ok_or_else(|| {
                let letters = piece.trim_start_matches(|c: char| c.is_ascii_digit());
                let is_last_weekday = piece.strip_suffix('l').is_some_and(|day| by_name(day).is_some());
                if piece.contains(['?', '#']) || ["l", "w", "lw"].contains(&letters) || is_last_weekday {
                    wrong(
                        piece,
                        "which belongs to another dialect, that of Quartz. Cron has no ?, L, W or #; for ?, write *",
                    )
                } else {
                    wrong(piece, &format!("which takes {min} to {max}"))
                }
            })
        };
        let mut values = 0;
        for item in text.split(',') {
            let (range, step) = item.split_once('/').map_or((item, None), |(range, step)| (range, Some(step)));
            let (first, last) = match range.split_once('-') {
                _ if range == "*" => (min, max),
                Some((first, last)) => (value(first)?, value(last)?),
                None if step.is_some() => (value(range)?, max),
                None => (value(range)?, value(range)?),
            };
            if first > last {
                return Err(wrong(item, "a range that runs backwards. List its values with commas instead"));
            }
            let step = step.map_or(Some(1), number).filter(|&step| step > 0);
            let step = step.ok_or_else(|| wrong(item, "whose step is not a number of 1 or more"))?;
            values = (first..=last).step_by(step).fold(values, |values, value| values | 1 << value);
        }
        Ok(Field { values, starts_with_star: text.starts_with('*') })
    }

    fn has(&self, value: i8) -> bool {
        self.values >> value & 1 == 1
    }
}

fn number(digits: &str) -> Option<usize> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}
