//! Hooks outlive the binary without harm, and those of 0.1.0, which did not, are replaced.

use std::fs;

use assert_cmd::Command;
use serde_json::{Value, json};

use crate::support::{AGENTS, Home, PLACES, assert_has, events};

#[test]
fn a_hook_reads_its_event_and_does_nothing_once_the_binary_is_gone() {
    let home = Home::named("it's $HOME");
    home.run(&[&["install"], &AGENTS[..]].concat());
    let fire = |line: &str, host: &str| {
        let event = if host == "gemini" { "BeforeAgent" } else { "UserPromptSubmit" };
        let input = json!({"hook_event_name": event, "session_id": host, "prompt": "[at least 1h] go"});
        let mut shell = Command::new("/bin/sh");
        let done = shell.args(["-c", line]).env_clear().write_stdin(input.to_string()).assert().success().stderr("");
        String::from_utf8(done.get_output().stdout.clone()).unwrap()
    };
    let hooks = PLACES.map(|(host, _, file)| (host, home.hooks(file).remove(0)));
    hooks.iter().for_each(|(host, line)| assert_has(&fire(line, host), &["at least 1h"]));
    fs::remove_file(&home.binary).unwrap();
    hooks.iter().for_each(|(host, line)| assert_eq!(fire(line, host), ""));
}

/// `tests/samples/settings-0.1.0.json` has each file that release 0.1.0 wrote, with `HOME` for the home folder.
fn installed_by_first_release() -> Home {
    let home = Home::new();
    let files: Value = serde_json::from_str(include_str!("../samples/settings-0.1.0.json")).unwrap();
    for (file, text) in files.as_object().unwrap() {
        home.write(file, text.as_str().unwrap().replace("HOME", home.path.to_str().unwrap()));
    }
    home
}

#[test]
fn what_the_first_release_installed_is_found_unguarded_and_replaced() {
    let home = installed_by_first_release();
    assert_eq!(home.fail(&["doctor"]).matches("the hook is unguarded").count(), 4);
    let said = home.run(&["install"]);
    assert_eq!(said.matches("Replaced the hooks for").count(), 4, "{said}");
    assert!(!said.contains("Left alone"), "{said}");
    for (host, _, file) in PLACES {
        assert_eq!(home.hooks(file).len(), events(host).len());
    }
    home.run(&["doctor", "claude-code", "gemini", "copilot", "cursor", "zed", "opencode"]);
}

#[test]
fn what_the_first_release_installed_is_removed() {
    let home = installed_by_first_release();
    home.run(&["uninstall"]);
    let left = home.tree();
    assert!(left.keys().all(|name| name.ends_with('/')), "{left:?}");
}
