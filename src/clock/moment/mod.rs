//! Reads moments, days and periods as people and programs write them. A text gives a set of readings, and only a set of
//! one is answered. jiff's and other crates' parsers guess where a text has several, so the grammar is ours.
//!
//! `parts` sorts a text into its time, its zone and the tokens of its day. `period` and `day` turn those tokens into
//! dates, `instant` adds the time and the zone, and `range` joins two ends.

mod cursor;
mod day;
mod grammar;
mod hours;
mod instant;
mod named;
mod offset;
mod parts;
mod period;
mod range;
mod readings;
mod relative;
mod rolling;
mod time;
mod token;
mod unix;
mod zone_name;

use std::ops::RangeInclusive;

use jiff::{Span, Timestamp, civil::Date};

pub(super) use self::instant::{Candidates, Form};
use self::{
    day::only_day,
    grammar::{EndOf, Findings},
    parts::Parts,
    time::TimeOfDay,
    token::Token,
};
pub use self::{
    grammar::{Conventions, WeekdayRule, YearRule},
    hours::daily_hours,
    range::Period,
    time::hour_and_minute,
};
use super::{Database, Error, Zone, duration, names, unreadable};

/// Not counting white space. It also bounds how deeply days can be chained.
const MAX_CHARS: usize = 200;

/// Whether the text is a zone's key or abbreviation, and nothing else.
pub fn is_zone_name(text: &str) -> bool {
    let mut cursor = cursor::Cursor(text);
    ["utc", "gmt"].iter().any(|it| it.eq_ignore_ascii_case(text))
        || (zone_name::read(&mut cursor).is_some() && cursor.0.is_empty())
}

/// Where and when a text is read.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub zones: &'a Database,
    /// For a text that gives no offset or zone of its own.
    pub zone: &'a Zone,
    pub now: Timestamp,
    pub conventions: Conventions,
}

/// The one instant that a text means.
pub struct Moment {
    pub at: Timestamp,
    /// The zone that the text names. An offset alone is none.
    pub named_zone: Option<Zone>,
    pub lacks_year: bool,
    /// A sentence for each thing that was assumed.
    pub notes: Vec<String>,
}

/// One of the `holidays` that a caller lists.
pub struct DayOff(Recurs);

enum Recurs {
    Once(Date),
    Yearly { day: Vec<Token>, shift: Span },
}

impl<'a> Reader<'a> {
    pub fn new(zones: &'a Database, zone: &'a Zone, now: Timestamp) -> Reader<'a> {
        Reader { zones, zone, now, conventions: Conventions::default() }
    }

    pub fn with_years(self, years: YearRule) -> Reader<'a> {
        Reader { conventions: Conventions { years, ..self.conventions }, ..self }
    }

    pub fn with_weekdays(self, weekdays: WeekdayRule) -> Reader<'a> {
        Reader { conventions: Conventions { weekdays, ..self.conventions }, ..self }
    }

    pub fn moment(self, text: &str) -> Result<Moment, Error> {
        let candidates = self.candidates(text).map_err(|error| self.pointing_to_date_range(text, error))?;
        let at = candidates.only()?;
        let mut notes = candidates.findings.notes_on(text);
        match candidates.findings.end_of {
            Some(_) if candidates.form != Form::OtherDay => {}
            Some(EndOf::OneDay) => {
                let day = candidates.zone.date(at)?;
                return Err(unreadable!(
                    "names the end of a day. Give its time, such as \"{day} 17:00\" or \"{day} 24:00\""
                ));
            }
            Some(EndOf::SeveralDays) => notes.push("The end of a period is its last day, from 00:00.".into()),
            None => {}
        }
        Ok(Moment { at, named_zone: candidates.named_zone, lacks_year: candidates.findings.lacks_year, notes })
    }

    /// A day with no time, and a sentence for each thing that was assumed.
    pub fn date(self, text: &str) -> Result<(Date, Vec<String>), Error> {
        let (_, readings, findings) = self.dates(text)?;
        Ok((readings.only(|date| format!("\"{date}\""))?, findings.notes_on(text)))
    }

    /// A date without a year is that day of every year, unless a weekday ties it to one.
    pub fn day_off(self, text: &str) -> Result<DayOff, Error> {
        let (parts, readings, findings) = self.dates(text)?;
        Ok(DayOff(if findings.lacks_year && !findings.has_weekday_and_date && !findings.has_ambiguous_order {
            Recurs::Yearly { day: parts.day, shift: parts.shift.unwrap_or_default() }
        } else {
            Recurs::Once(readings.only(|date| format!("\"{date}\""))?)
        }))
    }

    /// All that a text can mean as a moment.
    pub(super) fn candidates(self, text: &str) -> Result<Candidates, Error> {
        let text = normalize(text)?;
        unix::refuse_bare_number(&text)?;
        let parts = Parts::of(&text);
        let candidates = self.on_calendar(&parts).map_err(|error| match error {
            Error::UnknownWord { .. } | Error::Several(_) if parts.shift.is_none() => {
                relative::no_length(&text).unwrap_or(error)
            }
            error => error,
        })?;
        self.refuse_year_that_may_be_time(&text, &candidates)?;
        Ok(candidates)
    }

    fn dates(self, text: &str) -> Result<(Parts, readings::Readings<Date>, Findings), Error> {
        let parts = Parts::of(&normalize(text)?);
        let (_, elapsed) = duration::split(parts.shift.unwrap_or_default())?;
        if parts.time.is_some() || parts.unix.is_some() || !elapsed.is_zero() {
            return Err(unreadable!("has a time of day. Give the day alone, such as 2027-03-10 or tomorrow"));
        }
        let (days, findings) = self.days(&parts, self.zone).map_err(|it| self.pointing_to_date_range(text, it))?;
        Ok((parts, days.try_map(only_day)?, findings))
    }

    /// `Dec 28 1700` may be in the year 1700, or at 17:00.
    fn refuse_year_that_may_be_time(self, text: &str, as_year: &Candidates) -> Result<(), Error> {
        let Some((day, digits)) = text.rsplit_once(' ').filter(|_| as_year.form == Form::OtherDay) else {
            return Ok(());
        };
        if digits.len() != 4 || !digits.parse::<u16>().is_ok_and(|year| year < 1900 && year % 100 < 60) {
            return Ok(());
        }
        let with_time = Parts::of(&format!("{day} {}:{}", &digits[..2], &digits[2..]));
        let Ok(as_time) = self.on_calendar(&with_time) else { return Ok(()) };
        let offers = [(as_year, "the year"), (&as_time, "the time")]
            .map(|(it, label)| it.readings.labelled_too(&format!("{digits} as {label}")).described(|at| it.quote(at)));
        Err(Error::Ambiguous(offers.concat()))
    }

    /// A better error than `error`, if the text is a period or a range.
    fn pointing_to_date_range(self, text: &str, error: Error) -> Error {
        let is_specific = matches!(error, Error::Ambiguous(_) | Error::RangeOrOffset(_));
        // `2027` is a period, but may also be a time or Unix time, as its own error says.
        let is_number = text.trim().parse::<u64>().is_ok();
        let is_period = || matches!(self.period(text), Ok(_) | Err(Error::Ambiguous(_)));
        if !is_specific && !is_number && is_period() { day::more_than_one_day() } else { error }
    }
}

