//! The server under test, and how it is judged.

use std::ffi::OsString;
use std::time::Duration;

use clap::value_parser;

use crate::official::OfficialSchemas;

const TIMEOUT: u32 = 10;
const STARTUP_TIMEOUT: u32 = 60;

#[derive(Default)]
pub struct ServerUnderTest {
    pub command: Vec<OsString>,
    pub timeouts: Timeouts,
    pub schemas: Option<OfficialSchemas>,
    pub direct: bool,
    pub slow: bool,
}

#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Timeouts {
    /// How long to wait for each reply
    #[arg(long, value_name = "SECONDS", default_value_t = TIMEOUT, value_parser = value_parser!(u32).range(1..=3600))]
    timeout: u32,
    /// How long to wait for the first reply of a process [default: 60, or --timeout if that is longer]
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u32).range(1..=3600))]
    startup_timeout: Option<u32>,
}

impl Default for Timeouts {
    fn default() -> Self {
        Self { timeout: TIMEOUT, startup_timeout: None }
    }
}

impl Timeouts {
    pub fn reply(self) -> Duration {
        Duration::from_secs(self.timeout.into())
    }

    pub fn startup(self) -> Duration {
        Duration::from_secs(self.startup_timeout.unwrap_or(self.timeout.max(STARTUP_TIMEOUT)).into())
    }
}
