//! Sorts a text into its time, its offset, its zone and the words of its day. Programs print these in every order, and
//! some put the time inside the date.

use jiff::civil::{Time, Weekday};

use super::{
    cursor::Cursor,
    time::{self, StatedOffset, TimeOfDay},
};
use crate::{
    clock::{Error, names, suggest, unreadable},
    text::excerpt,
};

#[derive(Default)]
pub struct Parts {
    pub day: Vec<Token>,
    pub time: Option<TimeOfDay>,
    pub may_be_pm: bool,
    pub offset: Option<StatedOffset>,
    /// From RFC 9557's brackets.
    pub zone: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Token {
    /// A value, and how many digits it was written with.
    Number(i16, usize),
    Ordinal(i16),
    Month(i16),
    Weekday(Weekday),
    /// `last`, `this` and `next`: -1, 0 and 1.
    Shift(i32),
    /// `yesterday`, `today` and `tomorrow`, likewise.
    Near(i32),
    Word(&'static str),
    Mark(char),
}

use Token::*;

impl Parts {
    pub fn of(text: &str) -> Result<Parts, Error> {
        let (mut parts, mut text) = (Parts::default(), Cursor(text));
        while !text.0.is_empty() {
            let follows_space = !text.take_while(|c| c == ' ' || c == ',').is_empty();
            if !(parts.read_time(&mut text, follows_space)? || parts.read_zone(&mut text, follows_space)?) {
                parts.read_day(&mut text)?;
            }
        }
        if parts.day == [Word("tonight")] {
            (parts.day, parts.time) = (vec![Near(0)], Some(in_the_evening(parts.time)?));
        }
        Ok(parts)
    }

    /// `YYYY-MM-DD`.
    pub fn is_iso_date(&self) -> bool {
        matches!(self.day[..], [Number(_, 4), Mark('-'), Number(_, 2), Mark('-'), Number(_, 2)])
    }

    fn read_time(&mut self, text: &mut Cursor, follows_space: bool) -> Result<bool, Error> {
        let from_here = text.0;
        let found = text.attempt(|text| {
            // ISO 8601 puts a T between date and time, and Apache a colon.
            let follows_t = matches!(self.day.last(), Some(Number(..))) && text.eat("t");
            if !follows_space && matches!(self.day.last(), Some(Number(_, 4))) {
                text.eat(":");
            }
            time::time_of_day(text, follows_t)
        });
        let Some(time) = found.transpose()? else { return Ok(false) };
        if self.time.replace(time).is_some() {
            return Err(unreadable!("has two times of day. Give one moment"));
        }
        // No program prints `9pm-10:00` or `tomorrow 9:00-10:00`, and a person who does means from nine to ten.
        let is_minus = Cursor(text.0).digits_after("-").is_some_and(|hours| hours.len() == 2);
        let written = &from_here[..from_here.len() - text.0.len()];
        let is_24_hour = written.ends_with(|c: char| c.is_ascii_digit());
        let is_low_hour = matches!(time, TimeOfDay::At(time) if (1..=12).contains(&time.hour()));
        self.may_be_pm = is_24_hour && is_low_hour && !written.starts_with('0');
        if self.read_offset(text)? && is_minus && (!is_24_hour || (!self.is_iso(written) && self.could_be_range())) {
            return Err(unreadable!(
                "may be a range of times, or a time with an offset. Give one time, and write an offset like 9:00 UTC-10:00"
            ));
        }
        Ok(true)
    }

    /// Whether a program may have printed this `time` and its offset. None prints `9:00`, and no zone is past -12:00.
    fn is_iso(&self, time: &str) -> bool {
        let is_zones_offset = self.offset.is_some_and(|stated| stated.offset.seconds() >= -12 * 3600);
        self.is_iso_date()
            && match time.as_bytes() {
                [_, b':', ..] => false,
                [_, _, b':', _, _] => is_zones_offset,
                _ => true,
            }
    }

    /// `9:00-10:00` ends after it starts, and `21:00-05:00` does not.
    fn could_be_range(&self) -> bool {
        let (Some(TimeOfDay::At(start)), Some(stated)) = (self.time, self.offset) else { return false };
        start.second() == 0 && i64::from(-stated.offset.seconds()) > start.duration_since(Time::MIN).as_secs()
    }

    fn read_offset(&mut self, text: &mut Cursor) -> Result<bool, Error> {
        let Some(stated) = text.attempt(time::offset).transpose()? else { return Ok(false) };
        // Go prints the offset and then the zone's abbreviation, which can be `UTC` or `-03`.
        if self.offset.get_or_insert(stated).offset != stated.offset {
            return Err(unreadable!("has two different offsets. Give one"));
        }
        Ok(true)
    }

    /// An offset, a zone in brackets, or what programs print after an offset.
    fn read_zone(&mut self, text: &mut Cursor, follows_space: bool) -> Result<bool, Error> {
        if self.time.is_none() {
            let is_zone = text.0.starts_with('[') || Cursor(text.0).word(&["z", "utc", "gmt"]).is_some();
            let misplaced = || unreadable!("has a zone with no time before it. Write it like 2027-03-10 09:00 UTC");
            return if is_zone { Err(misplaced()) } else { Ok(false) };
        }
        if let Some(tag) = text.attempt(|text| enclosed(text, "[", ']')) {
            let tag = tag.trim().trim_start_matches('!');
            let is_our_calendar = ["u-ca=iso8601", "u-ca=gregory"].iter().any(|ours| ours.eq_ignore_ascii_case(tag));
            if !is_our_calendar && self.zone.replace(tag.into()).is_some() {
                return Err(unreadable!("has [{}] after its zone, which is not read", excerpt(tag)));
            }
            return Ok(true);
        }
        let follows_digits = self.offset.is_some_and(|stated| stated.has_digits);
        Ok((follows_space && self.read_offset(text)?) || (follows_digits && text.attempt(skip_zone_comment).is_some()))
    }

    fn read_day(&mut self, text: &mut Cursor) -> Result<(), Error> {
        let from_here = text.0;
        let (digits, letters) = (text.digits(), Cursor(text.0).take_while(char::is_alphabetic));
        let token = if digits.len() == 8 && letters.eq_ignore_ascii_case("t") {
            let [year, month, day] = [&digits[..4], &digits[4..6], &digits[6..]].map(number);
            self.day.extend([year?, Mark('-'), month?, Mark('-')]);
            day?
        } else if !digits.is_empty() {
            match (number(digits)?, text.word(&["st", "nd", "rd", "th"])) {
                (Number(value, _), Some(_)) => Ordinal(value),
                (number, _) => number,
            }
        } else if let Some(filler) = text.word(&["at", "on", "the"]).filter(|_| !text.0.is_empty()) {
            let next = text.0.trim_start().split([' ', ',']).next().unwrap_or_default();
            // It would pass for a year.
            if filler == "at" && next.len() == 4 && next.bytes().all(|byte| byte.is_ascii_digit()) {
                return Err(unreadable!("has \"at {next}\". Write a time with a colon, like 17:00"));
            }
            return Ok(());
        } else if !letters.is_empty() {
            *text = Cursor(&from_here[letters.len()..]);
            text.eat(".");
            word(letters).ok_or_else(|| self.unknown(letters, from_here))?
        } else {
            let mut chars = from_here.chars();
            match chars.next() {
                None => return Ok(()),
                Some(mark @ ('-' | '/' | '.')) => {
                    text.0 = chars.as_str();
                    Mark(mark)
                }
                Some(other) => return Err(self.unknown(&other.to_string(), from_here)),
            }
        };
        // Beside a month's name, a mark is as good as a space: `10-Mar-2027`.
        match (self.day.last_mut(), token) {
            (Some(Month(_)), Mark(_)) => {}
            (Some(last @ Mark(_)), Month(_)) => *last = token,
            _ => self.day.push(token),
        }
        Ok(())
    }

    /// The error for `piece`, with which `rest` starts. After a time, it is often a zone.
    fn unknown(&self, piece: &str, rest: &str) -> Error {
        let place = rest.split(|c: char| c.is_ascii_digit()).next().unwrap_or(rest).trim_matches([' ', ',', '(', ')']);
        let names = [place, place.trim_end_matches(" time"), piece];
        let mut zones =
            names.into_iter().filter(|_| self.time.is_some()).map(|name| (name, suggest::likely_zones(name)));
        match zones.find(|(_, zones)| !zones.is_empty()) {
            Some((name, zones)) => unreadable!(
                "names its zone as \"{}\", which is not exact. Leave that out, and give the zone in timezone, or in \
                 brackets after the time. It is likely {}",
                excerpt(name),
                zones.join(" or ")
            ),
            None => unreadable!(
                "has \"{}\", which is no part of a date or a time. Write it like tomorrow 9am, 10 March 2027 or \
                 2027-03-10T09:00Z",
                excerpt(piece)
            ),
        }
    }
}

/// `1am tonight` may be on either day, and `9:00 tonight` is likely 21:00.
fn in_the_evening(time: Option<TimeOfDay>) -> Result<TimeOfDay, Error> {
    match time {
        Some(TimeOfDay::Midnight | TimeOfDay::EndOfDay) => Ok(TimeOfDay::EndOfDay),
        Some(TimeOfDay::At(time)) if time.hour() > 12 => Ok(TimeOfDay::At(time)),
        _ => Err(unreadable!("has \"tonight\" with no evening time. Write it like 9pm tonight, or tomorrow 1am")),
    }
}

/// Skips what programs print after an offset: `CET`, `(Central European Standard Time)`, or Go's monotonic `m=+0.25`.
fn skip_zone_comment(text: &mut Cursor) -> Option<()> {
    if text.eat("m=") {
        text.take_while(|c| "+-.0123456789".contains(c));
        return Some(());
    }
    if text.0.starts_with('(') {
        return enclosed(text, "(", ')').map(drop);
    }
    let name = text.take_while(char::is_alphabetic).to_ascii_lowercase();
    let is_abbreviation = matches!(name.as_bytes(), [_, _, b't'] | [_, _, b's' | b'd', b't'])
        || ["msk", "msd", "wib", "wita"].contains(&&*name);
    (is_abbreviation && word(&name).is_none()).then_some(())
}

fn enclosed<'a>(text: &mut Cursor<'a>, open: &str, close: char) -> Option<&'a str> {
    text.expect(open)?;
    let inner;
    (inner, text.0) = text.0.split_once(close)?;
    Some(inner)
}

fn number(digits: &str) -> Result<Token, Error> {
    let value = digits.parse().ok().filter(|_| digits.len() <= 4);
    value.map(|value| Number(value, digits.len())).ok_or_else(|| {
        unreadable!("has the number {digits}, which is no day, month or year. Write a date like 2027-03-10")
    })
}

fn word(written: &str) -> Option<Token> {
    let position = |words: &[&str]| words.iter().position(|word| word.eq_ignore_ascii_case(written));
    (names::weekday(written).map(Weekday))
        .or_else(|| names::month(written).map(|month| Month(month.into())))
        .or_else(|| position(&["last", "this", "next"]).map(|at| Shift(at as i32 - 1)))
        .or_else(|| position(&["yesterday", "today", "tomorrow"]).map(|at| Near(at as i32 - 1)))
        .or_else(|| position(&["first", "second", "third", "fourth", "fifth"]).map(|at| Ordinal(at as i16 + 1)))
        .or_else(|| {
            Cursor(written)
                .word(&["before", "after", "of", "in", "day", "week", "month", "year", "w", "tonight"])
                .map(Word)
        })
}
