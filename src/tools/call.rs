//! What a tool's function is given, and how it fails.

use std::borrow::Borrow;

use jiff::Timestamp;

use crate::{
    clock::{self, Database, Zone, moment::Reader},
    now::Now,
    store::{self, Store},
    text::excerpt,
    timer,
};

pub struct Call<'a> {
    pub zones: &'a Database,
    pub local_zone: &'a Zone,
    pub timers: &'a mut dyn Store,
    /// The real clocks, for timers.
    pub now: Now,
    /// The time that answers give, which `--now` may have frozen.
    pub wall: Timestamp,
}

impl Call<'_> {
    /// The zone that an argument names, or else the local one.
    pub fn zone(&self, argument: &str, name: Option<&str>) -> Result<Zone, ToolError> {
        let Some(name) = name else { return Ok(self.local_zone.clone()) };
        self.zones.get(name).ok_or_else(|| ToolError(Database::invalid_zone_message(name, argument)))
    }

    pub fn reader<'a>(&'a self, zone: &'a Zone) -> Reader<'a> {
        Reader { zones: self.zones, zone, now: self.wall }
    }

    /// The instant that an argument names, or else the present.
    pub fn moment(&self, argument: &str, text: Option<&str>, zone: &Zone) -> Result<Timestamp, ToolError> {
        text.map_or(Ok(self.wall), |text| self.reader(zone).instant(text).for_argument(argument, text))
    }

    /// The zone that a moment names in brackets, with the instant that it gave.
    pub fn zone_named_in(&self, text: &Option<String>, at: Timestamp) -> Option<(Zone, Timestamp)> {
        Some((self.reader(self.local_zone).zone_in(text.as_ref()?)?, at))
    }

    /// The text for a result's `note`, if any of these zones is likely a mistake at the instant when it is used.
    pub fn zone_warnings(&self, uses: impl IntoIterator<Item = (impl Borrow<Zone>, Timestamp)>) -> Option<String> {
        let warnings = uses.into_iter().filter_map(|(zone, at)| self.zones.zone_warning(zone.borrow(), at));
        warnings.reduce(|all, one| if all.contains(&one) { all } else { format!("{all} {one}") })
    }
}

/// A message for the model, which names the argument and says what would work.
pub struct ToolError(pub String);

impl ToolError {
    pub fn missing(argument: &str) -> ToolError {
        ToolError(format!("Missing required argument: {argument}"))
    }

    pub fn not_both(first: &str, second: &str) -> ToolError {
        ToolError(format!("Give {first} or {second}, not both."))
    }
}

impl From<store::Error> for ToolError {
    fn from(error: store::Error) -> ToolError {
        ToolError(error.to_string())
    }
}

impl From<timer::Error> for ToolError {
    fn from(error: timer::Error) -> ToolError {
        ToolError(error.to_string())
    }
}

/// For an error that cannot be traced to a single argument.
impl From<clock::Error> for ToolError {
    fn from(error: clock::Error) -> ToolError {
        ToolError(format!("This time, in this timezone, {error}."))
    }
}

pub trait ArgumentContext<T> {
    /// Names the argument and the value that an error is about.
    fn for_argument(self, argument: &str, value: &str) -> Result<T, ToolError>;
}

impl<T> ArgumentContext<T> for Result<T, clock::Error> {
    fn for_argument(self, argument: &str, value: &str) -> Result<T, ToolError> {
        self.map_err(|error| ToolError(format!("Invalid {argument}: \"{}\" {error}.", excerpt(value))))
    }
}
