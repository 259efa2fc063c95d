//! `next_times`.

use super::zones;
use crate::{
    clock::Schedule,
    schema::{next_times, results::Reading},
    tools::call::{ArgumentContext, Call, ToolError, moment},
};

pub fn next_times(call: &Call, input: next_times::Input) -> Result<next_times::Output, ToolError> {
    let zone = call.zone("timezone", input.timezone.as_deref())?;
    let start = moment(call.reader(&zone), "start", input.start.as_deref())?;
    let counting_zone = zones::for_counting(&zone, &input.timezone, &start);
    let others = call.also_in(&input.also_in)?;
    let count = input.count.filter(|&count| count > 0).map(|count| count as usize);
    let given_start = input.start.as_ref().map(|_| start.at);
    let firings =
        Schedule::parse(&input.schedule).and_then(|it| it.firings(given_start, call.wall, count, counting_zone));
    let firings = firings.for_argument("schedule", &input.schedule)?;

    let mut notes = call.notes();
    notes.add(firings.notes);
    notes.add(zones::note_on_counting(counting_zone, &zone));
    let mut times = Vec::new();
    for at in firings.times {
        notes.check_zone(&zone, at);
        notes.check_zone(counting_zone, at);
        let Reading { datetime, day_of_week, .. } = zone.reading(at)?;
        let elsewhere = zones::elsewhere(&zone, &others, at, &mut notes)?;
        times.push(next_times::OutputTimesItem { datetime, day_of_week, elsewhere });
    }
    notes.add_moment(&start);
    Ok(next_times::Output { timezone: zone.reading(start.at)?.timezone, times, note: notes.into_text() })
}
