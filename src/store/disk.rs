//! Timers that outlive the process: one file each, in a folder that servers, hooks and people share.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{
    Error, Store,
    folder::{Folder, Locked},
    format::{FormatError, Stored},
};
use crate::{
    now::Now,
    platform::is_same_folder,
    timer::{self, KEPT_FOR, Timer},
};

#[derive(Serialize, Deserialize)]
pub struct Record {
    /// The working directory of the server that started it.
    pub directory: String,
    #[serde(flatten)]
    pub timer: Timer,
}

impl Stored for Record {
    const NEWEST_FORMAT: u64 = 3;

    /// Format 2 added budgets, and format 3 their steps and `maximum_is_moment`.
    fn format(&self) -> u64 {
        match &self.timer {
            timer if !timer.steps.is_empty() || timer.maximum_is_moment => 3,
            timer if timer.budget.is_some() => 2,
            _ => 1,
        }
    }
}

#[derive(Clone)]
pub struct Disk {
    folder: Folder,
    directory: String,
}

impl Disk {
    /// New timers belong to `directory`, and [`Store::running`] shows only those that do.
    pub fn new(folder: Folder, directory: &Path) -> Disk {
        Disk { folder, directory: directory.to_string_lossy().into() }
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    pub fn ids(&self) -> Result<Vec<Uuid>, Error> {
        Ok(self.folder.ids(Path::new(""), ".json")?)
    }

    pub fn insert_locked(&self, locked: &Locked, timer: Timer) -> Result<(), Error> {
        self.write(locked, &Record { directory: self.directory.clone(), timer })
    }

    /// The timer goes last, so that a deletion that is cut short leaves nothing behind for good.
    pub fn delete_locked(&self, locked: &Locked, id: Uuid) -> Result<(), Error> {
        locked.delete_agent_files(id)?;
        self.set_current(locked, id, false)?;
        Ok(locked.delete(&file(id))?)
    }

    pub fn is_in_directory(&self, record: &Record) -> bool {
        is_same_folder(&record.directory, &self.directory)
    }

    /// The timers of every directory, newest first, and an error for each record that cannot be read.
    pub fn all(&self, now: Now) -> Result<(Vec<Record>, Vec<Error>), Error> {
        let (mut records, mut errors) = (Vec::new(), Vec::new());
        for id in self.ids()? {
            match self.record(id) {
                Ok(record) => records.push(record),
                Err(Error::Unknown(_)) => {}
                Err(error) => errors.push(error),
            }
        }
        newest_first(&mut records, now);
        Ok((records, errors))
    }

    /// A record that cannot be read stays.
    pub fn delete_expired(&self, now: Now) -> Result<(), Error> {
        let is_expired = |id| self.get(id).is_ok_and(|timer| timer.over_for(now) >= Some(KEPT_FOR));
        for id in self.ids()?.into_iter().filter(|&id| is_expired(id)) {
            let locked = self.folder.lock()?;
            // It may have been revised while we waited.
            if is_expired(id) {
                self.delete_locked(&locked, id)?;
            }
        }
        Ok(())
    }

    /// The index lists a timer before it is stored. An entry too many does no harm, and is dropped by its next reader.
    fn write(&self, locked: &Locked, record: &Record) -> Result<(), Error> {
        self.set_current(locked, record.timer.id, true)?;
        Ok(locked.write(&file(record.timer.id), record)?)
    }

    pub fn record(&self, id: Uuid) -> Result<Record, Error> {
        let record: Option<Record> = self.folder.read(&file(id)).map_err(|error| Error::Unreadable(id, error))?;
        let record = record.ok_or(Error::Unknown(id))?;
        let Timer { min_seconds, max_seconds, .. } = record.timer;
        let flaw = match max_seconds {
            _ if record.timer.id != id => "it holds another timer",
            None if min_seconds == 0 => "it has no bound",
            Some(max) if max < min_seconds => "its maximum is below its minimum",
            _ => return Ok(record),
        };
        Err(Error::Unreadable(id, self.folder.error(&file(id), FormatError::Damaged(flaw.into()))))
    }
}

impl Store for Disk {
    fn insert(&mut self, timer: Timer) -> Result<(), Error> {
        self.insert_locked(&self.folder.lock()?, timer)
    }

    fn get(&self, id: Uuid) -> Result<Timer, Error> {
        Ok(self.record(id)?.timer)
    }

    fn update(&mut self, id: Uuid, change: &dyn Fn(Timer) -> Result<Timer, timer::Error>) -> Result<Timer, Error> {
        // Try without the lock first: a change that is refused or does nothing must work in a read-only folder too.
        let unlocked = self.get(id)?;
        if change(unlocked.clone())? == unlocked {
            return Ok(unlocked);
        }
        let locked = self.folder.lock()?;
        let mut record = self.record(id)?;
        record.timer = change(record.timer)?;
        self.write(&locked, &record)?;
        Ok(record.timer)
    }

    fn running(&self, limit: usize, now: Now) -> Result<(Vec<Timer>, usize), Error> {
        let (mut records, _) = self.all(now)?;
        records.retain(|record| record.timer.stopped.is_none() && self.is_in_directory(record));
        let total = records.len();
        Ok((records.into_iter().take(limit).map(|record| record.timer).collect(), total))
    }
}

pub(super) fn newest_first(records: &mut [Record], now: Now) {
    // This boot's timers are the newer ones, whatever the wall clock says.
    records.sort_by_key(|Record { timer, .. }| (timer.started.boot != now.boot, now.since(&timer.started)));
}

fn file(id: Uuid) -> PathBuf {
    format!("{id}.json").into()
}
