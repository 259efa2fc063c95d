//! The lifecycle hook: holds an agent to its minimum, and knows when to let go.

use std::mem;

use serde::Serialize;
use uuid::Uuid;

use super::{
    conversation::{Conversation, Tie},
    event::{Event, Kind},
};
use crate::{
    json,
    now::Now,
    text::{duration, printable},
    timer::{Disk, Error, KEPT_FOR, Store, Timer, folder},
};

/// The form that all three hosts read.
#[derive(Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<&'static str>,
    /// For the model, with a block.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    /// For the user.
    #[serde(skip_serializing_if = "Option::is_none")]
    system_message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hook_specific_output: Option<Context>,
}

/// For the model.
#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Context {
    hook_event_name: String,
    additional_context: String,
}

/// `None` when there is nothing to say. A block that cannot be counted is not made: it could trap the agent.
pub fn react(event: &Event, timers: &Disk, now: Now) -> Result<Option<Reply>, folder::Error> {
    let hook = Hook { timers, now };
    let tell_model = |lines| {
        let context =
            joined(lines).map(|text| Context { hook_event_name: event.name.clone(), additional_context: text });
        Reply { hook_specific_output: context, ..Reply::default() }
    };
    let reply = Conversation::update(timers.folder(), event.conversation, now, |conversation| match event.kind {
        Kind::AfterTool { started_timer } => tell_model(hook.after_tool(conversation, started_timer)),
        Kind::NewContext => tell_model(hook.statuses(conversation)),
        Kind::AboutToFinish => hook.about_to_finish(conversation),
    });
    let reply = match reply {
        // These are the failures that let an agent end early, so the user hears of them.
        Err(error) if matches!(event.kind, Kind::AboutToFinish | Kind::AfterTool { started_timer: Some(_) }) => {
            let message = format!("timekeeper-mcp cannot hold this conversation to its timers: {error}");
            Reply { system_message: Some(printable(&message).collect()), ..Reply::default() }
        }
        reply => reply?,
    };
    Ok(Some(reply).filter(|reply| *reply != Reply::default()))
}

/// Whether a tie is old enough for its timer to have been cleaned up, and that timer is gone.
pub(super) fn has_expired(tie: &Tie, timers: &Disk, now: Now) -> bool {
    now.since(&tie.tied) >= KEPT_FOR && matches!(timers.get(tie.timer_id), Err(Error::Unknown(_)))
}

struct Hook<'a> {
    timers: &'a Disk,
    now: Now,
}

