//! Finds out which eras and tools a server has, and so which cases apply to it.

use std::collections::HashMap;

use anyhow::Result;
use jsonschema::Validator;
use serde_json::Value;

use super::case::{Need, Setup, Suite};
use super::catalog::Run;
use super::failure::Failure;
use super::session::Session;
use super::step::{Call, Step, TryTool};
use super::target::{Era, Target};
use super::under_test::ServerUnderTest;
use super::unsolicited::NoiseFindings;
use crate::process::HAS_SIGNALS;
use crate::report::Listed;
use crate::revision::Revision;
use crate::verdict::{Clause, Finding, Verdict};

/// What a server has in one era.
struct Offer {
    revision: Revision,
    capabilities: Value,
}

/// What came of opening one era.
enum Opening {
    Spoken(Offer),
    /// An answer, or a silence, that the spec allows a server without this era.
    Declined(Failure),
    Broken(Failure),
}

/// The compiled `outputSchema` of each tool, where it has one that compiles.
pub type Tools = HashMap<String, Option<Validator>>;

pub struct Features {
    legacy: Opening,
    modern: Opening,
    /// Reported once, and not by every case.
    pub noise: NoiseFindings,
    /// Those of both eras together, so that a tool which one era lacks fails there.
    pub tools: Tools,
}

impl Features {
    pub fn detect(server: &ServerUnderTest) -> Result<Self> {
        let (mut tools, mut noise) = (Tools::new(), NoiseFindings::new());
        let mut open = |revision| -> Result<(Opening, bool)> {
            let mut session = Session::start(server, &Setup::default(), revision)?;
            let opening = open(&mut session, &mut tools).unwrap_or_else(Opening::Broken);
            let refused = matches!(opening, Opening::Declined(Failure { silence: None, .. }));
            // The cases judge how a connection ends.
            let _ = session.close();
            for (kind, finding) in session.unsolicited.noise {
                noise.entry(kind).or_insert(finding);
            }
            Ok((opening, refused))
        };
        // A server may refuse a revision instead of offering another.
        let (mut legacy, mut refused) = open(Revision::LEGACY)?;
        for older in Revision::ALL.into_iter().rev().filter(|older| *older < Revision::LEGACY) {
            if refused && let (spoken @ Opening::Spoken(_), _) = open(older)? {
                (legacy, refused) = (spoken, false);
            }
        }
        let (modern, _) = open(Revision::MODERN)?;
        Ok(Self { legacy, modern, noise, tools })
    }

    /// Whether `tools` has all that the server offers.
    pub fn knows_all_tools(&self) -> bool {
        self.speaks_an_era() && [&self.legacy, &self.modern].iter().all(|era| !matches!(era, Opening::Broken(_)))
    }

    pub fn speaks_an_era(&self) -> bool {
        self.offer(false).is_ok() || self.offer(true).is_ok()
    }

    /// The check that every run begins with.
    pub fn listed() -> Listed {
        let point = "The server opens in at least one era and lists its tools, with only what MCP allows on stdout.";
        let clause = Clause::must(Revision::LEGACY, "basic/lifecycle#initialization");
        Listed { suite: Suite::Protocol.name().into(), name: "opening".into(), point: point.into(), clause }
    }

    /// Fails a server that has noise on stdout, a broken era or no era, or that must be `complete` and is not.
    pub fn verdict(&self, complete: bool) -> Verdict {
        let whole_port = Clause::rule("docs/porting.md#testing-a-port");
        let mut findings: Vec<_> = self.noise.values().cloned().collect();
        for (era, opening) in [("legacy", &self.legacy), ("modern", &self.modern)] {
            findings.extend(match opening {
                Opening::Broken(failure) => Some(failure.finding.clone()),
                Opening::Declined(failure) if !self.speaks_an_era() => Some(failure.finding.clone()),
                Opening::Declined(failure) if complete => {
                    let expected = format!("the {era} era to open, as --complete demands");
                    Some(Finding { clause: whole_port.clone(), expected, ..failure.finding.clone() })
                }
                _ => None,
            });
        }
        // A start that is too slow is so in both eras.
        findings.dedup_by(|later, earlier| (&later.clause, &later.expected) == (&earlier.clause, &earlier.expected));
        if complete && self.speaks_an_era() {
            let missing = port_tools().into_iter().filter(|tool| !self.tools.contains_key(tool));
            let expected = missing.map(|tool| format!("a tool named {tool}, as --complete demands"));
            findings.extend(expected.map(|expected| Finding::new(whole_port.clone(), expected)));
        }
        let Listed { suite, name, point, .. } = Self::listed();
        Verdict::judged(&suite, &name, &point, findings)
    }

