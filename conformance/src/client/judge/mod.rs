//! Judges a client by the transcript of all its launches of the reference server.

mod connection;
mod cursors;
mod history;
mod job;
mod notification;
mod params;
mod verdict;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use timekeeper_mcp::mcp::era::Protocol;

use self::connection::Connection;
pub use self::cursors::CURSOR_PAGE;
use self::cursors::Cursors;
use self::history::History;
pub use self::history::Sent;
use self::job::Job;
pub use self::job::THE_JOB;
use super::scenarios::Scenario;
use crate::official::OfficialSchemas;
use crate::revision::Revision;
use crate::transcript::{Entry, Event, Reader, Side};
use crate::verdict::{Clause, Finding};

/// How many bytes one launch may exchange. The job takes a small part of it, so more is a flood.
pub const MAX_TRAFFIC: usize = 16 << 20;
const MAX_FINDINGS: usize = 20;

pub struct Judge {
    scenario: &'static Scenario,
    launches: BTreeMap<u64, Connection>,
    pub seen: Observations,
}

/// What is known of the client, over all its launches.
#[derive(Default)]
pub struct Observations {
    /// True under `serve`, which demands no job and cannot see the client exit.
    pub is_serving: bool,
    /// What `--era` says.
    pub claimed_eras: Option<Protocol>,
    pub history: History,
    pub job: Job,
    pub cursors: Cursors,
    /// The revision of the client's latest request.
    pub revision: Option<Revision>,
    pub has_probed: bool,
    /// Whether it has made a request, other than a ping, after `initialize`.
    pub went_past_handshake: bool,
    /// Whether it has closed a server's input, and sent nothing since.
    pub has_disconnected: bool,
    pub has_server_exited: bool,
    /// The last line that the server sent, and the last that it received.
    pub last_sent: Option<String>,
    pub last_received: Option<String>,
    tried_legacy: bool,
    tried_modern: bool,
    schemas: Option<Arc<OfficialSchemas>>,
    /// From the checks that hold in every scenario.
    findings: Vec<Finding>,
}

/// Keeps only the first example of each fault.
fn add_finding(findings: &mut Vec<Finding>, finding: Finding) {
    if findings.len() < MAX_FINDINGS && findings.iter().all(|known| known.expected != finding.expected) {
        findings.push(finding);
    }
}

impl Judge {
    pub fn new(scenario: &'static Scenario, claimed: Option<Protocol>, schemas: Option<Arc<OfficialSchemas>>) -> Self {
        let seen = Observations { claimed_eras: claimed, schemas, ..Observations::default() };
        Self { scenario, launches: BTreeMap::new(), seen }
    }

    /// Reads what has been added to the transcript since the last call.
    pub fn catch_up(&mut self, transcript: &mut Reader) -> Result<()> {
        while let Some(Entry { launch, event, .. }) = transcript.entry()? {
            let connection = self.launches.entry(launch).or_insert_with(|| Connection::new(self.scenario, launch));
            match event {
                Event::Data { from, data } => connection.read(from, data.as_bytes(), &mut self.seen)?,
                Event::Closed { from: Side::Client } => {
                    self.seen.has_disconnected = true;
                    connection.close(&mut self.seen);
                }
                Event::Exit { .. } => {
                    self.seen.has_server_exited = true;
                    connection.close(&mut self.seen);
                }
                _ => {}
            }
            if connection.traffic > MAX_TRAFFIC {
                let expected = format!("at most {} MiB of messages in one launch", MAX_TRAFFIC >> 20);
                add_finding(&mut self.seen.findings, Finding::new(Clause::rule(THE_JOB), expected));
            }
        }
        Ok(())
    }

    pub fn has_launched(&self) -> bool {
        !self.launches.is_empty()
    }

    /// Whether each server that the client used has had its input closed. One that it only probed may just be killed.
    pub fn has_closed_each_server(&self) -> bool {
        self.launches.values().all(|connection| connection.is_closed || !connection.is_used)
    }

    pub fn unclosed_server(&self) -> Option<Finding> {
        let revision = self.seen.revision.filter(|_| !self.has_closed_each_server())?;
        let page = if revision.is_modern() { "basic/transports/stdio#shutdown" } else { "basic/lifecycle#shutdown" };
        let expected = "a shutdown that begins by closing the server's stdin";
        Some(Finding::new(Clause::should(revision, page), expected).received("no end of input"))
    }
}
