//! Durations on the calendar: adding one, and finding the one between two instants.

use jiff::{
    SignedDuration, Span, Timestamp, Unit,
    fmt::friendly::{Designator, Direction, FractionalUnit, Spacing, SpanPrinter},
};

use super::{Error, Zone, duration};

/// Adds a duration in ISO 8601 or in words. Days and larger units keep the time of day; the rest is elapsed time.
pub fn add(start: Timestamp, duration: &str, zone: &Zone) -> Result<Timestamp, Error> {
    add_span(start, duration::parse(duration)?, zone)
}

/// Adds each term of a sum such as `7h45m + 8:20 - 30m`, in order. Also returns their total, if all are elapsed time.
pub fn add_sum(start: Timestamp, sum: &str, zone: &Zone) -> Result<(Timestamp, Option<SignedDuration>), Error> {
    let (mut at, mut is_all_elapsed) = (start, true);
    for term in duration::parse_sum(sum)? {
        at = add_span(at, term, zone)?;
        is_all_elapsed &= duration::split(term)?.0.is_zero();
    }
    Ok((at, is_all_elapsed.then(|| at.duration_since(start))))
}

pub fn add_span(start: Timestamp, span: Span, zone: &Zone) -> Result<Timestamp, Error> {
    let (on_calendar, elapsed) = duration::split(span)?;
    let date = zone.date(start)?.checked_add(on_calendar)?;
    zone.in_range(zone.same_time_on(date, start)?.checked_add(elapsed)?)
}

/// The duration that [`add`] takes from `start` to `end`: in whole seconds, or in milliseconds if it is under one.
pub fn between(start: Timestamp, end: Timestamp, zone: &Zone) -> Result<Span, Error> {
    let elapsed = end.duration_since(start);
    if elapsed.as_secs() == 0 {
        let (millis, nanos) = (elapsed.subsec_millis(), elapsed.subsec_nanos());
        return Ok(if millis == 0 { Span::new().nanoseconds(nanos) } else { Span::new().milliseconds(millis) });
    }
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
    let fraction = (duration.get_nanoseconds() != 0).then_some(FractionalUnit::Millisecond);
    printer.fractional(fraction).direction(Direction::Sign).span_to_string(duration)
}

/// Such as `18 weeks 6 days`.
pub fn weeks_and_days(days: i64) -> String {
    if days == 0 { "0 days".into() } else { in_words(&Span::new().weeks(days / 7).days(days % 7)) }
}
