//! Changes to settings files, held in memory until all of a host's are known to be good.

mod json;
pub mod style;
mod toml;
mod write;

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use serde_json::{Map, Value};

use self::style::members;
pub use self::write::{Change, commit, draft_in, remove_old_drafts};
use super::{Error, Result};
use crate::hosts::settings::{File, Syntax};

const BYTE_ORDER_MARK: &str = "\u{feff}";
const MAX_FILE_BYTES: u64 = 256 << 20;

/// `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Ok(it) if !it.is_file() => Err(Error::about(path, "it is not a plain file")),
        Ok(it) if it.len() > MAX_FILE_BYTES => Err(Error::about(path, "it is over the limit of 256 MiB")),
        _ => String::from_utf8(fs::read(path).map_err(|error| Error::about(path, error))?).map(Some).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            Error::about(path, format!("line {}: it is not UTF-8", valid.split(|byte| *byte == b'\n').count()))
        }),
    }
}

fn newline(text: &str) -> &'static str {
    if text.split('\n').next().is_some_and(|line| line.ends_with('\r')) { "\r\n" } else { "\n" }
}

/// One settings file. A path into it is a list of keys, and of numerals for places in arrays.
pub struct Document {
    file: File,
    on_disk: Option<String>,
    text: String,
    content: Content,
    is_edited: bool,
}

#[derive(PartialEq)]
struct Content {
    value: Value,
    /// Sorted.
    comments: Vec<String>,
}

impl Content {
    fn parse(text: &str, syntax: Syntax) -> Result<Content, String> {
        let (value, mut comments) = match syntax {
            Syntax::Toml => toml::Tree::parse(text).map(|tree| (tree.value(), tree.comments())),
            _ => json::with_tree(text, syntax == Syntax::Json, |tree| (tree.value(), tree.comments())),
        }?;
        comments.sort();
        if value.is_object() { Ok(Content { value, comments }) } else { Err("line 1: it is not an object".into()) }
    }
}

impl Document {
    pub fn open(file: &File) -> Result<Document> {
        Document::parse(file, read(&file.path)?)
    }

    /// As if the file did not exist.
    pub fn blank(file: &File) -> Result<Document> {
        Document::parse(file, None)
    }

