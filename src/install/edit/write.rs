//! Replaces files whole, or not at all.

use std::{
    fs::{self, OpenOptions},
    io::{self, Write},
    path::{Path, PathBuf},
};

use similar::TextDiff;
use tempfile::{Builder, NamedTempFile, TempPath};

use super::{Error, Result, read};
use crate::platform::{
    self,
    installing::{copy_access, has_hard_links},
};

/// `None` stands for no file.
pub struct Change {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Change {
    /// `None` if the file already is so.
    pub fn to(path: &Path, after: Option<String>) -> Result<Option<Change>> {
        let before = read(path)?;
        Ok((before != after).then(|| Change { path: path.into(), before, after }))
    }

    /// The hunks of a unified diff.
    pub fn diff(&self) -> String {
        let [old, new] = [&self.before, &self.after].map(|text| text.as_deref().unwrap_or_default());
        TextDiff::from_lines(old, new).unified_diff().missing_newline_hint(false).to_string()
    }

    /// Refuses a file that the user has protected, or that a new one could not stand in for.
    pub fn check(&self) -> Result {
        let refusal = match fs::metadata(&self.path) {
            Err(_) if self.path.is_symlink() => "it is a link to a file that does not exist",
            Ok(it) if it.permissions().readonly() => "it is read-only",
            Ok(it) if has_hard_links(&it) => "it has a hard link, which an edit would break",
            _ => return Ok(()),
        };
        Err(Error::about(&self.path, refusal))
    }

    /// Writes the new text beside the file, or beside the target of a link.
    fn draft(&self, text: &str) -> io::Result<Draft> {
        let target = if self.before.is_some() { fs::canonicalize(&self.path)? } else { self.path.clone() };
        if self.before.is_some() {
            OpenOptions::new().write(true).open(&target)?;
        }
        let mut file = draft_beside(&target)?;
        if self.before.is_some() {
            copy_access(&target, file.path())?;
            file.as_file().set_len(0)?;
        }
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        Ok(Draft { path: file.into_temp_path(), target })
    }
}

struct Draft {
    path: TempPath,
    target: PathBuf,
}

/// A private file that is deleted when it is dropped.
fn draft_beside(file: &Path) -> io::Result<NamedTempFile> {
    let folder = file.parent().unwrap_or(file);
    platform::create_private_folder(folder)?;
    let create = |path: &Path| platform::private_file().write(true).create_new(true).open(path);
    Builder::new().prefix(".timekeeper-").make_in(folder, create)
}

/// Drafts every file before it replaces any. Folders below `root` that are left empty go too.
pub fn commit(changes: &[Change], root: &Path) -> Result {
    let draft = |change: &Change| {
        change.after.as_ref().map(|text| change.draft(text)).transpose().map_err(|it| Error::about(&change.path, it))
    };
    let outcome = changes.iter().map(draft).collect::<Result<Vec<_>>>().and_then(|drafts| {
        for change in changes {
            if read(&change.path)? != change.before {
                return Err(Error::about(&change.path, "another program has just changed it; try again"));
            }
        }
        changes.iter().zip(&drafts).try_for_each(|(change, draft)| {
            let done = match draft {
                Some(draft) => platform::when_file_is_free(|| fs::rename(&draft.path, &draft.target)),
                None => platform::when_file_is_free(|| fs::remove_file(&change.path)),
            };
            done.map_err(|error| Error::about(&change.path, error))
        })
    });
    for change in changes {
        let mut folders = change.path.ancestors().skip(1).take_while(|it| it.starts_with(root) && *it != root);
        // A link to a folder is the user's, and Windows would remove it.
        _ = folders.all(|folder| !folder.is_symlink() && fs::remove_dir(folder).is_ok());
    }
    outcome
}
