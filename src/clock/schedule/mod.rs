//! When a schedule fires. A cron line or an iCalendar rule gives local times, and this module turns them into instants
//! by one rule for clock changes, which is that of Debian's cron.

mod cron;
mod recurrence;
mod rule;

use std::collections::BTreeSet;

use jiff::{
    SignedDuration, Timestamp,
    civil::{Date, DateTime, Time},
};

use self::{
    cron::Cron,
    rule::{Rule, Until},
};
use super::{
    Error, Zone,
    local::{self, Local},
    unreadable,
};
use crate::text;

const MAX_BYTES: usize = 1000;
const DEFAULT_COUNT: usize = 5;
const MAX_COUNT: usize = 50;
/// The search ends after this many days without a firing. The rarest day is a 29 February on one weekday, which can
/// take 40 years to come round.
const MAX_IDLE_DAYS: usize = 41 * 366;

pub enum Schedule {
    Cron(Cron),
    Rule(Box<Rule>),
}

pub struct Firings {
    pub times: Vec<Timestamp>,
    /// A sentence for each surprising rule that shaped them.
    pub notes: Vec<String>,
}

/// What to look for among a schedule's local times.
struct Search<'a> {
    zone: &'a Zone,
    start: Timestamp,
    includes_start: bool,
    count: usize,
    /// A fixed time fires once on the day of a clock change. Any other fires whenever the clock shows it.
    is_fixed_time: bool,
}

impl Schedule {
    pub fn parse(text: &str) -> Result<Schedule, Error> {
        if text.len() > MAX_BYTES {
            return Err(unreadable!("is too long. A schedule has at most {MAX_BYTES} bytes"));
        }
        let text = text.trim().to_ascii_lowercase();
        if text.starts_with(char::is_alphabetic) && (text.contains("freq") || text.starts_with("rrule")) {
            Rule::parse(&text).map(|rule| Schedule::Rule(Box::new(rule)))
        } else {
            Cron::parse(&text).map(Schedule::Cron)
        }
    }

    /// The first `count` times from `start`, which is `now` if there is none. Fewer, if the schedule ends first.
    pub fn firings(
        &self,
        start: Option<Timestamp>,
        now: Timestamp,
        count: Option<usize>,
        zone: &Zone,
    ) -> Result<Firings, Error> {
        match (self, start) {
            (Schedule::Cron(cron), _) => cron_firings(cron, start.unwrap_or(now), count.unwrap_or(DEFAULT_COUNT), zone),
            (Schedule::Rule(rule), Some(start)) => rule_firings(rule, start, count, zone),
            (Schedule::Rule(rule), None) => rule_firings(&rule.starting_now()?, now, count, zone),
        }
    }
}

fn cron_firings(cron: &Cron, start: Timestamp, count: usize, zone: &Zone) -> Result<Firings, Error> {
    let search = Search { zone, start, includes_start: false, count, is_fixed_time: cron.is_fixed_time() };
    // Clocks that go back soon will show times again that lie before the start's.
    let next_change = zone.next_change(start).filter(|at| at.duration_since(start) < SignedDuration::from_hours(48));
    let earliest = next_change.into_iter().chain([start]).map(|at| zone.rules.to_datetime(at)).min();
    let earliest = earliest.expect("the start is among them");
    let (mut firings, is_cut_short) = search.run(earliest, cron.days_from(earliest.date()));
    if firings.times.is_empty() {
        let never = unreadable!("never fires: none of its months has such a day, or the clocks always skip its time");
        return Err(if is_cut_short { never } else { Error::OutOfRange });
    }
    firings.notes.splice(..0, cron.notes());
    Ok(firings)
}

