//! Edits JSON text at the places that the parser gives, so that every other byte stays.
//!
//! The parser's own editing layer will not do: it reflows an object that is on one line, and drops the comments beside
//! a member that it removes.

use std::ops::Range;

use jsonc_parser::{
    CollectOptions, CommentCollectionStrategy, ParseOptions, ast, common::Ranged, parse_to_ast, tokens::Token,
};
use serde_json::{Value, json};

use super::{
    newline,
    style::{members, one_line},
};

pub struct Tree<'a> {
    text: &'a str,
    root: Option<ast::Value<'a>>,
    comments: Vec<Range<usize>>,
    commas: Vec<usize>,
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

/// Parses `text`, and gives its tree to `work`.
pub fn with_tree<T>(text: &str, is_strict: bool, work: impl FnOnce(Tree) -> T) -> Result<T, String> {
    Ok(work(Tree { text, ..Tree::parse(&without_half_characters(text), is_strict)? }))
}

/// JavaScript hosts write half of a surrogate pair when they cut a string short. That is JSON, but the parser refuses
/// it, so it is shown an escape of the same length.
fn without_half_characters(text: &str) -> String {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut masked, mut done) = (text.to_owned(), 0);
    for (at, _) in text.match_indices('\\') {
        done = match (unit(at), unit(at + 6)) {
            _ if at < done => done,
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => at + 12,
            (Some(0xd800..0xe000), _) => {
                masked.replace_range(at..at + 6, "\\ufffd");
                at + 6
            }
            _ => at + 2,
        };
    }
    masked
}

