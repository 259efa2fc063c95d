//! Each scenario fails a client that has the fault which the scenario is for.

use timekeeper_conformance::verdict::Level::*;

use crate::faulty::{each, finds};
use crate::test_client::BATCHING;

#[test]
fn older_revision() {
    each(
        "legacy",
        "older-revision",
        &[
            ("stays-modern", Should, "the agreed revision, 2025-03-26"),
            ("asks:tasks/list", Should, "capabilities/tasks"),
            ("needs-structured-content", Rule, "check_timer with the timer_id"),
        ],
    );
    let flags = ["--scenario", "older-revision", "--era", "legacy", "--timeout", "5"];
    finds("legacy", &flags, "hangs-on-an-offer", Rule, "an exit, with any status");
}

#[test]
fn falling_back() {
    each("both", "refused-discover", &[("falls-back-on-one-code", Must, "initialize, after any error or silence")]);
    let claimed = |scenario| ["--era", "both", "--scenario", scenario];
    finds("both", &claimed("legacy"), "never-falls-back", Must, "initialize, after any error");
    finds("legacy", &claimed("modern"), "", Rule, "a request in the server's era");
    finds("modern", &claimed("legacy"), "", Rule, "a request in the server's era");
    finds("legacy", &claimed("refused-discover"), "", Should, "server/discover before any other request");
}

#[test]
fn silence() {
    let flags = ["--scenario", "silent-discover", "--timeout", "5"];
    finds("both", &flags, "waits-for-the-probe", Must, "initialize, after any error or silence");
}

#[test]
fn pagination() {
    each(
        "modern",
        "pagination",
        &[
            ("stops-at-an-empty-cursor", Must, "an empty cursor is not the end"),
            ("trims-cursors", Must, "a cursor that the server gave, unchanged"),
            ("reads-one-page", Rule, "tools/list, to its last page"),
        ],
    );
    finds("legacy", &["--scenario", "pagination"], "reads-one-page", Should, "the next page");
}

#[test]
fn reading() {
    for era in ["legacy", "modern"] {
        each(era, "split-writes", &[("decodes-each-read", Must, "a write may end inside a character")]);
        each(era, "early-notification", &[("takes-the-next-line", Must, "matches replies by id")]);
        each(era, "large-reply", &[("limits-lines", Rule, "reads a line of 1 MiB whole")]);
        each(era, "unknown-fields", &[("refuses-unknown-fields", Rule, "ignores fields")]);
    }
    each("legacy", "split-writes", &[("drops-the-rest-of-a-read", Must, "frames by newline")]);
    // Whether it also fails the plain scenario, and so which clause is cited, depends on the size of its reads.
    each("legacy", "split-writes", &[("takes-a-read-for-a-line", Rule, "tools/list")]);
}

#[test]
fn stderr() {
    each("legacy", "noisy-stderr", &[("leaves-stderr-unread", Rule, "drains or discards")]);
}

#[test]
fn pings() {
    each(
        "legacy",
        "server-ping",
        &[
            ("ignores-pings", Must, "a prompt response to a ping"),
            (r#"response /result "pong""#, Must, "a result that is an object"),
            (r#"response /result/status "ok""#, Must, "an empty result"),
            ("response /id 77", Must, "with that request's id"),
        ],
    );
}

#[test]
fn a_tool_error() {
    for era in ["legacy", "modern"] {
        each(era, "tool-error", &[("ignores-is-error", Rule, "no use of the timer_id in a result with isError")]);
        each(era, "tool-error", &[("gives-up-on-a-tool-error", Rule, "a second call of start_timer")]);
    }
}

#[test]
fn a_server_that_exits() {
    let flags = ["--scenario", "server-exits", "--timeout", "5"];
    finds("modern", &flags, "waits-for-a-dead-server", Rule, "once the server has exited");
}

#[test]
fn a_slow_reply() {
    each("legacy", "slow-reply", &[("asks-again", Rule, "notifications/cancelled before the call is sent again")]);
}

#[test]
fn an_unknown_request() {
    each("legacy", "unknown-request", &[("ignores-unknown-requests", Must, "an error in response")]);
    each("legacy", "unknown-request", &[("answers-everything", Must, "and no result")]);
}

#[test]
fn a_changed_list() {
    each(
        "legacy",
        "list-changed",
        &[
            ("keeps-its-first-list", Should, "timekeeper-mcp's own advice"),
            ("lists-again-too-late", Should, "tools/list before the call"),
            ("calls-only-its-first-list", Should, "once the server says that it has changed"),
        ],
    );
}

#[test]
fn killing_the_server_is_a_warning_in_any_scenario() {
    for (era, scenario) in [("modern", "pagination"), ("legacy", "list-changed")] {
        each(era, scenario, &[("kills-the-server", Should, "closing the server's stdin")]);
    }
}

#[test]
fn an_unsupported_version() {
    each("both", "unsupported-version", &[("falls-back-on-any-error", Rule, "no initialize, since -32022")]);
    let flags = ["--scenario", "unsupported-version", "--era", "both", "--timeout", "3"];
    finds("both", &flags, "hangs-when-refused", Rule, "an exit, with any status");
}

#[test]
fn progress() {
    for era in ["legacy", "modern"] {
        each(era, "progress", &[("stops-at-full-progress", Rule, "waits for the reply")]);
    }
}

#[test]
fn elicitation() {
    for era in ["legacy", "modern"] {
        each(
            era,
            "elicitation",
            &[
                (r#"answers:{"nickname":"tea"}"#, Must, "an action of accept, decline or cancel"),
                (r#"answers:{"action":"accept","content":"tea"}"#, Must, "a content that is an object"),
                (r#"answers:{"action":"accept","content":{"nickname":7}}"#, Rule, "a content that fits the form"),
                ("puts-the-answer-in-arguments", Rule, "in no other place"),
            ],
        );
    }
    each(
        "legacy",
        "elicitation",
        &[
            ("refuses-forms", Rule, "since the client declared elicitation"),
            ("crashes-on-a-form", Must, "a response to elicitation/create"),
            ("sends-the-answer-again", Rule, "in no other place"),
        ],
    );
    each(
        "modern",
        "elicitation",
        &[
            ("renames-the-answer", Must, "under the key who"),
            ("makes-up-a-state", Must, "no requestState in the retry"),
            ("sends-the-answer-again", Must, "no inputResponses on any other request"),
        ],
    );
}

#[test]
fn a_batch_hides_no_fault() {
    for (scenario, fault, level, expected) in [
        ("legacy", "reuses-ids", Must, "an id not used before"),
        ("pagination", "trims-cursors", Must, "a cursor that the server gave"),
        ("large-reply", "limits-lines", Rule, "reads a line of 1 MiB whole"),
        ("tool-error", "ignores-is-error", Rule, "no use of the timer_id"),
        ("unknown-request", "answers-everything", Must, "and no result"),
        ("list-changed", "keeps-its-first-list", Should, "tools/list before the call"),
    ] {
        each("legacy", scenario, &[(&format!("{BATCHING}{fault}"), level, expected)]);
    }
}

#[test]
fn an_interim_result() {
    each(
        "modern",
        "input-required",
        &[
            ("knows-no-interim-result", Rule, "a retry of start_timer"),
            ("drops-the-state", Must, "the requestState, unchanged"),
            ("trims-the-state", Must, "the requestState, unchanged"),
            ("retries-under-the-same-id", Must, "a new id on the retry"),
            (r#"tools/list /params/requestState "x""#, Must, "no requestState on any other request"),
        ],
    );
}
