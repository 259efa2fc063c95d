//! `timekeeper-conformance replay`: plays a recorded client to any server, and compares the kinds of reply.

pub mod player;
pub mod recording;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use self::player::{Answer, Exchange, PAGE, Player};
use self::recording::{Launch, Recorded, ReplyKind};
use super::under_test::{ServerUnderTest, Timeouts};
use crate::jsonrpc::Kind;
use crate::process::Supervisor;
use crate::report::{Listed, ReportOptions, Reporter};
use crate::verdict::{Clause, Finding, Verdict};

#[derive(Debug, clap::Args)]
pub struct Options {
    /// A file that `record` wrote
    transcript: PathBuf,
    #[command(flatten)]
    timeouts: Timeouts,
    #[command(flatten)]
    report: ReportOptions,
    /// The server, with its arguments
    #[arg(last = true, required_unless_present = "list")]
    command: Vec<OsString>,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let path = options.transcript.display();
    let launches = recording::read(&options.transcript).with_context(|| format!("cannot replay {path}"))?;
    let all_checks: Vec<_> = launches.iter().zip(1..).flat_map(|(launch, number)| checks(launch, number)).collect();
    ensure!(!all_checks.is_empty(), "cannot replay {path}: it has no request of a client");
    if options.report.list {
        return options.report.print_list(&all_checks);
    }

    let server = ServerUnderTest {
        command: options.command.clone(),
        timeouts: options.timeouts,
        schemas: options.report.official_schemas()?,
        ..ServerUnderTest::default()
    };
    let exists = |name: &str| all_checks.iter().any(|check| check.full_name() == name);
    let mut reporter = Reporter::new(&options.report, &options.command, exists)?;
    let _supervisor = Supervisor::install()?;
    let mut player = Player::default();
    for (launch, number) in launches.iter().zip(1..) {
        let exchanges = player.play(&server, launch)?;
        // If expected failures could excuse a server that never replies, any server would pass.
        let has_replied = exchanges.iter().any(|exchange| matches!(exchange.answer, Answer::Reply(_)));
        let add = if has_replied { Reporter::add } else { Reporter::add_fatal };
        let requests = launch.messages().zip(exchanges).filter(|(recorded, _)| is_request(recorded));
        for (check, (recorded, exchange)) in checks(launch, number).zip(requests) {
            add(&mut reporter, verdict(&check, recorded, exchange))?;
        }
    }
    Ok(reporter.finish()?.exit_code())
}

fn is_request(recorded: &Recorded) -> bool {
    recorded.message.kind == Kind::Request
}

/// One for each request, named as in `launch-1/3-start_timer`.
fn checks(launch: &Launch, launch_number: usize) -> impl Iterator<Item = Listed> {
    launch.messages().filter(|recorded| is_request(recorded)).zip(1..).map(move |(recorded, number): (_, usize)| {
        let method = recorded.message.method().unwrap_or_default();
        let tool = recorded.message.value["params"]["name"].as_str().filter(|_| method == "tools/call");
        let point = match &recorded.reply {
            Some(reply) => format!("{method} gets {}, as was recorded.", ReplyKind::of(reply)),
            None => format!("{method} gets a reply."),
        };
        let name = format!("launch-{launch_number}/{number}-{}", tool.unwrap_or(method));
        Listed { suite: "replay".into(), name, point, clause: Clause::rule(PAGE) }
    })
}

fn verdict(Listed { suite, name, point, clause }: &Listed, recorded: &Recorded, exchange: Exchange) -> Verdict {
    let finding = match exchange.answer {
        Answer::NotAwaited(reason) => return Verdict::skipped(suite, name, point, reason),
        Answer::Fault(finding) => Some(finding),
        Answer::Reply(live) => {
            let other = recorded.reply.as_ref().filter(|reply| ReplyKind::of(reply) != ReplyKind::of(&live));
            other.map(|reply| {
                let expected = format!("{}, like {reply}", ReplyKind::of(reply));
                Finding::new(clause.clone(), expected).sent(&exchange.request).received(&live)
            })
        }
    };
    Verdict::judged(suite, name, point, finding.into_iter().collect())
}
