//! Edits TOML text, and puts back what the library's printer loses: line endings, the order of lines, and comments.

use std::ops::Range;

use serde_json::{Value, json};
use similar::{Algorithm, DiffTag, capture_diff_slices};
use toml_edit::{DocumentMut, InlineTable, Item, Table};
use toml_parser::{Source, lexer::TokenKind};

use super::{newline, style::members};

pub struct Tree<'a> {
    text: &'a str,
    document: DocumentMut,
}

impl<'a> Tree<'a> {
    pub fn parse(text: &'a str) -> Result<Tree<'a>, String> {
        let document = text.parse().map_err(|error: toml_edit::TomlError| {
            let before = text.bytes().take(error.span().map_or(0, |it| it.start));
            format!("line {}: {}", before.filter(|byte| *byte == b'\n').count() + 1, error.message())
        })?;
        Ok(Tree { text, document })
    }

    pub fn value(&self) -> Value {
        plain(self.document.as_item())
    }

    pub fn comments(&self) -> Vec<String> {
        comments(self.text).into_iter().map(|it| self.text[it].into()).collect()
    }

    /// Replaces the value at `path`, or adds it at the end of its parent.
    pub fn put(mut self, path: &[&str], value: &Value) -> Option<String> {
        let (last, parent) = path.split_last()?;
        let parent = self.find(parent)?;
        if let Some(array) = parent.as_array_mut() {
            match last.parse().ok()? {
                index if index < array.len() => _ = array.replace(index, inline(value)?),
                _ => array.push(inline(value)?),
            }
        } else if let Some(tables) = parent.as_array_of_tables_mut() {
            tables.push(item(value)?.into_table().ok()?);
        } else if let Some(old) = parent.as_table_like_mut()?.get_mut(last).and_then(Item::as_value_mut) {
            let decor = old.decor().clone();
            *old = inline(value)?;
            *old.decor_mut() = decor;
        } else {
            let new = if parent.is_table() { item(value)? } else { Item::Value(inline(value)?) };
            parent.as_table_like_mut()?.insert(last, new);
        }
        Some(self.print())
    }

    pub fn remove(mut self, path: &[&str]) -> Option<String> {
        let (last, parent) = path.split_last()?;
        match self.find(parent)? {
            Item::ArrayOfTables(tables) => _ = tables.remove(last.parse().ok()?),
            Item::Value(toml_edit::Value::Array(array)) => _ = array.remove(last.parse().ok()?),
            parent => _ = parent.as_table_like_mut()?.remove(last),
        }
        Some(self.print())
    }

    fn find(&mut self, path: &[&str]) -> Option<&mut Item> {
        path.iter().try_fold(self.document.as_item_mut(), |item, step| match item.is_table_like() {
            true => item.get_mut(step),
            false => item.get_mut(step.parse::<usize>().ok()?),
        })
    }

    /// The printer gathers dotted keys that belong together. That is undone, unless the edit itself moved a line.
    fn print(&self) -> String {
        let unmoved = self.print_over_old(true);
        let is_right = Tree::parse(&unmoved).is_ok_and(|it| it.value() == self.value());
        if is_right { unmoved } else { self.print_over_old(false) }
    }

    /// The edited document, with each unchanged line as it was.
    fn print_over_old(&self, undoes_moves: bool) -> String {
        let (printed, eol) = (self.document.to_string(), newline(self.text));
        let (old, new): (Vec<_>, Vec<_>) = (self.text.lines().collect(), printed.lines().collect());
        let whole: Vec<_> = self.text.split_inclusive('\n').collect();
        let mut kept: Vec<_> = comments(&printed).into_iter().map(|it| &printed[it]).collect();
        let mut old_comments = vec![None; old.len()];
        for range in comments(self.text) {
            old_comments[self.text[..range.start].matches('\n').count()] = Some(&self.text[range.clone()]);
        }

        let changes = capture_diff_slices(Algorithm::Myers, &old, &new);
        let changes: Vec<_> = changes.iter().map(|change| change.as_tag_tuple()).collect();
        let edits = || changes.iter().filter(|(tag, ..)| *tag != DiffTag::Equal);
        let mut added: Vec<usize> = edits().flat_map(|(_, _, after)| after.clone()).collect();
        let mut gone: Vec<usize> = edits().flat_map(|(_, before, _)| before.clone()).collect();
        gone.retain(|&line| !undoes_moves || !take(&mut added, |&other| new[other] == old[line]));
        for line in (0..old.len()).filter(|line| !gone.contains(line)) {
            take(&mut kept, |it| Some(*it) == old_comments[line]);
        }

        let mut lines: Vec<&str> = vec![];
        for (_, before, after) in changes {
            lines.extend(before.filter_map(|line| match gone.contains(&line) {
                true => old_comments[line].filter(|comment| !take(&mut kept, |it| it == comment)),
                false => Some(whole[line]),
            }));
            lines.extend(after.filter(|line| added.contains(line)).map(|line| new[line]));
        }
        let text: String = lines.iter().flat_map(|&line| [line, if line.ends_with('\n') { "" } else { eol }]).collect();
        let had_last_eol = self.text.is_empty() || self.text.ends_with('\n');
        if had_last_eol { text } else { text.trim_end_matches(['\r', '\n']).into() }
    }
}

/// Takes out the first item that fits, and tells whether there was one.
fn take<T>(items: &mut Vec<T>, fits: impl Fn(&T) -> bool) -> bool {
    items.iter().position(fits).map(|index| items.remove(index)).is_some()
}

fn comments(text: &str) -> Vec<Range<usize>> {
    let tokens = Source::new(text).lex().filter(|token| token.kind() == TokenKind::Comment);
    tokens.map(|token| token.span().start()..token.span().end()).collect()
}

fn plain(item: &Item) -> Value {
    if let Some(table) = item.as_table_like() {
        return table.iter().map(|(key, item)| (key, plain(item))).collect();
    }
    match item.as_value() {
        Some(toml_edit::Value::String(it)) => json!(it.value()),
        Some(toml_edit::Value::Integer(it)) => json!(it.value()),
        Some(toml_edit::Value::Float(it)) => json!(it.value()),
        Some(toml_edit::Value::Boolean(it)) => json!(it.value()),
        Some(toml_edit::Value::Datetime(it)) => json!(it.value().to_string()),
        _ => (0..).map_while(|index: usize| item.get(index)).map(plain).collect(),
    }
}

fn item(value: &Value) -> Option<Item> {
    if let Some(items) = value.as_array().filter(|it| !it.is_empty() && it.iter().all(Value::is_object)) {
        return items.iter().map(|it| item(it)?.into_table().ok()).collect::<Option<_>>().map(Item::ArrayOfTables);
    }
    let Value::Object(object) = value else { return inline(value).map(Item::Value) };
    let members = members(object).into_iter().map(|(key, value)| Some((key, item(value)?)));
    let mut table: Table = members.collect::<Option<_>>()?;
    table.set_implicit(!table.is_empty());
    Some(Item::Table(table))
}

fn inline(value: &Value) -> Option<toml_edit::Value> {
    Some(match value {
        Value::String(text) => text.into(),
        Value::Bool(it) => (*it).into(),
        Value::Number(it) => it.as_i64().map(Into::into).or(it.as_f64().map(Into::into))?,
        Value::Array(items) => items.iter().map(inline).collect::<Option<_>>()?,
        Value::Object(object) => {
            let members = members(object).into_iter().map(|(key, value)| Some((key, inline(value)?)));
            members.collect::<Option<InlineTable>>()?.into()
        }
        Value::Null => return None,
    })
}