    fn parse(file: &File, on_disk: Option<String>) -> Result<Document> {
        if file.syntax == Syntax::Json && on_disk.as_ref().is_some_and(|text| text.starts_with(BYTE_ORDER_MARK)) {
            let cause = "line 1: the host does not read it with a byte-order mark; save it as plain UTF-8";
            return Err(Error::about(&file.path, cause));
        }
        let text = on_disk.as_deref().unwrap_or(file.blank).trim_start_matches(BYTE_ORDER_MARK).to_owned();
        let content = Content::parse(&text, file.syntax).map_err(|cause| Error::about(&file.path, cause))?;
        Ok(Document { file: file.clone(), on_disk, text, content, is_edited: false })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn root(&self) -> &Value {
        &self.content.value
    }

    pub fn path(&self) -> &PathBuf {
        &self.file.path
    }

    pub fn exists(&self) -> bool {
        self.on_disk.is_some()
    }

    pub fn get(&self, path: &[&str]) -> Option<&Value> {
        self.content.value.pointer(&pointer(path))
    }

    /// How many members or items there are at `path`.
    pub fn count(&self, path: &[&str]) -> Option<usize> {
        let value = self.get(path)?;
        value.as_object().map(Map::len).or(value.as_array().map(Vec::len))
    }

    /// Makes `path` hold `value`, by the fewest changes. An object keeps the members that `value` does not name.
    pub fn merge(&mut self, path: &[&str], value: &Value) -> Result {
        let within = |step| [path, &[step]].concat();
        match (self.get(path), value) {
            (Some(old), _) if old == value => Ok(()),
            (Some(Value::Object(_)), Value::Object(new)) => {
                members(new).into_iter().try_for_each(|(key, value)| self.merge(&within(key), value))
            }
            (Some(Value::Array(old)), Value::Array(new)) => {
                let numerals: Vec<_> = (0..old.len().max(new.len())).map(|index| index.to_string()).collect();
                for surplus in numerals[new.len()..].iter().rev() {
                    self.edit(&[path, &[surplus]].concat(), None)?;
                }
                numerals.iter().zip(new).try_for_each(|(index, value)| self.merge(&[path, &[index]].concat(), value))
            }
            (None, _) if self.get(&path[..path.len() - 1]).is_none() => {
                let (parent, key) = path.split_at(path.len() - 1);
                self.merge(parent, &Value::from_iter([(key[0], value.clone())]))
            }
            _ => self.edit(path, Some(value)),
        }
    }

    /// Adds an item at the end of the array at `path`.
    pub fn push(&mut self, path: &[&str], item: Value) -> Result {
        match self.get(path) {
            None => self.merge(path, &Value::Array(vec![item])),
            Some(Value::Array(items)) => self.edit(&[path, &[&items.len().to_string()]].concat(), Some(&item)),
            Some(_) => Err(Error::about(self.path(), format!("{} is not a list", path.join(".")))),
        }
    }

    /// Takes out what is at `path`, with each parent that then holds nothing, unless that `stays`.
    pub fn remove(&mut self, mut path: &[&str], stays: impl Fn(&[&str]) -> bool) -> Result {
        if self.get(path).is_none() {
            return Ok(());
        }
        while let [parent @ .., _] = path
            && !parent.is_empty()
            && self.count(parent) == Some(1)
            && !stays(parent)
        {
            path = parent;
        }
        self.edit(path, None)
    }

    /// Every edit is read back, and refused unless the file then has the same comments and just that one difference.
    fn edit(&mut self, path: &[&str], value: Option<&Value>) -> Result {
        let (last, parent) = path.split_last().expect("the root is never replaced");
        let mut expected = self.content.value.clone();
        match (expected.pointer_mut(&pointer(parent)), last.parse::<usize>(), value) {
            (Some(Value::Object(object)), _, Some(value)) => _ = object.insert(last.to_string(), value.clone()),
            (Some(Value::Object(object)), _, None) => _ = object.remove(*last),
            (Some(Value::Array(items)), Ok(index), _) if index <= items.len() => {
                items.splice(index..items.len().min(index + 1), value.cloned());
            }
            _ => return Err(Error::about(self.path(), format!("{} is not an object", parent.join(".")))),
        }
        let text = match (self.file.syntax, value) {
            (Syntax::Toml, Some(value)) => toml::Tree::parse(&self.text).ok().and_then(|it| it.put(path, value)),
            (Syntax::Toml, None) => toml::Tree::parse(&self.text).ok().and_then(|it| it.remove(path)),
            (_, Some(value)) => json::with_tree(&self.text, false, |it| it.put(path, value)).ok().flatten(),
            (_, None) => json::with_tree(&self.text, false, |it| it.remove(path)).ok().flatten(),
        };
        let expected = Content { value: expected, comments: self.content.comments.clone() };
        let Some(text) = text.filter(|text| Content::parse(text, self.file.syntax).is_ok_and(|it| it == expected))
        else {
            let cause =
                format!("{} cannot be changed without harm to the rest; is a name there twice?", path.join("."));
            return Err(Error::about(self.path(), cause));
        };
        (self.text, self.content, self.is_edited) = (text, expected, true);
        Ok(())
    }

    /// `None` if nothing was edited. A file that the edits left blank goes, if it `may_go` and is no link.
    pub fn change(&self, may_go: bool) -> Option<Change> {
        let is_blank = || Content::parse(self.file.blank, self.file.syntax).is_ok_and(|it| it == self.content);
        let mark = self.on_disk.as_ref().filter(|it| it.starts_with(BYTE_ORDER_MARK)).map_or("", |_| BYTE_ORDER_MARK);
        self.is_edited.then(|| Change {
            path: self.path().clone(),
            before: self.on_disk.clone(),
            after: (!may_go || !is_blank() || self.path().is_symlink()).then(|| format!("{mark}{}", self.text)),
        })
    }
}

pub fn pointer(path: &[&str]) -> String {
    path.iter().map(|step| format!("/{}", step.replace('~', "~0").replace('/', "~1"))).collect()
}
