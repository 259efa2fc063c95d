//! Replaces files whole, or not at all.

use std::{
    fs::{self, OpenOptions},
    io::{self, Write},
    path::{Path, PathBuf},
};

use tempfile::{Builder, NamedTempFile, TempPath};

use super::{Error, Result, read};
use crate::hosts::folders;
use crate::platform::{
    self,
    installing::{copy_access, has_hard_links},
};

const DRAFT_PREFIX: &str = ".timekeeper-";
/// No other file of ours has so long a name.
const DRAFT_ID_LENGTH: usize = 36;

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

    /// Writes the new text beside the file, or beside the target of a link. Only one who may write the file gets that far.
    fn draft(&self, text: &str) -> io::Result<Draft> {
        let target = if self.before.is_some() { fs::canonicalize(&self.path)? } else { self.path.clone() };
        if self.before.is_some() {
            OpenOptions::new().write(true).open(&target)?;
        }
        let folder = target.parent().unwrap_or(&target);
        platform::create_private_folder(folder)?;
        let mut file = draft_in(folder)?;
        if self.before.is_some() {
            let explain = |error| io::Error::other(format!("its owner and access rights cannot be kept: {error}"));
            copy_access(&target, file.path()).map_err(explain)?;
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
pub fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    let create = |path: &Path| platform::private_file().write(true).create_new(true).open(path);
    Builder::new().prefix(DRAFT_PREFIX).rand_bytes(DRAFT_ID_LENGTH).make_in(folder, create)
}

/// Deletes the drafts of `file` and its neighbours that a killed run left behind, and gives their paths.
pub fn remove_old_drafts(file: &Path, root: &Path) -> Vec<PathBuf> {
    let is_id = |id: &str| id.len() == DRAFT_ID_LENGTH && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    let is_draft = |name: &str| name.strip_prefix(DRAFT_PREFIX).is_some_and(is_id);
    let target = fs::canonicalize(file).unwrap_or(file.into());
    let entries = target.parent().into_iter().flat_map(fs::read_dir).flatten().flatten();
    let drafts = entries.filter(|it| it.file_name().to_str().is_some_and(is_draft)).map(|it| it.path());
    let removed: Vec<_> = drafts.filter(|path| fs::remove_file(path).is_ok()).collect();
    if !removed.is_empty() {
        remove_empty_folders(file, root);
    }
    removed
}

/// Those between `root` and `file`. For a file in another host's folder, that folder goes too if it is empty, since
/// the other host would otherwise seem to be present.
fn remove_empty_folders(file: &Path, root: &Path) {
    let root = if file.starts_with(root) { root.into() } else { folders::home() };
    let mut folders = file.ancestors().skip(1).take_while(|it| it.starts_with(&root) && *it != root);
    // A link to a folder is the user's, and Windows would remove it.
    _ = folders.all(|folder| !folder.is_symlink() && fs::remove_dir(folder).is_ok());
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
    changes.iter().for_each(|change| remove_empty_folders(&change.path, root));
    outcome
}
