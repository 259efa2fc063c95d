//! What `install` must remember because the settings cannot show it. Usually that is nothing, and no file is written.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    Error, Result,
    edit::{self, Change, Document},
};
use crate::hosts::settings::Files;

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    /// The user asked for no hooks, so `doctor` does not miss them.
    pub no_hooks: bool,
    /// Files, objects and lists that were there and empty before our entries, and so stay after them.
    found_empty: BTreeSet<String>,
}

pub fn location(files: &Files) -> PathBuf {
    files.folder.join(".timekeeper-install.json")
}

fn place(file: &Path, path: &[&str]) -> String {
    format!("{}{}", file.file_name().unwrap_or_default().display(), edit::pointer(path))
}

impl Receipt {
    pub fn read(files: &Files) -> Result<Receipt> {
        let text = edit::read(&location(files))?;
        text.map_or(Ok(Receipt::default()), |it| serde_json::from_str(&it))
            .map_err(|it| Error::about(&location(files), it))
    }

    /// Notes whether `container` or a parent of it is empty. Call it before anything is put there.
    pub fn note(&mut self, document: &Document, container: &[&str]) {
        let paths = (0..=container.len()).map(|length| &container[..length]);
        let empty = paths.filter(|path| document.exists() && document.count(path) == Some(0));
        self.found_empty.extend(empty.map(|path| place(document.path(), path)));
    }

    pub fn found_empty(&self, file: &Path, path: &[&str]) -> bool {
        self.found_empty.contains(&place(file, path))
    }

    pub fn change(&self, files: &Files) -> Result<Option<Change>> {
        let text = serde_json::to_string_pretty(self).expect("its keys are strings") + "\n";
        Change::to(&location(files), (*self != Receipt::default()).then_some(text))
    }
}
