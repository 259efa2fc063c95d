//! Wiring: from the command line and the machine to each command.

mod arguments;
mod serve;

use std::{
    env,
    io::{self, Read, Write},
    path::{self, PathBuf},
    process::ExitCode,
};

use clap::{CommandFactory, Parser};

use self::arguments::{Arguments, Command, TimerAction};
use crate::{
    clock::Database,
    host::{event::Event, hook, setup, timers::draw},
    json,
    now::Now,
    platform,
    text::{excerpt, printable},
    timer::{self, Disk, Store, folder::Folder},
};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const MAX_HOOK_PAYLOAD_BYTES: u64 = 256 << 20;

/// Never exits with 2, clap's usual status for a usage error: hosts take that from a hook as a block.
pub fn main() -> ExitCode {
    let outcome = match Arguments::try_parse() {
        Ok(arguments) => run(arguments),
        Err(help) if !help.use_stderr() => print(&help.to_string()),
        Err(error) => Err(usage_error(&error).into()),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    warn(&error.to_string());
    let lenient = Arguments::command().ignore_errors(true).try_get_matches();
    if lenient.is_ok_and(|matches| matches.subcommand_name() == Some("hook")) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

fn run(Arguments { serve, persist, state_dir, version, command }: Arguments) -> Result {
    let persist = persist || state_dir.is_some();
    match command {
        _ if version => print(&format!(
            "timekeeper-mcp {} (tz database {})\n",
            env!("CARGO_PKG_VERSION"),
            Database::newest().release()
        )),
        None => serve::run(serve, persist.then(|| stored_timers(state_dir)).transpose()?),
        Some(_) if serve.has_any() => {
            Err("of the server's flags, only --state-dir and --persist go with a command".into())
        }
        Some(Command::Setup { host, enforce }) => {
            let folder = (enforce || persist).then(|| state_folder(state_dir)).transpose()?;
            print(&setup::instructions(host, &env::current_exe()?, folder.as_deref(), enforce)?)
        }
        Some(Command::Hook) => answer_hook(state_dir),
        Some(Command::Timers { json, action: None }) => show_timers(&stored_timers(state_dir)?, json),
        Some(Command::Timers { json, action: Some(TimerAction::Stop { id }) }) => {
            stop_timer(&mut stored_timers(state_dir)?, &id, json)
        }
    }
}

fn answer_hook(state_dir: Option<PathBuf>) -> Result {
    let mut payload = Vec::new();
    if io::stdin().take(MAX_HOOK_PAYLOAD_BYTES + 1).read_to_end(&mut payload)? as u64 > MAX_HOOK_PAYLOAD_BYTES {
        return Err(format!("the hook's input is over its limit of {} MiB", MAX_HOOK_PAYLOAD_BYTES >> 20).into());
    }
    let event =
        Event::parse(&payload).map_err(|error| format!("not a hook's input: {}", excerpt(&error.to_string())))?;
    let Some(event) = event else { return Ok(()) };
    match hook::react(&event, &stored_timers(state_dir)?, Now::read())? {
        Some(reply) => print_json(&reply),
        None => Ok(()),
    }
}

fn show_timers(timers: &Disk, as_json: bool) -> Result {
    let now = Now::read();
    let (running, errors) = timers.all_running(now)?;
    errors.iter().for_each(|error| warn(&error.to_string()));
    if as_json {
        let statuses: Vec<_> = running.iter().map(|record| record.timer.status(now)).collect();
        print_json(&statuses)
    } else if running.is_empty() {
        let folder: String = printable(&timers.folder().root().to_string_lossy()).collect();
        print(&format!("No timer is running in {folder}\nOnly a server with --persist or --state-dir stores timers.\n"))
    } else {
        let columns = columns();
        let drawn = running.iter().map(|record| draw(&record.timer.status(now), Some(&record.directory), columns));
        print(&drawn.collect::<Vec<_>>().join("\n"))
    }
}

fn stop_timer(timers: &mut Disk, id: &str, as_json: bool) -> Result {
    let id = timer::parse_id(id.trim())
        .ok_or_else(|| format!("'{}' is no timer id; `timekeeper-mcp timers` shows them", excerpt(id)))?;
    let now = Now::read();
    let status = match timers.update(id, &|timer| Ok(timer.stop(now))) {
        Err(timer::Error::Unknown(_)) => {
            Err(format!("there is no timer {id} in {}", timers.folder().root().display()))?
        }
        stopped => stopped?.status(now),
    };
    if as_json { print_json(&[status]) } else { print(&draw(&status, None, columns())) }
}

fn state_folder(chosen: Option<PathBuf>) -> Result<PathBuf> {
    let folder = chosen.or_else(|| Some(platform::state_home()?.join("timekeeper-mcp")));
    Ok(path::absolute(folder.ok_or("there is no home folder to keep timers in; give --state-dir")?)?)
}

fn stored_timers(state_dir: Option<PathBuf>) -> Result<Disk> {
    Ok(Disk::new(Folder::new(state_folder(state_dir)?), &env::current_dir().unwrap_or_default()))
}

fn columns() -> usize {
    terminal_size::terminal_size().map_or(80, |(width, _)| width.0.into())
}

/// The first paragraph of clap's message, on one line.
fn usage_error(error: &clap::Error) -> String {
    let text = error.to_string();
    let cause: Vec<&str> = text.lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
    format!("{} (see --help)", cause.join(" ").trim_start_matches("error: "))
}

fn print_json(value: &impl serde::Serialize) -> Result {
    print(&(json::printable(&serde_json::to_string(value)?) + "\n"))
}

/// A reader that has gone, such as `head`, is no error.
fn print(text: &str) -> Result {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// One line on stderr. `eprintln!` would panic when that is closed.
fn warn(message: &str) {
    _ = io::stderr().write_all(format!("timekeeper-mcp: {}\n", printable(message).collect::<String>()).as_bytes());
}
