//! Chooses the subcommand.

use std::process::ExitCode;

use clap::Parser;
use timekeeper_conformance::{cli::Command, client, record, report, server};

fn main() -> ExitCode {
    report::exit_code(match Command::parse() {
        Command::Server(options) => server::run(&options),
        Command::Client(options) => client::run(&options),
        Command::Serve(options) => client::serve::run(&options),
        Command::Replay(options) => server::replay::run(&options),
        Command::Record(options) => record::run(&options),
    })
}
