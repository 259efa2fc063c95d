//! Puts the server together from its flags, and runs it.

use std::{
    io::{self, IsTerminal},
    thread::{self, JoinHandle},
};

use clap::Args;
use jiff::Timestamp;

use super::{Result, output::warn, zone::LocalZone};
use crate::{
    clock::moment,
    mcp::{
        era::Protocol,
        server::Server,
        stdio::{self, End},
    },
    now::Now,
    store::{Disk, Memory, Store, cleanup},
    tools::{Selection, Toolbox},
};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    pub zone: LocalZone,
    /// Offer only these: a comma list of tool names and the groups timer and clock
    #[arg(long, value_name = "LIST")]
    pub tools: Option<Selection>,
    /// Ignore an argument that the host adds to tool calls; may be repeated
    #[arg(long = "ignore-argument", value_name = "NAME")]
    pub ignored_arguments: Vec<String>,
    /// Speak only one era of MCP
    #[arg(long, value_name = "ERA", default_value = "both")]
    pub protocol: Protocol,
    /// Freeze the wall clock at an RFC 3339 instant, for tests; timers keep running
    #[arg(long, value_name = "INSTANT", value_parser = instant)]
    pub now: Option<Timestamp>,
}

impl Flags {
    pub fn has_any(&self) -> bool {
        let Flags { zone, tools, ignored_arguments, protocol, now } = self;
        zone.local_timezone.is_some()
            || tools.is_some()
            || !ignored_arguments.is_empty()
            || *protocol != Protocol::Both
            || now.is_some()
    }
}

pub fn instant(text: &str) -> Result<Timestamp, &'static str> {
    moment::instant(text).ok_or("expected an RFC 3339 instant, such as 2026-12-25T17:00:00Z")
}

pub fn run(flags: Flags, stored: Option<Disk>) -> Result {
    let (zones, local_zone) = flags.zone.load()?;
    if let Some(instant) = flags.now {
        warn(&format!("the wall clock is frozen at {instant}; timers keep running"));
    }
    if io::stdin().is_terminal() {
        warn("an MCP host is meant to launch this program, and it now waits for one; see --help, or press Ctrl-C");
    }

    let sweep = stored.as_ref().and_then(sweep_if_due);
    let timers: Box<dyn Store> = match stored {
        Some(disk) => Box::new(disk),
        None => Box::new(Memory::default()),
    };
    let toolbox = Toolbox {
        offered: flags.tools.unwrap_or_default(),
        zones,
        local_zone,
        frozen: flags.now,
        timers,
        ignored_arguments: flags.ignored_arguments,
    };
    if stdio::serve(&mut Server::new(flags.protocol, toolbox))? == End::OfInput {
        sweep.map(JoinHandle::join);
    }
    Ok(())
}

/// On a thread of its own, since it reads every record and some hosts do not wait for a slow start.
fn sweep_if_due(timers: &Disk) -> Option<JoinHandle<()>> {
    let now = Now::read();
    let timers = cleanup::is_due(timers, now).then(|| timers.clone())?;
    let sweep = move || {
        if let Err(error) = cleanup::sweep(&timers, now) {
            warn(&format!("old timers were not cleaned up: {error}"));
        }
    };
    thread::Builder::new().spawn(sweep).ok()
}
