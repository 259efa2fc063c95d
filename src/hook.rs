//! Joins the policy to the state folder: reads what an event needs, decides, and stores what changed.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use uuid::Uuid;

use crate::{
    hold::{self, Action, Decision, Event, Origin, Records, Settings, Verdict},
    now::Now,
    store::{Disk, Error, Store, conversation::Conversation, folder::Folder, told::Told},
};

/// A host waits for its hook, so the waits for a lock, to write the conversation and then a timer, add up to under two seconds.
const PATIENCE: Duration = Duration::from_millis(1200);
const PATIENCE_FOR_TIMER: Duration = Duration::from_millis(600);

/// What to say, and what failed, if anything did.
pub fn react(event: &Event, settings: &Settings, now: Now) -> (Verdict, Option<Error>) {
    let folder = Folder::new(settings.folder.clone()).with_patience(PATIENCE);
    let disk = Disk::new(folder, Path::new(event.directory.as_deref().unwrap_or_default()));
    let hook = Hook { event, settings, disk, now };

    let stored = Conversation::read(hook.disk.folder(), event.conversation);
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
    let changes_conversation = after != before && (after.matters() || before.matters());
    changes_conversation || decision.told != records.told || !decision.changes.is_empty()
}

struct Hook<'a> {
    event: &'a Event,
    settings: &'a Settings<'a>,
    disk: Disk,
    now: Now,
}

impl Hook<'_> {
    fn decide(&self, conversation: Conversation) -> (Records, Decision) {
        let parent = self.event.parent.and_then(|id| Conversation::read(self.disk.folder(), id).ok());
        let mut records = Records { conversation, parent_ties: parent.unwrap_or_default().ties, ..Records::default() };
        if self.settings.tells_time {
            records.told = Told::read(self.disk.folder(), self.event.conversation);
        }
        let read = |(id, folder): (Uuid, Option<&PathBuf>)| match self.timers_in(folder).get(id) {
            Err(Error::Unknown(_)) => None,
            read => Some((id, read.map_err(|error| error.to_string()))),
        };
        records.timers = self.timers_named(&records).filter_map(read).collect();
        if let Action::NewContext(Origin::Fork | Origin::Clear) = self.event.action {
            records.neighbours = self.disk.running(usize::MAX, self.now).unwrap_or_default().0;
        }
        let decision = hold::decide(self.event, &records, self.settings, self.now);
        (records, decision)
    }

    /// In an order that ties no timer before it exists, and stops none before its successor is tied.
    fn decide_and_store(&self) -> Result<Verdict, Error> {
        let locked = self.disk.folder().lock()?;
        let (records, decision) = self.decide(Conversation::read(self.disk.folder(), self.event.conversation)?);
        // First, since a failure refuses the prompt, and its budget must then not be in force.
        if decision.told != records.told {
            decision.told.write(&locked, self.event.conversation, self.now)?;
        }
        if let Some(timer) = decision.started {
            self.disk.insert_locked(&locked, timer)?;
        }
        if decision.conversation != records.conversation {
            decision.conversation.write(&locked, self.event.conversation)?;
        }
        // A timer's folder may be this one, under whatever name.
        drop(locked);
        for (id, change) in decision.changes {
            let folder = self.timers_named(&records).find(|(named, _)| *named == id).and_then(|(_, folder)| folder);
            self.timers_in(folder).update(id, &|timer| Ok(change.apply(timer, self.now)))?;
        }
        Ok(decision.verdict)
    }

    /// Each timer that bears on the event, with its folder if that is another one.
    fn timers_named<'a>(&'a self, records: &'a Records) -> impl Iterator<Item = (Uuid, Option<&'a PathBuf>)> {
        let started = if let Action::AfterTool { started_timer } = self.event.action { started_timer } else { None };
        let ties = records.conversation.ties.iter().chain(&records.parent_ties);
        let run = self.settings.run.iter().map(|(id, folder)| (*id, folder.as_ref()));
        run.chain(ties.map(|tie| (tie.timer_id, tie.folder.as_ref()))).chain(started.map(|id| (id, None)))
    }

    fn timers_in(&self, folder: Option<&PathBuf>) -> Disk {
        let folder = Folder::new(folder.unwrap_or(&self.settings.folder).clone());
        Disk::new(folder.with_patience(PATIENCE_FOR_TIMER), Path::new(""))
    }
}
