//! The docs say what the cases cite, and their examples are true.

use std::fs;
use std::path::Path;

use regex::Regex;
use tempfile::TempDir;
use timekeeper_conformance::verdict::Outcome;

use crate::support::{SERVER, judge, listed, with_outcome};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

fn page(path: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap().replace('\r', "")
}

#[test]
fn each_cited_heading_exists() {
    let mut citing: String = listed().iter().map(|check| check["clause"].to_string()).collect();
    let mut paths = vec![Path::new(ROOT).join("conformance/src")];
    while let Some(path) = paths.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => paths.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => citing += &fs::read_to_string(path).unwrap(),
        }
    }
    let citation = Regex::new(r"(docs/\w+\.md)#([\w-]+)").unwrap();
    assert!(citation.find_iter(&citing).count() > 100);
    for (_, [path, anchor]) in citation.captures_iter(&citing).map(|found| found.extract()) {
        let page = page(path);
        let mut headings = page.lines().filter_map(|line| line.strip_prefix("## ").or(line.strip_prefix("### ")));
        assert!(headings.any(|heading| heading.to_lowercase().replace(' ', "-") == anchor), "no {path}#{anchor}");
    }
}

#[test]
fn the_protocol_suite_cites_nothing_that_is_particular_to_our_server() {
    for check in listed() {
        let page = check["clause"]["page"].as_str().unwrap();
        let holds_for_any_server = page.starts_with("https:") || page.starts_with("docs/harness.md");
        assert_eq!(check["suite"] == "protocol", holds_for_any_server, "{check}");
    }
}

#[test]
fn the_example_case_file_passes() {
    let harness = page("docs/harness.md");
    assert_passes(2, harness.split_once("```json\n").unwrap().1.split_once("```").unwrap().0);
}

/// Each of so many cases, in each era.
fn assert_passes(cases: usize, case_file: &str) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("examples.json");
    fs::write(&path, case_file).unwrap();
    let report = judge(&["--strict", "--cases", path.to_str().unwrap()], &[&SERVER]);
    assert_eq!(report.totals.passed, 2 * cases, "{}", with_outcome(&report, Outcome::Failed).join(""));
}
