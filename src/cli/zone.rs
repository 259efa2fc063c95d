//! The flag that chooses the local zone.

use std::env;

use clap::Args;

use super::output::warn;
use crate::clock::{Database, Zone};

#[derive(Args, Default)]
pub struct LocalZone {
    /// The zone used where none is named [default: LOCAL_TIMEZONE, else the system's]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    pub local_timezone: Option<String>,
}

impl LocalZone {
    /// The zone data, and the local zone in it.
    pub fn load(&self) -> Result<(Database, Zone), String> {
        let zones = Database::newest();
        let variable = env::var_os("LOCAL_TIMEZONE").filter(|name| !name.is_empty());
        let named = |source, name: &str| zones.get(name).ok_or_else(|| Database::invalid_zone_message(name, source));
        let zone = match (&self.local_timezone, variable) {
            (Some(name), _) => named("--local-timezone", name)?,
            (None, Some(name)) => named("LOCAL_TIMEZONE", &name.to_string_lossy())?,
            (None, None) => zones.system_zone().unwrap_or_else(|error| {
                warn(&format!("using UTC, since the system's zone cannot be read ({error}); set --local-timezone"));
                Zone::UTC
            }),
        };
        Ok((zones, zone))
    }
}
