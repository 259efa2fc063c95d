//! The file of expected failures, which lets a project use the harness in CI before every fault is mended.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use regex::{Captures, Regex};

use super::printable;
use crate::verdict::{Clause, Finding, Outcome, Verdict};

const PAGE: &str = "docs/harness.md#expected-failures";
const HEADER: &str = "# Checks that are known to fail. Remove a line when its check passes.";

struct Line {
    text: String,
    /// The full name of a check. It is empty for a comment or a blank line.
    name: String,
    /// `FILE:LINE`.
    place: String,
    is_unknown: bool,
}

#[derive(Default)]
pub struct ExpectedFailures(Vec<Line>);

impl ExpectedFailures {
    pub fn read(path: &Path, exists: impl Fn(&str) -> bool) -> Result<Self> {
        let text = fs::read_to_string(path)
            .with_context(|| format!("cannot read the expected failures in {}", path.display()))?;
        let escape = Regex::new(r"\\u\{([0-9a-f]{1,6})\}")?;
        let unescape = |found: &Captures| {
            let character = u32::from_str_radix(&found[1], 16).ok().and_then(char::from_u32);
            character.map_or_else(|| found[0].to_owned(), String::from)
        };
        let parse = |(text, number): (&str, usize)| {
            let name = escape.replace_all(text.split('#').next().unwrap_or_default().trim(), unescape).into_owned();
            let is_unknown = !name.is_empty() && !exists(&name);
            Line { text: text.to_owned(), name, place: format!("{}:{number}", path.display()), is_unknown }
        };
        Ok(Self(text.trim_start_matches('\u{feff}').lines().zip(1..).map(parse).collect()))
    }

    /// Refuses a line of several words that are not the name of one check.
    pub fn with_one_name_on_each_line(self) -> Result<Self> {
        match self.0.iter().find(|line| line.is_unknown && line.name.contains([' ', '\t'])) {
            Some(Line { place, name, .. }) => bail!("{place}: a line holds one check's name, not {name:?}"),
            None => Ok(self),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|line| line.name.as_str()).filter(|name| !name.is_empty())
    }

    pub fn mark_unknown(&mut self, is_unknown: impl Fn(&str) -> bool) {
        self.0.iter_mut().for_each(|line| line.is_unknown |= is_unknown(&line.name));
    }

    /// Excuses a listed check, or fails it if it has passed.
    pub fn apply(&self, verdict: &mut Verdict) {
        let name = verdict.full_name();
        let Some(Line { place, .. }) = self.0.iter().find(|line| line.name == name) else {
            return;
        };
        if verdict.outcome == Outcome::Passed {
            let finding = Finding::new(Clause::rule(PAGE), format!("a failure, as {place} says"));
            verdict.findings.push(finding.received("a pass, so remove that line"));
            verdict.outcome = Outcome::Failed;
        } else {
            verdict.expected = true;
        }
    }

    /// A failure for each line that names no check.
    pub fn unknown(&self) -> Vec<Verdict> {
        let failure = |Line { name, place, .. }: &Line| {
            let finding = Finding::new(Clause::rule(PAGE), "the name of a check, as --list shows it").received(name);
            Verdict::judged("expected-failures", place, "Each listed check exists.", vec![finding])
        };
        self.0.iter().filter(|line| line.is_unknown).map(failure).collect()
    }

    /// The file after a run. It gains the new failures, and loses the checks that no longer fail or do not exist.
    /// Comments stay, and so do the checks that were not run.
    pub fn updated_text(&self, verdicts: &[Verdict]) -> String {
        let no_longer_fails = |name: &str| {
            verdicts.iter().any(|it| matches!(it.outcome, Outcome::Passed | Outcome::Warned) && it.full_name() == name)
        };
        let kept = self.0.iter().filter(|line| line.text != HEADER && !line.is_unknown && !no_longer_fails(&line.name));
        let is_new = |verdict: &&Verdict| !self.names().any(|name| name == verdict.full_name());
        let added = verdicts.iter().filter(|verdict| verdict.outcome == Outcome::Failed).filter(is_new).map(line_for);
        let lines = [HEADER.to_owned()].into_iter().chain(kept.map(|line| line.text.clone())).chain(added);
        lines.map(|line| line + "\n").collect()
    }
}

fn line_for(verdict: &Verdict) -> String {
    let mut name = String::new();
    for character in verdict.full_name().chars() {
        if character.is_control() || matches!(character, '#' | '\\') {
            name.extend(character.escape_unicode());
        } else {
            name.push(character);
        }
    }
    format!("{name}  # {}", printable(&verdict.point))
}
