//! The reports, the exit statuses and the published formats.

use std::path::Path;
use std::{env, fs};

use assert_cmd::assert::OutputAssertExt;
use schemars::schema_for;
use serde_json::{Value, json};
use tempfile::TempDir;
use timekeeper_conformance::report::Report;
use timekeeper_conformance::revision::Revision;
use timekeeper_conformance::server::case::CaseFile;

use crate::support::{SERVER, Spoil, harness, judge, printed, spoiled};

const HERE: &str = env!("CARGO_MANIFEST_DIR");
/// One case for each outcome, under `WRONG_CODES`.
const MIXED: &str = "^protocol/(json-rpc/(id-zero|unknown-method|parse-error)|tools/capability)@legacy";
/// One of them also has markup and control codes in its message.
const WRONG_CODES: &[Spoil] = &[
    ["out", ".*-32700.*", r#"{"jsonrpc":"2.0","error":{"code":1,"message":"x"}}"#],
    [
        "out",
        ".*-32601.*",
        "{\"jsonrpc\":\"2.0\",\"id\":1002,\"error\":{\"code\":1,\"message\":\"]]><&\u{9b}2J\u{ffff}\"}}",
    ],
];

fn read(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&fs::read(Path::new(HERE).join(path)).unwrap()).unwrap()
}

#[test]
fn the_readable_and_junit_reports_show_each_outcome_as_text() {
    let folder = TempDir::new().unwrap();
    let junit = folder.path().join("junit.xml");
    let run = harness(&["--only", MIXED, "--junit", junit.to_str().unwrap()], &spoiled(WRONG_CODES)).assert().code(1);
    insta::assert_snapshot!("readable", String::from_utf8_lossy(&run.get_output().stdout));
    insta::assert_snapshot!("junit", fs::read_to_string(junit).unwrap());
}

#[test]
fn the_json_report_fits_its_published_schema() {
    let run = harness(&["--only", MIXED, "--json"], &spoiled(WRONG_CODES)).assert().code(1);
    let report: Value = serde_json::from_slice(&run.get_output().stdout).unwrap();
    jsonschema::validate(&read("schema/report.json"), &report).unwrap();
    assert_eq!(report["totals"], json!({"passed": 1, "warned": 1, "failed": 1, "skipped": 1}));
}

#[test]
fn a_fault_that_both_eras_share_is_printed_once_and_arguments_come_before_meta() {
    let run = |spoils| printed(harness(&["--only", "missing-resource|protocol/.*unknown-method"], &spoiled(spoils)), 1);
    let text = run(&[["out", "-32(601|602)", "1"]]);
    assert!(text.contains("FAIL  protocol/json-rpc/unknown-method@modern: the same as @legacy\n"), "{text}");
    assert!(text.contains(r#""params":{"uri":"conformance://no-such-resource","_meta":"#), "{text}");
    let text = run(&[["out", "-32601", "1"], ["in", "conformance/no-such-method(.*_meta)", "prompts/list$1"]]);
    assert!(text.contains("not 1") && text.contains("an error, not a result"), "{text}");
}

#[test]
#[cfg(target_os = "linux")]
fn progress_is_shown_only_on_a_terminal() {
    use std::io::Read;

    use rustix::pty::{OpenptFlags, openpt, ptsname, unlockpt};

    let terminal = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    unlockpt(&terminal).unwrap();
    let stderr = fs::File::options().write(true).open(ptsname(&terminal, []).unwrap().to_str().unwrap()).unwrap();
    let on_a_terminal = harness(&["--only", "id-zero"], &[&SERVER]).stderr(stderr).output().unwrap();
    let mut shown = Vec::new();
    // It ends with an error, since the other side is closed.
    let _ = fs::File::from(terminal).read_to_end(&mut shown);
    let shown = String::from_utf8(shown).unwrap();
    assert!(shown.contains("1 of 2 checks done\r") && shown.ends_with(" \r"), "{shown:?}");

    let piped = harness(&["--only", "id-zero"], &[&SERVER]).output().unwrap();
    assert_eq!((piped.stdout, piped.stderr), (on_a_terminal.stdout, Vec::new()));
}

#[test]
fn a_missed_should_fails_only_a_strict_run() {
    harness(&["--only", "parse-error"], &spoiled(WRONG_CODES)).assert().code(0);
    harness(&["--only", "parse-error", "--strict"], &spoiled(WRONG_CODES)).assert().code(1);
}

#[test]
fn a_run_that_can_judge_nothing_exits_2_and_says_why() {
    for (flags, server, why) in [
        (&[][..], &["no-such-program"][..], "cannot start \"no-such-program\""),
        (&["--schemas", "no-such-folder"], &[&SERVER], "cannot use the schema"),
        (&["--junit", "no-such-folder/x.xml"], &[&SERVER], "cannot write"),
        (&["--cases", "Cargo.toml"], &[&SERVER], "cannot use the cases in Cargo.toml"),
        (&["--jobs", "0"], &[&SERVER], "--jobs"),
        (&["--only", "no-such-case"], &[&SERVER], "no case is chosen"),
        (&["--only", "@modern", "--json"], &[&SERVER, "--protocol", "legacy"], "Nothing applied"),
    ] {
        let run = harness(flags, server).assert().code(2);
        let stderr = String::from_utf8_lossy(&run.get_output().stderr);
        assert!(stderr.contains(why), "{stderr}");
    }
}

#[test]
fn a_result_is_validated_by_the_schema_of_its_revision_and_method() {
    let folder = TempDir::new().unwrap();
    for revision in Revision::ALL {
        let schema = json!({"$defs": {
            "JSONRPCMessage": {"type": "object"},
            "ListPromptsRequest": {"properties": {"method": {"const": "prompts/list"}}},
            "ListPromptsResult": {"required": ["prompts", "ttlMs"]},
        }});
        fs::create_dir(folder.path().join(revision.date())).unwrap();
        fs::write(folder.path().join(revision.date()).join("schema.json"), schema.to_string()).unwrap();
    }
    let report = judge(&["--schemas", folder.path().to_str().unwrap(), "--only", "resources/prompts@"], &[&SERVER]);
    assert_eq!((report.totals.failed, report.totals.passed), (1, 1));
    let finding = &report.verdicts[0].findings[0];
    assert!(finding.expected.contains("ListPromptsResult") && finding.clause.page.ends_with("2025-11-25/schema"));
}

/// `UPDATE_SCHEMAS=1 cargo test` rewrites them.
#[test]
fn the_published_schemas_are_current() {
    for (path, schema) in [("schema/cases.json", schema_for!(CaseFile)), ("schema/report.json", schema_for!(Report))] {
        if env::var_os("UPDATE_SCHEMAS").is_some() {
            fs::write(Path::new(HERE).join(path), serde_json::to_string_pretty(&schema).unwrap() + "\n").unwrap();
        }
        assert!(read(path) == schema.to_value(), "{path} is stale: run with UPDATE_SCHEMAS=1");
    }
}

#[test]
fn each_case_file_fits_the_published_schema_and_its_folder() {
    let validator = jsonschema::validator_for(&read("schema/cases.json")).unwrap();
    for suite in ["protocol", "tools", "stream"] {
        for entry in fs::read_dir(Path::new(HERE).join("cases").join(suite)).unwrap() {
            let file = read(entry.unwrap().path());
            validator.validate(&file).unwrap();
            assert_eq!(file["suite"], suite);
        }
    }
}
