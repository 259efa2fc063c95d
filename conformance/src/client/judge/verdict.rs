//! Turns the observations into a verdict: which faults count, and when a scenario does not apply.

use timekeeper_mcp::mcp::era::Protocol;

use super::{Judge, add_finding};
use crate::client::scenarios::{Assessment, NO_PROOF_OF_READING, PROBE_PAGE};
use crate::revision::Revision;
use crate::verdict::{Clause, Finding, Verdict};

impl Judge {
    pub fn assessment(&self) -> Assessment {
        (self.scenario.assess)(&self.seen)
    }

    /// If the server speaks one era, and the client has tried only the other: the reason to skip the scenario.
    pub fn lacks_era(&self) -> Option<&'static str> {
        match (self.scenario.eras, self.seen.tried_legacy, self.seen.tried_modern) {
            (Protocol::Legacy, false, true) => {
                Some("the client never sent initialize (--era both makes that a failure)")
            }
            (Protocol::Modern, true, false) => {
                Some("the client sent no modern request (--era both makes that a failure)")
            }
            _ => None,
        }
    }

    /// For `serve`, which may be killed at any moment.
    pub fn verdict_so_far(&self) -> Verdict {
        match self.seen.claimed_eras.map_or(self.lacks_era(), |claimed| self.scenario.excluded_by(claimed)) {
            Some(reason) => self.scenario.skipped(reason),
            None => self.verdict(Vec::new()),
        }
    }

    /// For a client that is known to speak the server's era. `job_findings` are those that only its launcher can make.
    pub fn verdict(&self, job_findings: Vec<Finding>) -> Verdict {
        let assessment = self.assessment();
        let mut findings = self.seen.findings.clone();
        let unfinished_lines = self.launches.values().filter_map(|connection| connection.unfinished_line());
        for finding in unfinished_lines.chain(assessment.findings).chain(self.lacks_era().map(|_| self.missing_era())) {
            add_finding(&mut findings, finding);
        }
        findings.extend(job_findings);

        let has_not_read = self.scenario.is_about_reading && !self.seen.job.has_checked_a_timer();
        let untested = match self.seen.revision {
            None => Some("the client has sent no request"),
            Some(_) => assessment.untested.or(has_not_read.then_some(NO_PROOF_OF_READING)),
        };
        match untested {
            Some(reason) if findings.is_empty() => self.scenario.skipped(reason),
            _ => self.scenario.judged(findings),
        }
    }

    fn missing_era(&self) -> Finding {
        let finding = if self.seen.has_probed && !self.seen.tried_legacy {
            let expected = "initialize, after any error or silence in answer to the probe";
            Finding::new(Clause::must(Revision::MODERN, PROBE_PAGE), expected)
        } else {
            Finding::new(Clause::rule("docs/clients.md#eras"), "a request in the server's era, which the client speaks")
        };
        let finding = self.seen.last_sent.iter().fold(finding, Finding::sent);
        self.seen.last_received.iter().fold(finding, Finding::received)
    }
}
