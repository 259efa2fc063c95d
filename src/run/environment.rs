//! The variables by which a hook finds the budget of the `run` around its host.

pub const TIMER_VARIABLE: &str = "TIMEKEEPER_TIMER";
pub const FOLDER_VARIABLE: &str = "TIMEKEEPER_TIMER_DIR";
