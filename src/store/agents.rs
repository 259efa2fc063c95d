//! The files beside a timer that say what happened under it: its agent, its journal, and whether its `run` lives.

use std::{
    fs::{File, TryLockError},
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use uuid::Uuid;

use super::{
    folder::{Error, Folder, Locked},
    format::{self, Stored},
};
use crate::{
    platform::Process,
    timer::{Agent, JournalEntry},
};

impl Stored for Agent {
    const NEWEST_FORMAT: u64 = 1;
}

impl Stored for JournalEntry {
    const NEWEST_FORMAT: u64 = 1;
}

impl Folder {
    /// `None` if no hook has seen the timer. A file that cannot be read counts as missing, and the hook writes it anew.
    pub fn agent(&self, timer_id: Uuid) -> Option<Agent> {
        self.read(&agent_file(timer_id)).ok().flatten()
    }

    /// The same, but closed if whatever ran the agent has ended without a word.
    pub fn checked_agent(&self, timer_id: Uuid) -> Option<Agent> {
        let mut agent = self.agent(timer_id)?;
        agent.is_closed |= agent.host_process.as_ref().map_or_else(|| self.has_run_ended(timer_id), Process::is_gone);
        Some(agent)
    }

    /// Takes no lock and does not wait for the disk, since it happens at every tool call.
    pub fn add_to_journal(&self, timer_id: Uuid, entry: &JournalEntry) -> Result<(), Error> {
        self.append(&journal_file(timer_id), entry)
    }

    /// Oldest first. A line that a power cut has damaged is passed over.
    pub fn journal(&self, timer_id: Uuid) -> Result<impl Iterator<Item = JournalEntry> + use<>, Error> {
        let lines =
            self.open_to_read(&journal_file(timer_id))?.into_iter().flat_map(|file| BufReader::new(file).split(b'\n'));
        Ok(lines.map_while(Result::ok).filter_map(|line| format::decode(&line).ok()))
    }

    /// Marks a `run` as alive for as long as the returned file is open. The system closes it however `run` ends.
    pub fn hold_run_lock(&self, timer_id: Uuid) -> Result<File, Error> {
        let path = run_lock_file(timer_id);
        let file = self.touch(&path)?;
        file.lock().map_err(|error| self.error(&path, error))?;
        Ok(file)
    }

    /// Whether the timer had a `run`, which is gone.
    pub fn has_run_ended(&self, timer_id: Uuid) -> bool {
        let file = self.open_to_read(&run_lock_file(timer_id)).ok().flatten();
        file.is_some_and(|file| {
            !matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock | TryLockError::Error(_)))
        })
    }
}

impl Locked<'_> {
    pub fn save_agent(&self, timer_id: Uuid, agent: &Agent) -> Result<(), Error> {
        self.write(&agent_file(timer_id), agent)
    }

    pub(super) fn delete_agent_files(&self, timer_id: Uuid) -> Result<(), Error> {
        [agent_file, journal_file, run_lock_file].into_iter().try_for_each(|file| self.delete(&file(timer_id)))
    }
}

fn agent_file(timer_id: Uuid) -> PathBuf {
    Path::new("agents").join(format!("{timer_id}.json"))
}

fn journal_file(timer_id: Uuid) -> PathBuf {
    Path::new("agents").join(format!("{timer_id}.jsonl"))
}

fn run_lock_file(timer_id: Uuid) -> PathBuf {
    Path::new("agents").join(format!("{timer_id}.lock"))
}
