use std::{fs, path::Path, thread, time::Duration};

use serde_json::{Value, json};
use tempfile::tempdir;

use crate::support::*;

const STOP: &str = r#"{"hook_event_name": "Stop", "session_id": "main"}"#;

fn command(folder: &Path, arguments: &[&str], input: &str) -> (i32, String, String) {
    run(binary(&[arguments[0], "--state-dir"]).arg(folder).args(&arguments[1..]), input)
}

fn tie(folder: &Path, status: &Value) {
    let payload = json!({"hook_event_name": "AfterTool", "session_id": "main", "tool_name": "start_timer", "tool_response": status});
    assert_eq!(command(folder, &["hook"], &format!("\u{feff}{payload:#}\r\n")), (0, String::new(), String::new()));
}

#[test]
fn the_real_clock_meets_a_minimum_across_a_restart() {
    let folder = tempdir().unwrap();
    let status = Server::on(folder.path()).call("start_timer", json!({"min_seconds": 1}));
    assert_eq!(status["minimum_met"], false);
    thread::sleep(Duration::from_secs(1));
    let later = Server::on(folder.path()).call("check_timer", json!({"timer_id": status["timer_id"]}));
    assert_eq!((&later["minimum_met"], later.get("clock")), (&json!(true), None));
}

#[test]
fn stopping_a_timer_by_hand_releases_the_hook() {
    let folder = tempdir().unwrap();
    let status = Server::on(folder.path()).call("start_timer", json!({"min_seconds": 1800}));
    tie(folder.path(), &status);
    assert!(command(folder.path(), &["hook", "--persist"], STOP).1.starts_with(r#"{"decision":"block","reason":"#));
    let (code, shown, _) = command(folder.path(), &["timers", "stop", status["timer_id"].as_str().unwrap()], "");
    assert!(code == 0 && shown.starts_with("Stopped"), "{shown}");
    assert!(command(folder.path(), &["hook"], STOP).1.starts_with(r#"{"systemMessage":"#));
    assert_eq!(command(folder.path(), &["timers", "--json"], "").1, "[]\n");
    for id in ["../x", "00000000-0000-4000-8000-000000000000"] {
        assert!(matches!(command(folder.path(), &["timers", "stop", id], ""), (1, _, errors) if errors.contains(id)));
    }
}

#[test]
fn the_hook_exits_0_and_prints_nothing_on_any_failure() {
    let folder = tempdir().unwrap();
    for (arguments, input) in [
        (&["hook"][..], ""),
        (&["hook"], "[]"),
        (&["hook"], "{\"session_id\":"),
        (&["hook", "--what"], STOP),
        (&["hook", "x"], STOP),
    ] {
        let (code, output, errors) = command(folder.path(), arguments, input);
        assert_eq!((code, &*output, errors.lines().count()), (0, "", 1), "{arguments:?} {input}");
    }
    assert_eq!(run(&mut binary(&["hook", "--state-dir"]), STOP).0, 0);
}

#[test]
fn the_hook_passes_over_megabytes_of_broken_output() {
    let folder = tempdir().unwrap();
    let head = br#"{"hook_event_name":"PostToolUse","session_id":"main","tool_name":"Bash","tool_response":"\ud83d"#;
    let payload = [head.as_slice(), &b"\xff output".repeat(1 << 20), br#""}"#].concat();
    assert_eq!(run(binary(&["hook", "--state-dir"]).arg(folder.path()), payload), (0, String::new(), String::new()));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn timers_shows_labels_as_text_and_warns_of_a_damaged_record() {
    let folder = tempdir().unwrap();
    let label = "\x1b]0;title\x07\r\n\u{9b}2J";
    let status = Server::on(folder.path()).call("start_timer", json!({"min_seconds": 1800, "label": label}));
    fs::write(folder.path().join("00000000-0000-4000-8000-000000000000.json"), "\x1b[2J").unwrap();
    let (code, shown, errors) = command(folder.path(), &["timers"], "");
    assert!(code == 0 && shown.contains(status["timer_id"].as_str().unwrap()) && errors.contains("damaged"));
    let json = command(folder.path(), &["timers", "--json"], "").1;
    assert!((shown + &errors + &json).chars().all(|c| c == '\n' || !c.is_control()));
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap()[0]["label"], label);
}

#[test]
fn a_starting_server_sweeps() {
    let folder = tempdir().unwrap();
    let name = "22222222-2222-4222-8222-222222222222.json";
    let sample = fs::read_to_string(Path::new("tests/samples/format-1").join(name)).unwrap();
    fs::write(folder.path().join(name), sample.replace("2026-12-25", "2020-12-25")).unwrap();
    assert_eq!(run(binary(&["--state-dir"]).arg(folder.path()), PING), (0, PONG.into(), String::new()));
    assert!(!folder.path().join(name).exists());
}
