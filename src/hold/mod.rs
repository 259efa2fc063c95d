//! The policy: from an event, a conversation, its timers and the time, to what changes and what is said.
//! It does no I/O, and knows no host.

mod bracket;
mod clock;
mod event;
mod finish;
mod maximum;
mod prompt;
mod ties;
mod words;

use std::{collections::BTreeMap, path::PathBuf};

pub use event::{Action, Event, Origin};
use uuid::Uuid;
pub use words::bounds_in_words;

use crate::{
    clock::{Database, Zone},
    now::Now,
    store::{
        conversation::{Conversation, Tie},
        told::Told,
    },
    text::printable,
    timer::{Budget, Timer},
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
    pub told: Told,
    pub parent_ties: Vec<Tie>,
    /// Each timer that the event, the settings or a tie names, or why it cannot be read. A missing one is left out.
    pub timers: BTreeMap<Uuid, Result<Timer, String>>,
    /// When a conversation replaces another: the running timers of its directory.
    pub neighbours: Vec<Timer>,
}

#[derive(Default)]
pub struct Decision {
    pub conversation: Conversation,
    pub told: Told,
    pub started: Option<Timer>,
    pub changes: Vec<(Uuid, Change)>,
    pub verdict: Verdict,
}

/// Applied to a timer as it then stands, since another process may have stopped it meanwhile.
#[derive(Clone, Copy)]
pub enum Change {
    Stop,
    Note(Budget),
}

/// What to say, a line at a time.
#[derive(Debug, Default, PartialEq)]
pub struct Verdict {
    /// Why the stop, the tool call or the prompt is refused. With no line, it goes through.
    pub refusal: Vec<String>,
    pub ends_turn: bool,
    pub to_user: Vec<String>,
    pub to_model: Vec<String>,
}

/// One event on its way to a decision. Each file of this module adds the rules for one matter.
struct Case<'a> {
    event: &'a Event,
    settings: &'a Settings<'a>,
    timers: &'a BTreeMap<Uuid, Result<Timer, String>>,
    now: Now,
    conversation: Conversation,
    told: Told,
    started: Option<Timer>,
    changes: Vec<(Uuid, Change)>,
    verdict: Verdict,
}

pub fn decide(event: &Event, records: &Records, settings: &Settings, now: Now) -> Decision {
    let mut case = Case {
        event,
        settings,
        timers: &records.timers,
        now,
        conversation: records.conversation.clone(),
        told: records.told,
        started: None,
        changes: Vec::new(),
        verdict: Verdict::default(),
    };
    case.join_run();
    case.inherit(&records.parent_ties);
    match &event.action {
        Action::NewContext(origin) => {
            case.warn_of_timers_left_behind(*origin, &records.neighbours);
            case.give_statuses();
        }
        Action::Prompt(text) => case.prompt(text),
        Action::BeforeTool => case.refuse_past_a_budget(),
        Action::AfterTool { started_timer } => {
            case.conversation.blocks.since_tool_call = 0;
            started_timer.iter().for_each(|&id| case.tie(Tie::new(id, now)));
            case.warn_of_maximums();
            case.tell_time_if_due();
        }
        Action::Finish { has_background_jobs, scheduled_prompts } => {
            case.finish(*has_background_jobs, scheduled_prompts)
        }
    }
    let Case { conversation, told, started, changes, verdict, .. } = case;
    Decision { conversation, told, started, changes, verdict }
}

/// What can still be said when a decision cannot be stored. The model hears all that it would have.
pub fn despite_failure(event: &Event, verdict: Verdict, cause: &str) -> Verdict {
    let cause: String = printable(cause).collect();
    let to_user = vec![format!("timekeeper-mcp cannot hold this conversation to its timers: {cause}")];
    match &event.action {
        Action::Prompt(text) if event.parent.is_none() && bracket::opens(text) => prompt::refused(&cause),
        // A block that cannot be counted is not made: it could trap the agent.
        Action::Finish { .. } => Verdict { to_user, ..Verdict::default() },
        Action::BeforeTool | Action::AfterTool { started_timer: None } => verdict,
        _ => Verdict { to_user, ..verdict },
    }
}

impl Change {
    pub fn apply(self, timer: Timer, now: Now) -> Timer {
        match self {
            Change::Stop => timer.stop(now),
            Change::Note(budget) => Timer { budget: Some(Box::new(budget)), ..timer },
        }
    }
}
