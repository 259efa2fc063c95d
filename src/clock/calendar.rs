//! Durations on the calendar: adding one, and finding the one between two instants.

use jiff::{
    SignedDuration, Span, Timestamp, Unit,
    fmt::friendly::{Designator, Direction, Spacing, SpanPrinter},
};

use super::{Error, Zone};

/// Adds a duration in ISO 8601 or in words. Days and larger units keep the time of day; the rest is elapsed time.
pub fn add(start: Timestamp, duration: &str, zone: &Zone) -> Result<Timestamp, Error> {
    // People capitalise words, but a lone "M" could mean months as well as minutes, so it is left for jiff to refuse.
    let has_lone_m = duration.split(|c: char| !c.is_ascii_alphabetic()).any(|word| word == "M");
    let duration = if has_lone_m { duration.to_owned() } else { duration.to_ascii_lowercase() };
    let span: Span = duration.trim().parse().map_err(|_| Error::NotADuration)?;

    let on_calendar = span.hours(0).minutes(0).seconds(0).milliseconds(0).microseconds(0).nanoseconds(0);
    let elapsed = SignedDuration::try_from(span.years(0).months(0).weeks(0).days(0))?;
    let date = zone.date(start)?.checked_add(on_calendar)?;
    zone.in_range(zone.same_time_on(date, start)?.checked_add(elapsed)?)
}

/// The duration, in whole seconds, that [`add`] takes from `start` to `end`.
pub fn between(start: Timestamp, end: Timestamp, zone: &Zone) -> Result<Span, Error> {
    let (start_date, mut date, direction) = (zone.date(start)?, zone.date(end)?, end.cmp(&start));
    // Backs off to the last date on which the start's time of day does not lie beyond the end.
    while date.cmp(&start_date) == direction
        && !zone.same_time_on(date, start).is_ok_and(|at| at.cmp(&end) != direction)
    {
        date = if direction.is_gt() { date.yesterday()? } else { date.tomorrow()? };
    }
    // Clocks that go back over midnight can put the dates in the other order.
    let date = if date.cmp(&start_date) == direction { date } else { start_date };
    let rest = end.duration_since(zone.same_time_on(date, start)?).as_secs();
    Ok(start_date.until((Unit::Year, date))?.try_hours(rest / 3600)?.minutes(rest / 60 % 60).seconds(rest % 60))
}

/// Such as `3 days 4 hours`. A negative one gets a sign, since "ago" would suggest that it is counted from now.
pub fn in_words(duration: &Span) -> String {
    let printer = SpanPrinter::new().designator(Designator::Verbose).spacing(Spacing::BetweenUnitsAndDesignators);
    printer.direction(Direction::Sign).span_to_string(duration)
}
