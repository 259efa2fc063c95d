//! The harness's subcommands.

use clap::Parser;

use crate::{client, record, server};

/// Judges MCP stdio servers and clients, and records what they say
#[derive(Parser)]
#[command(version)]
pub enum Command {
    /// Judge a server: timekeeper-conformance server -- COMMAND...
    Server(server::Options),
    /// Judge a client: timekeeper-conformance client -- COMMAND...
    Client(client::Options),
    /// Be the reference server of one client scenario, for a host that launches its own servers
    Serve(client::serve::Options),
    /// Play the client's side of a transcript to a server: timekeeper-conformance replay TRANSCRIPT -- COMMAND...
    Replay(server::replay::Options),
    /// Stand between a host and a server, and write down both directions
    Record(record::Options),
}
