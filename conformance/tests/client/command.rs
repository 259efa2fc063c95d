//! Correct clients pass, and the flags and exit statuses are as documented.

use std::fs;

use timekeeper_conformance::report::Report;
use timekeeper_conformance::verdict::Outcome;

use crate::test_client::BATCHING;
use crate::{client, harness, judge};

const SCENARIOS: usize = 21;

fn named(report: &Report, outcome: Outcome) -> Vec<&str> {
    report.verdicts.iter().filter(|verdict| verdict.outcome == outcome).map(|verdict| &*verdict.name).collect()
}

#[track_caller]
fn passes(era: &str, habit: &str, flags: &[&str], skipped: &[&str]) -> usize {
    let (report, status) = judge(era, habit, &[flags, &["--strict", "--timeout", "60"]].concat());
    let shown: String = report.verdicts.iter().map(ToString::to_string).collect();
    assert_eq!((status, named(&report, Outcome::Skipped)), (0, skipped.to_vec()), "{habit}:\n{shown}");
    report.totals.passed
}

#[test]
fn a_client_of_both_eras_passes_everything() {
    assert_eq!(passes("both", "", &[], &[]), SCENARIOS);
}

#[test]
fn a_client_may_probe_in_a_process_of_its_own() {
    assert_eq!(passes("both", "launches-twice", &["--era", "both"], &[]), SCENARIOS);
}

#[test]
fn a_client_may_start_a_process_for_each_call() {
    assert_eq!(passes("both", "launches-for-each-call", &[], &[]), SCENARIOS);
}

#[test]
fn a_timeout_for_all_scenarios_leaves_out_the_wait_for_a_probe() {
    let (report, _) = judge("both", "waits-4-seconds-for-the-probe", &["--era", "both", "--timeout", "3"]);
    assert!(named(&report, Outcome::Passed).contains(&"silent-discover"), "{report:#?}");
}

#[test]
fn a_known_failure_is_written_down_and_then_passes_the_gate_until_it_is_mended() {
    let folder = tempfile::tempdir().unwrap();
    let run = |fault, flags: &[&str], status| {
        let flags = [&["--scenario", "legacy,server-ping", "--quiet"], flags].concat();
        let run = client("legacy", fault, &flags).current_dir(&folder).assert().code(status);
        String::from_utf8(run.get_output().stdout.clone()).unwrap()
    };
    let (fault, gate) = (r#"response /result/status "ok""#, ["--expected-failures", "known.txt"]);
    run(fault, &["--write-expected-failures", "known.txt"], 0);
    assert!(run(fault, &gate, 0).starts_with("XFAIL client/server-ping"));
    assert!(run("", &gate, 1).contains("known.txt:2"));

    // A check that this run leaves out is passed over, and one that does not exist is not.
    for (line, status) in [("client/tool-error", 0), ("client/tool-eror", 1)] {
        fs::write(folder.path().join("known.txt"), line).unwrap();
        run("", &gate, status);
    }
}

const NOT_FOR_LEGACY: [&str; 5] =
    ["modern", "silent-discover", "refused-discover", "unsupported-version", "input-required"];
const NOT_FOR_MODERN: [&str; 7] = [
    "legacy",
    "older-revision",
    "silent-discover",
    "refused-discover",
    "server-ping",
    "unknown-request",
    "list-changed",
];

#[test]
fn a_client_of_one_era_skips_the_other() {
    passes("legacy", "", &[], &NOT_FOR_LEGACY);
    passes("modern", "", &[], &NOT_FOR_MODERN);
}

#[test]
fn a_client_that_claims_one_era_skips_the_other() {
    passes("legacy", "", &["--era", "legacy"], &NOT_FOR_LEGACY);
    passes("modern", "", &["--era", "modern"], &NOT_FOR_MODERN);
}

#[test]
fn a_client_may_batch_every_message() {
    // 2025-03-26 has no elicitation.
    passes("legacy", BATCHING, &[], &[&NOT_FOR_LEGACY[..], &["elicitation"]].concat());
}

#[test]
fn a_legacy_client_that_hangs_when_refused_is_skipped_unless_it_claims_the_era() {
    let outcome = |flags: &[&str]| {
        let flags = [&["--scenario", "modern", "--timeout", "3"], flags].concat();
        judge("legacy", "hangs-when-refused", &flags).0.verdicts[0].outcome
    };
    assert_eq!((outcome(&[]), outcome(&["--era", "both"])), (Outcome::Skipped, Outcome::Failed));
}

#[test]
fn the_time_counts_from_the_first_launch_of_the_server() {
    assert_eq!(judge("legacy", "starts-slowly", &["--scenario", "legacy", "--timeout", "3"]).1, 0);
    let (report, status) = judge("legacy", "starts-slowly", &["--startup-timeout", "1"]);
    assert_eq!((status, report.totals.failed, report.totals.skipped), (1, 1, SCENARIOS - 1));
    assert!(report.verdicts[0].findings[0].expected.contains("--startup-timeout"), "{report:#?}");
}

#[test]
#[cfg(unix)]
fn an_interrupted_scenario_gets_no_verdict() {
    use std::process::{Command, Stdio};

    use rustix::process::{Pid, Signal, kill_process};

    // The verdict raced with the exit, so one try could miss it.
    for _ in 0..5 {
        let pids = tempfile::NamedTempFile::new().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_timekeeper-conformance"));
        command.args(["client", "--timeout", "600", "--"]).args(crate::test_client::command());
        command.env("ERA", "legacy").env("FAULT", "hangs").env("PID_FILE", pids.path());
        let mut harness = command.stdout(Stdio::piped()).spawn().unwrap();
        while fs::read(pids.path()).unwrap().is_empty() && harness.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        kill_process(Pid::from_child(&harness), Signal::INT).unwrap();
        let output = harness.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stdout)), (Some(2), ""));
    }
}

