//! What the agent under a timer is doing, as far as the hook and `run` have seen.
//! These types are stored: see `docs/storage.md` before changing a field.

use serde::{Deserialize, Serialize};

use super::Timer;
use crate::{now::Now, platform::Process};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub state: AgentState,
    /// The host has said that the conversation is over, or `run` has seen its command exit.
    pub is_closed: bool,
    pub host_process: Option<Process>,
    /// The host's id for the conversation. Only a `run`'s budget has it, so that the run can resume.
    pub session: Option<String>,
    /// How many of the user's steps were given, so that a run's next conversation is not given them again.
    #[serde(default)]
    pub steps_given: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AgentState {
    #[default]
    Working,
    /// The hook has refused to let it finish, and nothing has been heard of it since.
    SentBack,
    /// It was let go early, but a background job or a scheduled prompt will wake it.
    Waiting,
    /// The hook refused the prompt that would have set it going.
    PromptRefused,
    /// `run` is launching its host again.
    Resuming,
    Ended(Cause),
}

/// Why an agent's work ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Finished,
    /// The hook let it go before the minimum.
    OutOfWork,
    Maximum,
    Stopped,
    /// The host ended the turn although the hook had sent the agent back.
    HostLimit,
    ApiError,
    Failed,
}

/// One line of a timer's journal.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct JournalEntry {
    /// Since the timer started.
    pub at_millis: u64,
    #[serde(flatten)]
    pub activity: Activity,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Activity {
    /// `run` started its command.
    Launched,
    /// The command's status, unless `run` ended it.
    Exited {
        status: Option<i32>,
    },
    /// The user sent a prompt.
    Prompt,
    /// The host sent one, for instance when a background job ended.
    Woken,
    /// `call` is a hash that pairs a tool's start with its end.
    ToolStarted {
        call: u32,
    },
    ToolEnded {
        call: u32,
    },
    ToolRefused,
    /// Never stored: a report puts it in place of a start and an end that lie far apart.
    LongTool {
        seconds: u64,
    },
    /// `step` is the number of the user's own step, if it was given one.
    SentBack {
        #[serde(skip_serializing_if = "Option::is_none")]
        step: Option<usize>,
    },
    Waiting,
    Ended {
        because: Cause,
    },
}

impl Activity {
    /// The state in which this leaves the agent. `None` if it says nothing about that.
    pub fn state(self) -> Option<AgentState> {
        match self {
            Activity::Launched | Activity::Exited { .. } => None,
            Activity::SentBack { .. } => Some(AgentState::SentBack),
            Activity::Waiting => Some(AgentState::Waiting),
            Activity::Ended { because } => Some(AgentState::Ended(because)),
            _ => Some(AgentState::Working),
        }
    }

    pub fn is_about_a_tool(self) -> bool {
        matches!(self, Activity::ToolStarted { .. } | Activity::ToolEnded { .. } | Activity::ToolRefused)
    }
}

impl Cause {
    pub fn in_words(self) -> &'static str {
        match self {
            Cause::Finished => "the agent finished",
            Cause::OutOfWork => "the agent ran out of work and was let go",
            Cause::Maximum => "the maximum was reached",
            Cause::Stopped => "the work was stopped",
            Cause::HostLimit => "the host stopped listening to the hook",
            Cause::ApiError => "the model's API failed",
            Cause::Failed => "the agent failed or died",
        }
    }
}

impl Agent {
    /// `None` while it works, or may yet go on.
    pub fn ended_because(&self, timer: &Timer) -> Option<Cause> {
        match self.state {
            AgentState::Ended(cause) => Some(cause),
            AgentState::Waiting if self.is_closed => Some(Cause::OutOfWork),
            _ if self.is_closed => Some(Cause::Failed),
            _ => timer.stopped.map(|_| Cause::Stopped),
        }
    }
}

impl Timer {
    pub fn journal_entry(&self, activity: Activity, now: Now) -> JournalEntry {
        JournalEntry { at_millis: self.millis_at(now), activity }
    }

    /// The time since the start, as the journal counts it.
    pub fn millis_at(&self, now: Now) -> u64 {
        now.since(&self.started).as_millis().try_into().unwrap_or(u64::MAX)
    }

    /// The host has ended in good order, although the hook never let the agent finish.
    pub fn cause_of_unannounced_end(&self, state: AgentState, now: Now) -> Cause {
        if self.is_maximum_reached(now) {
            Cause::Maximum
        } else if state == AgentState::SentBack || !self.is_minimum_met(now) {
            Cause::HostLimit
        } else {
            Cause::Finished
        }
    }
}
