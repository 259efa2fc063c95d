//! `client`: runs a client against the reference server, once for each scenario.

mod client_run;
mod judge;
mod scenario;
pub mod serve;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::ValueEnum;
use timekeeper_mcp::mcp::era::Protocol;

use self::client_run::{ClientRun, Limit};
use self::scenario::{SLOW_REPLY, Scenario};
use crate::official::OfficialSchemas;
use crate::process::Supervisor;
use crate::report::{ReportOptions, Reporter};
use crate::verdict::{Finding, Verdict};

const TIMEOUT: Duration = Duration::from_secs(10);
/// Clients wait up to a minute for the answer to a probe.
const PROBE_WAIT: Duration = Duration::from_secs(65);

#[derive(Debug, clap::Args)]
pub struct Options {
    /// Run only these scenarios [default: all]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    scenario: Vec<Scenario>,
    /// What the client claims to speak, so that a broken era cannot pass for a missing one
    #[arg(long)]
    era: Option<Protocol>,
    /// How long the client may take in each scenario, besides the waits that the scenario causes [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..=86_400))]
    timeout: Option<u32>,
    /// Keep what was said in each scenario, as DIR/<scenario>.jsonl
    #[arg(long, value_name = "DIR")]
    transcripts: Option<PathBuf>,
    #[command(flatten)]
    report: ReportOptions,
    /// The client. The command line of the reference server is appended to it
    #[arg(last = true, required_unless_present = "list", value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl Options {
    fn limit(&self, scenario: Scenario) -> Limit {
        let time = self.timeout.map_or(TIMEOUT, |seconds| Duration::from_secs(seconds.into()));
        // Who names both this scenario and a timeout has allowed for the probe. A timeout for all scenarios has not.
        let allows_for_the_probe = self.timeout.is_some() && self.scenario.contains(&scenario);
        match scenario {
            Scenario::SilentDiscover if !allows_for_the_probe => Limit { time, for_a_probe: PROBE_WAIT },
            Scenario::SlowReply => Limit { time: time + SLOW_REPLY, for_a_probe: Duration::ZERO },
            _ => Limit { time, for_a_probe: Duration::ZERO },
        }
    }
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let is_chosen = |scenario: &Scenario| options.scenario.is_empty() || options.scenario.contains(scenario);
    let chosen = Scenario::value_variants().iter().copied().filter(is_chosen);
    if options.report.list {
        return options.report.print_list(&chosen.map(Scenario::listed).collect::<Vec<_>>());
    }

    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let folder = std::path::absolute(options.transcripts.as_deref().unwrap_or(scratch.path()))?;
    fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let schemas = options.report.official_schemas()?.map(Arc::new);
    let exists = |name: &str| Scenario::value_variants().iter().any(|it| it.listed().full_name() == name);
    let mut reporter = Reporter::new(&options.report, &options.command, exists)?;
    let _supervisor = Supervisor::install()?;
    let mut runner = Runner { options, folder, schemas, runs: HashMap::new() };
    for scenario in chosen {
        reporter.add(runner.verdict(scenario)?)?;
    }
    reporter.finish()
}

/// Runs the client in each scenario at most once, though several verdicts may need that run.
struct Runner<'a> {
    options: &'a Options,
    folder: PathBuf,
    schemas: Option<Arc<OfficialSchemas>>,
    runs: HashMap<Scenario, ClientRun>,
}

impl Runner<'_> {
    /// The plain scenarios double as controls: they show which eras a client has, and that it can do the job at all.
    fn verdict(&mut self, scenario: Scenario) -> Result<Verdict> {
        let claimed = self.options.era;
        if let Some(reason) = claimed.and_then(|claimed| scenario.excluded_by(claimed)) {
            return Ok(scenario.skipped(reason));
        }
        if claimed.is_none() && scenario.protocol() != Protocol::Both {
            let plain = Scenario::plain(scenario.revision());
            let control = self.run(plain)?;
            // A client that lacks an era must still give up, and not hang.
            if let Some(reason) = control.judge.lacks_era().filter(|_| scenario != plain || !control.hung()) {
                return Ok(scenario.skipped(reason));
            }
        }

        let run = self.run(scenario)?;
        let mut findings = run.findings();
        if let Some(revision) = run.judge.revision().filter(|_| scenario.is_about_reading() && !run.did_the_job())
            && self.run(Scenario::plain(revision))?.did_the_job()
        {
            let finding = Finding::new(scenario.clause(revision), scenario.point());
            findings.insert(0, finding.received("a client that does the job on a plain server, but not on this one"));
        }
        let speaks_era = claimed.is_some() || !matches!(scenario, Scenario::Legacy | Scenario::Modern);
        Ok(self.run(scenario)?.judge.verdict(speaks_era, claimed, findings))
    }

    fn run(&mut self, scenario: Scenario) -> Result<&ClientRun> {
        Ok(match self.runs.entry(scenario) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let (client, limit) = (&self.options.command, self.options.limit(scenario));
                entry.insert(ClientRun::new(client, scenario, limit, &self.folder, self.schemas.clone())?)
            }
        })
    }
}
