//! Prints each verdict as it comes, and the whole report at the end.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::expected::ExpectedFailures;
use super::{Report, ReportOptions, junit, printable};
use crate::process::halt_if_interrupted;
use crate::verdict::{Outcome, Verdict};

pub struct Reporter<'a> {
    options: &'a ReportOptions,
    report: Report,
    /// The list to apply, or with `--write-expected-failures` the one to update.
    expected: ExpectedFailures,
    junit: Option<File>,
    readable: Box<dyn Write>,
    progress: ProgressLine,
}

impl<'a> Reporter<'a> {
    /// Opens the files at once, so that a bad path is known before the run.
    /// `exists` says whether there is a check of a given full name, chosen for this run or not.
    pub fn new(options: &'a ReportOptions, command: &[OsString], exists: impl Fn(&str) -> bool) -> Result<Self> {
        let expected = match (&options.write_expected_failures, &options.expected_failures) {
            (Some(path), _) => {
                check_writable(path)?;
                if path.is_file() { ExpectedFailures::read(path, exists)? } else { ExpectedFailures::default() }
            }
            (None, Some(path)) => ExpectedFailures::read(path, exists)?.with_one_name_on_each_line()?,
            (None, None) => ExpectedFailures::default(),
        };
        let create = |path: &Path| File::create(path).with_context(|| cannot_write(path));
        Ok(Self {
            options,
            report: Report::new(command, options.strict),
            expected,
            junit: options.junit.as_deref().map(create).transpose()?,
            readable: if options.json { Box::new(io::stderr()) } else { Box::new(io::stdout()) },
            progress: ProgressLine { is_on: io::stderr().is_terminal(), width: 0 },
        })
    }

    /// Drops the readable report and the progress line.
    pub fn silenced(mut self) -> Self {
        (self.readable, self.progress.is_on) = (Box::new(io::sink()), false);
        self
    }

    /// The names in the file of expected failures.
    pub fn listed_names(&self) -> impl Iterator<Item = &str> {
        self.expected.names()
    }

    /// For a listed check that turns out not to exist only once the run has begun.
    pub fn mark_unknown(&mut self, is_unknown: impl Fn(&str) -> bool) {
        self.expected.mark_unknown(is_unknown);
    }

    pub fn gate(&self) -> Gate {
        Gate {
            is_strict: self.options.strict,
            excuses_all: self.options.write_expected_failures.is_some(),
            excused: self.listed_names().map(str::to_owned).collect(),
        }
    }

    pub fn show_progress(&mut self, done: usize, total: usize) {
        self.progress.show(&format!("{done} of {total} checks done"));
    }

    pub fn add(&mut self, mut verdict: Verdict) -> Result<()> {
        if self.options.write_expected_failures.is_some() {
            verdict.expected = !verdict.findings.is_empty();
        } else if verdict.outcome != Outcome::Skipped {
            self.expected.apply(&mut verdict);
        }
        self.add_fatal(verdict)
    }

    /// Adds a verdict that no list can excuse, such as the one that keeps all other checks from running.
    pub fn add_fatal(&mut self, verdict: Verdict) -> Result<()> {
        halt_if_interrupted();
        self.report.add(verdict);
        let (verdict, earlier) = self.report.verdicts.split_last().expect("one was just added");
        if self.options.quiet && matches!(verdict.outcome, Outcome::Passed | Outcome::Skipped) {
            return Ok(());
        }
        self.progress.clear();
        self.readable.write_all(verdict.to_text_after(earlier).as_bytes()).context("cannot print the report")
    }

    pub fn finish(mut self) -> Result<Report> {
        self.progress.clear();
        if self.options.write_expected_failures.is_none() {
            self.expected.unknown().into_iter().try_for_each(|verdict| self.add_fatal(verdict))?;
        }
        writeln!(self.readable, "\n{}", self.report.summary())?;
        if self.options.json {
            writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&self.report)?)?;
        }
        if let Some(file) = self.junit {
            junit::write(&self.report, file).context("cannot write the JUnit report")?;
        }
        if let Some(path) = &self.options.write_expected_failures {
            ensure!(self.report.passed, "{} is not written, since the checks could not be run", path.display());
            fs::write(path, self.expected.updated_text(&self.report.verdicts)).with_context(|| cannot_write(path))?;
            writeln!(self.readable, "Wrote {}", printable(&path.to_string_lossy()))?;
        }
        Ok(self.report)
    }
}

/// Tells other threads whether a verdict will fail the run, before it is reported.
pub struct Gate {
    is_strict: bool,
    excuses_all: bool,
    excused: HashSet<String>,
}

impl Gate {
    pub fn fails_the_run(&self, verdict: &Verdict) -> bool {
        let fails = verdict.outcome == Outcome::Failed || (self.is_strict && verdict.outcome == Outcome::Warned);
        fails && !self.excuses_all && !self.excused.contains(&verdict.full_name())
    }
}

/// A line on stderr that is rewritten in place, if stderr is a terminal.
struct ProgressLine {
    is_on: bool,
    width: usize,
}

impl ProgressLine {
    fn show(&mut self, text: &str) {
        if self.is_on {
            // Padded to cover a longer line. The cursor goes back to the start, so other output overwrites it.
            let _ = write!(io::stderr(), "{text:<width$}\r", width = self.width);
            self.width = text.len();
        }
    }

    fn clear(&mut self) {
        if self.width > 0 {
            self.show("");
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        self.clear();
    }
}

/// Leaves the old file, or the lack of one, as it is.
fn check_writable(path: &Path) -> Result<()> {
    let is_new = !path.exists();
    File::options().append(true).create(true).open(path).with_context(|| cannot_write(path))?;
    if is_new {
        fs::remove_file(path)?;
    }
    Ok(())
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
