//! What `hook --clock` remembers of one conversation. It changes at every prompt and no bound rests on it, so it has a
//! file of its own, which is written without waiting for the disk.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{
    KEPT_FOR,
    folder::{Error, Folder, Locked},
    format::Stored,
};
use crate::now::Now;

const SUBFOLDER: &str = "told";

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Told {
    /// When the model was last told the time.
    pub at: Option<Now>,
    /// When the user last sent a prompt.
    pub last_prompt: Option<Now>,
}

impl Stored for Told {
    const NEWEST_FORMAT: u64 = 1;
}

impl Told {
    pub fn all(folder: &Folder) -> Result<Vec<Uuid>, Error> {
        folder.ids(Path::new(SUBFOLDER))
    }

    /// One that cannot be read is empty: the model is told the time again, and nothing of an earlier prompt.
    pub fn read(folder: &Folder, id: Uuid) -> Told {
        folder.read(&file(id)).ok().flatten().unwrap_or_default()
    }

    /// Stores it, or deletes its file if there is nothing to remember.
    pub fn write(&self, locked: &Locked, id: Uuid, now: Now) -> Result<(), Error> {
        if self.matters(now) { locked.overwrite(&file(id), self) } else { locked.delete(&file(id)) }
    }

    pub fn matters(&self, now: Now) -> bool {
        self.at.is_some_and(|at| now.since(&at) < KEPT_FOR)
    }
}

fn file(id: Uuid) -> PathBuf {
    format!("{SUBFOLDER}/{id}.json").into()
}
