//! `client` and `serve`, end to end.

mod command;
mod faulty;
mod scenarios;
mod serve;
mod test_client;

use assert_cmd::Command;
use timekeeper_conformance::report::Report;

fn harness() -> Command {
    Command::new(env!("CARGO_BIN_EXE_timekeeper-conformance"))
}

/// `client`, on the test client, which speaks `era` and has `fault`.
fn client(era: &str, fault: &str, flags: &[&str]) -> Command {
    let mut command = harness();
    command.env("ERA", era).env("FAULT", fault).env("RUST_BACKTRACE", "0");
    command.arg("client").args(flags).arg("--").args(test_client::command());
    command
}

/// The report, and the exit status.
fn judge(era: &str, fault: &str, flags: &[&str]) -> (Report, i32) {
    let output = client(era, fault, &[&["--json"], flags].concat()).output().unwrap();
    let report = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("no report: {output:?}"));
    (report, output.status.code().unwrap())
}
