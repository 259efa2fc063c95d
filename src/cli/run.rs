//! `run`: a budget around a command, and a hard end that needs no hook.

use std::{ffi::OsString, io::ErrorKind, path::Path, time::Duration};

use clap::{ArgGroup, Args};

use super::{Result, output::warn, state::State, zone::LocalZone};
use crate::{
    clock,
    hold::bounds_in_words,
    hosts::HOSTS,
    now::Now,
    platform::{self, Job},
    run::{
        End,
        environment::{FOLDER_VARIABLE, TIMER_VARIABLE},
        supervise,
    },
    store::Store,
    text::{duration, excerpt},
    timer::{Bound, Bounds, Budget, Outcome, Timer},
};

/// Exit statuses. From 124 on, they are those of `timeout`.
const TOO_EARLY: i32 = 123;
const MAXIMUM_REACHED: i32 = 124;
pub const FAILED: i32 = 125;
const CANNOT_RUN: i32 = 126;
const NOT_FOUND: i32 = 127;

const MAX_LABEL_CHARS: usize = 200;

#[derive(Args)]
#[command(group(ArgGroup::new("bound").required(true).multiple(true)))]
pub struct Flags {
    /// Hold the agent for at least this long, such as 30m
    #[arg(long, value_name = "DURATION", group = "bound", conflicts_with = "until")]
    min: Option<String>,
    /// Hold the agent until this moment, such as 21:00
    #[arg(long, value_name = "MOMENT", group = "bound")]
    until: Option<String>,
    /// Allow at most this long, such as 2h
    #[arg(long, value_name = "DURATION", group = "bound", conflicts_with = "finish_by")]
    max: Option<String>,
    /// Allow no work past this moment, such as "tomorrow 7am"
    #[arg(long, value_name = "MOMENT", group = "bound")]
    finish_by: Option<String>,
    /// How long the command may go on past the maximum, to give its answer
    #[arg(long, value_name = "DURATION", default_value = "60s")]
    grace: String,
    /// A name for the budget, shown by `timers`
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    #[command(flatten)]
    zone: LocalZone,
    /// The command and its arguments, after --
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// Returns the exit status. After an error, nothing was run.
pub fn run(flags: Flags, state: &State) -> Result<i32> {
    let mut disk = state.disk()?;
    let (timer, grace, bounds) = budget(&flags)?;
    disk.insert(timer.clone()).map_err(|error| format!("the budget cannot be stored: {}", error.cause()))?;
    warn(&format!("time budget set: {bounds}"));
    let (program, arguments) = flags.command.split_first().ok_or("there is no command to run")?;
    warn_of_daemon(Path::new(program), arguments);

    let mut command = platform::command(program);
    command.args(arguments).env(TIMER_VARIABLE, timer.id.to_string()).env(FOLDER_VARIABLE, disk.folder().root());
    let ended = Job::spawn(&mut command).map(|job| supervise(job, &timer, grace));
    let stored = disk.update(timer.id, &|timer| Ok(timer.stop(ended.as_ref().map_or(Now::read(), |end| end.at))));
    let end = match ended {
        Ok(end) => end,
        Err(error) => {
            warn(&format!("cannot run '{}': {error}", excerpt(&program.to_string_lossy())));
            return Ok(if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { CANNOT_RUN });
        }
    };
    match stored.map(|timer| timer.budget()) {
        Ok(Some(Budget::Run { first_conversation: None })) => {
            warn("no hook reported, so the agent was neither held nor warned; `timekeeper-mcp doctor` shows why")
        }
        Ok(_) if end.status == Some(0) && timer.judge(end.at).1 == Outcome::Early => {
            warn("the hook lets an agent go when it keeps trying to finish, so a minimum can be missed")
        }
        Ok(_) => {}
        Err(error) => warn(&format!("the budget's end was not stored: {}", error.cause())),
    }
    Ok(report(timer, &end))
}

/// The timer, the grace, and the bounds in words.
fn budget(flags: &Flags) -> Result<(Timer, Duration, String)> {
    let (zones, zone) = flags.zone.load()?;
    let now = Now::read();
    let blame = |flag: &str, text: &str, error: clock::Error| format!("invalid {flag}: \"{}\" {error}", excerpt(text));
    let length = |flag, text: &String| clock::time_from_now(text, &zone, now.wall).map_err(|it| blame(flag, text, it));
    let until =
        |flag, text: &String| clock::time_until(text, &zones, &zone, now.wall).map_err(|it| blame(flag, text, it));
    let min = flags.min.as_ref().map(|it| length("--min", it)).or(flags.until.as_ref().map(|it| until("--until", it)));
    let max = flags.max.as_ref().map(|it| length("--max", it));
    let max = max.or(flags.finish_by.as_ref().map(|it| until("--finish-by", it)));
    let bounds = Bounds { min: min.transpose()?.map(Bound::FromNow), max: max.transpose()?.map(Bound::FromNow) };
    // Zero is a grace in any unit, or in none.
    let is_zero = flags.grace.trim().trim_end_matches(char::is_alphabetic).trim().parse() == Ok(0_f32);
    let grace = if is_zero { Duration::ZERO } else { length("--grace", &flags.grace)? };
    let label = flags.label.clone().filter(|label| !label.is_empty());
    if label.as_ref().is_some_and(|label| label.chars().count() > MAX_LABEL_CHARS) {
        return Err(format!("--label takes at most {MAX_LABEL_CHARS} characters").into());
    }
    let timer = Budget::Run { first_conversation: None }.start(bounds, label, now)?;
    let in_words = bounds_in_words(&timer, &zone, now);
    Ok((timer, grace, in_words))
}

fn warn_of_daemon(program: &Path, arguments: &[OsString]) {
    let arguments: Vec<String> = arguments.iter().map(|word| word.to_string_lossy().into()).collect();
    let mut commands = HOSTS.iter().filter_map(|host| host.hooks.as_ref()?.command.as_ref());
    let command = commands.find(|command| program.file_stem().is_some_and(|name| name == command.program));
    command.and_then(|command| (command.obstacle)(&arguments)).inspect(|obstacle| warn(obstacle));
}

/// Says how it ended, and returns our own exit status.
fn report(timer: Timer, end: &End) -> i32 {
    let (min, max) = (duration(timer.min_seconds), duration(timer.max_seconds.unwrap_or(0)));
    let (ran, outcome) = timer.judge(end.at);
    let (status, how) = match (end.status, outcome) {
        (None, _) => (MAXIMUM_REACHED, format!("was ended, since its maximum of {max} and the grace had passed")),
        (Some(status), Outcome::Late) => {
            (MAXIMUM_REACHED, format!("exited with status {status}, past its maximum of {max}"))
        }
        (Some(0), Outcome::Early) => (TOO_EARLY, format!("succeeded, but before its minimum of {min}")),
        (Some(0), Outcome::InTime) => (0, "succeeded within its budget".into()),
        (Some(status), _) => (status, format!("failed with status {status}")),
    };
    warn(&format!("the command ran for {} and {how}", duration(ran.as_secs())));
    status
}
