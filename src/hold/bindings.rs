//! Which timers apply to a conversation.

use uuid::Uuid;

use super::{
    context::Context,
    decision::{TimerChanges, TimerEdit, Verdict},
    event::{Action, Origin},
    state::{Blocks, Conversation, TimerBinding},
    words,
};
use crate::timer::{Budget, Timer};

const RELATIVE_FOLDER: &str = "The hook's --state-dir is a relative path, so this timer stops holding if the agent changes \
     directory. Give the server and the hook an absolute path; `timekeeper-mcp install` does.";

/// Binds a timer that this conversation has just started.
pub fn bind_new_timer(context: &Context, id: Uuid, conversation: &mut Conversation, verdict: &mut Verdict) {
    if context.settings.folder_is_relative && !conversation.is_bound_to(id) {
        verdict.to_user.push(RELATIVE_FOLDER.into());
    }
    bind(context, TimerBinding::new(id, context.now), conversation);
}

fn bind(context: &Context, binding: TimerBinding, conversation: &mut Conversation) {
    if conversation.is_bound_to(binding.timer_id) {
        return;
    }
    // While another timer holds, the counts go on. Otherwise a model that answers each block with a new timer is trapped.
    if !context.is_held(conversation) {
        conversation.blocks = Blocks::default();
    }
    conversation.bindings.push(binding);
}

/// Binds the budget of the `run` around this host. One that cannot be read is bound too, so that the user hears of it.
pub fn join_run(context: &Context, conversation: &mut Conversation, timers: &mut TimerChanges, verdict: &mut Verdict) {
    let Some((id, folder)) = context.settings.run.clone() else { return };
    let (event, timer) = (context.event, context.timer(id));
    if timer.is_some_and(|timer| timer.stopped.is_some()) {
        return;
    }
    let is_first = match timer.and_then(Timer::budget) {
        _ if context.is_subagent() => false,
        Some(Budget::Run { first_conversation: Some(first) }) => {
            first == event.conversation || event.action == Action::NewContext(Origin::Clear)
        }
        Some(Budget::Run { first_conversation: None }) => {
            timers.edits.push((id, TimerEdit::SetBudget(Budget::Run { first_conversation: Some(event.conversation) })));
            true
        }
        _ => true,
    };
    let is_new_and_free = !is_first && !conversation.is_bound_to(id) && matches!(event.action, Action::NewContext(_));
    if let Some(timer) = timer.filter(|timer| is_new_and_free && !timer.is_minimum_met(context.now)) {
        let name = words::name(timer);
        verdict.to_user.push(format!("{name} holds only the run's first conversation to its minimum, not this one."));
    }
    bind(context, TimerBinding { folder, maximum_only: !is_first, ..TimerBinding::new(id, context.now) }, conversation);
}

/// A subagent is bound by its parent's maximums for as long as the parent is.
pub fn inherit_maximums(context: &Context, conversation: &mut Conversation) {
    let has_maximum =
        |binding: &&TimerBinding| context.active_timer(binding).is_some_and(|it| it.max_seconds.is_some());
    let inherited: Vec<&TimerBinding> = context.records.parent_bindings.iter().filter(has_maximum).collect();
    let still_applies = |id| context.is_run(id) || inherited.iter().any(|binding| binding.timer_id == id);
    conversation.bindings.retain(|binding| !binding.maximum_only || still_applies(binding.timer_id));
    for TimerBinding { timer_id, folder, .. } in inherited {
        let binding =
            TimerBinding { folder: folder.clone(), maximum_only: true, ..TimerBinding::new(*timer_id, context.now) };
        bind(context, binding, conversation);
    }
}

/// Warns that a fork or `/clear` has left a timer behind. No host says which conversation the new one came from, so
/// any running timer of the same directory counts.
pub fn timer_left_behind(context: &Context, conversation: &Conversation, origin: Origin) -> Option<String> {
    let is_left = |timer: &&Timer| timer.over_for(context.now).is_none() && !conversation.is_bound_to(timer.id);
    let mut left = context.records.timers_in_directory.iter().filter(is_left);
    let (newest, what) = match origin {
        Origin::Fork => (left.next()?, "fork"),
        Origin::Clear => (left.find(|timer| timer.is_from_prompt())?, "new conversation"),
        Origin::Other => return None,
    };
    Some(format!(
        "{} is running in this directory, but this {what} is not held by it. To hold it, begin a prompt with a budget \
         such as [at least 30m], or ask the agent to call start_timer.",
        words::name(newest)
    ))
}

/// Reminds the model of each timer with a bound still ahead, since a compaction may have dropped its id.
pub fn statuses(context: &Context, conversation: &Conversation) -> Vec<String> {
    let status = |binding| {
        let timer = context.active_timer(binding).filter(|timer| timer.over_for(context.now).is_none())?;
        Some(words::status(timer, binding, context.now))
    };
    conversation.bindings.iter().filter_map(status).collect()
}
