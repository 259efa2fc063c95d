//! Reads moments as people and programs write them. A text gives a set of [`Readings`], and only a set of one is
//! answered. jiff's and other crates' parsers guess where a text has several, so the grammar is ours.

mod cursor;
mod day;
mod parts;
mod readings;
mod time;
mod unix;

use jiff::{
    Timestamp,
    civil::{Date, DateTime},
};

use self::readings::Readings;
pub use self::time::hour_and_minute;
use self::{day::Days, parts::Parts, time::TimeOfDay};
use super::{Database, Error, Zone, calendar, duration, offset, unreadable};
use crate::text::excerpt;

/// Not counting white space. It also bounds how deeply days can be chained.
const MAX_CHARS: usize = 200;

/// Where and when a text is read.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub zones: &'a Database,
    /// For a text that gives no offset or zone of its own.
    pub zone: &'a Zone,
    pub now: Timestamp,
}

/// All that a text can mean, and what a deadline's rules need to know of how it was written.
pub(super) struct Moment {
    pub readings: Readings<Timestamp>,
    /// Where it was read.
    pub zone: Zone,
    pub form: Form,
    pub lacks_year: bool,
    /// Whether the time, like `5:30`, may have been meant on a 12-hour clock.
    pub may_be_pm: bool,
    /// Whether a deadline stays ambiguous even if only one reading lies ahead. That is so for the order of day and
    /// month, and during an hour that a clock change repeats.
    pub keeps_past_readings: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// `YYYY-MM-DD`.
    IsoDate,
    OtherDay,
    TimeAlone,
    Whole,
}

impl Reader<'_> {
    pub fn instant(self, text: &str) -> Result<Timestamp, Error> {
        self.read(text, false)?.only()
    }

    /// For a text that may well mean the past: there, a bare weekday can also be the last one.
    pub fn instant_looking_back(self, text: &str) -> Result<Timestamp, Error> {
        self.read(text, true)?.only()
    }

    /// The zone that a text names in brackets.
    pub fn zone_in(self, text: &str) -> Option<Zone> {
        self.zones.in_brackets(&Parts::of(&normalize(text).ok()?).ok()?.zone?).ok()
    }

    /// A day with no time.
    pub fn date(self, text: &str) -> Result<Date, Error> {
        let parts = Parts::of(&normalize(text)?)?;
        if parts.time.is_some() {
            return Err(unreadable!("has a time of day. Give the day alone, such as 2027-03-10 or tomorrow"));
        }
        Days::read(&parts.day, self.today(self.zone), false)?.readings.only(|date| format!("\"{date}\""))
    }

    pub(super) fn read(self, text: &str, looks_back: bool) -> Result<Moment, Error> {
        if let Some(at) = unix::read(text.trim()) {
            return self.exactly(at?);
        }
        let text = normalize(text)?;
        match self.counted_from_now(&text) {
            Some(at) => self.exactly(at?),
            None => self.on_calendar(&Parts::of(&text)?, looks_back),
        }
    }

    fn exactly(self, at: Timestamp) -> Result<Moment, Error> {
        let (readings, zone) = (Readings::one(self.zone.in_range(at)?), self.zone.clone());
        Ok(Moment {
            readings,
            zone,
            form: Form::Whole,
            lacks_year: false,
            may_be_pm: false,
            keeps_past_readings: false,
        })
    }

    /// `now`, `in 90 minutes`, `an hour ago`.
    fn counted_from_now(self, text: &str) -> Option<Result<Timestamp, Error>> {
        let lowercase = text.to_ascii_lowercase();
        let words: Vec<&str> = lowercase.split(' ').collect();
        let (sign, skipped, duration) = match &words[..] {
            ["now"] => return Some(Ok(self.now)),
            ["in", duration @ ..] => (1, 1, duration),
            [duration @ .., "from", "now"] => (1, 0, duration),
            [duration @ .., "ago"] => (-1, 0, duration),
            _ => return None,
        };
        // From the text as it was written, since the case of an m matters.
        let written: Vec<&str> = text.split(' ').skip(skipped).take(duration.len()).collect();
        let duration = written.join(" ");
        // `in 3 days 09:00:00` may be a time on that day, or nine hours more.
        let at = if duration.contains(':') { Err(Error::NotADuration) } else { duration::parse(&duration) };
        let at = at.and_then(|span| if span.is_negative() { Err(Error::NotADuration) } else { Ok(span * sign) });
        Some(at.and_then(|span| calendar::add_span(self.now, span, self.zone)).map_err(|error| match error {
            Error::NotADuration => unreadable!(
                "counts from now, but \"{}\" is no length of time. Write it like in 90 minutes or 3 days ago, with \
                 whole days and no time of day",
                excerpt(&written.join(" "))
            ),
            other => other,
        }))
    }

    fn on_calendar(self, parts: &Parts, looks_back: bool) -> Result<Moment, Error> {
        let named = parts.zone.as_deref().map(|name| self.zones.in_brackets(name)).transpose()?;
        let zone = parts.offset.map(|stated| Zone::fixed(stated.offset)).or(named.clone());
        let zone = zone.unwrap_or_else(|| self.zone.clone());
        let (form, days) = match (&parts.day[..], parts.time) {
            ([], Some(_)) => (Form::TimeAlone, Days::one(self.today(&zone))),
            (day, time) => {
                let alone = if parts.is_iso_date() { Form::IsoDate } else { Form::OtherDay };
                (time.map_or(alone, |_| Form::Whole), Days::read(day, self.today(&zone), looks_back)?)
            }
        };

        let mut keeps_past_readings = days.has_ambiguous_order;
        let readings = days.readings.expand(|date| {
            let end = || zone.start_of(date.tomorrow()?);
            Ok(match parts.time {
                None => Readings::one(zone.start_of(date)?),
                Some(TimeOfDay::EndOfDay) => Readings::one(end()?),
                Some(TimeOfDay::Midnight) => {
                    Readings::of([(zone.start_of(date)?, "the day's start"), (end()?, "the day's end")])
                }
                Some(TimeOfDay::At(time)) => match zone.occurrences(DateTime::from_parts(date, time))? {
                    (only, None) => Readings::one(only),
                    (first, Some(second)) => {
                        keeps_past_readings |= (first..second).contains(&self.now);
                        Readings::of([(first, "before the clocks go back"), (second, "after the clocks go back")])
                    }
                },
            })
        })?;

        for at in readings.values() {
            self.zone.in_range(at)?;
            if let (Some(named), Some(stated)) = (&named, parts.offset)
                && stated.is_local
                && named.offset(at) != stated.offset
            {
                let [stated, actual] = [stated.offset, named.offset(at)].map(offset::format);
                let name = named.in_words();
                return Err(unreadable!(
                    "has the offset {stated}, but {name} is at {actual} then. Leave one of them out"
                ));
            }
        }
        Ok(Moment {
            readings,
            zone,
            form,
            lacks_year: days.lacks_year,
            may_be_pm: parts.may_be_pm,
            keeps_past_readings,
        })
    }

    fn today(self, zone: &Zone) -> Date {
        zone.offset(self.now).to_datetime(self.now).date()
    }
}