impl<'a> Tree<'a> {
    fn parse(text: &'a str, is_strict: bool) -> Result<Tree<'a>, String> {
        let options = ParseOptions {
            allow_comments: true,
            allow_trailing_commas: !is_strict,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let collect = CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
        let parsed = parse_to_ast(text, &collect, &options)
            .map_err(|error| format!("line {}: {}", error.line_display(), error.kind()))?;
        let mut tree = Tree { text, root: parsed.value, comments: vec![], commas: vec![] };
        for token in parsed.tokens.into_iter().flatten() {
            match token.token {
                Token::CommentLine(_) | Token::CommentBlock(_) if is_strict => {
                    let line = text[..token.range.start].split('\n').count();
                    return Err(format!("line {line}: the host allows no comments in this file"));
                }
                Token::CommentLine(_) | Token::CommentBlock(_) => tree.comments.push(span(&token.range)),
                Token::Comma => tree.commas.push(token.range.start),
                _ => {}
            }
        }
        Ok(tree)
    }

    /// Text with no value in it is an empty object.
    pub fn value(&self) -> Value {
        self.root.as_ref().map_or(json!({}), plain)
    }

    pub fn comments(&self) -> Vec<String> {
        self.comments.iter().map(|it| self.text[it.clone()].trim_end().into()).collect()
    }

    /// Replaces the value at `path`, or adds it at the end of its parent.
    pub fn put(&self, path: &[&str], value: &Value) -> Option<String> {
        let (last, parent) = path.split_last()?;
        let eol = newline(self.text);
        if self.root.is_none() {
            let gap = if self.text.is_empty() || self.text.ends_with('\n') { "" } else { eol };
            return Tree::parse(&format!("{}{gap}{{}}{eol}", self.text), false).ok()?.put(path, value);
        }
        let parent = self.find(parent)?;
        let mut text = self.text.to_owned();
        if let Some((_, old)) = child(parent, last) {
            text.replace_range(span(old), &one_line(value));
            return Some(text);
        }

        let (siblings, inside) = (items(parent), parent.start() + 1..parent.end() - 1);
        let end = self.text[..inside.end].trim_end().len();
        let end = self.comments.iter().find(|it| it.contains(&(end - 1))).map_or(end, |it| it.end);
        let key = if parent.as_object().is_some() { format!("{}: ", json!(last)) } else { String::new() };
        let (outer, unit) = (self.indent_at(parent.start()), self.indent_unit());
        let (is_empty, closes_on_own_line) = (end == inside.start, self.text[end..inside.end].contains('\n'));
        let is_on_one_line = !closes_on_own_line && (!is_empty || value.is_string());
        let mut new = if is_on_one_line {
            format!("{}{key}{}", if is_empty { "" } else { " " }, one_line(value))
        } else {
            let usual = siblings.last().map(|it| self.indent_at(it.start)).filter(|it| *it != outer);
            let line = format!("{eol}{}", usual.map_or(format!("{outer}{unit}"), String::from));
            format!("{line}{key}{}", pretty(value, &line, unit))
        };
        let has_trailing_comma = siblings.last().is_some_and(|it| self.comma_in(it.end..inside.end).is_some());
        if has_trailing_comma {
            new.push(',');
        }
        if !is_on_one_line && !closes_on_own_line {
            new += &format!("{eol}{outer}");
        }
        text.insert_str(end, &new);
        if let Some(previous) = siblings.last().filter(|_| !has_trailing_comma) {
            text.insert(previous.end, ',');
        }
        Some(text)
    }

    /// Takes out the member or item at `path`, and leaves any comments that were in it.
    pub fn remove(&self, path: &[&str]) -> Option<String> {
        let (last, parent) = path.split_last()?;
        let parent = self.find(parent)?;
        let (index, siblings) = (child(parent, last).filter(|(_, it)| !hides_a_member(it))?.0, items(parent));
        let (mut cut, inside) = (siblings[index].clone(), parent.start() + 1..parent.end() - 1);
        let next = siblings.get(index + 1).map_or(inside.end, |it| it.start);
        let mut comma = self.comma_in(cut.end..next);
        if comma == Some(cut.end) {
            (cut.end, comma) = (cut.end + 1, None);
        } else if comma.is_none() && index > 0 {
            comma = self.comma_in(siblings[index - 1].end..cut.start);
        }

        let line = format!("{}{}", newline(self.text), self.indent_at(cut.start));
        let comments = self.comments.iter().filter(|it| cut.contains(&it.start));
        let comments: String = comments.map(|it| format!("{}{line}", &self.text[it.clone()])).collect();
        let (before, after) = (&self.text[..cut.start], self.text[cut.end..].trim_start_matches([' ', '\t']));
        let spaces = before.trim_end_matches([' ', '\t']).len();
        let ends_line = after.starts_with(['\r', '\n']);
        let comments = if ends_line { comments.strip_suffix(&line).unwrap_or_default() } else { &comments };
        if !comments.is_empty() {
            // They take its place, and the space around it stays.
        } else if self.text[inside.clone()].trim() == self.text[cut.clone()].trim() {
            cut = inside;
        } else if let Some(above) = before[..spaces].strip_suffix('\n').filter(|_| ends_line) {
            cut.start = above.strip_suffix('\r').unwrap_or(above).len();
        } else if ends_line || (spaces > inside.start && !before[..spaces].ends_with('\n')) {
            cut.start = spaces;
        } else {
            cut.end = self.text.len() - after.len();
        }

        let mut edits = vec![(cut, comments)];
        edits.extend(comma.map(|at| (at..at + 1, "")));
        edits.sort_by_key(|(range, _)| range.start);
        let mut text = self.text.to_owned();
        for (range, new) in edits.into_iter().rev() {
            text.replace_range(range, new);
        }
        Some(text)
    }

    fn find(&self, path: &[&str]) -> Option<&ast::Value<'a>> {
        path.iter().try_fold(self.root.as_ref()?, |node, step| Some(child(node, step)?.1))
    }

    fn comma_in(&self, range: Range<usize>) -> Option<usize> {
        self.commas.iter().copied().find(|at| range.contains(at))
    }

    fn indent_at(&self, at: usize) -> &'a str {
        let line = &self.text[self.text[..at].rfind('\n').map_or(0, |it| it + 1)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    fn indent_unit(&self) -> &'a str {
        let first = self.root.as_ref().and_then(|root| items(root).into_iter().next());
        first.map(|it| self.indent_at(it.start)).filter(|it| !it.is_empty()).unwrap_or("  ")
    }
}

fn items(node: &ast::Value) -> Vec<Range<usize>> {
    match node {
        ast::Value::Object(object) => object.properties.iter().map(span).collect(),
        ast::Value::Array(array) => array.elements.iter().map(span).collect(),
        _ => vec![],
    }
}

/// Of two members with one name, hosts take the last.
fn child<'b, 'a>(node: &'b ast::Value<'a>, step: &str) -> Option<(usize, &'b ast::Value<'a>)> {
    match node {
        ast::Value::Object(object) => {
            let index = object.properties.iter().rposition(|it| it.name.as_str() == step)?;
            Some((index, &object.properties[index].value))
        }
        ast::Value::Array(array) => {
            step.parse().ok().and_then(|index: usize| Some((index, array.elements.get(index)?)))
        }
        _ => None,
    }
}

/// Whether a name is there twice, so that the text holds more than its value shows.
fn hides_a_member(node: &ast::Value) -> bool {
    let is_hidden = |(index, it): (usize, &ast::ObjectProp)| {
        child(node, it.name.as_str()).is_some_and(|(last, _)| last != index) || hides_a_member(&it.value)
    };
    match node {
        ast::Value::Object(object) => object.properties.iter().enumerate().any(is_hidden),
        ast::Value::Array(array) => array.elements.iter().any(hides_a_member),
        _ => false,
    }
}

fn plain(node: &ast::Value) -> Value {
    match node {
        ast::Value::StringLit(it) => json!(it.value),
        ast::Value::NumberLit(it) => it.value.parse().unwrap_or(Value::Null),
        ast::Value::BooleanLit(it) => json!(it.value),
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::Array(it) => it.elements.iter().map(plain).collect(),
        ast::Value::Object(it) => it.properties.iter().map(|it| (it.name.as_str(), plain(&it.value))).collect(),
    }
}

/// `line` is the line break and indent of the line that the value starts on.
fn pretty(value: &Value, line: &str, unit: &str) -> String {
    let inner = format!("{line}{unit}");
    let block = |items: Vec<String>| format!("{inner}{}{line}", items.join(&format!(",{inner}")));
    match value {
        Value::Object(object) if !object.is_empty() => {
            let member = |(key, value)| format!("{}: {}", json!(key), pretty(value, &inner, unit));
            format!("{{{}}}", block(members(object).into_iter().map(member).collect()))
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            format!("[{}]", block(items.iter().map(|item| pretty(item, &inner, unit)).collect()))
        }
        _ => one_line(value),
    }
}
