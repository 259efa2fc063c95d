//! `serve` shapes its stream as each scenario says, and its report holds whenever it is killed.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use timekeeper_conformance::report::Report;
use timekeeper_conformance::verdict::Outcome;

use crate::harness;

const INITIALIZE: &str = r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"a","version":"1"}}}"#;

fn modern(method: &str, mut params: Value) -> String {
    params["_meta"] = json!({
        crate::test_client::VERSION: "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": {"name": "a", "version": "1"},
    });
    format!(r#"{{"jsonrpc":"2.0","id":18446744073709551616,"method":"{method}","params":{params}}}"#)
}

fn answer(scenario: &str, request: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let mut command = harness();
    command.current_dir(&folder).args(["serve", "--scenario", scenario, "--report", "report.json"]);
    command.write_stdin(format!("{request}\n")).assert().success().get_output().clone()
}

fn reply(scenario: &str, request: &str) -> Value {
    serde_json::from_slice(&answer(scenario, request).stdout).unwrap()
}

/// Launches `serve`, waits for the reply to one request, and kills it. Returns that reply and the report's outcome.
fn ask_then_kill(report: &Path, flags: &[&str], request: &str) -> (Value, Outcome) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_timekeeper-conformance"));
    command.arg("serve").args(flags).arg("--report").arg(report);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    writeln!(server.stdin.as_mut().unwrap(), "{request}").unwrap();
    let line = BufReader::new(server.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    server.kill().unwrap();
    server.wait().unwrap();
    let report: Report = serde_json::from_slice(&fs::read(report).unwrap()).unwrap();
    (serde_json::from_str(&line).unwrap(), report.verdicts[0].outcome)
}

#[test]
fn sizes_are_as_documented() {
    let list = modern("tools/list", json!({}));
    assert_eq!(answer("large-reply", &list).stdout.len(), 1 << 20);
    assert_eq!(answer("noisy-stderr", &list).stderr.len(), 256 << 10);
}

#[test]
fn openings_are_as_documented() {
    let probe = modern("server/discover", json!({}));
    assert_eq!(answer("silent-discover", &probe).stdout, b"");
    assert_eq!(reply("refused-discover", &probe)["error"]["code"], -32602);
    assert_eq!(reply("legacy", &probe)["error"]["code"], -32601);
    assert_eq!(reply("modern", INITIALIZE)["error"]["code"], -32022);
    assert_eq!(reply("older-revision", INITIALIZE)["result"]["protocolVersion"], "2025-03-26");
    let older = INITIALIZE.replace("2025-11-25", "2025-03-26");
    assert_eq!(reply("older-revision", &older)["result"]["protocolVersion"], "2024-11-05");
    assert_eq!(reply("early-notification", INITIALIZE)["result"]["capabilities"]["logging"], json!({}));
}

#[test]
fn a_shaped_reply_keeps_every_digit_of_its_id() {
    let stdout = answer("unknown-fields", &modern("tools/list", json!({}))).stdout;
    assert!(String::from_utf8(stdout).unwrap().contains(r#""id":18446744073709551616,"#));
}

#[test]
fn killed_launches_are_judged_together_until_the_report_is_deleted() {
    let folder = tempfile::tempdir().unwrap();
    let (report, flags) = (folder.path().join("report.json"), ["--scenario", "pagination"]);
    let probe = modern("server/discover", json!({}));
    assert_eq!(ask_then_kill(&report, &flags, &probe).1, Outcome::Skipped);

    let (mut params, mut names) = (json!({}), Vec::new());
    loop {
        let (reply, outcome) = ask_then_kill(&report, &flags, &modern("tools/list", params));
        names.extend(reply["result"]["tools"].as_array().unwrap().iter().map(|tool| tool["name"].clone()));
        let cursor = reply["result"]["nextCursor"].as_str();
        let expected =
            cursor.map_or(Outcome::Passed, |it| if it.is_empty() { Outcome::Failed } else { Outcome::Warned });
        assert_eq!(outcome, expected, "after {reply}");
        let Some(cursor) = cursor else { break };
        params = json!({"cursor": cursor});
    }
    let whole = self::reply("modern", &modern("tools/list", json!({})));
    assert!(whole["result"]["tools"].as_array().unwrap().iter().map(|tool| &tool["name"]).eq(&names));

    fs::remove_file(&report).unwrap();
    assert_eq!(ask_then_kill(&report, &flags, &probe).1, Outcome::Skipped);
}

fn call(tool: &str, arguments: Value) -> String {
    modern("tools/call", json!({"name": tool, "arguments": arguments}))
}

#[test]
fn timers_and_the_first_call_are_remembered_until_the_report_is_deleted() {
    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("report.json");
    let ask = |request: &str| ask_then_kill(&report, &["--scenario", "tool-error"], request);
    let start = call("start_timer", json!({"min_seconds": 60}));
    let check = |started: &Value| {
        let status: Value = serde_json::from_str(started["result"]["content"][0]["text"].as_str().unwrap()).unwrap();
        let (reply, outcome) = ask(&call("check_timer", json!({"timer_id": status["timer_id"]})));
        (reply["result"]["isError"] == true, outcome)
    };

    let ((error, _), (started, outcome)) = (ask(&start), ask(&start));
    assert_eq!((&error["result"]["isError"], outcome), (&json!(true), Outcome::Skipped));
    assert_eq!(check(&started), (false, Outcome::Passed));
    assert_eq!(check(&error), (true, Outcome::Failed));

    let listed = || ask(&call("list_timers", json!({}))).0["result"]["structuredContent"]["total"].take();
    assert_eq!(listed(), 1);
    ask(&call("stop_timer", json!({"timer_id": started["result"]["structuredContent"]["timer_id"]})));
    assert_eq!(listed(), 0);

    fs::remove_file(&report).unwrap();
    assert_eq!(check(&started), (true, Outcome::Skipped));
    assert_eq!(ask(&start).0, error);
}

#[test]
fn a_server_that_exited_is_undecided_until_the_next_launch_starts_a_timer() {
    let folder = tempfile::tempdir().unwrap();
    let (report, flags) = (folder.path().join("report.json"), ["--scenario", "server-exits"]);
    let start = call("start_timer", json!({"min_seconds": 60}));
    let mut first = harness();
    first.arg("serve").args(flags).arg("--report").arg(&report);
    first.write_stdin(format!("{start}\n")).assert().code(1).stdout("");
    assert!(fs::read_to_string(&report).unwrap().contains("it gave up, or it hangs"));
    assert_eq!(ask_then_kill(&report, &flags, &start).1, Outcome::Passed);
}

#[test]
fn a_slow_reply_takes_three_seconds_and_a_cancelled_one_never_comes() {
    let (start, began) = (call("start_timer", json!({"min_seconds": 60})), Instant::now());
    assert_eq!(reply("slow-reply", &start)["result"]["structuredContent"]["min_seconds"], 60);
    assert!(began.elapsed() >= Duration::from_secs(3));
    let cancel = r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}"#;
    assert_eq!(answer("slow-reply", &format!("{}\n{cancel}", start.replace("18446744073709551616", "7"))).stdout, b"");
}

#[test]
fn the_list_gains_check_timer_with_the_news_of_it() {
    let list = r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#;
    let start = r#"{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"start_timer","arguments":{"min_seconds":60}}}"#;
    let stdout = answer("list-changed", &[INITIALIZE, list, start, list].join("\n")).stdout;
    let lines: Vec<Value> = stdout.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
    let has_it =
        |list: &Value| list["result"]["tools"].as_array().unwrap().iter().any(|it| it["name"] == "check_timer");
    assert_eq!(lines[0]["result"]["capabilities"]["tools"]["listChanged"], true);
    assert_eq!(lines[2]["method"], "notifications/tools/list_changed");
    assert_eq!((has_it(&lines[1]), has_it(&lines[4])), (false, true));
}

#[test]
fn the_newer_scenarios_pass_and_fail_a_host() {
    let outcome = |scenario: &str, requests: &[&str]| {
        let folder = tempfile::tempdir().unwrap();
        let report = folder.path().join("report.json");
        for request in requests {
            let mut command = harness();
            command.args(["serve", "--scenario", scenario, "--report"]).arg(&report);
            command.write_stdin(format!("{request}\n")).assert().success();
        }
        serde_json::from_slice::<Report>(&fs::read(report).unwrap()).unwrap().verdicts[0].outcome
    };
    let probe = modern("server/discover", json!({}));
    assert_eq!(outcome("unsupported-version", &[&probe]), Outcome::Passed);
    assert_eq!(outcome("unsupported-version", &[&probe, INITIALIZE]), Outcome::Failed);

    let start = call("start_timer", json!({"min_seconds": 60})).replace("ties\":{}", r#"ties":{"elicitation":{}}"#);
    let retry =
        |answer| start.replace(r#""arguments""#, &format!(r#""inputResponses":{{"who":{answer}}},"arguments""#));
    assert_eq!(outcome("elicitation", &[&start]), Outcome::Skipped);
    assert_eq!(outcome("elicitation", &[&start, &retry(r#"{"action":"cancel"}"#)]), Outcome::Passed);
    assert_eq!(outcome("elicitation", &[&start, &retry("{}")]), Outcome::Failed);
}

#[test]
fn a_batch_gets_one_array_in_which_each_reply_is_shaped() {
    let list = |id| json!({"jsonrpc": "2.0", "id": id, "method": "tools/list"});
    let batch = json!([{"jsonrpc": "2.0", "method": "notifications/initialized"}, list(1), list(2)]);
    let stdout = answer("pagination", &format!("{}\n{batch}", INITIALIZE.replace("2025-11-25", "2025-03-26"))).stdout;
    let replies: Vec<Value> = serde_json::from_str(&stdout.lines().nth(1).unwrap().unwrap()).unwrap();
    let pages: Vec<_> = replies.iter().map(|reply| (&reply["id"], reply["result"]["nextCursor"].is_string())).collect();
    assert_eq!(pages, [(&json!(1), true), (&json!(2), true)]);
}

#[test]
fn it_judges_only_what_it_saw() {
    let probe = modern("server/discover", json!({}));
    for (flags, request, expected) in [
        (&["--scenario", "legacy"][..], INITIALIZE, Outcome::Passed),
        (&["--scenario", "large-reply"], INITIALIZE, Outcome::Skipped),
        (&["--scenario", "refused-discover"], &probe, Outcome::Skipped),
        (&["--scenario", "refused-discover", "--era", "both"], &probe, Outcome::Failed),
        (&["--scenario", "pagination", "--strict"], &modern("tools/list", json!({})), Outcome::Failed),
        (&["--scenario", "list-changed"], INITIALIZE, Outcome::Skipped),
        (&["--scenario", "unknown-request"], INITIALIZE, Outcome::Skipped),
        (&["--scenario", "input-required"], &call("start_timer", json!({"min_seconds": 60})), Outcome::Skipped),
        (&["--scenario", "unsupported-version"], &probe, Outcome::Skipped),
        (&["--scenario", "elicitation"], &call("start_timer", json!({"min_seconds": 60})), Outcome::Skipped),
        (&["--scenario", "progress"], &call("start_timer", json!({"min_seconds": 60})), Outcome::Skipped),
        (&["--scenario", "modern"], "rubbish", Outcome::Failed),
    ] {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(ask_then_kill(&folder.path().join("report.json"), flags, request).1, expected, "{flags:?}");
    }
}

#[test]
fn a_server_stuck_on_stderr_has_already_said_so() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_timekeeper-conformance"));
    command.current_dir(&folder).args(["serve", "--scenario", "noisy-stderr", "--report", "report.json"]);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    writeln!(server.stdin.as_mut().unwrap(), "{INITIALIZE}").unwrap();
    BufReader::new(server.stderr.as_mut().unwrap()).lines().next();
    server.kill().unwrap();
    server.wait().unwrap();
    assert!(fs::read_to_string(folder.path().join("report.json")).unwrap().contains("waiting to write to stderr"));
}

#[test]
fn a_report_that_cannot_be_written_is_status_2() {
    let folder = tempfile::tempdir().unwrap();
    for report in [".", "missing/report.json"] {
        harness().current_dir(&folder).args(["serve", "--scenario", "legacy", "--report", report]).assert().code(2);
    }
}
