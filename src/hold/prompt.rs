//! At a prompt: setting and ending a budget, and leaving a finished task's timers behind.

use uuid::Uuid;

use super::{
    bindings,
    bracket::{self, Bracket},
    context::Context,
    decision::{TimerChanges, TimerEdit, Verdict},
    state::{Conversation, TimerBinding},
    words::{self, KEEP_WORKING, bounds_in_words},
};
use crate::{
    text::printable,
    timer::{Budget, Timer},
};

const LABEL_CHARS: usize = 60;
const HOW_TO_END: &str = "To end it, begin a prompt with [stop timer].";

/// The user must not walk away from a budget that was never set.
pub fn refused(cause: &str) -> Verdict {
    let reason = format!("This prompt was not sent, since its time budget could not be applied: {cause}.");
    Verdict { refusal: vec![printable(&reason).collect()], ..Verdict::default() }
}

/// A hash of the prompt's start alone, since a host may cut a long prompt short where it lists it.
pub fn fingerprint(prompt: &str) -> Uuid {
    Uuid::new_v5(&Uuid::nil(), prompt.trim().chars().take(200).collect::<String>().as_bytes())
}

/// A subagent's task, our own refusal and a scheduled prompt all arrive as prompts too.
pub fn is_from_user(context: &Context, conversation: &Conversation, text: &str) -> bool {
    let is_our_refusal = conversation.blocks.since_work > 0 && text.contains(KEEP_WORKING);
    let is_scheduled = conversation.scheduled_prompts.contains(&fingerprint(text));
    !context.is_subagent() && !is_scheduled && (bracket::opens(text) || !is_our_refusal)
}

/// The model writes scheduled prompts, and could renew its own budget by repeating the user's bracket in one.
pub fn ignored_bracket(context: &Context, text: &str) -> Option<String> {
    let notice = "This prompt's bracket was not applied: it is that of a scheduled prompt, which cannot set or end a time budget.";
    (!context.is_subagent() && bracket::opens(text)).then(|| notice.into())
}

/// Acts on the user's own prompt. An error says why it must be refused; nothing has changed then.
pub fn apply(
    context: &Context,
    text: &str,
    conversation: &mut Conversation,
    timers: &mut TimerChanges,
    verdict: &mut Verdict,
) -> Result<(), String> {
    match bracket::read(text)? {
        None => remind_of_budget(context, conversation, timers, verdict),
        Some(bracket) => replace_budget(context, budget_of(context, &bracket)?, conversation, timers, verdict),
    }
    conversation.refusals = 0;
    end_passed_bindings(context, conversation);
    verdict.to_model.extend(bindings::statuses(context, conversation));
    Ok(())
}

/// The budget that a bracket asks for, with its bounds in words. `None` for `[stop timer]`.
fn budget_of(context: &Context, bracket: &Bracket) -> Result<Option<(Timer, String)>, String> {
    if bracket.only_stops() {
        return Ok(None);
    }
    let (zones, zone) = (context.settings.zones)()?;
    let bounds = bracket.bounds(&zones, &zone, context.now.wall)?;
    let label = bracket.task.lines().next().map(|line| line.chars().take(LABEL_CHARS).collect());
    let timer = Budget::Prompt { last_finish: None }.start(bounds, label, context.now)?;
    let in_words = bounds_in_words(&timer, &zone, context.now);
    Ok(Some((timer, in_words)))
}

fn replace_budget(
    context: &Context,
    budget: Option<(Timer, String)>,
    conversation: &mut Conversation,
    timers: &mut TimerChanges,
    verdict: &mut Verdict,
) {
    let budgets = context.active_timers(conversation).into_iter().filter(|timer| timer.budget.is_some());
    let (old, runs): (Vec<&Timer>, Vec<&Timer>) = budgets.partition(|timer| timer.is_from_prompt());
    for timer in &old {
        stop_budget(timer, conversation, timers);
        verdict.to_user.push(format!("{} was stopped.", words::name(timer)));
    }
    for timer in &runs {
        let (name, id) = (words::name(timer), timer.id);
        verdict.to_user.push(format!("{name} of this run stays in force. `timekeeper-mcp timers stop {id}` ends it."));
    }
    if let Some((timer, bounds)) = budget {
        verdict.to_user.push(format!("Time budget set: {bounds}. {HOW_TO_END}"));
        verdict.to_model.push(words::status(&timer, &TimerBinding::new(timer.id, context.now), context.now));
        bindings::bind_new_timer(context, timer.id, conversation, verdict);
        timers.new_budget = Some(timer);
    } else if old.is_empty() && runs.is_empty() {
        verdict.to_user.push("This conversation has no time budget to stop.".into());
    }
}

fn remind_of_budget(
    context: &Context,
    conversation: &mut Conversation,
    timers: &mut TimerChanges,
    verdict: &mut Verdict,
) {
    for timer in context.active_timers(conversation).into_iter().filter(|timer| timer.is_from_prompt()) {
        if timer.over_for(context.now).is_some() {
            stop_budget(timer, conversation, timers);
            verdict.to_user.push(format!("{} is over, and does not apply to this prompt.", words::name(timer)));
        } else {
            let bounds = (context.settings.zones)().map(|(_, zone)| bounds_in_words(timer, &zone, context.now));
            let bounds = bounds.unwrap_or_else(|_| words::name(timer));
            verdict.to_user.push(format!("Your time budget is still in force: {bounds}. {HOW_TO_END}"));
        }
    }
}

fn stop_budget(timer: &Timer, conversation: &mut Conversation, timers: &mut TimerChanges) {
    timers.edits.push((timer.id, TimerEdit::Stop));
    conversation.bindings.retain(|binding| binding.timer_id != timer.id);
}

/// A new task must not be told to wrap up because of the last one's timer. Only a run's budget outlasts its tasks.
fn end_passed_bindings(context: &Context, conversation: &mut Conversation) {
    for binding in conversation.bindings.iter_mut().filter(|binding| !context.is_run(binding.timer_id)) {
        if let Some(timer) = context.active_timer(binding).filter(|timer| timer.over_for(context.now).is_some()) {
            binding.ended_at_revision = Some(timer.revision);
        }
    }
}
