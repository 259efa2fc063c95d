//! Wording that several rules share.

use std::time::Duration;

use serde::Serialize;

use super::state::TimerBinding;
use crate::{clock::Zone, json, now::Now, text::duration, timer::Timer};

/// Marks our refusal, so that we recognise it when a host resends it as a prompt.
pub const KEEP_WORKING: &str = "Do not finish yet: go on with useful work in scope, not with waiting or polling.";

/// A label is quoted, so that it cannot pass for our own words.
pub fn name(timer: &Timer) -> String {
    let kind = if timer.budget.is_some() { "Budget" } else { "Timer" };
    match &timer.label {
        Some(label) => format!("{kind} {} ({})", timer.id, as_json(label)),
        None => format!("{kind} {}", timer.id),
    }
}

pub fn minimum_left(timer: &Timer, now: Now) -> String {
    let seconds = timer.status(now).remaining_seconds;
    let in_units = if seconds < 60 { String::new() } else { format!(" ({})", duration(seconds)) };
    let unit = if seconds == 1 { "second" } else { "seconds" };
    format!("{seconds} {unit}{in_units} left of its minimum of {}", duration(timer.min_seconds))
}

/// For the model.
pub fn status(timer: &Timer, binding: &TimerBinding, now: Now) -> String {
    let advice = match timer.budget {
        _ if binding.maximum_only => {
            "You work under another conversation's timer. Its maximum binds you, but not its minimum"
        }
        Some(_) => {
            "The user has set a time budget, which you cannot change. Work until its minimum is met, and finish before \
             its maximum. Start no timer for it; check_timer reads it"
        }
        None if binding.released_at_revision == Some(timer.revision) => {
            "This conversation has a running timer. It no longer holds you; if the user still wants its minimum, call \
             revise_timer"
        }
        None => "This conversation has a running timer. Keep using it for the task it was started for",
    };
    format!("{advice}: {}", as_json(&timer.status(now)))
}

/// For the user: each bound, and when it falls.
pub fn bounds_in_words(timer: &Timer, zone: &Zone, now: Now) -> String {
    let local = |seconds| {
        let falls = now.wall.checked_add(Duration::from_secs(seconds)).ok()?.checked_sub(timer.elapsed(now)).ok()?;
        Some(zone.offset(falls).to_datetime(falls).strftime("%T on %A %F").to_string())
    };
    let bound = |limit, seconds, preposition| match local(seconds) {
        Some(time) => format!("{limit} {} ({preposition} {time})", duration(seconds)),
        None => format!("{limit} {}", duration(seconds)),
    };
    let minimum = (timer.min_seconds > 0).then(|| bound("at least", timer.min_seconds, "until"));
    let maximum = timer.max_seconds.map(|max| bound("at most", max, "by"));
    let bounds = [minimum, maximum].into_iter().flatten().collect::<Vec<_>>().join(" and ");
    format!("{bounds}, {}", zone.name().map_or("local time".into(), |name| format!("in {name}")))
}

fn as_json(value: &impl Serialize) -> String {
    json::printable(json::payload(value).get())
}
