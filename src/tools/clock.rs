//! The clock and calendar tools.

use jiff::{SignedDuration, Timestamp, civil::Date};

use super::{
    call::{Blame, Call, ToolError},
    table::ClockTools,
};
use crate::{
    clock::{self, BusinessDays, moment},
    schema::{calculate_time, convert_time, get_current_time, get_time_ago, results::Reading, time_between},
};

impl ClockTools for Call<'_> {
    fn get_current_time(self, input: get_current_time::Input) -> Result<get_current_time::Output, ToolError> {
        let zone = match (input.timezone, input.time_zone) {
            (Some(one), Some(other)) if one != other => return Err(ToolError::not_both("timezone", "time_zone")),
            (None, name) => self.zone("time_zone", name.as_deref())?,
            (name, _) => self.zone("timezone", name.as_deref())?,
        };
        let Reading { timezone, datetime, day_of_week, is_dst } = zone.reading(self.wall)?;
        let (current_time, time_zone) = (zone.datetime_with_millis(self.wall)?, timezone.clone());
        Ok(get_current_time::Output { timezone, datetime, day_of_week, is_dst, current_time, time_zone })
    }

    fn convert_time(self, input: convert_time::Input) -> Result<convert_time::Output, ToolError> {
        let source_zone = self.zone("source_timezone", input.source_timezone.as_deref())?;
        let target_zone = self.zone("target_timezone", input.target_timezone.as_deref())?;
        let time = moment::hour_and_minute(&input.time).blame("time", &input.time)?;
        let date = match &input.date {
            Some(date) => moment::date(date).blame("date", date)?,
            None => source_zone.date(self.wall)?,
        };
        let convert = |at| {
            let readings = source_zone.reading(at).and_then(|source| Ok((source, target_zone.reading(at)?)));
            let (source, target) = readings.blame("date", &date.to_string())?;
            Ok::<_, ToolError>((source, target, clock::time_difference(source_zone.offset(at), target_zone.offset(at))))
        };

        let (first, second) = source_zone.occurrences(date.to_datetime(time)).blame("time", &input.time)?;
        let (source, target, time_difference) = convert(first)?;
        let later_occurrence = second.map(convert).transpose()?.map(|(source, target, time_difference)| {
            let note = format!("Clocks go back, so {} occurs twice on {date}. This is the second time.", input.time);
            convert_time::OutputLaterOccurrence { note, source, target, time_difference }
        });
        Ok(convert_time::Output { source, target, time_difference, later_occurrence })
    }

    fn get_time_ago(self, input: get_time_ago::Input) -> Result<Reading, ToolError> {
        let zone = self.zone("timezone", input.timezone.as_deref())?;
        let amounts = [
            ("days_ago", input.days_ago, 86_400),
            ("hours_ago", input.hours_ago, 3600),
            ("minutes_ago", input.minutes_ago, 60),
            ("seconds_ago", input.seconds_ago, 1),
        ];
        let mut at = self.wall;
        for (argument, count, unit_seconds) in amounts.into_iter().filter(|(_, count, _)| *count > 0) {
            let seconds = count.saturating_mul(unit_seconds).try_into().unwrap_or(i64::MAX);
            let earlier = at.checked_sub(SignedDuration::from_secs(seconds)).map_err(clock::Error::from);
            at = earlier.and_then(|at| zone.in_range(at)).blame(argument, &count.to_string())?;
        }
        Ok(zone.reading(at)?)
    }

    fn calculate_time(self, input: calculate_time::Input) -> Result<calculate_time::Output, ToolError> {
        let zone = self.zone("timezone", input.timezone.as_deref())?;
        let start = self.moment("start", input.start.as_deref(), &zone)?;
        let at = match (input.add, input.business_days) {
            (Some(_), Some(_)) => return Err(ToolError::not_both("add", "business_days")),
            (_, None) if !input.holidays.is_empty() => {
                return Err(ToolError("holidays works only with business_days. Add that, or leave it out.".into()));
            }
            (Some(duration), None) => clock::add(start, &duration, &zone).blame("add", &duration)?,
            (None, Some(days)) => {
                business_days(&input.holidays)?.step(start, days, &zone).blame("business_days", &days.to_string())?
            }
            (None, None) => start,
        };
        let Reading { timezone, datetime, day_of_week, is_dst } = zone.reading(at)?;
        Ok(calculate_time::Output { timezone, datetime, day_of_week, is_dst, unix_seconds: unix_seconds(at) })
    }

    fn time_between(self, input: time_between::Input) -> Result<time_between::Output, ToolError> {
        if input.start.is_none() && input.end.is_none() {
            return Err(ToolError::missing("start or end"));
        }
        let zone = self.zone("timezone", input.timezone.as_deref())?;
        let start = self.moment("start", input.start.as_deref(), &zone)?;
        let end = self.moment("end", input.end.as_deref(), &zone)?;
        let (start_date, end_date) = (zone.date(start)?, zone.date(end)?);
        Ok(time_between::Output {
            start: zone.datetime(start)?,
            end: zone.datetime(end)?,
            duration: clock::in_words(&clock::between(start, end, &zone)?),
            total_seconds: end.duration_since(start).as_secs(),
            calendar_days: end_date.duration_since(start_date).as_hours() / 24,
            business_days: business_days(&input.holidays)?.between(start_date, end_date),
        })
    }
}

fn business_days(holidays: &[String]) -> Result<BusinessDays, ToolError> {
    let dates = holidays.iter().map(|date| moment::date(date).blame("holidays", date));
    Ok(BusinessDays::new(&dates.collect::<Result<Vec<Date>, _>>()?))
}

/// Rounded down, like the `datetime` beside it. Before 1970, jiff rounds up.
fn unix_seconds(at: Timestamp) -> i64 {
    at.as_nanosecond().div_euclid(1_000_000_000) as i64
}
