//! When the agent tries to finish: sending it back, letting it go, and telling the user of an early end.

use std::{mem, time::Duration};

use super::{
    context::Context,
    decision::{TimerChanges, TimerEdit, Verdict},
    state::{Blocks, Conversation, TimerBinding},
    words::{self, KEEP_WORKING},
};
use crate::{
    now::Now,
    text::{duration, printable},
    timer::{Budget, Timer},
};

/// The hook lets go after this many blocks with no tool call between them, or within the last `BLOCK_WINDOW`.
const MAX_BLOCKS: usize = 5;
const BLOCK_WINDOW: Duration = Duration::from_secs(60);

/// `will_wake` says that a background job or a scheduled prompt will set the agent going again.
pub fn block_or_allow(
    context: &Context,
    will_wake: bool,
    conversation: &mut Conversation,
    timers: &mut TimerChanges,
    verdict: &mut Verdict,
) {
    if mem::take(&mut conversation.lost_bindings) {
        verdict.to_user.push("This conversation's record was damaged, so its earlier timers hold it no longer.".into());
    }
    // With no tool left to it, an agent must be able to give its answer.
    let reason_to_let_go = match context.spent_budget(conversation) {
        Some(_) => Some("another budget's maximum has passed, so the agent was let go"),
        None => {
            are_used_up(&conversation.blocks, context.now).then_some("the agent kept trying to finish and was let go")
        }
    };
    conversation.bindings.retain_mut(|binding| check_at_finish(context, reason_to_let_go, will_wake, binding, verdict));

    let blocks = &mut conversation.blocks;
    if !verdict.refusal.is_empty() {
        blocks.since_work += 1;
        blocks.latest.push(context.now);
        blocks.latest.drain(..blocks.latest.len().saturating_sub(MAX_BLOCKS));
        return;
    }
    if reason_to_let_go.is_some() {
        *blocks = Blocks::default();
    }
    conversation.refusals = 0;
    let finished = TimerEdit::SetBudget(Budget::Prompt { last_finish: Some(context.now) });
    let budgets = context.active_timers(conversation).into_iter().filter(|timer| timer.is_from_prompt());
    timers.edits.extend(budgets.map(|timer| (timer.id, finished)));
}

fn are_used_up(blocks: &Blocks, now: Now) -> bool {
    let recent = blocks.latest.iter().filter(|block| now.checked_since(block).is_some_and(|ago| ago <= BLOCK_WINDOW));
    blocks.since_work >= MAX_BLOCKS || recent.count() >= MAX_BLOCKS
}

/// Returns whether to keep the binding.
fn check_at_finish(
    context: &Context,
    reason_to_let_go: Option<&str>,
    will_wake: bool,
    binding: &mut TimerBinding,
    verdict: &mut Verdict,
) -> bool {
    let Some(timer) = context.timer(binding.timer_id) else {
        verdict.to_user.extend(lost_timer_notice(context, binding));
        return false;
    };
    if binding.maximum_only {
        return timer.stopped.is_none();
    }
    verdict.to_user.extend(lowered_minimum_notice(timer, binding));
    let (name, left) = (words::name(timer), words::minimum_left(timer, context.now));
    if timer.stopped.is_some() && !timer.is_minimum_met(context.now) {
        verdict.to_user.push(format!("{name} was stopped early, with {left}."));
    } else if context.holds(binding) && reason_to_let_go.is_none() {
        let way_out = match timer.budget {
            Some(_) => "The user set this budget, and only the user can end it.",
            None => "If the user has cancelled, call stop_timer with this timer_id.",
        };
        verdict.refusal.push(format!("{name} has {left}. {KEEP_WORKING} {way_out}"));
    } else if let Some(reason) = reason_to_let_go.filter(|_| context.holds(binding)) {
        let holds_again = will_wake || timer.budget.is_some();
        binding.released_at_revision = (!holds_again).then_some(timer.revision);
        let afterwards = if holds_again { " It stays in force." } else { "" };
        verdict.to_user.push(format!("{name} still had {left}, but {reason}.{afterwards}"));
    }
    timer.stopped.is_none()
}

fn lost_timer_notice(context: &Context, binding: &TimerBinding) -> Option<String> {
    let notice = match context.records.timers.get(&binding.timer_id) {
        Some(Err(error)) => format!("{error}. Its bounds were not enforced."),
        _ if binding.is_old(context.now) => return None,
        _ => format!(
            "Timer {} is missing from {}, so its bounds were not enforced. Give the server and the hook the same \
             --state-dir; `timekeeper-mcp doctor` checks that.",
            binding.timer_id,
            binding.folder.as_ref().unwrap_or(&context.settings.folder).display()
        ),
    };
    Some(printable(&notice).collect())
}

/// Given once for each time that the model lowered a minimum before it was met.
fn lowered_minimum_notice(timer: &Timer, binding: &mut TimerBinding) -> Option<String> {
    let lowering = timer.lowered_early.filter(|it| binding.reported_lowering != Some(it.revision))?;
    binding.reported_lowering = Some(lowering.revision);
    let (name, from, to) = (words::name(timer), duration(lowering.from_seconds), duration(timer.min_seconds));
    Some(format!("{name} had its minimum of {from} lowered before it was met. It is now {to}."))
}
