//! Reads the bracket that may open a prompt, such as `[at least 30m, at most 2h]`.

use std::iter;

use jiff::Timestamp;

use crate::{
    clock::{self, Database, Zone},
    text::excerpt,
    timer::{Bound, Bounds},
};

const MAX_BYTES: usize = 500;

#[derive(Clone, Copy, PartialEq)]
enum Phrase {
    AtLeast,
    AtMost,
    Until,
    FinishBy,
    StopTimer,
}

const PHRASES: [(&str, Phrase); 5] = [
    ("at least", Phrase::AtLeast),
    ("at most", Phrase::AtMost),
    ("until", Phrase::Until),
    ("finish by", Phrase::FinishBy),
    ("stop timer", Phrase::StopTimer),
];

pub struct Bracket<'a> {
    /// Each phrase with the text that follows it.
    clauses: Vec<(Phrase, &'a str)>,
    /// The rest of the prompt.
    pub task: &'a str,
}

/// Whether the prompt begins with a bracket that is meant for us, readable or not.
pub fn opens(prompt: &str) -> bool {
    after_opening(prompt).is_some()
}

/// `None` for a plain prompt. Brackets of ours that follow each other count as one. An error is a clause for the user.
pub fn read(prompt: &str) -> Result<Option<Bracket<'_>>, String> {
    if !opens(prompt) {
        return Ok(None);
    }
    let mut bracket = Bracket { clauses: Vec::new(), task: prompt };
    while let Some(text) = after_opening(after_and(bracket.task)) {
        let end = closing(text).ok_or(format!("its [ has no ] within {MAX_BYTES} bytes"))?;
        bracket.clauses.extend(clauses(&text[..end]));
        bracket.task = text[end + 1..].trim();
    }
    Ok(Some(bracket))
}

fn clauses(mut rest: &str) -> impl Iterator<Item = (Phrase, &str)> {
    iter::from_fn(move || {
        let (phrase, after) = phrase_at(rest)?;
        let mut word_starts = after.match_indices(is_separator).map(|(at, separator)| at + separator.len());
        let next = word_starts.find(|&at| phrase_at(&after[at..]).is_some());
        let value;
        (value, rest) = after.split_at(next.unwrap_or(after.len()));
        Some((phrase, if next.is_some() { without_and(value) } else { value }.trim_matches(is_separator)))
    })
}

impl Bracket<'_> {
    pub fn only_stops(&self) -> bool {
        self.clauses == [(Phrase::StopTimer, "")]
    }

    pub fn bounds(&self, zones: &Database, zone: &Zone, now: Timestamp) -> Result<Bounds, String> {
        let mut bounds = Bounds::default();
        for &(phrase, value) in &self.clauses {
            let left = match phrase {
                Phrase::StopTimer => return Err("[stop timer] must stand alone in its bracket".into()),
                _ if value.is_empty() => return Err("a phrase has no time after it, as in [at least 30m]".into()),
                Phrase::AtLeast | Phrase::AtMost => clock::time_from_now(value, zone, now),
                Phrase::Until | Phrase::FinishBy => clock::time_until(value, zones, zone, now),
            };
            let left = left.map_err(|error| format!("\"{}\" {error}", excerpt(value)))?;
            let (bound, name) = match phrase {
                Phrase::AtLeast | Phrase::Until => (&mut bounds.min, "minimum"),
                _ => (&mut bounds.max, "maximum"),
            };
            if bound.replace(Bound::FromNow(left)).is_some() {
                return Err(format!("it gives the {name} twice"));
            }
        }
        Ok(bounds)
    }
}

fn after_opening(prompt: &str) -> Option<&str> {
    let text = prompt.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}').strip_prefix('[')?;
    phrase_at(text).map(|_| text)
}

/// A moment may hold brackets of its own, as in `09:00[Europe/Paris]`.
fn closing(text: &str) -> Option<usize> {
    let mut depth = 1;
    text.bytes().take(MAX_BYTES).position(|byte| {
        depth += i32::from(byte == b'[') - i32::from(byte == b']');
        depth == 0
    })
}

/// The phrase that the text begins with, and what follows it.
fn phrase_at(text: &str) -> Option<(Phrase, &str)> {
    PHRASES.iter().find_map(|&(words, phrase)| {
        let rest = words.split(' ').try_fold(text, |text, word| {
            let (start, rest) = text.trim_start().split_at_checked(word.len())?;
            start.eq_ignore_ascii_case(word).then_some(rest)
        })?;
        (!rest.starts_with(char::is_alphabetic)).then_some((phrase, rest))
    })
}

/// What follows the separators, and the `and`, that the text may begin with.
fn after_and(text: &str) -> &str {
    let text = text.trim_start_matches(is_separator);
    text.split_at_checked(3).filter(|(word, _)| word.eq_ignore_ascii_case("and")).map_or(text, |(_, rest)| rest)
}

fn without_and(value: &str) -> &str {
    match value.trim_end_matches(is_separator).rsplit_once(is_separator) {
        Some((before, last)) if last.eq_ignore_ascii_case("and") => before,
        _ => value,
    }
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || c == ',' || c == ';'
}