impl Moment {
    fn only(&self) -> Result<Timestamp, Error> {
        self.readings.only(|at| self.quote(at))
    }

    /// Writes one of the readings as a quoted text that is not ambiguous.
    pub fn quote(&self, at: Timestamp) -> String {
        let offset = self.zone.offset(at);
        let local = offset.to_datetime(at);
        match self.form {
            Form::IsoDate | Form::OtherDay => format!("\"{}\"", local.date()),
            Form::TimeAlone | Form::Whole => format!("\"{local}{}\"", offset::format(offset)),
        }
    }
}

/// A date and time with an offset, which mean the same wherever and whenever they are read.
pub fn instant(text: &str) -> Option<Timestamp> {
    let parts = Parts::of(text).ok().filter(|parts| parts.is_iso_date() && parts.zone.is_none())?;
    let (TimeOfDay::At(time), stated) = (parts.time?, parts.offset?) else { return None };
    let date = Days::read(&parts.day, Date::ZERO, false).ok()?.readings.values().next()?;
    stated.offset.to_timestamp(date.to_datetime(time)).ok()
}

/// With single spaces and plain minus signs, and without the brackets that a web server's log puts around it.
fn normalize(text: &str) -> Result<String, Error> {
    let is_space = |c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}');
    if text.chars().filter(|&c| !is_space(c)).nth(MAX_CHARS).is_some() {
        return Err(unreadable!("is too long. A moment has at most {MAX_CHARS} characters"));
    }
    let text = text.trim_matches(is_space);
    let text = text.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')).unwrap_or(text);
    Ok(text.split(is_space).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").replace('−', "-"))
}
