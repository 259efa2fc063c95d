//! Which timers bind a conversation.

use super::{Action, Case, Change, Origin, words};
use crate::{
    store::conversation::{Blocks, Tie},
    timer::{Budget, Timer},
};

impl<'a> Case<'a> {
    /// The tie's timer, if that runs and the user has not moved on from it. A revision brings an ended tie back.
    pub(super) fn live(&self, tie: &Tie) -> Option<&'a Timer> {
        let timer = self.timers.get(&tie.timer_id)?.as_ref().ok()?;
        (timer.stopped.is_none() && tie.ended_at != Some(timer.revision)).then_some(timer)
    }

    pub(super) fn live_timers(&self) -> Vec<&'a Timer> {
        self.conversation.ties.iter().filter_map(|tie| self.live(tie)).collect()
    }

    /// Whether the agent may not finish yet, for this tie's sake.
    pub(super) fn holds(&self, tie: &Tie) -> bool {
        let is_unmet = |timer: &Timer| !timer.is_minimum_met(self.now) && tie.released_at != Some(timer.revision);
        !tie.maximum_only && self.live(tie).is_some_and(is_unmet)
    }

    fn is_tied(&self, id: uuid::Uuid) -> bool {
        self.conversation.ties.iter().any(|tie| tie.timer_id == id)
    }

    pub(super) fn tie(&mut self, tie: Tie) {
        if self.is_tied(tie.timer_id) {
            return;
        }
        // While another timer holds, the counts go on: a model may answer each block with a new timer.
        if !self.conversation.ties.iter().any(|tie| self.holds(tie)) {
            self.conversation.blocks = Blocks::default();
        }
        if self.settings.folder_is_relative && tie.folder.is_none() && !tie.maximum_only {
            self.verdict.to_user.push(RELATIVE_FOLDER.into());
        }
        self.conversation.ties.push(tie);
    }

    /// Ties the timer of the `run` around this host. One that cannot be read is tied too, so that the user hears of it.
    pub(super) fn join_run(&mut self) {
        let Some((id, folder)) = &self.settings.run else { return };
        let timer = self.timers.get(id).and_then(|timer| timer.as_ref().ok());
        if timer.is_some_and(|timer| timer.stopped.is_some()) {
            return;
        }
        let (conversation, is_subagent) = (self.event.conversation, self.event.parent.is_some());
        let is_first = match timer.and_then(Timer::budget) {
            _ if is_subagent => false,
            Some(Budget::Run { first_conversation: Some(first) }) => {
                first == conversation || self.event.action == Action::NewContext(Origin::Clear)
            }
            Some(Budget::Run { first_conversation: None }) => {
                self.changes.push((*id, Change::Note(Budget::Run { first_conversation: Some(conversation) })));
                true
            }
            _ => true,
        };
        let escapes = |timer: &&Timer| !is_first && !timer.is_minimum_met(self.now) && !self.is_tied(*id);
        if let (Some(timer), Action::NewContext(_)) = (timer.filter(escapes), &self.event.action) {
            let name = words::name(timer);
            self.verdict
                .to_user
                .push(format!("{name} holds only the run's first conversation to its minimum, not this one."));
        }
        self.tie(Tie { folder: folder.clone(), maximum_only: !is_first, ..Tie::new(*id, self.now) });
    }

    /// A subagent is bound by its parent's maximums for as long as the parent is.
    pub(super) fn inherit(&mut self, parent_ties: &[Tie]) {
        let has_maximum = |tie: &&Tie| self.live(tie).is_some_and(|timer| timer.max_seconds.is_some());
        let inherited: Vec<&Tie> = parent_ties.iter().filter(has_maximum).collect();
        let run = self.settings.run.as_ref().map(|(id, _)| *id);
        let has_source = |id| run == Some(id) || inherited.iter().any(|tie| tie.timer_id == id);
        self.conversation.ties.retain(|tie| !tie.maximum_only || has_source(tie.timer_id));
        for tie in inherited {
            self.tie(Tie { folder: tie.folder.clone(), maximum_only: true, ..Tie::new(tie.timer_id, self.now) });
        }
    }

    /// No host says which conversation a new one came from, so the directory has to do.
    pub(super) fn warn_of_timers_left_behind(&mut self, origin: Origin, neighbours: &[Timer]) {
        let is_left = |timer: &&Timer| timer.over_for(self.now).is_none() && !self.is_tied(timer.id);
        let mut left = neighbours.iter().filter(is_left);
        let (newest, which) = match origin {
            Origin::Fork => (left.next(), "fork"),
            Origin::Clear => (left.find(|timer| timer.is_from_prompt()), "new conversation"),
            Origin::Other => return,
        };
        self.verdict.to_user.extend(newest.map(|timer| {
            format!(
                "{} is running in this directory, but this {which} is not held by it. To hold it, begin a prompt with \
                 a budget such as [at least 30m], or ask the agent to call start_timer.",
                words::name(timer)
            )
        }));
    }

    /// So that a timer's id outlives a compaction.
    pub(super) fn give_statuses(&mut self) {
        for tie in &self.conversation.ties {
            let Some(timer) = self.live(tie).filter(|timer| timer.over_for(self.now).is_none()) else { continue };
            self.verdict.to_model.push(words::status(timer, tie, self.now));
        }
    }
}

const RELATIVE_FOLDER: &str = "The hook's --state-dir is a relative path, so this timer stops holding if the agent changes \
     directory. Give the server and the hook an absolute path; `timekeeper-mcp install` does.";
