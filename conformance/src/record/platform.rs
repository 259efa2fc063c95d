//! Makes the recorder stand in for the server's process, as far as each system allows.

use std::io;
use std::process::{Child, Command, ExitStatus};

/// Starts the server so that a signal to the recorder reaches it. `on_signal` is called before each is passed on.
#[cfg(unix)]
pub fn spawn_tied(mut command: Command, on_signal: impl Fn(i32) + Send + 'static) -> io::Result<Child> {
    use rustix::process::{Pid, Signal, kill_process};

    // SIGKILL cannot be caught and passed on, so ask Linux to kill the server when the recorder dies.
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call, and neither allocates nor locks.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(&mut command, || {
            Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?)
        });
    }
    let mut signals =
        signal_hook::iterator::Signals::new([Signal::HUP, Signal::INT, Signal::TERM].map(Signal::as_raw))?;
    let child = command.spawn()?;
    let pid = Pid::from_child(&child);
    std::thread::spawn(move || {
        for signal in signals.forever().filter_map(Signal::from_named_raw) {
            on_signal(signal.as_raw());
            // This fails only when the server has already ended.
            let _ = kill_process(pid, signal);
        }
    });
    Ok(child)
}

#[cfg(not(unix))]
pub fn spawn_tied(mut command: Command, _: impl Fn(i32)) -> io::Result<Child> {
    command.spawn()
}

/// The status as a shell gives it: 128 plus the signal, if one ended the process.
pub fn shell_status(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status.code().and_then(|code| code.try_into().ok()).unwrap_or(u8::MAX)
}
