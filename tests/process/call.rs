//! The `call` command.

use serde_json::{Value, json};

use crate::support::*;

fn call(arguments: &[&str]) -> Value {
    let (status, output, errors) = run(binary(&["call"]).args(arguments), "");
    assert_eq!((status, &*errors), (0, ""));
    serde_json::from_str(&output).unwrap()
}

#[test]
fn flags_become_the_tools_arguments() {
    let now = ["--now", "2026-12-25T17:00:00Z"];
    assert_eq!(call(&[&["time_between", "--end", "new year"], &now[..]].concat())["calendar_days"], 7);
    let back = call(&[&now[..], &["calculate_time", "--business-days", "-2", "--local-timezone", "-03:00"]].concat());
    assert_eq!(back["datetime"], "2026-12-23T14:00:00-03:00");
    let listed = call(&["calculate_time", "--add", "-90m", "--also-in", "Asia/Tokyo", "--also-in", "UTC"]);
    assert_eq!((&listed["added_hours"], &listed["elsewhere"][1]["timezone"]), (&json!(-1.5), &json!("UTC")));
}

#[test]
fn an_error_goes_to_stderr_with_status_1() {
    for (arguments, cause) in [
        (&["call", "list_holidays", "--country", "UK"][..], "likely GB"),
        (&["call", "list_holidays"], "--country"),
        (&["call", "next_times", "--schedule", "@daily", "--count", "many"], "--count"),
        (&["call", "get_current_time", "--zone", "UTC"], "--zone"),
        (&["call", "sundial"], "sundial"),
        (&["call"], "date_range"),
    ] {
        let (status, output, errors) = run(&mut binary(arguments), "");
        assert!(status == 1 && output.is_empty() && errors.contains(cause), "{arguments:?}: {errors}");
    }
}

#[test]
fn help_comes_from_the_schema() {
    let (status, help, _) = run(&mut binary(&["call", "date_range", "--help"]), "");
    assert!(status == 0 && help.contains("--fiscal-year-starts") && help.contains("A month's name"), "{help}");
}

#[test]
fn only_timers_are_kept_in_the_state_folder() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("state");
    let state = ["--state-dir", folder.to_str().unwrap()];
    call(&[&["get_current_time"], &state[..]].concat());
    assert!(!folder.exists());
    let started = call(&[&["start_timer", "--min-seconds", "600"], &state[..]].concat());
    let checked = call(&[&state[..], &["check_timer", "--timer-id", started["timer_id"].as_str().unwrap()]].concat());
    assert_eq!(checked["min_seconds"], 600);
}
