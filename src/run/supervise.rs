//! Waits for the command, and ends it when its time is up.

use std::time::Duration;

use crate::{
    now::Now,
    platform::Job,
    timer::{Outcome, Timer},
};

const KILL_AFTER: Duration = Duration::from_secs(10);
/// A wait does not count the computer's sleep, so the timer's clock is read again this often.
const LOOK_EVERY: Duration = Duration::from_secs(1);
const LOOK_EVERY_WHILE_ENDING: Duration = Duration::from_millis(50);

pub struct End {
    pub at: Now,
    /// The command's own status, unless we ended it.
    pub status: Option<i32>,
}

pub fn supervise(mut job: Job, timer: &Timer, grace: Duration) -> End {
    let allowed = timer.max_seconds.map_or(Duration::MAX, |max| Duration::from_secs(max).saturating_add(grace));
    while let Some(left) = allowed.checked_sub(timer.elapsed(Now::read())) {
        if let status @ Some(_) = job.wait(left.min(LOOK_EVERY)) {
            let at = Now::read();
            if timer.judge(at).1 == Outcome::Late {
                end_all(&mut job);
            }
            return End { at, status };
        }
    }
    end_all(&mut job);
    End { at: Now::read(), status: None }
}

fn end_all(job: &mut Job) {
    job.terminate();
    let (asked, mut has_asked_all) = (Now::read(), false);
    // A process that cannot be killed must not keep us here.
    while !job.is_gone() && Now::read().since(&asked) < KILL_AFTER + LOOK_EVERY {
        if Now::read().since(&asked) >= KILL_AFTER {
            job.kill();
        }
        if job.wait(LOOK_EVERY_WHILE_ENDING).is_some() && !has_asked_all {
            job.terminate_rest();
            has_asked_all = true;
        }
    }
}
