//! When the agent tries to finish: sending it back, letting it go, and telling the user of an early end.

use std::{mem, time::Duration};

use super::{Case, Change, prompt, words};
use crate::{
    store::conversation::{Blocks, Tie},
    text::{duration, printable},
    timer::{Budget, Timer},
};

/// The hook lets go after this many blocks with no tool call between them, or within the last `BLOCK_WINDOW`.
const MAX_BLOCKS: usize = 5;
const BLOCK_WINDOW: Duration = Duration::from_secs(60);

/// In each block's reason, which is known by it when a host sends it round as a prompt.
pub const KEEP_WORKING: &str = "Do not finish yet: go on with useful work in scope, not with waiting or polling.";

impl Case<'_> {
    pub(super) fn finish(&mut self, has_background_jobs: bool, scheduled_prompts: &[String]) {
        if mem::take(&mut self.conversation.lost_ties) {
            let notice = "This conversation's record was damaged, so its earlier timers hold it no longer.";
            self.verdict.to_user.push(notice.into());
        }
        // With no tool left to it, an agent must be able to give its answer.
        let reason_to_let_go = match self.spent_budget() {
            Some(_) => Some("another budget's maximum has passed, so the agent was let go"),
            None => self.blocks_are_used_up().then_some("the agent kept trying to finish and was let go"),
        };
        let will_wake = has_background_jobs || !scheduled_prompts.is_empty();
        let mut ties = mem::take(&mut self.conversation.ties);
        ties.retain_mut(|tie| self.settle(tie, reason_to_let_go, will_wake));
        self.conversation.ties = ties;
        self.conversation.scheduled_prompts = scheduled_prompts.iter().map(|text| prompt::fingerprint(text)).collect();

        let blocks = &mut self.conversation.blocks;
        if !self.verdict.refusal.is_empty() {
            blocks.since_tool_call += 1;
            blocks.latest.push(self.now);
            blocks.latest.drain(..blocks.latest.len().saturating_sub(MAX_BLOCKS));
            return;
        }
        if reason_to_let_go.is_some() {
            *blocks = Blocks::default();
        }
        self.conversation.refusals = 0;
        if self.event.parent.is_some() {
            // A subagent that has finished needs no file.
            self.conversation.ties.retain(|tie| !tie.maximum_only);
            self.told.at = None;
        }
        let finished = Change::Note(Budget::Prompt { last_finish: Some(self.now) });
        let budgets = self.live_timers().into_iter().filter(|timer| timer.is_from_prompt());
        self.changes.extend(budgets.map(|timer| (timer.id, finished)));
    }

    fn blocks_are_used_up(&self) -> bool {
        let Blocks { since_tool_call, latest } = &self.conversation.blocks;
        let recent = latest.iter().filter(|block| self.now.checked_since(block).is_some_and(|ago| ago <= BLOCK_WINDOW));
        *since_tool_call >= MAX_BLOCKS || recent.count() >= MAX_BLOCKS
    }

    /// Says what is to be said of one tie. Returns whether there may be more to say of it later.
    fn settle(&mut self, tie: &mut Tie, reason_to_let_go: Option<&str>, will_wake: bool) -> bool {
        let Some(Ok(timer)) = self.timers.get(&tie.timer_id) else {
            self.tell_of_loss(tie);
            return false;
        };
        if tie.maximum_only {
            return timer.stopped.is_none();
        }
        self.tell_of_lowering(timer, tie);
        let (name, left) = (words::name(timer), words::minimum_left(timer, self.now));
        if timer.stopped.is_some() && !timer.is_minimum_met(self.now) {
            self.verdict.to_user.push(format!("{name} was stopped early, with {left}."));
        } else if self.holds(tie) && reason_to_let_go.is_none() {
            let way_out = match timer.budget {
                Some(_) => "The user set this budget, and only the user can end it.",
                None => "If the user has cancelled, call stop_timer with this timer_id.",
            };
            self.verdict.refusal.push(format!("{name} has {left}. {KEEP_WORKING} {way_out}"));
        } else if let Some(reason) = reason_to_let_go.filter(|_| self.holds(tie)) {
            let holds_again = will_wake || timer.budget.is_some();
            tie.released_at = (!holds_again).then_some(timer.revision);
            let afterwards = if holds_again { " It stays in force." } else { "" };
            self.verdict.to_user.push(format!("{name} still had {left}, but {reason}.{afterwards}"));
        }
        timer.stopped.is_none()
    }

    fn tell_of_loss(&mut self, tie: &Tie) {
        let notice = match self.timers.get(&tie.timer_id) {
            Some(Err(error)) => format!("{error}. Its bounds were not enforced."),
            _ if tie.is_old(self.now) => return,
            _ => format!(
                "Timer {} is missing from {}, so its bounds were not enforced. Give the server and the hook the same \
                 --state-dir; `timekeeper-mcp doctor` checks that.",
                tie.timer_id,
                tie.folder.as_ref().unwrap_or(&self.settings.folder).display()
            ),
        };
        self.verdict.to_user.push(printable(&notice).collect());
    }

    /// Once for each time that a minimum was lowered before it was met.
    fn tell_of_lowering(&mut self, timer: &Timer, tie: &mut Tie) {
        let Some(lowering) = timer.lowered_early.filter(|it| tie.told_lowering != Some(it.revision)) else { return };
        tie.told_lowering = Some(lowering.revision);
        let (name, from, to) = (words::name(timer), duration(lowering.from_seconds), duration(timer.min_seconds));
        self.verdict
            .to_user
            .push(format!("{name} had its minimum of {from} lowered before it was met. It is now {to}."));
    }
}
