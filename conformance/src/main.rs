//! Chooses the subcommand.

use std::process::ExitCode;

use clap::Parser;
use timekeeper_conformance::{report, server};

/// Judges MCP stdio servers and clients, and records what they say
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Judge a server: timekeeper-conformance server -- COMMAND...
    Server(server::Options),
}

fn main() -> ExitCode {
    report::exit_code(match Command::parse() {
        Command::Server(options) => server::run(&options),
    })
}
