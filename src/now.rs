//! One reading of the machine's clocks. Everything above is handed one, so that tests can pass any time in.

use std::{sync::LazyLock, time::Duration};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::platform;

/// Stored as it is in state files: see `docs/storage.md` before changing a field.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Now {
    pub wall: Timestamp,
    /// A monotonic clock that counts sleep. It compares across processes, but only within one boot.
    pub uptime_nanos: u64,
    pub boot: Uuid,
}

/// Where the system does not say, this process counts as a boot of its own. Other processes then read its timers by the
/// wall clock, and say so, rather than compare the uptimes of two boots.
static BOOT: LazyLock<Uuid> = LazyLock::new(|| platform::boot_id().unwrap_or_else(Uuid::new_v4));

impl Now {
    pub fn read() -> Now {
        let boot = *BOOT;
        // The wall clock is read first, so a pause between the two can only lengthen the wait for a deadline.
        let wall = Timestamp::try_from(std::time::SystemTime::now()).unwrap_or(Timestamp::MAX);
        Now { wall, uptime_nanos: zeitstempel::now(), boot }
    }

    /// The time since `earlier`, never negative: monotonic within one boot, and by the wall clock across boots.
    pub fn since(&self, earlier: &Now) -> Duration {
        if self.boot == earlier.boot {
            Duration::from_nanos(self.uptime_nanos.saturating_sub(earlier.uptime_nanos))
        } else {
            self.wall.duration_since(earlier.wall).try_into().unwrap_or_default()
        }
    }
}
