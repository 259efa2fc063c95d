//! `record`: stands between a host and a server, and writes down all that passes.

mod platform;

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{ExitCode, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;

use anyhow::{Context, Result};

use crate::process;
use crate::transcript::{Event, Side, Writer, for_each_chunk};

#[derive(Debug, clap::Args)]
pub struct Options {
    /// The name and version of the client, to keep in the transcript
    #[arg(long, value_name = "TEXT")]
    client: Option<String>,
    /// The transcript. Each launch appends to it
    file: PathBuf,
    /// The server
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let words = options.command.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let log = Log(Arc::new(Mutex::new(Some(Writer::start(&options.file, options.client.clone(), words)?))));

    let mut command = process::command(&options.command)?;
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let signals = log.clone();
    let mut server = platform::spawn_tied(command, move |number| signals.event(Event::Signal { number }))
        .with_context(|| format!("cannot start {:?}", options.command[0]))?;
    let (to_server, from_server) = server.stdin.take().zip(server.stdout.take()).context("the server has no pipes")?;

    let requests = log.clone();
    thread::spawn(move || requests.relay(Side::Client, io::stdin(), to_server));
    // As a host would, this reads on after the server exits: a wrapper may leave the work to a child.
    log.relay(Side::Server, from_server, io::stdout());

    let status = platform::shell_status(server.wait()?);
    log.event(Event::Exit { status });
    Ok(status.into())
}

/// Holds the transcript. If a write fails, it is dropped, and the conversation goes on unrecorded.
#[derive(Clone)]
struct Log(Arc<Mutex<Option<Writer>>>);

impl Log {
    fn write(&self, write: impl FnOnce(&mut Writer) -> io::Result<()>) {
        let Ok(mut writer) = self.0.lock() else { return };
        if let Some(Err(error)) = writer.as_mut().map(write) {
            let _ = writeln!(io::stderr(), "warning: the transcript ends here: {error}");
            *writer = None;
        }
    }

    fn event(&self, event: Event) {
        self.write(|writer| writer.append([event]));
    }

    /// Writes each chunk down before passing it on, so a kill loses nothing that the other side saw.
    fn relay(&self, from: Side, input: impl Read, mut output: impl Write) {
        let relayed = for_each_chunk(input, |chunk| {
            self.write(|writer| writer.data(from, chunk));
            output.write_all(chunk)?;
            output.flush()
        });
        if relayed.is_ok() {
            self.event(Event::Closed { from });
        }
    }
}
