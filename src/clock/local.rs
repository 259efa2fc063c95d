//! From a local time to an instant. jiff's own way misreads a zone file whose last listed change coincides with one of
//! its recurring rule (Nuuk, on 2023-10-28), so each candidate here is checked by converting it back.

use std::iter;

use jiff::{
    SignedDuration, Timestamp,
    civil::DateTime,
    tz::{Offset, TimeZone},
};

use super::Error;

pub enum Local {
    Occurs {
        first: Timestamp,
        second: Option<Timestamp>,
    },
    /// `moved` is the time moved forward by the length of the span that `change` skips.
    Skipped {
        change: Timestamp,
        moved: Timestamp,
    },
}

pub fn resolve(rules: &TimeZone, local: DateTime) -> Result<Local, Error> {
    // An instant from each period that could hold the time.
    let (earliest, latest) =
        (Offset::MAX.to_timestamp(local)?, Offset::MIN.to_timestamp(local).unwrap_or(Timestamp::MAX));
    let changes = rules.following(earliest).map(|change| change.timestamp()).take_while(|&at| at <= latest);
    let periods: Vec<Timestamp> = iter::once(earliest).chain(changes).collect();

    let candidates = periods.iter().filter_map(|&at| rules.to_offset(at).to_timestamp(local).ok());
    let mut occurrences = candidates.filter(|&at| rules.to_datetime(at) == local);
    if let Some(first) = occurrences.next() {
        return Ok(Local::Occurs { first, second: occurrences.find(|&at| at != first) });
    }
    let change = periods.into_iter().find(|&at| rules.to_datetime(at) > local).ok_or(Error::OutOfRange)?;
    let offset_before = rules.to_offset(change.checked_sub(SignedDuration::from_secs(1))?);
    Ok(Local::Skipped { change, moved: offset_before.to_timestamp(local)? })
}
