//! A command and all that it starts. It stays in our process group, so that a terminal treats the two as one job.

use std::{
    io,
    os::unix::process::ExitStatusExt,
    process::{Command, ExitStatus},
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use rustix::{
    process::{Pid, Signal, WaitOptions, getpgrp, getpid, kill_process, wait},
    stdio,
    termios::{OptionalActions, Termios, tcgetattr, tcgetpgrp, tcsetattr},
};
use signal_hook::{
    consts::signal::*,
    iterator::{SignalsInfo, exfiltrator::WithRawSiginfo},
};

use super::descendants::Descendants;

const PASSED_ON: [i32; 10] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGTSTP, SIGCONT, SIGWINCH];
/// A terminal sends these to the whole job. A second Ctrl-C would end many a host.
const FROM_TERMINAL: [i32; 4] = [SIGINT, SIGQUIT, SIGTSTP, SIGWINCH];

pub struct Job {
    command: Pid,
    status: Option<ExitStatus>,
    descendants: Descendants,
    /// Each signal's number, and whether a process may have sent it rather than the terminal.
    signals: Receiver<(i32, bool)>,
    is_asked_to_pause: bool,
    terminal_mode: Option<Termios>,
}

impl Job {
    pub fn spawn(command: &mut Command) -> io::Result<Job> {
        // A signal that is ignored, as under `nohup`, stays so for the command only if we do not catch it.
        let caught = PASSED_ON.into_iter().filter(|&signal| !is_ignored(signal)).chain([SIGCHLD]);
        let mut arrivals = SignalsInfo::<WithRawSiginfo>::new(caught)?;
        let (sender, signals) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            // Only Linux marks what the kernel sends.
            let is_from_process = |code| cfg!(target_os = "linux") && code <= 0;
            arrivals.forever().try_for_each(|it| sender.send((it.si_signo, is_from_process(it.si_code))))
        })?;
        let (descendants, terminal_mode) = (Descendants::from_now_on(), tcgetattr(stdio::stdin()).ok());
        let command = Pid::from_child(&command.spawn()?);
        Ok(Job { command, status: None, descendants, signals, is_asked_to_pause: false, terminal_mode })
    }

    /// Passes signals on for up to `time`. Returns the command's status, as a shell gives it, once it has ended.
    pub fn wait(&mut self, time: Duration) -> Option<i32> {
        if let Ok((signal, is_from_process)) = self.signals.recv_timeout(time) {
            self.pass_on(signal, is_from_process);
        }
        // Orphans of the command are ours to reap too.
        while let Ok(Some((child, status))) = wait(WaitOptions::NOHANG | WaitOptions::UNTRACED) {
            match child == self.command {
                true if status.stopped() => self.pause_with_command(),
                true => self.status = Some(ExitStatus::from_raw(status.as_raw())),
                false => {}
            }
        }
        self.status.map(|status| status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)))
    }

    /// Asks the command to end.
    pub fn terminate(&mut self) {
        // Where orphans do not come to us, they can be found only while their parents live.
        self.descendants.alive();
        [Signal::TERM, Signal::CONT].into_iter().for_each(|signal| self.signal_command(signal));
    }

    /// Asks what the command left behind to end.
    pub fn terminate_rest(&mut self) {
        self.descendants.alive().into_iter().for_each(|process| _ = kill_process(process, Signal::TERM));
    }

    pub fn is_gone(&mut self) -> bool {
        self.status.is_some() && self.descendants.alive().is_empty()
    }

    pub fn kill(&mut self) {
        self.signal_command(Signal::KILL);
        self.descendants.alive().into_iter().for_each(|process| _ = kill_process(process, Signal::KILL));
        // A host that is killed leaves its terminal raw.
        if let Some(mode) = self.terminal_mode.as_ref().filter(|_| is_in_foreground()) {
            _ = tcsetattr(stdio::stdin(), OptionalActions::Now, mode);
        }
    }

    fn pass_on(&mut self, signal: i32, is_from_process: bool) {
        self.is_asked_to_pause = signal == SIGTSTP || (self.is_asked_to_pause && signal != SIGCONT);
        let has_arrived = FROM_TERMINAL.contains(&signal) && !is_from_process && is_in_foreground();
        if let Some(signal) = Signal::from_named_raw(signal).filter(|_| signal != SIGCHLD && !has_arrived) {
            self.signal_command(signal);
        }
    }

    /// Gives the terminal back to a shell that started us as a job. Otherwise we stay awake, to end the command in time.
    fn pause_with_command(&mut self) {
        if self.is_asked_to_pause || (is_in_foreground() && getpgrp() == getpid()) {
            // A request that is still on its way must not pause the command again when it resumes.
            while let Ok((signal, is_from_process)) = self.signals.recv_timeout(Duration::from_millis(20)) {
                self.pass_on(signal, is_from_process);
            }
            _ = kill_process(getpid(), Signal::STOP);
        }
    }

    fn signal_command(&self, signal: Signal) {
        // Once it is reaped, its id may be another's.
        if self.status.is_none() {
            _ = kill_process(self.command, signal);
        }
    }
}

fn is_in_foreground() -> bool {
    std::fs::File::open("/dev/tty").is_ok_and(|terminal| tcgetpgrp(terminal) == Ok(getpgrp()))
}

fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills in the current one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