fn rule_firings(rule: &Rule, start: Timestamp, count: Option<usize>, zone: &Zone) -> Result<Firings, Error> {
    // iCalendar has no fractions of a second.
    let start = Timestamp::from_second(start.as_nanosecond().div_euclid(1_000_000_000) as i64)?;
    let first = zone.rules.to_datetime(start);
    let count = count.or(rule.count).unwrap_or(DEFAULT_COUNT).min(rule.count.unwrap_or(MAX_COUNT)).min(MAX_COUNT);
    let search = Search { zone, start, includes_start: true, count, is_fixed_time: rule.is_fixed_time() };
    let is_in_time = |at: &Timestamp| match rule.until {
        Some(Until::Instant(until)) => *at <= until,
        Some(Until::Local(until)) => zone.rules.to_datetime(*at) <= until,
        None => true,
    };
    let last_day = rule.until.map_or(Date::MAX, Until::last_possible_day);
    let days = recurrence::days(rule, first).take_while(|(date, _)| *date <= last_day);
    let (mut firings, is_cut_short) = search.run(first, days);
    firings.times.retain(is_in_time);

    if firings.times.is_empty() {
        return Err(match rule.until {
            Some(_) if !is_cut_short => unreadable!("never fires between its start, {first}, and its UNTIL"),
            _ => unreadable!(
                "never fires, or too rarely to search for: nothing matched all of its parts in {MAX_IDLE_DAYS} days. \
                 Check that they fit together, and fit its start, {first}"
            ),
        });
    }
    firings.notes.splice(..0, rule.notes(first));
    if is_cut_short {
        firings.notes.push(format!("The search ended after {MAX_IDLE_DAYS} more days with no match."));
    } else if let Some(total) = rule.count.filter(|&total| total > count && count == MAX_COUNT) {
        firings.notes.push(format!("These are the first {MAX_COUNT} of its COUNT of {total}."));
    } else if rule.until.is_some() && firings.times.len() < count {
        firings
            .notes
            .push(format!("That is all: up to its UNTIL, it occurs {}.", text::count(firings.times.len(), "time")));
    }
    Ok(firings)
}

impl Search<'_> {
    /// `days` has each day that the schedule considers, in order, with its times if it has any. Those before `earliest`
    /// are left out. Also returns whether the search gave up.
    fn run(&self, earliest: DateTime, days: impl Iterator<Item = (Date, Vec<Time>)>) -> (Firings, bool) {
        let (mut times, mut changes, mut idle_days) = (BTreeSet::new(), Vec::new(), 0);
        'days: for (date, times_of_day) in days {
            let found_before = times.len();
            for local in times_of_day.into_iter().map(|time| date.to_datetime(time)).filter(|it| *it >= earliest) {
                let Some((at, again)) = self.instants(local, &mut changes) else { continue };
                // Later local times fire no earlier than `at`. A second occurrence can be later than they are.
                if times.iter().nth(self.count - 1).is_some_and(|&last| last < at) {
                    break 'days;
                }
                times.extend([at].into_iter().chain(again).filter(|&at| self.is_wanted(at)));
            }
            idle_days = if times.len() > found_before { 0 } else { idle_days + 1 };
            if idle_days > MAX_IDLE_DAYS {
                break;
            }
        }
        let times: Vec<Timestamp> = times.into_iter().take(self.count).collect();
        let changes = changes.into_iter().filter(|(at, _)| times.last().is_some_and(|last| at <= last));
        let mut notes: Vec<String> = changes.map(|(_, note)| note).collect();
        notes.dedup();
        let is_cut_short = idle_days > MAX_IDLE_DAYS && times.len() < self.count;
        (Firings { times, notes }, is_cut_short)
    }

    /// When a local time fires, and when it fires again. Adds a note to `changes` if a clock change moves it.
    fn instants(
        &self,
        local: DateTime,
        changes: &mut Vec<(Timestamp, String)>,
    ) -> Option<(Timestamp, Option<Timestamp>)> {
        let date = local.date();
        match local::resolve(&self.zone.rules, local).ok()? {
            Local::Occurs { first, second: Some(second) } if self.is_fixed_time => {
                if self.includes_start && second == self.start {
                    return Some((second, None));
                }
                let note = format!("On {date} a clock change repeats its time, and it fires once, the first time.");
                changes.extend(self.is_wanted(second).then_some((first, note)));
                Some((first, None))
            }
            Local::Occurs { first, second: Some(second) } if self.includes_start => {
                let note = format!("On {date} a clock change repeats some of its times, and it fires at both.");
                changes.extend(self.is_wanted(second).then_some((second, note)));
                Some((first, Some(second)))
            }
            Local::Occurs { first, second } => Some((first, second)),
            Local::Skipped { change, .. } if self.is_fixed_time => {
                let note = format!("On {date} a clock change skips its time, so it fires at the change.");
                changes.extend(self.is_wanted(change).then_some((change, note)));
                Some((change, None))
            }
            Local::Skipped { change, .. } => {
                let note = format!("On {date} a clock change skips some of its times, and those do not fire.");
                changes.extend((self.includes_start && self.is_wanted(change)).then_some((change, note)));
                None
            }
        }
    }

    fn is_wanted(&self, at: Timestamp) -> bool {
        at > self.start || (self.includes_start && at == self.start)
    }
}