impl Hook<'_> {
    fn running(&self, tie: &Tie) -> Option<Timer> {
        self.timers.get(tie.timer_id).ok().filter(|timer| timer.stopped.is_none())
    }

    fn after_tool(&self, conversation: &mut Conversation, started_timer: Option<Uuid>) -> Vec<String> {
        conversation.blocks.since_tool_call = 0;
        if let Some(timer_id) = started_timer.filter(|&id| conversation.ties.iter().all(|tie| tie.timer_id != id)) {
            let tie = Tie { timer_id, tied: self.now, told_maximum: None, told_lowering: None, released_at: None };
            conversation.ties.push(tie);
        }
        let overruns = conversation.ties.iter_mut().filter_map(|tie| {
            let timer = self.running(tie).filter(|timer| timer.status(self.now).maximum_reached == Some(true))?;
            let max = timer.max_seconds.filter(|&max| tie.told_maximum.replace(max) != Some(max))?;
            Some(format!("{} has passed its maximum of {}. Wrap up and finish now.", name(&timer), duration(max)))
        });
        overruns.collect()
    }

    fn statuses(&self, conversation: &Conversation) -> Vec<String> {
        let status = |tie: &Tie| {
            let timer = self.running(tie).filter(|timer| timer.over_for(self.now).is_none())?;
            let advice = if tie.has_released(&timer) {
                "It no longer holds you; if the user still wants its minimum, call revise_timer"
            } else {
                "Keep using it for the task it was started for"
            };
            Some(format!("This conversation has a running timer. {advice}: {}", as_json(&timer.status(self.now))))
        };
        conversation.ties.iter().filter_map(status).collect()
    }

    fn about_to_finish(&self, conversation: &mut Conversation) -> Reply {
        let lets_go = conversation.blocks.are_used_up();
        let (mut reasons, mut notices) = (Vec::new(), Vec::new());
        if mem::take(&mut conversation.lost_ties) {
            notices.push("This conversation's record was damaged, so its earlier timers hold it no longer.".into());
        }
        // A tie ends once there is nothing more to tell of it.
        conversation.ties.retain_mut(|tie| {
            let timer = match self.timers.get(tie.timer_id) {
                Ok(timer) => timer,
                Err(error) => {
                    notices.extend((!has_expired(tie, self.timers, self.now)).then(|| self.lost(error)));
                    return false;
                }
            };
            notices.extend(lowered(&timer, tie));
            if !timer.is_minimum_met(self.now) {
                let (name, left) = (name(&timer), self.time_left(&timer));
                if timer.stopped.is_some() {
                    notices.push(format!("{name} was stopped early, with {left}."));
                } else if tie.has_released(&timer) {
                    // It blocks again only when it has been revised.
                } else if lets_go {
                    tie.released_at = Some(timer.revision);
                    notices
                        .push(format!("{name} still had {left}, but the agent kept trying to finish and was let go."));
                } else {
                    reasons.push(format!("{name} has {left}. {KEEP_WORKING}"));
                }
            }
            timer.stopped.is_none()
        });
        if lets_go {
            conversation.blocks = Default::default();
        } else if !reasons.is_empty() {
            conversation.blocks.add(self.now);
        }
        Reply {
            decision: (!reasons.is_empty()).then_some("block"),
            reason: joined(reasons),
            system_message: joined(notices),
            hook_specific_output: None,
        }
    }

    fn time_left(&self, timer: &Timer) -> String {
        let seconds = timer.status(self.now).remaining_seconds;
        let in_units = if seconds < 60 { String::new() } else { format!(" ({})", duration(seconds)) };
        let unit = if seconds == 1 { "second" } else { "seconds" };
        format!("{seconds} {unit}{in_units} left of its minimum of {}", duration(timer.min_seconds))
    }

    fn lost(&self, error: Error) -> String {
        let message = match error {
            Error::Unknown(id) => format!(
                "Timer {id} is missing from {}, so its minimum was not enforced. Give the server and the hook the same \
                 --state-dir; `timekeeper-mcp setup HOST --enforce` shows how.",
                self.timers.folder().root().display()
            ),
            error => format!("{error}. Its minimum was not enforced."),
        };
        printable(&message).collect()
    }
}

const KEEP_WORKING: &str = "Do not finish yet: go on with useful work in scope, not with waiting or polling. If the user \
     has cancelled, call stop_timer with this timer_id.";

/// The notice of a minimum that was lowered before it was met, once for each time.
fn lowered(timer: &Timer, tie: &mut Tie) -> Option<String> {
    let lowering = timer.lowered_early.filter(|it| tie.told_lowering.replace(it.revision) != Some(it.revision))?;
    let (from, to) = (duration(lowering.from_seconds), duration(timer.min_seconds));
    Some(format!("{} had its minimum of {from} lowered before it was met. It is now {to}.", name(timer)))
}

/// A label is quoted, so that it cannot pass for our own words.
fn name(timer: &Timer) -> String {
    match &timer.label {
        Some(label) => format!("Timer {} ({})", timer.id, as_json(label)),
        None => format!("Timer {}", timer.id),
    }
}

fn as_json(value: &impl Serialize) -> String {
    json::printable(json::payload(value).get())
}

fn joined(lines: Vec<String>) -> Option<String> {
    (!lines.is_empty()).then(|| lines.join("\n"))
}
