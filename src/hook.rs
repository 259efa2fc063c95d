//! Joins the policy to the state folder: reads what an event needs, decides, and stores what changed.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use uuid::Uuid;

use crate::{
    hold::{self, Action, Conversation, Decision, Event, Origin, Records, Settings, Verdict},
    now::Now,
    store::{Disk, Error, Store, folder::Folder},
};

/// A host waits for its hook, so the waits for a lock, to write the conversation and then a timer, add up to under two seconds.
const LOCK_TIMEOUT: Duration = Duration::from_millis(1200);
const TIMER_LOCK_TIMEOUT: Duration = Duration::from_millis(600);

/// What to say, and what failed, if anything did.
pub fn react(event: &Event, settings: &Settings, now: Now) -> (Verdict, Option<Error>) {
    let folder = Folder::new(settings.folder.clone()).with_lock_timeout(LOCK_TIMEOUT);
    let disk = Disk::new(folder, Path::new(event.directory.as_deref().unwrap_or_default()));
    let hook = Hook { event, settings, disk, now };

    let stored = hook.disk.folder().conversation(event.conversation);
    let (records, decision) = hook.decide(stored.as_ref().cloned().unwrap_or_default());
    // Most events change nothing, and then take no lock and write nothing.
    let verdict = match stored {
        Ok(_) if !changes_anything(&records, &decision) => return (decision.verdict, None),
        Ok(_) => hook.decide_and_store(),
        Err(error) => Err(error.into()),
    };
    match verdict {
        Ok(verdict) => (verdict, None),
        Err(error) => (hold::despite_failure(event, decision.verdict, &error.cause()), Some(error)),
    }
}

fn changes_anything(records: &Records, decision: &Decision) -> bool {
    let (before, after) = (&records.conversation, &decision.conversation);
    let changes_conversation = after != before && (after.needs_saving() || before.needs_saving());
    changes_conversation || decision.clock != records.clock || !decision.timers.edits.is_empty()
}

struct Hook<'a> {
    event: &'a Event,
    settings: &'a Settings<'a>,
    disk: Disk,
    now: Now,
}

impl Hook<'_> {
    fn decide(&self, conversation: Conversation) -> (Records, Decision) {
        let parent = self.event.parent.and_then(|id| self.disk.folder().conversation(id).ok());
        let mut records =
            Records { conversation, parent_bindings: parent.unwrap_or_default().bindings, ..Records::default() };
        if self.settings.tells_time {
            records.clock = self.disk.folder().clock(self.event.conversation);
        }
        let read = |(id, folder): (Uuid, Option<&PathBuf>)| match self.timers_in(folder).get(id) {
            Err(Error::Unknown(_)) => None,
            read => Some((id, read.map_err(|error| error.to_string()))),
        };
        records.timers = self.timers_named(&records).filter_map(read).collect();
        if let Action::NewContext(Origin::Fork | Origin::Clear) = self.event.action {
            records.timers_in_directory = self.disk.running(usize::MAX, self.now).unwrap_or_default().0;
        }
        let decision = hold::decide(self.event, &records, self.settings, self.now);
        (records, decision)
    }

    /// In an order that bindings no timer before it exists, and stops none before its successor is tied.
    fn decide_and_store(&self) -> Result<Verdict, Error> {
        let locked = self.disk.folder().lock()?;
        let (records, decision) = self.decide(self.disk.folder().conversation(self.event.conversation)?);
        // First, since a failure refuses the prompt, and its budget must then not be in force.
        if decision.clock != records.clock {
            locked.save_clock(self.event.conversation, &decision.clock, self.now)?;
        }
        if let Some(timer) = decision.timers.new_budget {
            self.disk.insert_locked(&locked, timer)?;
        }
        if decision.conversation != records.conversation {
            locked.save_conversation(self.event.conversation, &decision.conversation)?;
        }
        // Unlock first: `update` may lock the same folder.
        drop(locked);
        for (id, change) in decision.timers.edits {
            let folder = self.timers_named(&records).find(|(named, _)| *named == id).and_then(|(_, folder)| folder);
            self.timers_in(folder).update(id, &|timer| Ok(change.apply(timer, self.now)))?;
        }
        Ok(decision.verdict)
    }

    /// Each timer that bears on the event, with its folder if that is another one.
    fn timers_named<'a>(&'a self, records: &'a Records) -> impl Iterator<Item = (Uuid, Option<&'a PathBuf>)> {
        let started = if let Action::AfterTool { started_timer } = self.event.action { started_timer } else { None };
        let bindings = records.conversation.bindings.iter().chain(&records.parent_bindings);
        let run = self.settings.run.iter().map(|(id, folder)| (*id, folder.as_ref()));
        run.chain(bindings.map(|binding| (binding.timer_id, binding.folder.as_ref())))
            .chain(started.map(|id| (id, None)))
    }

    fn timers_in(&self, folder: Option<&PathBuf>) -> Disk {
        let folder = Folder::new(folder.unwrap_or(&self.settings.folder).clone());
        Disk::new(folder.with_lock_timeout(TIMER_LOCK_TIMEOUT), Path::new(""))
    }
}
