//! The readable report. A peer's text never reaches a terminal as control codes.

use std::fmt::{self, Display};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Report;
use crate::verdict::{Finding, Outcome, Verdict};

/// Control, format and unassigned characters, and line separators. Ordinary scripts need the two joiners.
static UNPRINTABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[\p{C}\p{Zl}\p{Zp}--[\u200c\u200d]]").expect("the regex is valid"));

/// Escapes whatever a terminal or an XML parser would not show as text.
pub fn printable(text: &str) -> String {
    // Most text is plain ASCII, and the regex is slow to compile.
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.to_owned();
    }
    UNPRINTABLE.replace_all(text, |found: &Captures| found[0].escape_default().to_string()).into()
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let clause = self.clause.to_string();
        for (label, text) in [
            ("sent", self.sent.as_deref()),
            ("received", self.received.as_deref()),
            ("expected", Some(&self.expected)),
            ("clause", Some(&clause)),
        ] {
            // Several messages stand one to a line.
            let mut label = label;
            for line in text.into_iter().flat_map(|text| text.split('\n')) {
                writeln!(f, "      {:<9} {}", std::mem::take(&mut label), printable(line))?;
            }
        }
        Ok(())
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let detail = if self.findings.is_empty() { self.reason.as_ref() } else { Some(&self.point) };
        let detail = detail.map(|detail| format!(": {}", printable(detail))).unwrap_or_default();
        writeln!(f, "{}{detail}", self.heading())?;
        self.findings.iter().try_for_each(|finding| writeln!(f, "{finding}"))
    }
}

impl Verdict {
    /// The readable form, which is one line if `earlier` already shows the same fault in another era.
    pub fn to_text_after(&self, earlier: &[Self]) -> String {
        match earlier.iter().find_map(|earlier| earlier.era_with_same_fault(self)) {
            Some(era) => format!("{}: the same as @{era}\n", self.heading()),
            None => self.to_string(),
        }
    }

    /// The era of this verdict, if `other` is on the same case and expected the same things.
    fn era_with_same_fault(&self, other: &Self) -> Option<&str> {
        let ((case, era), (other_case, _)) = (self.name.rsplit_once('@')?, other.name.rsplit_once('@')?);
        let faults = |verdict: &Self| -> Vec<_> {
            verdict.findings.iter().map(|finding| (finding.clause.level, finding.expected.clone())).collect()
        };
        let is_same_case = (&self.suite, case) == (&other.suite, other_case);
        (is_same_case && !self.findings.is_empty() && faults(self) == faults(other)).then_some(era)
    }

    fn heading(&self) -> String {
        let label = match self.outcome {
            Outcome::Passed => "pass",
            Outcome::Skipped => "skip",
            Outcome::Warned => "WARN",
            Outcome::Failed if self.expected => "XFAIL",
            Outcome::Failed => "FAIL",
        };
        format!("{label:<5} {}", printable(&self.full_name()))
    }
}

impl Report {
    /// The closing lines of the readable report.
    pub fn summary(&self) -> String {
        let totals = &self.totals;
        let mut summary = format!(
            "{} passed, {} warned, {} failed, {} skipped",
            totals.passed, totals.warned, totals.failed, totals.skipped
        );
        if totals.expected > 0 {
            summary += &format!(", {} failed as expected", totals.expected);
        }
        if !totals.any_applied() {
            summary.push_str("\nNothing applied, so this is no pass.");
        }
        summary
    }
}
