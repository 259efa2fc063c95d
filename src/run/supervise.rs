//! Waits for one launch of the command, and ends it when its time is up.

use std::time::Duration;

use crate::{now::Now, platform::Job, timer::Timer};

/// How long a command has between the request to end and being killed.
const KILL_AFTER: Duration = Duration::from_secs(10);
/// A wait does not count the time that the computer sleeps, so the timer's clock is read again this often.
pub const POLL_INTERVAL: Duration = Duration::from_secs(1);
const POLL_INTERVAL_WHILE_ENDING: Duration = Duration::from_millis(50);

/// Returns the command's status, or `None` if we had to end it. What a command leaves running when it exits by itself
/// is left alone.
pub fn wait_or_end(job: &mut Job, timer: &Timer, grace: Duration) -> Option<i32> {
    let allowed = timer.max_seconds.map_or(Duration::MAX, |max| Duration::from_secs(max).saturating_add(grace));
    while let Some(left) = allowed.checked_sub(timer.elapsed(Now::read())) {
        if let status @ Some(_) = job.wait(left.min(POLL_INTERVAL)) {
            return status;
        }
    }
    // It may have exited while the computer slept, or while we were paused.
    let status = job.wait(Duration::ZERO);
    if status.is_none() {
        end_all(job);
    }
    status
}

fn end_all(job: &mut Job) {
    job.terminate();
    let asked = Now::read();
    // A process that cannot be killed must not keep us here.
    while !job.is_gone() && Now::read().since(&asked) < KILL_AFTER + POLL_INTERVAL {
        if Now::read().since(&asked) >= KILL_AFTER {
            job.kill();
        }
        job.wait(POLL_INTERVAL_WHILE_ENDING);
    }
    job.restore_terminal();
}
