//! The streams and signals that only Unix has.

use std::{
    fs::File,
    io::{self, Write},
    os::{fd::OwnedFd, unix::net::UnixStream},
    time::Duration,
};

use rustix::{
    fs::{Mode, OFlags, fcntl_getfl},
    process::{Pid, Signal, kill_process},
    pty,
};

use crate::support::*;

/// Our end, and the terminal that a program sees.
pub fn open_terminal() -> (File, OwnedFd) {
    let ours = pty::openpt(pty::OpenptFlags::RDWR | pty::OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&ours).and_then(|()| pty::unlockpt(&ours)).unwrap();
    let name = pty::ptsname(&ours, []).unwrap();
    (ours.into(), rustix::fs::open(name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty()).unwrap())
}

#[test]
fn a_socket_serves_as_pipes_do() {
    let (ours, theirs) = UnixStream::pair().unwrap();
    let child =
        binary(&[]).stdin(OwnedFd::from(theirs.try_clone().unwrap())).stdout(OwnedFd::from(theirs)).spawn().unwrap();
    assert_pongs(&ours, &ours);
    drop(ours);
    assert_quiet_exit(child);
}

#[test]
fn a_terminal_gets_a_hint_and_stays_blocking() {
    let (ours, terminal) = open_terminal();
    let mut child = binary(&[]).stdin(terminal.try_clone().unwrap()).spawn().unwrap();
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
