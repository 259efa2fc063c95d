//! Unix time.

use jiff::{Timestamp, civil::DateTime};

use super::cursor::Cursor;
use crate::{
    clock::{Error, unreadable},
    text::excerpt,
};

/// `None` unless the text has an `@` in front, or as many digits as Unix time has today in one of its units.
pub fn read(text: &str) -> Option<Result<Timestamp, Error>> {
    if let Some(number) = text.strip_prefix('@') {
        let no_number = || unreadable!("has no number after its @. Write Unix time as @1798200000 or @1798200000.5");
        return Some(timestamp(number.trim_start()).unwrap_or_else(|| Err(no_number())));
    }
    if ![10, 13, 16, 19].contains(&Cursor(text).digits().len()) || text.starts_with('0') {
        return None;
    }
    match date_and_hour(text) {
        Some(local) => Some(Err(Error::Ambiguous(vec![
            format!("\"@{text}\" (Unix time)"),
            format!("\"{local}\" (a date and an hour)"),
        ]))),
        None => timestamp(text),
    }
}

/// An error for any other text that is only a number.
pub fn refuse_bare_number(text: &str) -> Result<(), Error> {
    let Some(at) = timestamp(text).filter(|_| read(text).is_none()) else { return Ok(()) };
    Err(unreadable!(
        "is a bare number, which could be a year, a date, an hour or Unix time. For Unix time, send \"@{}\". \
         Otherwise write it out, like 2027-03-10 or 21:00",
        excerpt(at.map_or("1798200000", |_| text))
    ))
}

/// `YYYYMMDDHH`.
fn date_and_hour(text: &str) -> Option<DateTime> {
    let digits: i64 = text.parse().ok().filter(|_| text.len() == 10)?;
    let pair = |scale: i64| (digits / scale % 100) as i8;
    DateTime::new((digits / 1_000_000) as i16, pair(10_000), pair(100), pair(1), 0, 0, 0).ok()
}

fn timestamp(number: &str) -> Option<Result<Timestamp, Error>> {
    let mut text = Cursor(number);
    let sign = if !text.eat("+") && text.eat("-") { -1 } else { 1 };
    let (whole, fraction) = (text.digits(), text.digits_after(".").unwrap_or(""));
    if whole.is_empty() || !text.0.is_empty() {
        return None;
    }
    // No time in seconds that has 13 digits or more lies within the year 9999.
    let whole = whole.trim_start_matches('0');
    let decimals = match whole.len() {
        ..=12 => 9,
        13 => 6,
        16 => 3,
        19 => 0,
        count => {
            return Some(Err(unreadable!(
                "has {count} digits. Unix time has up to 12 in seconds, 13 in milliseconds, 16 in microseconds and \
                 19 in nanoseconds"
            )));
        }
    };
    let nanos: i128 = format!("0{whole}{fraction:0<decimals$.decimals$}").parse().ok()?;
    let is_in_range = (Timestamp::MIN.as_nanosecond()..=Timestamp::MAX.as_nanosecond()).contains(&(sign * nanos));
    Some(if is_in_range {
        Timestamp::from_nanosecond(sign * nanos).map_err(Error::from)
    } else {
        Err(Error::OutOfRange)
    })
}
