//! What the hook remembers of one conversation, and its file. Released fields keep their names and
//! meanings, and a new one needs a default.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{
    KEPT_FOR,
    folder::{Error, Fault, Folder, Locked},
    format::Stored,
};
use crate::now::Now;

const SUBFOLDER: &str = "conversations";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    /// The timers that bind it.
    pub ties: Vec<Tie>,
    pub blocks: Blocks,
    /// The file was found damaged, and the user has not been told yet.
    pub lost_ties: bool,
    /// How many tool calls were refused in this turn.
    #[serde(default)]
    pub refusals: u32,
    /// Hashes of the prompts that the host will send on a schedule.
    #[serde(default)]
    pub scheduled_prompts: Vec<Uuid>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tie {
    pub timer_id: Uuid,
    /// The timer's folder, if that is not the conversation's own.
    pub folder: Option<PathBuf>,
    pub tied: Now,
    /// The timer's minimum is another conversation's to meet.
    #[serde(default)]
    pub maximum_only: bool,
    pub warned: Option<Warning>,
    /// The revision of the lowering that the user was told of.
    pub told_lowering: Option<u64>,
    /// The timer's revision when the hook let go of it.
    pub released_at: Option<u64>,
    /// The timer's revision when the user moved on to another task.
    pub ended_at: Option<u64>,
}

/// The last that the model heard of a maximum.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Warning {
    pub max_seconds: u64,
    pub percent: u8,
    pub at: Now,
}

/// The times that the agent was sent back to work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Blocks {
    pub since_tool_call: usize,
    /// The last few, oldest first.
    pub latest: Vec<Now>,
}

impl Tie {
    pub fn new(timer_id: Uuid, now: Now) -> Tie {
        Tie {
            timer_id,
            folder: None,
            tied: now,
            maximum_only: false,
            warned: None,
            told_lowering: None,
            released_at: None,
            ended_at: None,
        }
    }

    /// Whether it is old enough for its timer to have been cleaned up.
    pub fn is_old(&self, now: Now) -> bool {
        now.since(&self.tied) >= KEPT_FOR
    }
}

impl Stored for Conversation {
    const NEWEST_FORMAT: u64 = 1;
}

impl Conversation {
    pub fn all(folder: &Folder) -> Result<Vec<Uuid>, Error> {
        folder.ids(Path::new(SUBFOLDER))
    }

    /// One that has no file is empty. One whose file is damaged begins anew.
    pub fn read(folder: &Folder, id: Uuid) -> Result<Conversation, Error> {
        match folder.read(&file(id)) {
            Err(Error { fault: Fault::Damaged(_), .. }) => Ok(Conversation { lost_ties: true, ..Self::default() }),
            stored => Ok(stored?.unwrap_or_default()),
        }
    }

    /// Stores it, or deletes its file if there is nothing to remember.
    pub fn write(&self, locked: &Locked, id: Uuid) -> Result<(), Error> {
        if self.matters() { locked.write(&file(id), self) } else { locked.delete(&file(id)) }
    }

    pub fn matters(&self) -> bool {
        !self.ties.is_empty() || self.lost_ties
    }
}

fn file(id: Uuid) -> PathBuf {
    format!("{SUBFOLDER}/{id}.json").into()
}
