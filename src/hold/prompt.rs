//! At a prompt: setting and ending a budget, and leaving a finished task's timers behind.

use std::mem;

use uuid::Uuid;

use super::{
    Case, Change, Verdict,
    bracket::{self, Bracket},
    finish::KEEP_WORKING,
    words::{self, bounds_in_words},
};
use crate::{
    store::conversation::Tie,
    text::printable,
    timer::{Budget, Timer},
};

const LABEL_CHARS: usize = 60;
const HOW_TO_END: &str = "To end it, begin a prompt with [stop timer].";
const SCHEDULED_BRACKET: &str =
    "This prompt's bracket was not applied: it is that of a scheduled prompt, which cannot set or end a time budget.";

/// The user must not walk away from a budget that was never set.
pub fn refused(cause: &str) -> Verdict {
    let reason = format!("This prompt was not sent, since its time budget could not be applied: {cause}.");
    Verdict { refusal: vec![printable(&reason).collect()], ..Verdict::default() }
}

/// Of the start alone, since a host may cut a long prompt short where it lists it.
pub fn fingerprint(prompt: &str) -> Uuid {
    Uuid::new_v5(&Uuid::nil(), prompt.trim().chars().take(200).collect::<String>().as_bytes())
}

impl Case<'_> {
    pub(super) fn prompt(&mut self, text: &str) {
        if !self.is_from_user(text) {
            if self.event.parent.is_none() && bracket::opens(text) {
                self.verdict.to_user.push(SCHEDULED_BRACKET.into());
            }
            self.give_statuses();
            return self.tell_time_if_due();
        }
        match bracket::read(text).and_then(|bracket| bracket.map(|it| self.budget_of(&it)).transpose()) {
            Err(cause) => return self.verdict = refused(&cause),
            Ok(None) => self.remind_of_budget(),
            Ok(Some(budget)) => self.replace_budget(budget),
        }
        self.conversation.refusals = 0;
        self.end_passed_ties();
        self.give_statuses();
        self.tell_time_at_prompt();
    }

    /// A subagent's task, a block's reason and a scheduled prompt all come as prompts too. The model writes the last,
    /// and could renew its own budget by repeating the user's bracket.
    fn is_from_user(&self, text: &str) -> bool {
        let is_echo = self.conversation.blocks.since_tool_call > 0 && text.contains(KEEP_WORKING);
        let is_scheduled = self.conversation.scheduled_prompts.contains(&fingerprint(text));
        self.event.parent.is_none() && !is_scheduled && (bracket::opens(text) || !is_echo)
    }

    /// The budget that a bracket asks for, with its bounds in words. `None` for `[stop timer]`.
    fn budget_of(&self, bracket: &Bracket) -> Result<Option<(Timer, String)>, String> {
        if bracket.only_stops() {
            return Ok(None);
        }
        let (zones, zone) = (self.settings.zones)()?;
        let bounds = bracket.bounds(&zones, &zone, self.now.wall)?;
        let label = bracket.task.lines().next().map(|line| line.chars().take(LABEL_CHARS).collect());
        let timer = Budget::Prompt { last_finish: None }.start(bounds, label, self.now)?;
        let in_words = bounds_in_words(&timer, &zone, self.now);
        Ok(Some((timer, in_words)))
    }

    fn replace_budget(&mut self, budget: Option<(Timer, String)>) {
        let (old, runs): (Vec<&Timer>, Vec<&Timer>) =
            self.live_timers().into_iter().filter(|timer| timer.budget.is_some()).partition(|it| it.is_from_prompt());
        old.iter().for_each(|timer| self.stop_budget(timer, "was stopped"));
        for timer in &runs {
            let (name, id) = (words::name(timer), timer.id);
            self.verdict
                .to_user
                .push(format!("{name} of this run stays in force. `timekeeper-mcp timers stop {id}` ends it."));
        }
        if let Some((timer, bounds)) = budget {
            let tie = Tie::new(timer.id, self.now);
            self.verdict.to_user.push(format!("Time budget set: {bounds}. {HOW_TO_END}"));
            self.verdict.to_model.push(words::status(&timer, &tie, self.now));
            self.tie(tie);
            self.started = Some(timer);
        } else if old.is_empty() && runs.is_empty() {
            self.verdict.to_user.push("This conversation has no time budget to stop.".into());
        }
    }

    fn remind_of_budget(&mut self) {
        for timer in self.live_timers().into_iter().filter(|timer| timer.is_from_prompt()) {
            if timer.over_for(self.now).is_some() {
                self.stop_budget(timer, "is over, and does not apply to this prompt");
            } else {
                let bounds = (self.settings.zones)().map(|(_, zone)| bounds_in_words(timer, &zone, self.now));
                let bounds = bounds.unwrap_or_else(|_| words::name(timer));
                self.verdict.to_user.push(format!("Your time budget is still in force: {bounds}. {HOW_TO_END}"));
            }
        }
    }

    fn stop_budget(&mut self, timer: &Timer, predicate: &str) {
        self.changes.push((timer.id, Change::Stop));
        self.conversation.ties.retain(|tie| tie.timer_id != timer.id);
        self.verdict.to_user.push(format!("{} {predicate}.", words::name(timer)));
    }

    /// A new task is not told to wrap up for the last one's sake. Only a run's budget outlasts its tasks.
    fn end_passed_ties(&mut self) {
        let run = self.settings.run.as_ref().map(|(id, _)| *id);
        let mut ties = mem::take(&mut self.conversation.ties);
        for tie in ties.iter_mut().filter(|tie| run != Some(tie.timer_id)) {
            if let Some(timer) = self.live(tie).filter(|timer| timer.over_for(self.now).is_some()) {
                tie.ended_at = Some(timer.revision);
            }
        }
        self.conversation.ties = ties;
    }
}
