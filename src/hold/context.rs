//! What the rules may read, and the questions that several of them ask.

use std::{collections::BTreeMap, path::PathBuf};

use uuid::Uuid;

use super::{
    event::Event,
    state::{ClockState, Conversation, TimerBinding},
};
use crate::{
    clock::{Database, Zone},
    now::Now,
    timer::Timer,
};

/// What the hook's flags and environment say.
pub struct Settings<'a> {
    pub folder: PathBuf,
    pub folder_is_relative: bool,
    pub tells_time: bool,
    /// The timer that `run` started around this host, and its folder if that is another one.
    pub run: Option<(Uuid, Option<PathBuf>)>,
    /// The zone data and the local zone. Most events need neither, so they are loaded when asked for.
    pub zones: &'a dyn Fn() -> Result<(Database, Zone), String>,
}

/// What is stored, as far as one event needs it.
#[derive(Clone, Default)]
pub struct Records {
    pub conversation: Conversation,
    pub clock: ClockState,
    /// For a subagent, the bindings of the conversation that it works for.
    pub parent_bindings: Vec<TimerBinding>,
    /// Each timer that the event, the settings or a binding names, or why it cannot be read. A missing one is left out.
    pub timers: BTreeMap<Uuid, Result<Timer, String>>,
    /// After a fork or `/clear`: the running timers of the working directory, newest first.
    pub timers_in_directory: Vec<Timer>,
}

/// Everything that is known when an event arrives. No rule changes it.
pub struct Context<'a> {
    pub event: &'a Event,
    pub settings: &'a Settings<'a>,
    pub records: &'a Records,
    pub now: Now,
}

impl<'a> Context<'a> {
    pub fn is_subagent(&self) -> bool {
        self.event.parent.is_some()
    }

    /// Whether this is the budget of the `run` around the host.
    pub fn is_run(&self, id: Uuid) -> bool {
        self.settings.run.as_ref().is_some_and(|(run, _)| *run == id)
    }

    pub fn timer(&self, id: Uuid) -> Option<&'a Timer> {
        self.records.timers.get(&id)?.as_ref().ok()
    }

    /// The binding's timer, unless that was stopped or the user has moved on from it.
    pub fn active_timer(&self, binding: &TimerBinding) -> Option<&'a Timer> {
        let timer = self.timer(binding.timer_id)?;
        (timer.stopped.is_none() && binding.ended_at_revision != Some(timer.revision)).then_some(timer)
    }

    pub fn active_timers(&self, conversation: &Conversation) -> Vec<&'a Timer> {
        conversation.bindings.iter().filter_map(|binding| self.active_timer(binding)).collect()
    }

    /// Whether this binding keeps the agent from finishing.
    pub fn holds(&self, binding: &TimerBinding) -> bool {
        let Some(timer) = self.active_timer(binding) else { return false };
        let is_released = binding.released_at_revision == Some(timer.revision);
        !binding.maximum_only && !is_released && !timer.is_minimum_met(self.now)
    }

    pub fn is_held(&self, conversation: &Conversation) -> bool {
        conversation.bindings.iter().any(|binding| self.holds(binding))
    }

    /// A budget of this conversation whose maximum has passed.
    pub fn spent_budget(&self, conversation: &Conversation) -> Option<&'a Timer> {
        let is_spent = |timer: &&Timer| timer.budget.is_some() && timer.is_maximum_reached(self.now);
        self.active_timers(conversation).into_iter().find(is_spent)
    }
}
