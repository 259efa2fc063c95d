//! All that differs between operating systems.

use std::io;
use std::process::Command;

use process_wrap::std::{ChildWrapper, CommandWrap};
use schemars::JsonSchema;
use serde::Deserialize;

pub const HAS_SIGNALS: bool = cfg!(unix);

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub enum Signal {
    #[serde(rename = "SIGINT")]
    Interrupt,
    #[serde(rename = "SIGTERM")]
    Terminate,
}

pub fn spawn_tree(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::std::JobObject);
    command.spawn()
}

#[cfg(unix)]
pub fn signal(tree: &dyn ChildWrapper, signal: Signal) {
    let signal = match signal {
        Signal::Interrupt => rustix::process::Signal::INT,
        Signal::Terminate => rustix::process::Signal::TERM,
    };
    // This fails only if the processes have already ended, which their exit status will show.
    let _ = tree.signal(signal.as_raw());
}

#[cfg(not(unix))]
pub fn signal(_: &dyn ChildWrapper, _: Signal) {}

#[cfg(unix)]
pub fn on_interrupt(handler: fn()) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGTERM])?;
    std::thread::spawn(move || signals.forever().for_each(|_| handler()));
    Ok(())
}

#[cfg(windows)]
pub use ctrlc::set_handler as on_interrupt;
pub use orphans::{adopt_orphans, end_orphans};

/// A descendant can leave its process group. Linux hands it to us when its parent ends.
#[cfg(target_os = "linux")]
mod orphans {
    use std::fs;

    use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, set_child_subreaper, waitpid};

    pub fn adopt_orphans() {
        // Where a sandbox refuses this, process groups still end all the rest.
        let _ = set_child_subreaper(Some(getpid()));
    }

    pub fn end_orphans() {
        // Killing a child makes its own children ours, so repeat until none is left.
        while children().into_iter().filter(|&child| end(child)).count() > 0 {}
    }

    fn end(child: Pid) -> bool {
        kill_process(child, Signal::KILL).is_ok() && waitpid(Some(child), WaitOptions::empty()).is_ok()
    }

    fn children() -> Vec<Pid> {
        let ours = format!("\nPPid:\t{}\n", std::process::id());
        let child = |entry: fs::DirEntry| {
            let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
            let status = fs::read(entry.path().join("status")).ok()?;
            String::from_utf8_lossy(&status).contains(&ours).then_some(pid)
        };
        fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
    }
}

#[cfg(not(target_os = "linux"))]
mod orphans {
    pub fn adopt_orphans() {}
    pub fn end_orphans() {}
}
