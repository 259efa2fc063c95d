//! Times of day, and offsets.

use jiff::{civil::Time, tz::Offset};

use super::cursor::Cursor;
use crate::clock::{Error, unreadable};

#[derive(Clone, Copy)]
pub enum TimeOfDay {
    At(Time),
    /// `24:00`.
    EndOfDay,
    /// Either end of the day.
    Midnight,
}

#[derive(Clone, Copy)]
pub struct StatedOffset {
    pub offset: Offset,
    /// False for `Z` and `-00:00`, which by RFC 9557 say nothing of the local offset.
    pub is_local: bool,
    /// False for `Z`, `UTC` and `GMT` alone.
    pub has_digits: bool,
}

/// Hours, minutes and seconds as they were written.
struct Digits<'a> {
    hour: &'a str,
    minute: Option<&'a str>,
    second: Option<&'a str>,
}

impl<'a> Digits<'a> {
    /// `9`, `09:30` or `09:30:15`, or with no colons `0930` or `093015`.
    fn read(text: &mut Cursor<'a>, may_lack_colons: bool) -> Option<Digits<'a>> {
        let run = text.digits();
        match run.len() {
            1 | 2 => Some(Digits { hour: run, minute: text.digits_after(":"), second: text.digits_after(":") }),
            4 | 6 if may_lack_colons => Some(Digits { hour: &run[..2], minute: run.get(2..4), second: run.get(4..6) }),
            _ => None,
        }
    }

    fn numbers(&self) -> Option<[i8; 3]> {
        let sixtieths = |digits: Option<&str>| match digits {
            Some(digits) => digits.parse().ok().filter(|&count| digits.len() == 2 && count < 60),
            None => Some(0),
        };
        Some([self.hour.parse().ok()?, sixtieths(self.minute)?, sixtieths(self.second)?])
    }

    fn offset(&self, sign: i32) -> Option<Offset> {
        let [hours, minutes, seconds] = self.numbers().filter(|[hours, ..]| *hours < 24)?.map(i32::from);
        Offset::from_seconds(sign * (hours * 3600 + minutes * 60 + seconds)).ok()
    }
}

/// `None` if no time starts here, and an error if one does that no clock shows.
pub fn time_of_day(text: &mut Cursor, follows_t: bool) -> Option<Result<TimeOfDay, Error>> {
    if let Some(word) = text.word(&["noon", "midday", "midnight"]) {
        return Some(Ok(if word == "midnight" {
            TimeOfDay::Midnight
        } else {
            TimeOfDay::At(Time::constant(12, 0, 0, 0))
        }));
    }
    let mut digits = Digits::read(text, follows_t)?;
    let has_minutes = digits.minute.is_some();
    // `9.30` is a time only with am or pm.
    digits.minute = digits.minute.or_else(|| text.digits_after("."));
    let fraction = digits.second.and_then(|_| text.digits_after(".").or_else(|| text.digits_after(",")));
    let half = text.attempt(half_of_day);
    (has_minutes || half.is_some()).then(|| checked(&digits, fraction.unwrap_or(""), half))
}

/// The hour that `am` or `p.m.` counts from.
fn half_of_day(text: &mut Cursor) -> Option<i8> {
    text.eat(" ");
    let word = text.word(&["am", "pm"]).or_else(|| {
        let letter = text.word(&["a", "p"])?;
        text.expect(".").and_then(|()| text.word(&["m"])).and(Some(letter))
    })?;
    text.eat(".");
    Some(if word.starts_with('p') { 12 } else { 0 })
}

fn checked(digits: &Digits, fraction: &str, half: Option<i8>) -> Result<TimeOfDay, Error> {
    let Some([hour, minute, second]) = digits.numbers() else {
        return Err(unreadable!("has a time that no clock shows: minutes and seconds have two digits, from 00 to 59"));
    };
    let nanos = format!("{fraction:0<9}").parse().ok().filter(|_| fraction.len() <= 9);
    let nanos = nanos.ok_or_else(|| unreadable!("has more than nine decimals in its seconds"))?;
    let hour = match (hour, half) {
        (1..=12, Some(half)) => hour % 12 + half,
        (_, Some(_)) => return Err(unreadable!("has the hour {hour} with am or pm, which go with 1 to 12")),
        (24, None) if (minute, second, nanos) == (0, 0, 0) => return Ok(TimeOfDay::EndOfDay),
        (24.., None) => return Err(unreadable!("has a time that no clock shows: a day runs from 00:00 to 24:00")),
        (_, None) => hour,
    };
    Ok(TimeOfDay::At(Time::new(hour, minute, second, nanos)?))
}

/// `Z`, `UTC`, `+01`, `-0330`, `+01:00` or `GMT+1`. `None` if no offset starts here.
pub fn offset(text: &mut Cursor) -> Option<Result<StatedOffset, Error>> {
    let name = text.word(&["z", "utc", "gmt", "ut"]);
    let signed = text.attempt(|text| {
        text.eat(" ");
        let sign = sign(text).filter(|_| name != Some("z") && text.0.starts_with(|c: char| c.is_ascii_digit()))?;
        Some((sign, Digits::read(text, true)))
    });
    let Some((sign, digits)) = signed else {
        return name.map(|_| Ok(StatedOffset { offset: Offset::UTC, is_local: false, has_digits: false }));
    };
    // `3pm-5` is no offset.
    let offset = digits.filter(|digits| name.is_some() || digits.hour.len() == 2).and_then(|it| it.offset(sign));
    let stated =
        offset.map(|offset| StatedOffset { offset, is_local: offset != Offset::UTC || sign > 0, has_digits: true });
    Some(stated.ok_or_else(|| unreadable!("has a sign after its time, but no offset. Write one like +05:30 or -0800")))
}

fn sign(text: &mut Cursor) -> Option<i32> {
    text.expect("+").map(|()| 1).or_else(|| text.expect("-").map(|()| -1))
}

/// `HH:MM` or `H:MM`, and nothing else.
pub fn hour_and_minute(text: &str) -> Result<Time, Error> {
    let mut text = Cursor(text);
    let digits =
        Digits::read(&mut text, false).filter(|it| text.0.is_empty() && it.minute.is_some() && it.second.is_none());
    let time = digits.and_then(|it| it.numbers()).and_then(|[hour, minute, _]| Time::new(hour, minute, 0, 0).ok());
    time.ok_or_else(|| unreadable!("is no time of day. Use 24-hour HH:MM, from 00:00 to 23:59"))
}
