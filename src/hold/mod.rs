//! The policy: from an event, a conversation, its timers and the time, to what is said and what changes.
//! It does no I/O, and knows no host.
//!
//! Each rule reads a [`Context`], and takes as `&mut` only what it may change.

mod bindings;
mod bracket;
mod clock;
mod context;
mod decision;
mod event;
mod finish;
mod maximum;
mod prompt;
mod state;
mod words;

use self::context::Context;
pub use self::{
    context::{Records, Settings},
    decision::{Decision, TimerEdit, Verdict},
    event::{Action, Event, Origin},
    state::{ClockState, Conversation, TimerBinding},
    words::bounds_in_words,
};
use crate::{now::Now, text::printable};

pub fn decide(event: &Event, records: &Records, settings: &Settings, now: Now) -> Decision {
    let context = &Context { event, settings, records, now };
    let mut decision =
        Decision { conversation: records.conversation.clone(), clock: records.clock, ..Decision::default() };
    let Decision { verdict, conversation, clock, timers } = &mut decision;

    bindings::join_run(context, conversation, timers, verdict);
    bindings::inherit_maximums(context, conversation);
    match &event.action {
        Action::NewContext(origin) => {
            verdict.to_user.extend(bindings::timer_left_behind(context, conversation, *origin));
            verdict.to_model.extend(bindings::statuses(context, conversation));
        }
        Action::Prompt(text) if !prompt::is_from_user(context, conversation, text) => {
            verdict.to_user.extend(prompt::ignored_bracket(context, text));
            verdict.to_model.extend(bindings::statuses(context, conversation));
            clock::tell_time_if_due(context, clock, verdict);
        }
        Action::Prompt(text) => match prompt::apply(context, text, conversation, timers, verdict) {
            Ok(()) => clock::tell_time_at_prompt(context, clock, verdict),
            Err(cause) => *verdict = prompt::refused(&cause),
        },
        Action::BeforeTool => maximum::refuse_tool_if_spent(context, conversation, verdict),
        Action::AfterTool { started_timer } => {
            conversation.blocks.since_work = 0;
            if let Some(id) = *started_timer {
                bindings::bind_new_timer(context, id, conversation, verdict);
            }
            verdict.to_model.extend(maximum::warnings(context, conversation));
            clock::tell_time_if_due(context, clock, verdict);
        }
        Action::Finish { has_background_jobs, scheduled_prompts } => {
            let will_wake = *has_background_jobs || !scheduled_prompts.is_empty();
            conversation.scheduled_prompts = scheduled_prompts.iter().map(|text| prompt::fingerprint(text)).collect();
            finish::block_or_allow(context, will_wake, conversation, timers, verdict);
            if context.is_subagent() && verdict.refusal.is_empty() {
                // A subagent that has finished needs no files.
                conversation.bindings.retain(|binding| !binding.maximum_only);
                clock.told_at = None;
            }
        }
    }
    decision
}

/// What can still be said when a decision cannot be stored.
pub fn despite_failure(event: &Event, verdict: Verdict, cause: &str) -> Verdict {
    let cause: String = printable(cause).collect();
    let to_user = vec![format!("timekeeper-mcp cannot hold this conversation to its timers: {cause}")];
    match &event.action {
        Action::Prompt(text) if event.parent.is_none() && bracket::opens(text) => prompt::refused(&cause),
        // A block that cannot be counted could trap the agent, so none is made.
        Action::Finish { .. } => Verdict { to_user, ..Verdict::default() },
        Action::BeforeTool | Action::AfterTool { started_timer: None } => verdict,
        _ => Verdict { to_user, ..verdict },
    }
}