#[test]
fn a_client_need_not_take_forms_or_progress() {
    for era in ["legacy", "modern"] {
        let flags = ["--scenario", &format!("{era},progress,elicitation")];
        passes(era, "declares-nothing", &flags, &["elicitation"]);
        passes(era, "declares-only-urls", &flags, &["elicitation"]);
        passes(era, "gives-no-token", &flags, &["progress"]);
        passes(era, r#"answers:{"action":"decline"}"#, &["--scenario", "elicitation"], &[]);
    }
    passes("legacy", "pings-before-it-answers", &["--scenario", "elicitation"], &[]);
}

#[test]
fn what_the_spec_allows_is_not_held_against_a_client() {
    passes("legacy", "declines", &["--scenario", "older-revision"], &[]);
    passes("modern", "reuses-ids", &["--scenario", "modern"], &[]);
    passes("legacy", "asks:logging/setLevel", &["--scenario", "early-notification"], &[]);
    passes("legacy", "asks:ping", &["--scenario", "unknown-fields"], &[]);
    passes("legacy", r#"writes:{"jsonrpc":"2.0","id":"last","method":"ping"}"#, &["--scenario", "server-ping"], &[]);
    passes("legacy", "leaves-as-it-is-pinged", &["--scenario", "server-ping"], &[]);
    for (era, members) in [
        ("legacy", r#""method":"notifications/com.example/own""#),
        ("legacy", r#""method":"notifications/cancelled","params":{"requestId":2}"#),
        ("modern", r#""method":"notifications/cancelled","params":{"requestId":1}"#),
    ] {
        passes(era, &format!(r#"writes:{{"jsonrpc":"2.0",{members}}}"#), &["--scenario", era], &[]);
    }
    passes("legacy", "reads-one-page", &["--scenario", "split-writes"], &[]);
    passes("legacy", "asks-for-the-oldest", &["--scenario", "legacy,older-revision"], &["older-revision"]);
    for era in ["legacy", "modern"] {
        passes(era, "gives-up-with-the-server", &["--scenario", "server-exits"], &[]);
        passes(era, "cancels-and-asks-again", &["--scenario", "slow-reply"], &[]);
    }
}

#[test]
fn a_run_in_which_nothing_applied_is_no_pass() {
    let (report, status) = judge("legacy", "", &["--scenario", "modern"]);
    assert_eq!((report.passed, status), (false, 2));
}

#[test]
fn strict_fails_a_warning() {
    assert_eq!(judge("legacy", "does-not-wait", &["--scenario", "legacy", "--strict"]).1, 1);
}

#[test]
fn a_client_that_cannot_start_is_status_2() {
    let output = harness().args(["client", "--", "no-such-client"]).assert().code(2).get_output().clone();
    assert!(String::from_utf8_lossy(&output.stderr).contains("no-such-client"));
}

#[test]
fn a_client_that_hangs_fails_and_is_ended_with_its_server() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut command = client("legacy", "hangs", &["--scenario", "legacy", "--timeout", "5"]);
    let stdout = command.env("PID_FILE", file.path()).assert().code(1).get_output().stdout.clone();
    assert!(String::from_utf8(stdout).unwrap().contains("still running after 5 s"));
    if cfg!(target_os = "linux") {
        let pids = fs::read_to_string(file.path()).unwrap();
        assert!(pids.split(' ').all(|pid| !fs::exists(format!("/proc/{pid}")).unwrap()), "{pids}");
    }
}

#[test]
fn a_failure_is_readable_and_leaves_its_files() {
    let folder = tempfile::tempdir().unwrap();
    let flags = ["--scenario", "pagination", "--junit", "junit.xml", "--transcripts", "kept"];
    let run = client("modern", "trims-cursors", &flags).current_dir(&folder).assert().code(1);
    insta::assert_snapshot!(String::from_utf8_lossy(&run.get_output().stdout));
    assert!(fs::read_to_string(folder.path().join("junit.xml")).unwrap().contains("<failure"));
    assert!(fs::read_to_string(folder.path().join("kept/pagination.jsonl")).unwrap().contains(" Page Five "));
    assert!(!folder.path().join("kept/pagination.jsonl.timers").exists());
}

#[test]
fn lists_every_scenario() {
    let run = harness().args(["client", "--list"]).assert().success();
    insta::assert_snapshot!(String::from_utf8_lossy(&run.get_output().stdout));
}
