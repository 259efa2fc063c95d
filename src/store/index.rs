//! An index of the timers that may still have a bound ahead, so that a status bar need not read those that have ended.
//! It is a folder with an empty file for each, and can be rebuilt from the timers at any time.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    time::Duration,
};

use uuid::Uuid;

use super::{
    Error,
    disk::{Disk, Record, newest_first},
    folder::{Folder, Locked},
};
use crate::{now::Now, timer::Timer};

const INDEX: &str = "current";
/// Written once the index holds the timers that were stored before there was one.
const COMPLETE_MARK: &str = "current/complete";

impl Disk {
    /// This directory's timers that have a bound ahead, newest first.
    pub fn current(&self, now: Now) -> Result<Vec<Timer>, Error> {
        let is_complete = self.folder().open_to_read(Path::new(COMPLETE_MARK)).is_ok_and(|mark| mark.is_some());
        let ids = if is_complete { self.indexed_ids()? } else { self.ids()? };
        let mut records: Vec<Record> = ids.iter().filter_map(|&id| self.current_record(id, now)).collect();
        if self.folder().root().is_dir() && (!is_complete || records.len() < ids.len()) {
            // The answer stands if this fails. It only makes the next one quicker.
            _ = self.correct_index(&records, &self.folder().clone().with_lock_timeout(Duration::ZERO), now);
        }
        records.retain(|record| self.is_in_directory(record));
        newest_first(&mut records, now);
        Ok(records.into_iter().map(|record| record.timer).collect())
    }

    /// Takes in the timers that an older release has stored without listing them.
    pub(super) fn rebuild_index(&self, now: Now) -> Result<(), Error> {
        let current: Vec<Record> = self.ids()?.into_iter().filter_map(|id| self.current_record(id, now)).collect();
        self.correct_index(&current, self.folder(), now)
    }

    /// Lists the `current` timers, and drops those that have ended.
    fn correct_index(&self, current: &[Record], folder: &Folder, now: Now) -> Result<(), Error> {
        let current: BTreeSet<Uuid> = current.iter().map(|record| record.timer.id).collect();
        let indexed = BTreeSet::from_iter(self.indexed_ids()?);
        for &id in current.symmetric_difference(&indexed) {
            // Read again under the lock, since a revision may just have given it a new bound.
            self.set_current(&folder.lock()?, id, self.current_record(id, now).is_some())?;
        }
        Ok(folder.touch(Path::new(COMPLETE_MARK)).map(drop)?)
    }

    fn indexed_ids(&self) -> Result<Vec<Uuid>, Error> {
        Ok(self.folder().ids(Path::new(INDEX), "")?)
    }

    pub(super) fn set_current(&self, locked: &Locked, id: Uuid, is_current: bool) -> Result<(), Error> {
        let entry: PathBuf = Path::new(INDEX).join(id.to_string());
        Ok(if is_current { self.folder().touch(&entry).map(drop) } else { locked.delete(&entry) }?)
    }

    fn current_record(&self, id: Uuid, now: Now) -> Option<Record> {
        self.record(id).ok().filter(|record| record.timer.over_for(now).is_none())
    }
}
