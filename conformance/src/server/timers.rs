//! Checks every timer status against the harness's own clock, and its fields against each other.
//!
//! The server read its clock somewhere between a request and its reply. That bounds the true
//! elapsed time on both sides, however slow the machine is, so no case needs a tolerance.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Instant;

use serde_json::Value;

/// How many seconds a server with a coarse clock may be off by.
const CLOCK_TOLERANCE: f64 = 0.02;

/// From sending a request to reading its reply.
type Span = Range<Instant>;

#[derive(Default)]
pub struct Timers {
    started: HashMap<String, Span>,
    stopped: HashMap<String, Span>,
}

impl Timers {
    /// Checks each status in a tool's result. The error is what was expected.
    pub fn observe(&mut self, tool: &str, result: &Value, during: Span) -> Result<(), String> {
        let statuses = result["timers"].as_array().map_or(std::slice::from_ref(result), Vec::as_slice);
        for status in statuses {
            let Some(id) = status["timer_id"].as_str() else { continue };
            if tool == "start_timer" && self.started.insert(id.to_owned(), during.clone()).is_some() {
                return Err("a new timer_id".to_owned());
            }
            if tool == "stop_timer" {
                self.stopped.entry(id.to_owned()).or_insert(during.clone());
            }
            if let Some(started) = self.started.get(id) {
                let read = self.stopped.get(id).unwrap_or(&during);
                let least = read.start.saturating_duration_since(started.end).as_secs_f64() - CLOCK_TOLERANCE;
                let most = (read.end - started.start).as_secs_f64() + CLOCK_TOLERANCE;
                check_status(status, least.max(0.0), most)?;
            }
        }
        Ok(())
    }
}

/// Checks a status whose true elapsed time is from `least` to `most` seconds.
fn check_status(status: &Value, least: f64, most: f64) -> Result<(), String> {
    let within = |field: &str, low: f64, high: f64| {
        let (low, high) = (low.max(0.0), high.max(0.0));
        let wanted = if low == high { low.to_string() } else { format!("from {low} to {high}") };
        let value = status[field].as_f64().filter(|value| value.fract() == 0.0 && (low..=high).contains(value));
        value.ok_or_else(|| format!("{field} to be {wanted}, after {least:.2} to {most:.2} seconds"))
    };
    let flag = |field: &str, wanted: bool| {
        (status[field] == wanted).then_some(()).ok_or_else(|| format!("{field} to be {wanted}, by elapsed_seconds"))
    };

    let elapsed = within("elapsed_seconds", least.floor(), most.floor())?;
    let minimum = within("min_seconds", 0.0, f64::INFINITY)?;
    within("remaining_seconds", minimum - elapsed, minimum - elapsed)?;
    flag("minimum_met", elapsed >= minimum)?;
    if let Some(maximum) = status["max_seconds"].as_f64() {
        let (least, most) = (least.max(elapsed), most.min(elapsed + 1.0));
        within("seconds_to_maximum", maximum - most.ceil(), maximum - least.ceil())?;
        flag("maximum_reached", elapsed >= maximum)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_field_is_held_to_its_rounding() {
        let right = json!({"min_seconds": 2, "elapsed_seconds": 1, "remaining_seconds": 1, "minimum_met": false,
            "max_seconds": 2, "seconds_to_maximum": 0, "maximum_reached": false});
        assert_eq!(check_status(&right, 1.6, 1.7), Ok(()));
        for (field, wrong) in [
            ("elapsed_seconds", json!(2)),
            ("elapsed_seconds", json!(0)),
            ("remaining_seconds", json!(0)),
            ("minimum_met", json!(true)),
            ("seconds_to_maximum", json!(1)),
            ("maximum_reached", json!(true)),
        ] {
            let mut status = right.clone();
            status[field] = wrong;
            assert!(check_status(&status, 1.6, 1.7).unwrap_err().starts_with(field));
        }
    }
}
