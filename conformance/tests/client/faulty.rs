//! Each check that holds in every scenario fails a client that is spoiled in the way that the check is for.

use timekeeper_conformance::verdict::Level::*;
use timekeeper_conformance::verdict::{Finding, Level, Outcome};

use crate::judge;

/// Asserts that the only verdict has a finding of `level` whose text holds `expected`.
#[track_caller]
pub fn finds(era: &str, flags: &[&str], fault: &str, level: Level, expected: &str) -> Outcome {
    let (report, status) = judge(era, fault, flags);
    let [verdict] = &report.verdicts[..] else { panic!("{report:#?}") };
    let is_it = |finding: &Finding| finding.clause.level == level && finding.to_string().contains(expected);
    assert!(verdict.findings.iter().any(is_it), "{fault}: no {level:?} {expected:?} in\n{verdict}");
    assert_eq!(status, i32::from(verdict.outcome == Outcome::Failed), "{fault}");
    verdict.outcome
}

/// A missed SHOULD must be no more than a warning, and anything else a failure.
#[track_caller]
pub fn each(era: &str, scenario: &str, cases: &[(&str, Level, &str)]) {
    for &(fault, level, expected) in cases {
        let outcome = finds(era, &["--scenario", scenario], fault, level, expected);
        assert_eq!(outcome, if level == Should { Outcome::Warned } else { Outcome::Failed }, "{fault}");
    }
}

#[test]
fn the_job() {
    each(
        "legacy",
        "legacy",
        &[
            ("never-launches", Rule, "a launch of the server"),
            ("skips-the-list", Rule, "tools/list, to its last page"),
            ("starts-another-timer", Rule, "start_timer with min_seconds 60"),
            ("skips-the-check", Rule, "check_timer with the timer_id"),
            ("exits-3", Rule, "exit status 0"),
            ("kills-the-server", Should, "closing the server's stdin"),
        ],
    );
    finds("legacy", &["--scenario", "legacy", "--timeout", "120"], "floods", Rule, "at most 16 MiB");
}

#[test]
fn framing_and_envelopes() {
    each(
        "legacy",
        "legacy",
        &[
            ("writes:Connected!", Must, "UTF-8 JSON on each line"),
            ("writes:", Must, "UTF-8 JSON on each line"),
            ("writes-latin-1", Must, "UTF-8 JSON on each line"),
            ("omits-a-newline", Must, "a newline after each message"),
            (r#"writes:[{"jsonrpc":"2.0","method":"a"}]"#, Must, "a JSON object"),
            (r#"writes:{"jsonrpc":"2.0","id":9,"result":{}}"#, Must, "a response only to a request"),
            ("tools/list /jsonrpc", Must, r#""jsonrpc": "2.0""#),
            ("tools/list /id null", Must, "an id that is a string or an integer"),
            ("tools/list /params []", Must, "params that are an object"),
        ],
    );
}

#[test]
fn parameters() {
    each(
        "legacy",
        "legacy",
        &[
            ("initialize /params/protocolVersion 2025", Must, "a protocolVersion that is a string"),
            ("initialize /params/capabilities", Must, "capabilities that are an object"),
            ("initialize /params/clientInfo/version", Must, "a clientInfo with a name and a version"),
            ("notifications/initialized /id 99", Must, "no id on a notification"),
            ("tools/list /params/cursor null", Must, "a cursor that is a string"),
            ("tools/list /params/_meta 1", Must, "a _meta that is an object"),
            (r#"tools/list /params/_meta {"progressToken":0.5}"#, Must, "a progressToken"),
            ("tools/call /params/name", Must, "a tool name"),
            (r#"tools/call /params/arguments "{}""#, Must, "arguments that are an object"),
        ],
    );
}

#[test]
fn the_handshake() {
    each(
        "legacy",
        "legacy",
        &[
            ("skips-initialize", Must, "initialize first"),
            ("skips-initialized", Must, "notifications/initialized before"),
            ("is-initialized-early", Must, "once initialize is answered"),
            ("does-not-wait", Should, "until initialize is answered"),
            ("reuses-ids", Must, "an id not used before"),
            ("stays-modern", Must, "the agreed revision, 2025-11-25"),
            ("asks:logging/setLevel", Must, "capabilities/logging"),
            ("asks:resources/subscribe", Must, "capabilities/resources/subscribe"),
            ("asks:completion/complete", Must, "capabilities/completions"),
        ],
    );
}

#[test]
fn modern_requests() {
    each(
        "modern",
        "modern",
        &[
            ("tools/call /params/_meta", Must, "a string at io.modelcontextprotocol/protocolVersion"),
            ("tools/call /params/_meta/io.modelcontextprotocol~1clientCapabilities", Must, "an object at"),
            ("tools/call /params/_meta/io.modelcontextprotocol~1clientInfo/name", Must, "a name and version in"),
            ("tools/call /params/_meta/io.modelcontextprotocol~1clientInfo", Should, "clientInfo in each request"),
            ("asks:ping", Should, "no ping, which 2026-07-28 removed"),
            ("overlaps-ids", Must, "an id that no unanswered request has"),
            (r#"writes:{"jsonrpc":"2.0","id":9,"result":{}}"#, Must, "no response"),
        ],
    );
}

#[test]
fn notifications() {
    for (era, method, params, level, expected) in [
        ("legacy", "tools/call", r#"{"name":"list_timers"}"#, Must, "an id on a request"),
        ("legacy", "notifications/cancelled", r#"{"requestId":1}"#, Must, "no cancellation of initialize"),
        ("legacy", "notifications/cancelled", r#"{"requestId":null}"#, Must, "a requestId that is"),
        ("legacy", "notifications/cancelled", r#"{"requestId":2,"_meta":3}"#, Must, "a _meta that is an object"),
        ("legacy", "notifications/progress", r#"{"progressToken":"x","progress":1}"#, Must, "no progress"),
        ("legacy", "notifications/roots/list_changed", "{}", Must, "a client that declared none"),
        ("modern", "notifications/initialized", "{}", Should, "which 2026-07-28 removed"),
    ] {
        let fault = format!(r#"writes:{{"jsonrpc":"2.0","method":"{method}","params":{params}}}"#);
        each(era, era, &[(&fault, level, expected)]);
    }
}

#[test]
fn a_fault_that_has_nothing_to_do_with_the_scenario_is_not_blamed_on_it() {
    let (report, _) = judge("legacy", "exits-3", &["--scenario", "split-writes"]);
    let pages: Vec<_> = report.verdicts[0].findings.iter().map(|finding| &finding.clause.page).collect();
    assert_eq!(pages, ["docs/clients.md#the-job"]);
}

#[test]
fn the_official_schemas_are_applied() {
    let folder = tempfile::tempdir().unwrap();
    let schema = r#"{"$defs": {"JSONRPCMessage": {"properties": {"forbidden": false}}}}"#;
    for revision in timekeeper_conformance::revision::Revision::ALL {
        std::fs::create_dir(folder.path().join(revision.date())).unwrap();
        std::fs::write(folder.path().join(revision.date()).join("schema.json"), schema).unwrap();
    }
    let flags = ["--scenario", "legacy", "--schemas", folder.path().to_str().unwrap()];
    assert_eq!(judge("legacy", "", &flags).1, 0);
    finds("legacy", &flags, "tools/list /forbidden 1", Must, "under the official schema");
}
