//! `meeting_times`.

use std::ops::Range;

use jiff::Timestamp;

use crate::{
    clock::{
        self, BusinessDays, Zone,
        holidays::Place,
        meeting::{self, NearestMiss, Person, Windows},
        moment::{self, Period},
    },
    schema::meeting_times::{Input, Output, OutputWindowsItem as Window, OutputWindowsItemLocalItem as LocalWindow},
    text,
    tools::{
        call::{ArgumentContext, Call, ToolError, non_empty},
        notes::Notes,
    },
};

const DEFAULT_PERIOD: &str = "next 7 days";
const MAX_PERSON_CHARS: usize = 200;

pub fn meeting_times(call: &Call, input: Input) -> Result<Output, ToolError> {
    let zone = call.zone("timezone", input.timezone.as_deref())?;
    let people: Vec<Person> = non_empty(&input.people).map(|text| person(call, text)).collect::<Result<_, _>>()?;
    if people.is_empty() {
        return Err(ToolError::missing("people"));
    }
    let period_text = input.period.as_deref().unwrap_or(DEFAULT_PERIOD);
    let mut notes = call.notes();
    let mut find = || {
        let period = call.reader(&zone).period(period_text)?;
        meeting::check_length(&period, &zone)?;
        notes.add(period.notes.iter().filter(|_| input.period.is_some()).cloned());
        notes.check_zone(&zone, period.start);
        let shifts: Vec<Windows> = people.iter().map(|person| person.shifts(&period)).collect::<Result<_, _>>()?;
        let common = meeting::common(&shifts);
        if common.is_empty() {
            notes.add([why_none(&people, &shifts)?]);
        }
        people.iter().try_for_each(|person| note_days_off(person, &period, &mut notes))?;
        let windows = common.into_iter().map(|span| window(span, &zone, &people)).collect::<Result<_, _>>()?;
        Ok((zone.reading(period.start)?.timezone, windows))
    };
    let (timezone, windows) = find().for_argument("period", period_text)?;
    Ok(Output { timezone, windows, note: notes.into_text() })
}

/// A zone, then optionally hours, then optionally a country.
fn person(call: &Call, text: &str) -> Result<Person, ToolError> {
    if text.chars().nth(MAX_PERSON_CHARS).is_some() {
        return Err(ToolError(format!("Invalid people: each has at most {MAX_PERSON_CHARS} characters.")));
    }
    let words: Vec<&str> = text.split_whitespace().map(|word| word.trim_end_matches(',')).collect();
    let is_of_hours = |word: &&str| {
        word.contains(|c: char| c.is_ascii_digit()) && !word.starts_with(char::is_alphabetic)
            || word.contains([':', '.'])
            || ["noon", "midnight"].iter().any(|time| word.contains(time))
    };
    let (zone, rest) = words.split_first().unwrap_or((&"", &[]));
    let mut hours_end = rest.iter().rposition(is_of_hours).map_or(0, |at| at + 1);
    // AM and PM are also the codes of Armenia and of Saint Pierre, so they belong to the hours only after an hour of 1 to 12.
    let ends_in_low_hour = |word: &str| {
        let time = word.rsplit('-').next().unwrap_or(word);
        !time.starts_with('0') && time.split(':').next().is_some_and(|hour| matches!(hour.parse(), Ok(1..=12)))
    };
    if hours_end > 0
        && ends_in_low_hour(rest[hours_end - 1])
        && rest.get(hours_end).is_some_and(|word| ["am", "pm"].iter().any(|half| half.eq_ignore_ascii_case(word)))
    {
        hours_end += 1;
    }
    let (hours, country) = (rest[..hours_end].join(" "), rest[hours_end..].join(" "));

    let zone = call.zone("people", Some(zone))?;
    let hours = if hours.is_empty() {
        meeting::USUAL_HOURS
    } else {
        moment::daily_hours(&hours).for_argument("people", text)?
    };
    let place =
        (!country.is_empty()).then(|| Place::find(&country).for_argument("country in people", &country)).transpose()?;
    Ok(Person { zone, hours, working_days: BusinessDays { place, ..BusinessDays::default() } })
}

fn window(span: Range<Timestamp>, zone: &Zone, people: &[Person]) -> Result<Window, clock::Error> {
    let local = |Person { zone, .. }: &Person| {
        let start = zone.reading(span.start)?;
        Ok(LocalWindow { timezone: start.timezone, start: start.datetime, end: zone.datetime(span.end)? })
    };
    let start = zone.reading(span.start)?;
    Ok(Window {
        start: start.datetime,
        end: zone.datetime(span.end)?,
        day_of_week: start.day_of_week,
        minutes: span.end.duration_since(span.start).as_mins(),
        local: people.iter().map(local).collect::<Result<_, clock::Error>>()?,
    })
}

fn why_none(people: &[Person], shifts: &[Windows]) -> Result<String, clock::Error> {
    let who = |at: usize| format!("person {} ({})", at + 1, people[at].zone.name().unwrap_or_default());
    let Some(NearestMiss { gap, stops_first, starts_last }) = meeting::nearest_miss(shifts) else {
        let absent = shifts.iter().position(Vec::is_empty).unwrap_or_default();
        return Ok(format!("No time suits everyone: {} does not work in this period.", who(absent)));
    };
    let (stop, start) = (people[stops_first].zone.datetime(gap.start)?, people[starts_last].zone.datetime(gap.end)?);
    let wait = match gap.end.duration_since(gap.start).as_secs() {
        0 => "just then".into(),
        seconds => format!("{} later", text::duration(seconds.unsigned_abs())),
    };
    Ok(format!(
        "No time suits everyone. The nearest miss: {} stops at {stop}, and {} starts {wait}, at {start}.",
        who(stops_first),
        who(starts_last)
    ))
}

fn note_days_off(person: &Person, period: &Period, notes: &mut Notes) -> Result<(), clock::Error> {
    notes.check_zone(&person.zone, period.start);
    let Some(place) = &person.working_days.place else { return Ok(()) };
    for holiday in person.holidays(period)? {
        let estimated = if holiday.is_estimated { ", estimated" } else { "" };
        notes.add([format!("{} is a holiday in {} ({}{estimated}).", holiday.date, place.code(), holiday.name)]);
    }
    let days = person.days(period)?;
    notes.add(place.note_on_regions(days).into_iter().chain(place.note_on_unannounced_days(days)));
    Ok(())
}
