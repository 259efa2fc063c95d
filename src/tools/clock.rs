//! The clock and calendar tools.

use jiff::{SignedDuration, Timestamp, civil::Date};

use super::{
    call::{ArgumentContext, Call, ToolError},
    table::ClockTools,
};
use crate::{
    clock::{self, BusinessDays, Schedule, Weekend, Zone, moment},
    schema::{
        calculate_time, convert_time, get_current_time, get_time_ago, next_times, results::Reading, time_between,
    },
    text::excerpt,
};

const DEFAULT_FIRINGS: u64 = 5;

impl ClockTools for Call<'_> {
    fn get_current_time(self, input: get_current_time::Input) -> Result<get_current_time::Output, ToolError> {
        let zone = match (input.timezone, input.time_zone) {
            (Some(one), Some(other)) if one != other => return Err(ToolError::not_both("timezone", "time_zone")),
            (None, name) => self.zone("time_zone", name.as_deref())?,
            (name, _) => self.zone("timezone", name.as_deref())?,
        };
        let Reading { timezone, datetime, day_of_week, is_dst } = zone.reading(self.wall)?;
        let (current_time, time_zone) = (zone.datetime_with_millis(self.wall)?, timezone.clone());
        let note = self.zone_warnings([(&zone, self.wall)]);
        Ok(get_current_time::Output { timezone, datetime, day_of_week, is_dst, current_time, time_zone, note })
    }

    fn convert_time(self, input: convert_time::Input) -> Result<convert_time::Output, ToolError> {
        let source_zone = self.zone("source_timezone", input.source_timezone.as_deref())?;
        let target_zone = self.zone("target_timezone", input.target_timezone.as_deref())?;
        let time = moment::hour_and_minute(&input.time).for_argument("time", &input.time)?;
        let date = match &input.date {
            Some(date) => self.reader(&source_zone).date(date).for_argument("date", date)?,
            None => source_zone.date(self.wall)?,
        };
        let convert = |at| {
            let readings = source_zone.reading(at).and_then(|source| Ok((source, target_zone.reading(at)?)));
            let (source, target) = readings.for_argument("date", &date.to_string())?;
            Ok::<_, ToolError>((source, target, clock::time_difference(source_zone.offset(at), target_zone.offset(at))))
        };

        let (first, second) = source_zone.occurrences(date.to_datetime(time)).for_argument("time", &input.time)?;
        let (source, target, time_difference) = convert(first)?;
        let later_occurrence = second.map(convert).transpose()?.map(|(source, target, time_difference)| {
            let note = format!("Clocks go back, so {} occurs twice on {date}. This is the second time.", input.time);
            convert_time::OutputLaterOccurrence { note, source, target, time_difference }
        });
        let note = self.zone_warnings([(&source_zone, first), (&target_zone, first)]);
        Ok(convert_time::Output { source, target, time_difference, later_occurrence, note })
    }

    fn get_time_ago(self, input: get_time_ago::Input) -> Result<get_time_ago::Output, ToolError> {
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
            at = earlier.and_then(|at| zone.in_range(at)).for_argument(argument, &count.to_string())?;
        }
        let Reading { timezone, datetime, day_of_week, is_dst } = zone.reading(at)?;
        Ok(get_time_ago::Output { timezone, datetime, day_of_week, is_dst, note: self.zone_warnings([(&zone, at)]) })
    }

    fn calculate_time(self, input: calculate_time::Input) -> Result<calculate_time::Output, ToolError> {
        let zone = self.zone("timezone", input.timezone.as_deref())?;
        let start = self.moment("start", input.start.as_deref(), &zone)?;
        let business = self.business_days(&input.weekend, &input.holidays, &zone)?;
        // Some models fill in every argument, so 0 business days beside `add` counts as absent.
        let at = match (&input.add, input.business_days.filter(|&days| days != 0 || input.add.is_none())) {
            (Some(_), Some(_)) => return Err(ToolError::not_both("add", "business_days")),
            (_, Some(days)) => business.step(start, days, &zone).for_argument("business_days", &days.to_string())?,
            (_, None) if non_empty(&input.holidays).next().is_some() => return Err(needs_business_days("holidays")),
            (_, None) if weekend(&input.weekend)? != Weekend::USUAL => return Err(needs_business_days("weekend")),
            (Some(duration), None) => clock::add(start, duration, &zone).for_argument("add", duration)?,
            (None, None) => start,
        };
        let others =
            non_empty(&input.also_in).map(|name| self.zone("also_in", Some(name))).collect::<Result<Vec<_>, _>>()?;
        let Reading { timezone, datetime, day_of_week, is_dst } = zone.reading(at)?;
        let date = zone.date(at)?;
        let week = date.iso_week_date();
        // Rounded down, like the `datetime` beside it. Before 1970, jiff rounds up.
        let unix_milliseconds = at.as_nanosecond().div_euclid(1_000_000) as i64;
        Ok(calculate_time::Output {
            timezone,
            datetime,
            day_of_week,
            is_dst,
            unix_seconds: unix_milliseconds.div_euclid(1000),
            unix_milliseconds,
            iso_week: format!("{:04}-W{:02}", week.year(), week.week()),
            day_of_year: date.day_of_year().into(),
            next_clock_change: zone.next_change(at).and_then(|change| zone.datetime(change).ok()),
            elsewhere: others.iter().map(|other| other.reading(at)).collect::<Result<_, _>>()?,
            note: self.zone_warnings(
                [(zone.clone(), start), (zone, at)]
                    .into_iter()
                    .chain(self.zone_named_in(&input.start, start))
                    .chain(others.into_iter().map(|other| (other, at))),
            ),
        })
    }

    fn time_between(self, input: time_between::Input) -> Result<time_between::Output, ToolError> {
        if input.start.is_none() && input.end.is_none() {
            return Err(ToolError::missing("start or end"));
        }
        let zone = self.zone("timezone", input.timezone.as_deref())?;
        let mut start = self.moment("start", input.start.as_deref(), &zone)?;
        let end = self.moment("end", input.end.as_deref(), &zone)?;
        // "Since Monday" is more likely the last one than a span that runs backwards from the next.
        if let Some(text) = input.start.as_deref().filter(|_| start > end) {
            start = self.reader(&zone).instant_looking_back(text).for_argument("start", text)?;
        }
        let (start_date, end_date) = (zone.date(start)?, zone.date(end)?);
        let business = self.business_days(&input.weekend, &input.holidays, &zone)?;
        Ok(time_between::Output {
            start: zone.datetime(start)?,
            end: zone.datetime(end)?,
            duration: clock::in_words(&clock::between(start, end, &zone)?),
            total_seconds: end.duration_since(start).as_secs(),
            total_milliseconds: end.duration_since(start).as_millis() as i64,
            calendar_days: end_date.duration_since(start_date).as_hours() / 24,
            business_days: business.between(start_date, end_date),
            business_days_inclusive: business.inclusive(start_date, end_date),
            note: self.zone_warnings(
                [(zone.clone(), start), (zone, end)]
                    .into_iter()
                    .chain(self.zone_named_in(&input.start, start))
                    .chain(self.zone_named_in(&input.end, end)),
            ),
        })
    }

    fn next_times(self, input: next_times::Input) -> Result<next_times::Output, ToolError> {
        let zone = self.zone("timezone", input.timezone.as_deref())?;
        let start = self.moment("start", input.start.as_deref(), &zone)?;
        let count = input.count.filter(|&count| count > 0).unwrap_or(DEFAULT_FIRINGS) as usize;
        let firings = Schedule::parse(&input.schedule).and_then(|schedule| schedule.after(start, count, &zone));
        let mut firings = firings.for_argument("schedule", &input.schedule)?;
        let uses = firings.times.iter().map(|&at| (zone.clone(), at)).chain(self.zone_named_in(&input.start, start));
        firings.notes.extend(self.zone_warnings(uses));
        let time = |&at: &Timestamp| {
            zone.reading(at)
                .map(|Reading { datetime, day_of_week, .. }| next_times::OutputTimesItem { datetime, day_of_week })
        };
        Ok(next_times::Output {
            timezone: zone.reading(start)?.timezone,
            times: firings.times.iter().map(time).collect::<Result<_, _>>()?,
            note: Some(firings.notes.join(" ")).filter(|note| !note.is_empty()),
        })
    }
}

impl Call<'_> {
    fn business_days(&self, days_off: &[String], holidays: &[String], zone: &Zone) -> Result<BusinessDays, ToolError> {
        let dates = non_empty(holidays).map(|date| self.reader(zone).date(date).for_argument("holidays", date));
        Ok(BusinessDays::new(weekend(days_off)?, &dates.collect::<Result<Vec<Date>, _>>()?))
    }
}

fn weekend(names: &[String]) -> Result<Weekend, ToolError> {
    Weekend::of(non_empty(names)).map_err(|name| {
        ToolError(format!(
            "Invalid weekend: \"{}\". Give the English names of up to six days, such as Friday.",
            excerpt(name)
        ))
    })
}

fn needs_business_days(argument: &str) -> ToolError {
    ToolError(format!("{argument} works only with business_days. Add that, or leave it out."))
}

/// Some models fill in every argument, so an empty item counts as absent.
fn non_empty(list: &[String]) -> impl Iterator<Item = &str> {
    list.iter().map(String::as_str).filter(|item| !item.is_empty())
}
