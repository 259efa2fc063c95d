//! Runs each case in a process, and gives it its verdict.

use std::mem;

use anyhow::Result;

use super::catalog::Run;
use super::connection::Silence;
use super::failure::Failure;
use super::features::Features;
use super::runner::{Observed, StepRunner};
use super::session::{LIMITS, Session};
use super::target::Target;
use super::under_test::ServerUnderTest;
use crate::report::Reporter;
use crate::revision::Revision;
use crate::verdict::{Clause, Verdict};

/// After this many failures by timeout the rest is skipped, so that a server that hangs cannot hold up the run.
const TIMEOUTS: usize = 3;

pub struct Judge<'a> {
    pub server: &'a ServerUnderTest,
    pub features: &'a Features,
}

struct Attempt {
    verdict: Verdict,
    /// Whether the process is of no further use.
    broke_off: bool,
    timed_out: bool,
}

impl Judge<'_> {
    pub fn judge_all(&self, mut runs: &[Run], reporter: &mut Reporter) -> Result<()> {
        let mut timeouts = 0;
        while let Some(first) = runs.first() {
            let attempts = match self.features.revision_for(first, self.server) {
                Err(reason) => vec![skipped(first, &reason)],
                Ok(_) if timeouts >= TIMEOUTS => {
                    vec![skipped(first, &format!("the server has timed out {TIMEOUTS} times"))]
                }
                Ok(revision) => {
                    let shares =
                        |run: &&Run| first.may_share_with(run) && self.features.revision_for(run, self.server).is_ok();
                    let sharers = runs[1..].iter().take_while(shares).count();
                    self.judge_together(&runs[..=sharers], revision)?
                }
            };
            runs = &runs[attempts.len()..];
            for Attempt { verdict, timed_out, .. } in attempts {
                let failures = reporter.failures();
                reporter.add(verdict)?;
                // An expected failure does not count, or a run that gave up could pass.
                timeouts += usize::from(timed_out && reporter.failures() > failures);
            }
        }
        Ok(())
    }

    /// Judges runs in one process, up to the first that breaks off. That one may be the victim of an earlier one.
    fn judge_together(&self, runs: &[Run], revision: Revision) -> Result<Vec<Attempt>> {
        let mut attempts = self.in_one_process(runs, revision, Ending::Close)?;
        let last = attempts.len() - 1;
        if last == 0 || !attempts[last].broke_off {
            return Ok(attempts);
        }
        let alone = |index: usize, ending| self.in_one_process(&runs[index..=index], revision, ending);
        attempts.splice(last.., alone(last, Ending::Close)?);
        if attempts[last].broke_off {
            return Ok(attempts);
        }
        for earlier in (0..last).rev() {
            attempts.splice(earlier..=earlier, alone(earlier, Ending::AskAgain)?);
            if attempts[earlier].broke_off {
                return Ok(attempts);
            }
        }
        attempts[last].verdict.reason = Some("it passed alone, but not after other cases in one process".into());
        Ok(attempts)
    }

    /// Gives at least one attempt, and stops at the first that breaks off.
    fn in_one_process(&self, runs: &[Run], revision: Revision, ending: Ending) -> Result<Vec<Attempt>> {
        let first = &runs[0];
        let mut session = Session::start(self.server, &first.case.setup, revision)?;
        let mut unopened = match open(&mut session, first, revision) {
            Ok(false) => return Ok(vec![skipped(first, &format!("the server does not speak {revision}"))]),
            opened => opened.err(),
        };

        let mut attempts = Vec::new();
        for run in runs {
            session.clause = run.case.clause.clause(revision);
            let mut observed = match unopened.take() {
                None => StepRunner::new(&mut session, &self.features.tools).run(&run.case.steps),
                failure => Observed { failure, ..Observed::default() },
            };
            if observed.failure.is_none() && ending == Ending::AskAgain {
                observed.failure = ask_again(&mut session).err();
            }
            let is_last = observed.failure.is_some() || attempts.len() + 1 == runs.len();
            if is_last {
                // Even after a failure: a wrapper such as `docker run` ends its server only at the end of input.
                observed.failure = observed.failure.or(session.close().err());
            }
            attempts.push(self.attempt(run, observed, &mut session));
            if is_last {
                break;
            }
        }
        Ok(attempts)
    }

    fn attempt(&self, run: &Run, observed: Observed, session: &mut Session) -> Attempt {
        let Observed { warnings: mut findings, untested, failure } = observed;
        let broke_off = failure.is_some();
        let timed_out = failure.as_ref().is_some_and(|failure| failure.silence == Some(Silence::TimedOut));
        let noise = mem::take(&mut session.unsolicited.noise).into_iter();
        findings.extend(noise.filter(|(kind, _)| !self.features.noise.contains_key(kind)).map(|(_, finding)| finding));
        findings.extend(failure.map(|failure| session.blame_slow_start(failure).finding));
        let reason = untested.filter(|_| findings.is_empty());
        let verdict = Verdict { reason, ..Verdict::judged(run.suite.name(), &run.name, &run.case.point, findings) };
        Attempt { verdict, broke_off, timed_out }
    }
}

/// What follows the steps of a case.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Close,
    /// One more request, which shows whether the case has left the server able to serve.
    AskAgain,
}

fn skipped(run: &Run, reason: &str) -> Attempt {
    let verdict = Verdict::skipped(run.suite.name(), &run.name, &run.case.point, reason);
    Attempt { verdict, broke_off: false, timed_out: false }
}

/// Does the handshake, if the run needs one. False if the server does not speak the one revision that the run is for.
fn open(session: &mut Session, run: &Run, revision: Revision) -> Result<bool, Failure> {
    let setup = &run.case.setup;
    if revision.is_modern() || setup.handshake == Some(false) {
        return Ok(true);
    }
    if !setup.arguments().is_empty() {
        // The server opened without the case's arguments, so the spec is not what it breaks.
        session.clause = run.case.clause.clause(revision);
    }
    let reply = session.handshake()?;
    let is_agreed = reply["result"]["protocolVersion"] == revision.date();
    if !is_agreed && run.target != Target::Revision(revision) {
        return Err(session.fault(format!("a result with the protocolVersion {revision}")));
    }
    Ok(is_agreed)
}

fn ask_again(session: &mut Session) -> Result<(), Failure> {
    session.clause = Clause::rule(LIMITS);
    session.request(session.revision.harmless_method(), None, None).map(drop).map_err(|mut failure| {
        failure.finding.expected.insert_str(0, "the server to go on serving after this case, with ");
        failure
    })
}
