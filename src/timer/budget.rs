//! Timers that the user sets, and how any timer ended.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Bounds, Error, Timer, rules::round_up};
use crate::now::Now;

const MAX_STEPS: usize = 50;
const MAX_STEP_CHARS: usize = 4000;

/// Stored as it is in state files: see `docs/storage.md` before changing a field.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "from", rename_all = "snake_case")]
pub enum Budget {
    Prompt {
        last_finish: Option<Now>,
    },
    Run {
        /// The conversation that has to meet the minimum.
        #[serde(rename = "first_conversation")]
        held_conversation: Option<Uuid>,
    },
}

/// What the user asks of a budget.
#[derive(Default)]
pub struct Terms {
    pub bounds: Bounds,
    pub maximum_is_moment: bool,
    pub steps: Vec<String>,
    pub label: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Early,
    InTime,
    Late,
}

impl Budget {
    /// The error is worded for the user, who knows nothing of the tools' arguments.
    pub fn start(self, Terms { bounds, maximum_is_moment, steps, label }: Terms, now: Now) -> Result<Timer, String> {
        let timer = Timer::start(bounds, label, now)
            .map_err(|_| "the maximum must come after the minimum. For one exact end, give the minimum alone")?;
        if timer.max_seconds == Some(0) {
            return Err("the maximum must be at least a second away".into());
        }
        if !steps.is_empty() && timer.min_seconds == 0 {
            return Err("a step needs a minimum, since it is given only when the agent is sent back".into());
        }
        if steps.iter().any(|step| step.trim().is_empty()) {
            return Err("a step is empty".into());
        }
        if steps.len() > MAX_STEPS || steps.iter().any(|step| step.chars().count() > MAX_STEP_CHARS) {
            return Err(format!(
                "a budget takes at most {MAX_STEPS} steps, of at most {MAX_STEP_CHARS} characters each"
            ));
        }
        Ok(Timer { budget: Some(Box::new(self)), steps, maximum_is_moment, ..timer })
    }
}

impl Timer {
    pub fn budget(&self) -> Option<Budget> {
        self.budget.as_deref().copied()
    }

    pub fn is_from_prompt(&self) -> bool {
        matches!(self.budget(), Some(Budget::Prompt { .. }))
    }

    pub fn is_from_run(&self) -> bool {
        matches!(self.budget(), Some(Budget::Run { .. }))
    }

    /// Moves the maximum later, and the minimum too if that is unmet or the only bound. A bound that has passed
    /// moves to `extra` from now.
    pub fn extend(mut self, extra: Duration, now: Now) -> Timer {
        let elapsed = round_up(self.elapsed(now));
        let later = |seconds: u64| seconds.max(elapsed).saturating_add(extra.as_secs());
        if self.max_seconds.is_none() || !self.is_minimum_met(now) {
            self.min_seconds = later(self.min_seconds);
        }
        self.maximum_is_moment &= !self.is_maximum_reached(now);
        self.max_seconds = self.max_seconds.map(later);
        self.revision = self.revision.saturating_add(1);
        self
    }

    /// The timer, if the model may change it.
    pub fn unless_budget(self) -> Result<Timer, Error> {
        if self.budget.is_some() { Err(Error::SetByUser(self.id)) } else { Ok(self) }
    }

    /// How long the work took, and how that compares with the bounds. `None` while it goes on, or if nobody saw it end.
    pub fn outcome(&self, now: Now) -> Option<(Duration, Outcome)> {
        self.over_for(now)?;
        let end = match self.budget() {
            Some(Budget::Prompt { last_finish: Some(finish) }) => finish,
            // The next prompt stops a budget that has passed, however much later it comes. That says nothing of the work.
            Some(Budget::Prompt { .. }) => self.stopped.filter(|_| self.elapsed(now) < self.last_bound())?,
            _ => self.stopped?,
        };
        Some(self.judge(end))
    }

    /// How long it had run at `end`, and how that compares with the bounds.
    pub fn judge(&self, end: Now) -> (Duration, Outcome) {
        let ran = end.since(&self.started);
        let outcome = match self.max_seconds {
            Some(max) if ran.as_secs() >= max => Outcome::Late,
            _ if ran.as_secs() < self.min_seconds => Outcome::Early,
            _ => Outcome::InTime,
        };
        (ran, outcome)
    }
}
