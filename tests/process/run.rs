//! `run`, around shell commands.

use std::{
    fs,
    io::{BufRead, BufReader},
    os::unix::process::CommandExt,
    path::Path,
    process::Command,
};

use rustix::{
    process::{Pid, Signal, ioctl_tiocsctty, kill_process, setsid, test_kill_process},
    stdio,
};
use serde_json::Value;
use tempfile::tempdir;

use crate::{support::*, unix::open_terminal};

fn around(folder: &Path, flags: &str, script: &str) -> Command {
    let mut command = binary(&["run", "--state-dir"]);
    command.arg(folder).args(flags.split(' ')).args([
        "--",
        "/bin/sh",
        "-c",
        script,
        env!("CARGO_BIN_EXE_timekeeper-mcp"),
    ]);
    command.env("PATH", "/usr/bin:/bin");
    command
}

fn listed(folder: &Path) -> Value {
    serde_json::from_str(&run(binary(&["timers", "--all", "--json", "--state-dir"]).arg(folder), "").1).unwrap()
}

#[test]
fn the_exit_status_says_how_it_ended() {
    for (flags, script, status, words, outcome) in [
        ("--max 1h", "true", 0, "succeeded within", "in_time"),
        ("--min 1h", "true", 123, "before its minimum of 1h", "early"),
        ("--min 1h", "exit 7", 7, "failed with status 7", "early"),
        ("--max 1h", "kill -KILL $$", 137, "failed with status 137", "in_time"),
        ("--max 1s", "sleep 1; exit 3", 124, "past its maximum of 1s", "late"),
    ] {
        let folder = tempdir().unwrap();
        let (code, output, errors) = run(&mut around(folder.path(), flags, script), "");
        assert_eq!((code, &*output), (status, ""), "{errors}");
        assert!(errors.contains(words) && errors.contains("neither held nor warned"), "{errors}");
        assert_eq!(listed(folder.path())[0]["outcome"], outcome);
    }
}

#[test]
fn the_command_keeps_its_streams_and_its_hook_finds_the_budget() {
    let folder = tempdir().unwrap();
    let script =
        r#"echo "$TIMEKEEPER_TIMER $TIMEKEEPER_TIMER_DIR"; "$0" hook --state-dir "$TIMEKEEPER_TIMER_DIR/other""#;
    let stop = r#"{"hook_event_name": "Stop", "session_id": "main"}"#;
    let (_, output, errors) = run(&mut around(folder.path(), "--min 1h --label=nightly", script), stop);
    let status = listed(folder.path())[0].take();
    let variables = format!("{} {}\n", status["timer_id"].as_str().unwrap(), folder.path().display());
    assert!(output.strip_prefix(&variables).unwrap().starts_with(r#"{"decision":"block""#), "{output}");
    assert!(status["label"] == "nightly" && status["set_by"] == "user" && !errors.contains("no hook"), "{errors}");
}

#[test]
fn a_mistake_runs_nothing() {
    let folder = tempdir().unwrap();
    for (flags, cause) in [
        ("--label=x", "--min"),
        ("--min soon", "--min"),
        ("--max 30", "--max"),
        ("--min 1h --until 21:00", "--until"),
        ("--min 2h --max 1h", "maximum must come after"),
        ("--finish-by 2020-01-01T00:00:00Z", "--finish-by"),
        ("--max 1h --grace x", "--grace"),
        ("--max 1h --local-timezone Mars", "Mars"),
        ("--max 1h --what", "--what"),
    ] {
        let (code, output, errors) = run(&mut around(folder.path(), flags, "echo ran"), "");
        assert!(code == 125 && output.is_empty() && errors.contains(cause), "{flags}: {errors}");
    }
    let file = folder.path().join("file");
    fs::write(&file, "").unwrap();
    assert!(matches!(run(&mut around(&file, "--max 1h", "echo ran"), ""), (125, output, _) if output.is_empty()));
    for (program, status) in [(file, 126), (folder.path().join("missing"), 127)] {
        let mut command = binary(&["run", "--max", "1h", "--state-dir"]);
        assert_eq!(run(command.arg(folder.path()).arg("--").arg(program), "").0, status);
    }
}

#[test]
fn past_the_grace_nothing_of_the_command_is_left() {
    // Each leaves a child: when it is asked to end, when it has to be killed, and when it ends within the grace.
    let scripts = [
        "sleep 777 & echo $$ $!; wait",
        "trap '' TERM; sleep 777 & echo $$ $!; wait",
    ];
    let folder = tempdir().unwrap();
    let runs = scripts.map(|script| around(folder.path(), "--max 1s --grace 1s", script).spawn().unwrap());
    for output in runs.map(|child| child.wait_with_output().unwrap()) {
        assert_eq!(output.status.code(), Some(124));
        let processes = str::from_utf8(&output.stdout).unwrap().split_whitespace();
        let is_alive = |id: &str| test_kill_process(Pid::from_raw(id.parse().unwrap()).unwrap()).is_ok();
        assert_eq!(processes.map(is_alive).collect::<Vec<_>>(), [false, false]);
    }
}

#[test]
fn in_a_script_on_a_terminal_a_paused_command_is_still_ended() {
    let (folder, (_ours, terminal)) = (tempdir().unwrap(), open_terminal());
    let script = r#""$0" run --max 1s --grace 0 --state-dir "$1" -- /bin/sh -c 'kill -STOP $$' 2>&1; test $? = 124"#;
    let mut shell = isolated(Path::new("/bin/sh"), &["-c", script, env!("CARGO_BIN_EXE_timekeeper-mcp")]);
    // SAFETY: it only makes two system calls.
    unsafe { shell.pre_exec(|| Ok(setsid().and_then(|_| ioctl_tiocsctty(stdio::stdin()))?)) };
    assert_quiet_exit(shell.arg(folder.path()).stdin(terminal).spawn().unwrap());
}

#[test]
fn a_signal_reaches_the_command() {
    for signal in [Signal::TERM, Signal::USR1] {
        let folder = tempdir().unwrap();
        let script = "trap 'exit 42' TERM USR1; echo ready; while :; do sleep 0.05; done";
        let mut child = around(folder.path(), "--max 1m --grace 0", script).spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(42));
    }
}

#[test]
fn interactive_codex_is_told_of_its_flag() {
    let folder = tempdir().unwrap();
    for (arguments, is_told) in [(&[][..], true), (&["--no-daemon"], false), (&["exec", "go"], false)] {
        let mut command = binary(&["run", "--max", "1h", "--state-dir"]);
        // There is no such program.
        command.arg(folder.path()).arg("--").arg(folder.path().join("codex")).args(arguments);
        assert_eq!(run(&mut command, "").2.contains("needs --no-daemon"), is_told);
    }
}
