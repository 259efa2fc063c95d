//! Replaces files whole, or not at all.

use std::{
    fs::{self, OpenOptions},
    io::{self, Write},
    path::{Path, PathBuf},
};

use similar::{Algorithm, ChangeTag, capture_diff_slices, group_diff_ops};
use uuid::Uuid;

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

    /// The hunks of a unified diff, line by line.
    pub fn diff(&self) -> Vec<String> {
        let [old, new] =
            [&self.before, &self.after].map(|text| text.iter().flat_map(|it| it.lines()).collect::<Vec<_>>());
        let mut lines = vec![];
        for hunk in group_diff_ops(capture_diff_slices(Algorithm::Myers, &old, &new), 3) {
            let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
            let range = |start: usize, end: usize| format!("{},{}", start + usize::from(end > start), end - start);
            let before = range(first.old_range().start, last.old_range().end);
            lines.push(format!("@@ -{before} +{} @@", range(first.new_range().start, last.new_range().end)));
            lines.extend(hunk.iter().flat_map(|it| it.iter_changes(&old, &new)).map(|line| match line.tag() {
                ChangeTag::Equal => format!(" {}", line.value()),
                ChangeTag::Delete => format!("-{}", line.value()),
                ChangeTag::Insert => format!("+{}", line.value()),
            }));
        }
        lines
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
        let draft = Draft { path: target.with_file_name(format!(".timekeeper-{}", Uuid::new_v4())), target };
        if self.before.is_some() {
            OpenOptions::new().write(true).open(&draft.target)?;
            copy_access(&draft.target, &draft.path)?;
        } else if let Some(folder) = self.path.parent() {
            platform::create_private_folder(folder)?;
        }
        let mut file = platform::private_file().write(true).create(true).truncate(true).open(&draft.path)?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        Ok(draft)
    }
}

struct Draft {
    path: PathBuf,
    target: PathBuf,
}

impl Drop for Draft {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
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
