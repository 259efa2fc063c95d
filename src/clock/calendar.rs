//! Durations on the calendar: adding one, and finding the one between two instants.

use jiff::{
    Span, Timestamp, Unit,
    fmt::friendly::{Designator, Direction, Spacing, SpanPrinter},
};

use super::{Error, Zone};

/// Adds a duration in ISO 8601 or in words. Days and larger units keep the time of day; the rest is elapsed time.
pub fn add(start: Timestamp, duration: &str, zone: &Zone) -> Result<Timestamp, Error> {
    // People capitalise words, but a lone "M" could mean months as well as minutes, so it is left for jiff to refuse.
    let has_lone_m = duration.split(|c: char| !c.is_ascii_alphabetic()).any(|word| word == "M");
    let duration = if has_lone_m { duration.to_owned() } else { duration.to_ascii_lowercase() };
    let span: Span = duration.trim().parse().map_err(|_| Error::NotADuration)?;
    zone.in_range(start.to_zoned_datetime(zone.rules.clone()).checked_add(span)?.timestamp())
}

/// The duration, in whole seconds, that [`add`] takes from `start` to `end`.
pub fn between(start: Timestamp, end: Timestamp, zone: &Zone) -> Result<Span, Error> {
    let [start, end] = [start, end].map(|at| at.to_zoned_datetime(zone.rules.clone()));
    Ok(start.until((Unit::Year, &end))?.milliseconds(0).microseconds(0).nanoseconds(0))
}

/// Such as `3 days 4 hours`. A negative one gets a sign, since "ago" would suggest that it is counted from now.
pub fn in_words(duration: &Span) -> String {
    let printer = SpanPrinter::new().designator(Designator::Verbose).spacing(Spacing::BetweenUnitsAndDesignators);
    printer.direction(Direction::Sign).span_to_string(duration)
}
