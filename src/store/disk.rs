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
    const NEWEST_FORMAT: u64 = 2;

    /// A budget needs format 2, since a release that knows only format 1 would let a model stop it.
    fn format(&self) -> u64 {
        if self.timer.budget.is_some() { 2 } else { 1 }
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
        Ok(self.folder.ids(Path::new(""))?)
    }

    pub fn insert_locked(&self, locked: &Locked, timer: Timer) -> Result<(), Error> {
        Ok(locked.write(&file(timer.id), &Record { directory: self.directory.clone(), timer })?)
    }

    /// The timers of every directory, newest first, and an error for each record that cannot be read.
    pub fn all(&self, now: Now) -> Result<(Vec<Record>, Vec<Error>), Error> {
        let (mut records, mut errors) = (Vec::new(), Vec::new());
        for id in self.ids()? {
            match self.read(id) {
                Ok(record) => records.push(record),
                Err(Error::Unknown(_)) => {}
                Err(error) => errors.push(error),
            }
        }
        // This boot's timers are the newer ones, whatever the wall clock says.
        records.sort_by_key(|Record { timer, .. }| (timer.started.boot != now.boot, now.since(&timer.started)));
        Ok((records, errors))
    }

    /// A record that cannot be read stays.
    pub fn delete_expired(&self, now: Now) -> Result<(), Error> {
        let is_expired = |id| self.get(id).is_ok_and(|timer| timer.over_for(now) >= Some(KEPT_FOR));
        for id in self.ids()?.into_iter().filter(|&id| is_expired(id)) {
            let locked = self.folder.lock()?;
            // It may have been revised while we waited.
            if is_expired(id) {
                locked.delete(&file(id))?;
            }
        }
        Ok(())
    }

    fn read(&self, id: Uuid) -> Result<Record, Error> {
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
        Ok(self.read(id)?.timer)
    }

    fn update(&mut self, id: Uuid, change: &dyn Fn(Timer) -> Result<Timer, timer::Error>) -> Result<Timer, Error> {
        // What is refused, or changes nothing, needs no folder that can be written.
        let unlocked = self.get(id)?;
        if change(unlocked.clone())? == unlocked {
            return Ok(unlocked);
        }
        let locked = self.folder.lock()?;
        let mut record = self.read(id)?;
        record.timer = change(record.timer)?;
        locked.write(&file(id), &record)?;
        Ok(record.timer)
    }

    fn running(&self, limit: usize, now: Now) -> Result<(Vec<Timer>, usize), Error> {
        let (mut records, _) = self.all(now)?;
        records.retain(|record| record.timer.stopped.is_none() && is_same_folder(&record.directory, &self.directory));
        let total = records.len();
        Ok((records.into_iter().take(limit).map(|record| record.timer).collect(), total))
    }
}

fn file(id: Uuid) -> PathBuf {
    format!("{id}.json").into()
}
