//! A user's own case files: their mistakes, their tables and their text.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;
use timekeeper_conformance::verdict::Outcome;

use crate::support::{SERVER, file, harness, judge, printed};

fn case(name: &str, step: Value) -> Value {
    json!({"name": name, "point": "A point.", "clause": {"rule": "README.md"}, "steps": [step]})
}

fn case_file(folder: &TempDir, cases: &[Value]) -> String {
    let json = json!({"version": 1, "suite": "tools", "setup": {"in": ["modern"]}, "cases": cases});
    file(folder, "mine.json", format!("\u{feff}{json:#}"))
}

fn expecting(result: Value) -> Value {
    json!({"call": {"tool": "get_current_time", "arguments": {"timezone": "UTC"}, "result": result}})
}

fn with(mut case: Value, member: &str, value: Value) -> Value {
    case[member] = value;
    case
}

#[test]
fn a_mistake_exits_2_and_names_the_case() {
    let one = |step| vec![case("slip", step)];
    let table = |rows| vec![with(case("slip", json!({"wait_ms": "${wait}"})), "rows", rows)];
    for (cases, why) in [
        (one(expecting(json!({"$is": true, "timezone": "Mars"}))), "must stand alone"),
        (one(expecting(json!({"a": [{"...": false}]}))), "/a/0/... must be true"),
        (one(expecting(json!({"$is": {"properties": {"a": {"maximun": 1}}}}))), "\"maximun\""),
        (one(expecting(json!({"$is": {"type": "str"}}))), "no valid JSON Schema"),
        (one(json!({"call": {"tool": "x", "error": "", "result": {}}})), "not both"),
        (one(json!({"call": {"tool": "x", "reslt": {}}})), "`save` at line 12"),
        (vec![case("slip", json!({"wait_ms": 1})); 2], "two cases"),
        (table(json!([])), "no rows"),
        (table(json!([{"wait": 1}, {"wiat": 1}])), "its column \"wiat\""),
        (table(json!([{"wait": 1}, {"wait": "long"}])), "row 2"),
    ] {
        let folder = TempDir::new().unwrap();
        let error = printed(harness(&["--cases", &case_file(&folder, &cases)], &[&SERVER]), 2);
        assert!(["mine.json", "slip", why].iter().all(|part| error.contains(part)), "{why}: {error}");
    }
}

#[test]
fn each_row_of_a_table_is_a_case() {
    let call = json!({"tool": "get_current_time", "arguments": {"timezone": "${zone}"}, "result": "${result}",
        "error": "${error}", "mentions": "${mentions}"});
    let rows = json!([
        {"zone": "UTC", "result": {"is_dst": false, "...": true}},
        {"zone": "Mars", "error": "Invalid timezone", "mentions": ["Mars"]},
        {"zone": "Asia/Seoul", "result": {"is_dst": true, "...": true}},
    ]);
    let folder = TempDir::new().unwrap();
    let path = case_file(&folder, &[with(case("in-${zone}", json!({"call": call})), "rows", rows)]);
    let report = judge(&["--cases", &path], &[&SERVER]);
    let verdicts: Vec<_> = report.verdicts.iter().map(|verdict| (verdict.name.as_str(), verdict.outcome)).collect();
    let (passed, failed) = (Outcome::Passed, Outcome::Failed);
    let expected =
        [("mine/in-UTC@modern", passed), ("mine/in-Mars@modern", passed), ("mine/in-Asia/Seoul@modern", failed)];
    assert_eq!(verdicts, expected);
}

#[test]
fn a_name_and_a_point_stay_text_everywhere() {
    let folder = TempDir::new().unwrap();
    let text = "समय क्षेत्र #1 \u{1b}[2J\u{ffff}";
    let cases = case_file(&folder, &[with(case(text, expecting(json!({}))), "point", json!(text))]);
    let (junit, list) = (file(&folder, "junit.xml", ""), file(&folder, "expected.txt", ""));
    let run = |flags: &[&str], status| printed(harness(&[&["--cases", &cases], flags].concat(), &[&SERVER]), status);
    let (report, listed) = (run(&["--junit", &junit], 1), run(&["--list"], 0));
    for shown in [report, listed, fs::read_to_string(junit).unwrap()] {
        assert!(shown.contains(r"समय क्षेत्र #1 \u{1b}[2J\u{ffff}") && !shown.contains(['\u{1b}', '\u{ffff}']), "{shown}");
    }
    run(&["--write-expected-failures", &list], 0);
    run(&["--expected-failures", &list], 0);
}
