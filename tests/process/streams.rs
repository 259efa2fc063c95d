use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Write},
    os::{fd::OwnedFd, unix::net::UnixStream},
    process::{Child, Stdio},
    time::Duration,
};

use rustix::{
    fs::{Mode, OFlags, fcntl_getfl},
    process::{Pid, Signal, kill_process},
    pty,
};
use serde_json::json;

use crate::support::*;

fn assert_pongs(mut input: impl Write, output: impl Read) {
    input.write_all(PING.as_bytes()).unwrap();
    assert_eq!(BufReader::new(output).lines().next().unwrap().unwrap(), PONG.trim_end());
}

fn serving() -> Child {
    let mut child = binary(&[]).spawn().unwrap();
    assert_pongs(child.stdin.as_mut().unwrap(), child.stdout.as_mut().unwrap());
    child
}

#[test]
fn ten_thousand_piped_calls_get_ten_thousand_replies() {
    let calls = call_line("get_current_time", json!({"timezone": "Asia/Tokyo"})).repeat(10_000);
    let (status, output, errors) = run(&mut binary(&[]), calls.trim_end());
    assert_eq!((status, output.lines().filter(|reply| reply.contains("+09:00")).count(), &*errors), (0, 10_000, ""));
}

#[test]
fn serving_goes_on_after_a_bad_or_a_long_line() {
    let input = [b"\xff\r\n\r\n".as_slice(), &vec![b'x'; 9 << 20], b"\n", PING.as_bytes()].concat();
    let (status, output, _) = run(&mut binary(&[]), input);
    let replies: Vec<&str> = output.lines().collect();
    assert!(
        status == 0
            && matches!(replies[..], [a, b, c] if a.contains("-32700") && b.contains("4 MiB") && c == PONG.trim_end())
    );
}

#[test]
fn files_and_sockets_serve_as_pipes_do() {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("in"), folder.path().join("out"));
    fs::write(&input, PING.repeat(5000)).unwrap();
    assert_quiet_exit(
        binary(&[]).stdin(File::open(input).unwrap()).stdout(File::create(&output).unwrap()).spawn().unwrap(),
    );
    assert_eq!(fs::read_to_string(output).unwrap(), PONG.repeat(5000));
    assert_quiet_exit(binary(&[]).stdin(Stdio::null()).stdout(Stdio::null()).spawn().unwrap());

    let (ours, theirs) = UnixStream::pair().unwrap();
    let child =
        binary(&[]).stdin(OwnedFd::from(theirs.try_clone().unwrap())).stdout(OwnedFd::from(theirs)).spawn().unwrap();
    assert_pongs(&ours, &ours);
    drop(ours);
    assert_quiet_exit(child);
}

#[test]
fn a_terminal_gets_a_hint_and_stays_blocking() {
    let ours = pty::openpt(pty::OpenptFlags::RDWR | pty::OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&ours).and_then(|()| pty::unlockpt(&ours)).unwrap();
    let name = pty::ptsname(&ours, []).unwrap();
    let terminal = rustix::fs::open(name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty()).unwrap();
    let (mut child, ours) = (binary(&[]).stdin(terminal.try_clone().unwrap()).spawn().unwrap(), File::from(ours));
    assert_pongs(&ours, child.stdout.as_mut().unwrap());
    assert!(!fcntl_getfl(&terminal).unwrap().contains(OFlags::NONBLOCK));

    let hint = child.stderr.take().unwrap();
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_quiet_exit(child);
    let hint = io::read_to_string(hint).unwrap();
    assert!(hint.lines().count() == 1 && hint.contains("host"), "{hint}");
}

#[test]
fn a_signal_ends_it_quietly_and_leaves_the_pipe_as_it_was() {
    for signal in [Signal::INT, Signal::TERM] {
        let (theirs, ours) = io::pipe().unwrap();
        let mut child = binary(&[]).stdin(theirs.try_clone().unwrap()).spawn().unwrap();
        assert_pongs(&ours, child.stdout.as_mut().unwrap());
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_quiet_exit(child);
        assert!(!fcntl_getfl(theirs).unwrap().contains(OFlags::NONBLOCK));
    }
}

#[test]
fn a_closed_stdout_ends_it_even_when_idle() {
    let mut child = serving();
    drop(child.stdout.take());
    assert_quiet_exit(child);
}

#[test]
fn it_stops_reading_when_the_client_does_and_still_hears_a_signal() {
    let (mut ours, theirs) = UnixStream::pair().unwrap();
    let mut child = binary(&[]).stdin(OwnedFd::from(theirs)).spawn().unwrap();
    assert_pongs(&ours, child.stdout.as_mut().unwrap());
    ours.set_write_timeout(Some(Duration::from_millis(300))).unwrap();
    let stalled = ours.write_all(PING.repeat(200_000).as_bytes());
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert_quiet_exit(child);
    assert_eq!(stalled.unwrap_err().kind(), io::ErrorKind::WouldBlock);
}
