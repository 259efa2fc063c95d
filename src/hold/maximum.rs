//! As a maximum nears, the model is warned. Past a budget's maximum, its tools are refused.

use std::time::Duration;

use super::{
    context::Context,
    decision::Verdict,
    state::{Conversation, Warning},
    words,
};
use crate::{now::Now, text::duration, timer::Timer};

/// The shares of a maximum at which the model is warned, in percent.
const WARNINGS: [u8; 4] = [50, WRAP_UP, 95, PASSED];
const WRAP_UP: u8 = 80;
const PASSED: u8 = 100;
/// How often the last warning is repeated.
const REPEAT_AFTER: Duration = Duration::from_secs(60);
/// After this many refused tool calls, the host is asked to end the turn.
const MAX_REFUSALS: u32 = 10;

/// The warnings that are due. Each is noted in its binding, so that it is given once.
pub fn warnings(context: &Context, conversation: &mut Conversation) -> Vec<String> {
    let mut lines = Vec::new();
    for binding in &mut conversation.bindings {
        let Some(timer) = context.active_timer(binding) else { continue };
        if let Some(warning) = latest_warning(timer, context.now).filter(|warning| is_new(warning, binding.warned)) {
            binding.warned = Some(warning);
            lines.push(in_words(timer, &warning));
        }
    }
    lines
}

pub fn refuse_tool_if_spent(context: &Context, conversation: &mut Conversation, verdict: &mut Verdict) {
    let Some(timer) = context.spent_budget(conversation) else { return };
    verdict.refusal.push(format!(
        "{} has passed its maximum of {}, so no tool will run any more. Only a final answer is left: say what is done \
         and what is not.",
        words::name(timer),
        duration(timer.max_seconds.unwrap_or(0))
    ));
    verdict.ends_turn = conversation.refusals >= MAX_REFUSALS;
    conversation.refusals = conversation.refusals.saturating_add(1).min(MAX_REFUSALS);
}

/// The last of the warnings whose time has come.
fn latest_warning(timer: &Timer, now: Now) -> Option<Warning> {
    let (max_seconds, elapsed) = (timer.max_seconds?, timer.elapsed(now).as_nanos());
    let has_come = |percent: &u8| elapsed * 100 >= Duration::from_secs(max_seconds).as_nanos() * u128::from(*percent);
    Some(Warning { max_seconds, percent: WARNINGS.into_iter().rfind(has_come)?, at: now })
}

fn is_new(warning: &Warning, last: Option<Warning>) -> bool {
    let Some(last) = last.filter(|last| last.max_seconds == warning.max_seconds) else { return true };
    warning.percent > last.percent || (warning.percent == PASSED && !warning.at.is_within(REPEAT_AFTER, &last.at))
}

fn in_words(timer: &Timer, warning: &Warning) -> String {
    let (name, max) = (words::name(timer), duration(warning.max_seconds));
    let left = duration(timer.status(warning.at).seconds_to_maximum.unwrap_or(0));
    match warning.percent {
        PASSED => format!("{name} has passed its maximum of {max}. Wrap up and finish now."),
        WRAP_UP.. => format!("{name} has {left} left of its maximum of {max}. Start to wrap up."),
        _ => format!("{name} has {left} left of its maximum of {max}."),
    }
}
