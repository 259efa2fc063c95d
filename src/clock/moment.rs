//! Reads times and dates as users write them. jiff's parsers take more forms than we promise, such as bare digits for a
//! date, and read second 60 as 59. Here, anything unexpected is an error.

use jiff::{
    Timestamp,
    civil::{Date, Time},
    tz::Offset,
};

use super::{Error, Zone};

pub const FORMS: &str = "The forms of a moment are 21:00 or 21:00:30 (today), 2027-03-10, 2027-03-10T09:00, \
     2027-03-10T09:00Z, 2027-03-10T09:00:00+05:30 and @1798200000 (Unix seconds)";

enum Moment {
    Today(Time),
    Day(Date),
    Local(Date, Time),
    Instant(Date, Time, Offset),
    Unix(i64),
}

/// The instant that a moment names. Forms with no offset are read in `zone`.
pub fn resolve(text: &str, zone: &Zone, now: Timestamp) -> Result<Timestamp, Error> {
    let at = match parse(text).ok_or(Error::NotAMoment)? {
        Moment::Today(time) => zone.only_occurrence(zone.date(now)?.to_datetime(time))?,
        Moment::Day(date) => zone.start_of(date)?,
        Moment::Local(date, time) => zone.only_occurrence(date.to_datetime(time))?,
        Moment::Instant(date, time, offset) => offset.to_timestamp(date.to_datetime(time))?,
        Moment::Unix(seconds) => Timestamp::from_second(seconds)?,
    };
    zone.in_range(at)
}

/// A date and time with an offset.
pub fn instant(text: &str) -> Option<Timestamp> {
    let Moment::Instant(date, time, offset) = parse(text)? else { return None };
    offset.to_timestamp(date.to_datetime(time)).ok()
}

/// `YYYY-MM-DD`.
pub fn date(text: &str) -> Result<Date, Error> {
    let parsed = || {
        let ((year, rest), day) = (text.split_once('-')?, text.rsplit_once('-')?.1);
        let month = rest.strip_suffix(day)?.strip_suffix('-')?;
        Date::new(digits(year, 4).filter(|&year| year >= 1)?, digits(month, 2)?, digits(day, 2)?).ok()
    };
    parsed().ok_or(Error::NotADate)
}

/// `HH:MM` or `H:MM`.
pub fn hour_and_minute(text: &str) -> Result<Time, Error> {
    time(text).filter(|_| text.len() <= "HH:MM".len()).ok_or(Error::NotATimeOfDay)
}

/// `+HH:MM`, with seconds if it has any.
pub(super) fn offset(text: &str) -> Option<Offset> {
    let (sign, size) =
        text.strip_prefix('+').map(|size| (1, size)).or(text.strip_prefix('-').map(|size| (-1, size)))?;
    let size = time(size).filter(|_| ["HH:MM".len(), "HH:MM:SS".len()].contains(&size.len()))?;
    Offset::from_seconds(sign * size.duration_since(Time::MIN).as_secs() as i32).ok()
}

fn parse(text: &str) -> Option<Moment> {
    if let Some(seconds) = text.strip_prefix('@') {
        return seconds.parse().ok().map(Moment::Unix);
    }
    let Some((day, rest)) = text.split_once(['T', 't', ' ']) else {
        return time(text).map(Moment::Today).or_else(|| date(text).ok().map(Moment::Day));
    };
    let (clock, zone) = rest.split_at(rest.find(['Z', 'z', '+', '-']).unwrap_or(rest.len()));
    let (date, time) = (date(day).ok()?, time(clock)?);
    Some(match zone {
        "" => Moment::Local(date, time),
        "Z" | "z" => Moment::Instant(date, time, Offset::UTC),
        _ => Moment::Instant(date, time, offset(zone)?),
    })
}

/// `H:MM`, `HH:MM`, `HH:MM:SS` or `HH:MM:SS.fraction`.
fn time(text: &str) -> Option<Time> {
    let (hour, rest) = text.split_once(':')?;
    let (minute, rest) = rest.split_once(':').unwrap_or((rest, "00"));
    let (second, fraction) = rest.split_once('.').unwrap_or((rest, "0"));
    let nanos = digits::<i32>(fraction, fraction.len().min(9))? * 10_i32.pow(9 - fraction.len() as u32);
    Time::new(digits(hour, hour.len().min(2))?, digits(minute, 2)?, digits(second, 2)?, nanos).ok()
}

fn digits<T: std::str::FromStr>(text: &str, count: usize) -> Option<T> {
    (text.len() == count && text.bytes().all(|byte| byte.is_ascii_digit())).then(|| text.parse().ok())?
}