impl DayOff {
    pub fn is_yearly(&self) -> bool {
        matches!(self.0, Recurs::Yearly { .. })
    }

    /// Its dates in these years, and maybe some beside them.
    pub(super) fn dates(&self, years: RangeInclusive<i16>) -> Vec<Date> {
        let (day, shift) = match &self.0 {
            Recurs::Once(date) => return vec![*date],
            Recurs::Yearly { day, shift } => (day, *shift),
        };
        let in_year = |year: i16| {
            let conventions = Conventions { years: YearRule::In(year), ..Conventions::default() };
            let (days, _) = period::read(day, Date::new(year, 1, 1).ok()?, conventions).ok()?;
            days.values().next()?.first.checked_add(shift).ok().filter(|date| date.year() >= 1)
        };
        // A day such as `friday before new year` lies outside the year that it is counted from.
        (years.start() - 1..=years.end() + 1).filter_map(in_year).collect()
    }
}

/// A date and time with an offset, which mean the same wherever and whenever they are read.
pub fn instant(text: &str) -> Option<Timestamp> {
    let parts = Parts::of(text);
    let is_plain = parts.is_iso_date() && parts.zone.is_none() && parts.shift.is_none() && parts.problems.is_empty();
    let (TimeOfDay::At(time), stated) = (parts.time?.checked().ok()?, parts.offset.filter(|_| is_plain)?) else {
        return None;
    };
    let (days, _) = period::read(&parts.day, Date::ZERO, Conventions::default()).ok()?;
    stated.offset.to_timestamp(days.values().next()?.first.to_datetime(time)).ok()
}

/// The text with single spaces, plain dashes, numbers in digits and no apostrophes in words, and without the brackets
/// that a web server's log puts around it.
fn normalize(text: &str) -> Result<String, Error> {
    let is_space = |c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}');
    if text.chars().filter(|&c| !is_space(c)).nth(MAX_CHARS).is_some() {
        return Err(unreadable!("is too long. A moment or a period has at most {MAX_CHARS} characters"));
    }
    let text = text.trim_matches(is_space);
    let mut plain = String::new();
    for c in text.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')).unwrap_or(text).chars() {
        match c {
            '\'' | '’' if plain.ends_with(char::is_alphabetic) => {}
            '–' | '—' => plain.push_str(" - "),
            '−' => plain.push('-'),
            c if is_space(c) && plain.ends_with(' ') => {}
            c => plain.push(if is_space(c) { ' ' } else { c }),
        }
    }
    Ok(names::numbers_in_digits(&plain))
}
