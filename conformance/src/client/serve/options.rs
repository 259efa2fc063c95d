//! The flags of `serve`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use timekeeper_mcp::mcp::era::Protocol;

use crate::client::scenarios::Scenario;

#[derive(clap::Args)]
pub struct Options {
    /// How to behave
    #[arg(long, value_name = "NAME", value_parser = Scenario::parser())]
    pub scenario: &'static Scenario,
    /// Keep a JSON report here, current after each message. Launches add up until it is deleted
    #[arg(long, value_name = "FILE", required_unless_present = "transcript")]
    pub report: Option<PathBuf>,
    /// Keep the transcript here [default: the report's name with .jsonl added]
    #[arg(long, value_name = "FILE")]
    pub transcript: Option<PathBuf>,
    /// What the client claims to speak, so that a broken era cannot pass for a missing one
    #[arg(long, requires = "report")]
    pub era: Option<Protocol>,
    /// Fail on a missed SHOULD, which is otherwise a warning
    #[arg(long, requires = "report")]
    pub strict: bool,
    /// Also validate every message against the official schemas, DIR/<revision>/schema.json
    #[arg(long, value_name = "DIR", requires = "report")]
    pub schemas: Option<PathBuf>,
}

impl Options {
    pub fn transcript(&self) -> Result<PathBuf> {
        let beside_report = || Some(self.report.as_ref()?.with_added_extension("jsonl"));
        self.transcript.clone().or_else(beside_report).context("give --report or --transcript")
    }
}
