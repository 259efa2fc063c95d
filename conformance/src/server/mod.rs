//! `timekeeper-conformance server`: runs cases against any MCP stdio server.

pub mod case;
mod catalog;
mod connection;
mod declared;
mod failure;
mod features;
mod judge;
mod lint;
mod pattern;
pub mod replay;
mod runner;
mod session;
mod shapes;
mod step;
mod table;
mod target;
mod timers;
mod tool_result;
mod tool_schema;
pub mod under_test;
mod unsolicited;

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use regex::Regex;

use self::case::Suite;
use self::catalog::Run;
use self::features::Features;
use self::judge::Judge;
use self::step::TryTool;
use self::under_test::{ServerUnderTest, Timeouts};
use crate::process::Supervisor;
use crate::report::{Listed, ReportOptions, Reporter};
use crate::verdict::Outcome;

#[derive(Debug, clap::Args)]
pub struct Options {
    /// Run only these suites [default: all]
    #[arg(long, value_delimiter = ',')]
    suite: Vec<Suite>,
    /// Run only the cases whose name, as --list shows it, matches
    #[arg(long, value_name = "REGEX")]
    only: Option<Regex>,
    /// Run the cases in this file instead of the built-in ones; may be repeated
    #[arg(long, value_name = "FILE")]
    cases: Vec<PathBuf>,
    /// Also call this tool with these arguments in each era, and check its result; may be repeated
    #[arg(long, value_name = "NAME=JSON")]
    call: Vec<TryTool>,
    #[command(flatten)]
    timeouts: Timeouts,
    /// COMMAND is no wrapper: also judge signals, the environment, stderr and closed or unread output
    #[arg(long)]
    direct: bool,
    /// Also run the cases that make 100,000 calls
    #[arg(long)]
    slow: bool,
    /// COMMAND is a whole port: fail if it lacks an era or a tool, whose cases are otherwise only skipped
    #[arg(long)]
    complete: bool,
    #[command(flatten)]
    report: ReportOptions,
    /// The server, with its arguments
    #[arg(last = true, required_unless_present = "list")]
    command: Vec<OsString>,
}

impl Options {
    fn chooses(&self, check: &Listed) -> bool {
        let name = check.full_name();
        let is_in_suite = self.suite.is_empty() || self.suite.iter().any(|chosen| chosen.name() == check.suite);
        (is_in_suite || name.starts_with(catalog::CALLS)) && self.only.as_ref().is_none_or(|only| only.is_match(&name))
    }
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let (built_in, own) = (catalog::built_in()?, catalog::load(&options.cases)?);
    let names: HashSet<_> =
        built_in.iter().chain(&own).map(Run::listed).chain([Features::listed()]).map(|it| it.full_name()).collect();
    let mut runs = if options.cases.is_empty() { built_in } else { own };
    runs.extend(catalog::calls(&options.call));
    runs.sort_by_key(|run| run.suite);
    runs.retain(|run| options.chooses(&run.listed()));
    let opening = Some(Features::listed()).filter(|opening| options.cases.is_empty() && options.chooses(opening));
    ensure!(opening.is_some() || !runs.is_empty(), "no case is chosen; --list shows their names");
    if options.report.list {
        return options.report.print_list(&opening.into_iter().chain(runs.iter().map(Run::listed)).collect::<Vec<_>>());
    }

    let mut server = ServerUnderTest {
        command: options.command.clone(),
        timeouts: options.timeouts,
        schemas: None,
        direct: options.direct,
        slow: options.slow,
    };
    let schemas = options.report.official_schemas()?;
    // A list may name a call that only another run makes.
    let exists = |name: &str| names.contains(name) || name.starts_with(catalog::CALLS);
    let mut reporter = Reporter::new(&options.report, &options.command, exists)?;
    let _supervisor = Supervisor::install()?;
    // Taken without the schemas, so that one invalid reply fails its cases and hides no era.
    let features = Features::detect(&server)?;
    server.schemas = schemas;
    check_called_tools(&options.call, &features)?;
    let verdict = features.verdict(options.complete);
    if !features.speaks_an_era() {
        reporter.add_fatal(verdict)?;
        return reporter.finish();
    }
    if opening.is_some() || verdict.outcome != Outcome::Passed {
        reporter.add(verdict)?;
    }
    Judge { server: &server, features: &features }.judge_all(&runs, &mut reporter)?;
    reporter.finish()
}

/// A `--call` of a tool that the server lacks is likely misspelt, and must not pass by being skipped.
fn check_called_tools(calls: &[TryTool], features: &Features) -> Result<()> {
    for TryTool { tool, .. } in calls.iter().filter(|_| features.knows_all_tools()) {
        let mut names: Vec<_> = features.tools.keys().collect();
        names.sort();
        ensure!(names.contains(&tool), "--call {tool}: the server has no such tool; it lists {names:?}");
    }
    Ok(())
}
