//! Reads a cron schedule as Debian's cron does, and gives its local times.

use std::ops::RangeInclusive;

use jiff::{
    ToSpan,
    civil::{Date, Time},
};

use crate::{
    clock::{Error, moment::is_zone_name, names, unreadable},
    text::excerpt,
};

const INSTEAD_OF_QUARTZ: &str = "For a month's last day or its second Friday, send an iCalendar rule, such as \
                                 FREQ=MONTHLY;BYMONTHDAY=-1 or FREQ=MONTHLY;BYDAY=2FR;BYHOUR=9;BYMINUTE=0";

pub struct Cron {
    minutes: Field,
    hours: Field,
    days: Field,
    months: Field,
    /// Sunday is both 0 and 7.
    weekdays: Field,
}

impl Cron {
    /// `text` is in lower case. It may be a whole line of a crontab, whose command is ignored.
    pub fn parse(text: &str) -> Result<Cron, Error> {
        let mut words = text.split_whitespace();
        let fields: Vec<&str> = match words.next() {
            Some(nickname) if nickname.starts_with('@') => expand_nickname(nickname)?.split(' ').collect(),
            first => first.into_iter().chain(words.by_ref().take(4)).collect(),
        };
        let [minutes, hours, days, months, weekdays] = fields[..] else {
            return Err(unreadable!(
                "does not have cron's five fields (minute, hour, day of month, month, day of week), but {}. Write it \
                 like 0 9 * * mon-fri, or as an iCalendar rule such as FREQ=WEEKLY;BYDAY=FR",
                fields.len()
            ));
        };
        let rest = words.clone().collect::<Vec<_>>().join(" ");
        match words.next() {
            _ if is_zone_name(&rest) => {
                return Err(unreadable!(
                    "ends in a zone, which cron would take for its command. Give the zone in timezone"
                ));
            }
            Some(word) if could_be_field(word) => {
                return Err(unreadable!(
                    "has \"{}\" after cron's five fields. Seconds and years belong to another dialect, that of Quartz \
                     and Spring, so leave them out. {INSTEAD_OF_QUARTZ}",
                    excerpt(word)
                ));
            }
            Some(_) if text.contains('\n') => {
                return Err(unreadable!("has several lines. Send one schedule at a time"));
            }
            _ => {}
        }
        let weekday = |name: &str| names::weekday(name).map(|weekday| weekday.to_sunday_zero_offset());
        Ok(Cron {
            minutes: Field::parse(minutes, "minute", 0..=59, |_| None)?,
            hours: Field::parse(hours, "hour", 0..=23, |_| None)?,
            days: Field::parse(days, "day of month", 1..=31, |_| None)?,
            months: Field::parse(months, "month", 1..=12, names::month)?,
            weekdays: Field::parse(weekdays, "day of week", 0..=7, weekday)?,
        })
    }

    pub fn is_fixed_time(&self) -> bool {
        !self.minutes.starts_with_star && !self.hours.starts_with_star
    }

    /// Every day from `first` on, with its times.
    pub fn days_from(&self, first: Date) -> impl Iterator<Item = (Date, Vec<Time>)> {
        first.series(1.day()).map(|date| (date, self.times_on(date).collect()))
    }

    /// A sentence for each rule of cron that may surprise its author.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let fields = [&self.minutes, &self.hours, &self.days, &self.months, &self.weekdays];
        self.day_rule().map(String::from).into_iter().chain(fields.into_iter().filter_map(|it| it.step_note.clone()))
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

/// Whether a word after the five fields may be a sixth field or a year, and not the start of a command.
fn could_be_field(word: &str) -> bool {
    let is_field_word = |letters: &str| {
        let name = letters.strip_suffix('l').unwrap_or(letters);
        ["", "w", "lw"].contains(&name)
            || names::weekday(name).or(names::weekday(letters)).is_some()
            || names::month(letters).is_some()
    };
    !word.starts_with('/') && word.split(|c: char| c.is_ascii_digit() || "*,-/?#".contains(c)).all(is_field_word)
}

fn expand_nickname(text: &str) -> Result<&str, Error> {
    Ok(match text {
        "@hourly" => "0 * * * *",
        "@daily" | "@midnight" => "0 0 * * *",
        "@weekly" => "0 0 * * 0",
        "@monthly" => "0 0 1 * *",
        "@yearly" | "@annually" => "0 0 1 1 *",
        _ => {
            return Err(unreadable!("names no times. Use @hourly, @daily, @weekly, @monthly, @yearly or five fields"));
        }
    })
}

struct Field {
    /// A bit for each value.
    values: u64,
    /// Cron's rules for day fields and clock changes test this, and not whether the field has every value.
    starts_with_star: bool,
    /// For a step such as `*/90`, which does not do what it seems to.
    step_note: Option<String>,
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
                    let dialect = "which belongs to another dialect, that of Quartz. Cron has no ?, L, W or #";
                    wrong(piece, &format!("{dialect}. For ?, write *. {INSTEAD_OF_QUARTZ}"))
                } else {
                    wrong(piece, &format!("which takes {min} to {max}"))
                }
            })
        };
        let (mut values, mut step_note) = (0, None);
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
            if step > all.len() {
                step_note = Some(format!(
                    "Cron cannot step past the end of a field, so {} in the {name} field means just {first}. For a \
                     longer step, use an iCalendar rule with an INTERVAL.",
                    excerpt(item)
                ));
            }
            values = (first..=last).step_by(step).fold(values, |values, value| values | 1 << value);
        }
        Ok(Field { values, starts_with_star: text.starts_with('*'), step_note })
    }

    fn has(&self, value: i8) -> bool {
        self.values >> value & 1 == 1
    }
}

fn number(digits: &str) -> Option<usize> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}