    /// The revision for a run, or why it does not apply.
    pub fn revision_for(&self, run: &Run, server: &ServerUnderTest) -> Result<Revision, String> {
        let modern = match run.target {
            Target::Era(Era::Either) => self.offer(true).is_ok(),
            target => target.newest().is_modern(),
        };
        let offer = self.offer(modern)?;
        let setup = &run.case.setup;
        let require = |holds: bool, reason: String| holds.then_some(()).ok_or(reason);
        let has_tool = |tool: &String| require(self.tools.contains_key(tool), format!("the server has no tool {tool}"));
        let flag_of = |word: &str| word.split('=').next().filter(|flag| flag.starts_with("--")).map(str::to_owned);
        let has_flag =
            |flag: &String| server.command.iter().any(|word| flag_of(&word.to_string_lossy()).as_ref() == Some(flag));

        for need in setup.needs.iter().flatten().chain(setup.env.as_ref().map(|_| &Need::Direct)) {
            match need {
                Need::BothEras => self.offer(!modern).map(drop),
                Need::OneEra => require(self.offer(!modern).is_err(), "the server speaks both eras".into()),
                Need::OlderThan(revision) => {
                    require(offer.revision < *revision, format!("the server speaks {}", offer.revision))
                }
                Need::Capability(name) => {
                    require(!offer.capabilities[name].is_null(), format!("the server does not declare {name}"))
                }
                Need::NoCapability(name) => {
                    require(offer.capabilities[name].is_null(), format!("the server declares {name}"))
                }
                Need::Tools(tools) => tools.iter().try_for_each(has_tool),
                Need::AnyTool(tools) => {
                    require(tools.iter().any(|tool| has_tool(tool).is_ok()), "the server has none of its tools".into())
                }
                Need::NoFlag(flag) => require(!has_flag(flag), format!("the command has {flag}")),
                Need::Direct => require(server.direct, "it needs --direct".into()),
                Need::Unix => require(HAS_SIGNALS, "it needs a Unix system".into()),
                Need::Slow => require(server.slow, "it needs --slow".into()),
            }?;
        }
        for step in &run.case.steps {
            match step {
                Step::Call(Call { tool, .. }) | Step::TryTool(TryTool { tool, .. }) => has_tool(tool)?,
                Step::Tools(list) => list.only.iter().try_for_each(has_tool)?,
                _ => {}
            }
        }
        for flag in setup.arguments().into_iter().filter_map(flag_of) {
            require(!has_flag(&flag), format!("it sets {flag}, which the command already has"))?;
        }
        Ok(match run.target {
            Target::Era(_) => offer.revision,
            Target::Revision(revision) => revision,
        })
    }

    fn offer(&self, modern: bool) -> Result<&Offer, String> {
        let (era, opening) = if modern { ("modern", &self.modern) } else { ("legacy", &self.legacy) };
        match opening {
            Opening::Spoken(offer) => Ok(offer),
            Opening::Declined(_) => Err(format!("the server does not speak the {era} era")),
            Opening::Broken(_) => Err(format!("the {era} era did not open")),
        }
    }
}

/// The tools that a complete port of timekeeper-mcp has.
fn port_tools() -> Vec<String> {
    let index: Value = serde_json::from_str(include_str!("../../../schema/index.json")).expect("the index is JSON");
    index["tools"].as_array().into_iter().flatten().filter_map(|tool| Some(tool["name"].as_str()?.to_owned())).collect()
}

fn open(session: &mut Session, tools: &mut Tools) -> Result<Opening, Failure> {
    let modern = session.revision.is_modern();
    let reply = if modern { session.probe() } else { session.handshake() };
    let reply = match reply.map_err(|failure| session.blame_slow_start(failure)) {
        // A legacy server may ignore discovery, or leave.
        Err(failure) if modern && failure.silence.is_some() => return Ok(Opening::Declined(failure)),
        reply => reply?,
    };
    let Some(result) = reply.get("result") else {
        return Ok(Opening::Declined(session.fault("a result")));
    };
    if !modern && result["protocolVersion"] != session.revision.date() {
        return Err(session.fault("a protocolVersion that is a revision of the legacy era"));
    }

    let capabilities = result["capabilities"].clone();
    if !capabilities["tools"].is_null() {
        session.clause = Clause::must(session.revision, "server/tools#listing-tools");
        for tool in session.list_tools()? {
            let output = tool.get("outputSchema").and_then(|schema| jsonschema::validator_for(schema).ok());
            tools.extend(tool["name"].as_str().map(|name| (name.to_owned(), output)));
        }
    }
    Ok(Opening::Spoken(Offer { revision: session.revision, capabilities }))
}
