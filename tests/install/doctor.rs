use std::fs;

use serde_json::json;

use crate::support::{Home, PLACES, assert_has, events, group, shell_words};

/// The hosts that run hooks with no step of the user's.
const TRUSTING: [(&str, &str, &str); 3] = [PLACES[0], PLACES[2], PLACES[3]];

/// `doctor` names the problem and changes nothing, and the command that it gives fixes it.
#[track_caller]
fn assert_found_and_fixed(home: &Home, problem: &str) {
    let before = home.tree();
    let said = home.fail(&["doctor"]);
    assert_eq!(home.tree(), before);
    assert_has(&said, &[&format!("PROBLEM: {problem}")]);
    let command = shell_words(said.lines().find_map(|line| line.trim().strip_prefix("Run: ")).unwrap());
    assert_eq!(command[0], home.binary);
    home.run(&command[1..].iter().map(String::as_str).collect::<Vec<_>>());
    home.run(&["doctor"]);
}

fn installed(host: &str) -> Home {
    let home = Home::new();
    home.run(&["install", host]);
    home
}

#[test]
fn it_passes_after_install_and_fails_with_no_server() {
    let home = Home::new();
    home.folder(".gemini");
    assert_has(&home.fail(&["doctor"]), &["no host has the server", " install"]);
    home.run(&["install", "cursor", "--state-dir", "timers"]);
    home.folder("timers");
    let before = home.tree();
    let said = home.command(&["doctor"]).env("LOCAL_TIMEZONE", "Asia/Seoul").assert().success().get_output().clone();
    let parts = [env!("CARGO_PKG_VERSION"), "Asia/Seoul", "tz database 20", "not installed", " tools"];
    assert_has(&String::from_utf8(said.stdout).unwrap(), &parts);
    assert_eq!(home.tree(), before);
    assert_has(&home.fail(&["doctor", "gemini", "cursor"]), &["PROBLEM: the server is not installed"]);
}

#[test]
fn it_finds_a_moved_binary() {
    for host in ["claude-code", "gemini", "copilot", "zed", "opencode"] {
        let mut home = installed(host);
        let problem = format!("the program {} does not exist", home.binary);
        home.move_binary("elsewhere");
        assert_found_and_fixed(&home, &problem);
    }
}

#[test]
fn it_finds_a_missing_hook_and_no_hooks_at_all() {
    for (host, _, hooks) in TRUSTING {
        let home = installed(host);
        home.edit_json(hooks, |it| it["hooks"]["SessionStart"] = json!([]));
        assert_found_and_fixed(&home, "the hook is missing for SessionStart\n");
        fs::remove_file(home.at(hooks)).unwrap();
        assert_found_and_fixed(&home, "it has no hooks");
    }
}

#[test]
fn it_finds_a_doubled_hook() {
    let others = [".claude/settings.json", ".gemini/settings.json", ".copilot/hooks/mine.json"];
    for ((host, _, hooks), other) in TRUSTING.into_iter().zip(others) {
        let home = installed(host);
        home.write(other, json!({"hooks": {"SessionStart": home.json(hooks)["hooks"]["SessionStart"]}}).to_string());
        assert_found_and_fixed(
            &home,
            &format!("the hook is there more than once, in ~/{hooks}, ~/{other}, for SessionStart\n"),
        );
    }
}

#[test]
fn it_finds_two_state_folders_and_a_server_with_none() {
    for (host, servers, ..) in TRUSTING {
        let home = installed(host);
        home.edit_json(servers, |it| it["mcpServers"]["time"]["args"][1] = json!(home.at("other")));
        assert_found_and_fixed(&home, "the server keeps timers in ~/other, but a hook looks in ~/");
        home.edit_json(servers, |it| it["mcpServers"]["time"]["args"] = json!([]));
        assert_found_and_fixed(&home, "the server keeps timers in memory, but a hook looks in ~/other");
    }
}

#[test]
fn it_finds_a_folder_that_cannot_be_written() {
    let home = Home::new();
    home.run(&["install", "gemini", "--state-dir", "blocked/timers"]);
    // Unlike a mode, this also stops root.
    home.write("blocked", "");
    assert_has(&home.fail(&["doctor"]), &["~/blocked/timers cannot be written", "install gemini --state-dir"]);
}

#[test]
fn it_finds_a_server_that_does_not_start_and_hooks_that_are_switched_off() {
    let home = installed("claude-code");
    home.edit_json(PLACES[0].1, |it| it["mcpServers"]["time"]["env"] = json!({"LOCAL_TIMEZONE": "Mars/Olympus"}));
    home.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    assert_has(&home.fail(&["doctor"]), &["lists no tools", "LOCAL_TIMEZONE", "Set disableAllHooks to false"]);
}

#[test]
fn it_checks_a_registration_made_by_hand() {
    let home = Home::new();
    let entry = json!({"command": "timekeeper-mcp", "args": ["--persist", "--protocol", "modern"]});
    home.write(".claude.json", json!({"mcpServers": {"time": entry}}).to_string());
    let hook = json!([group("\"$HOME\"/bin/timekeeper-mcp hook")]);
    let hooks: serde_json::Value = events("claude-code").into_iter().map(|event| (event, hook.clone())).collect();
    home.write(".claude/settings.json", json!({"hooks": hooks}).to_string());
    let said = home.fail(&["doctor"]);
    assert_has(&said, &["in ~/.claude.json lists", "PROBLEM: the hook is unguarded", "found 1 problem"]);
}

#[test]
fn it_reads_codexs_trust_by_position_and_content() {
    let home = Home::new();
    let hook = json!([{"hooks": [{"type": "command", "command": "timekeeper-mcp hook"}]}]);
    home.write(PLACES[1].2, json!({"hooks": {"Stop": hook, "PreToolUse": hook, "SessionEnd": hook}}).to_string());
    // As Codex 0.177.3 gave it for this Stop hook.
    let hash = "sha256:c62dab6774f1ba8d4a1247272fcac5f4129a6ad6cdb8c8a82ca901548d28f4d9";
    let trust = |place| format!("[hooks.state.'{}:{place}']\ntrusted_hash = '{hash}'\n", home.at(PLACES[1].2));
    let at_end = trust("session_end:0:0")
        .replace(hash, "sha256:a553f134326f8eba6a60038ab0f7919f6a38016f01c881a70a99c3edb1ffe486");
    home.write(PLACES[1].1, trust("stop:0:0") + &trust("pre_tool_use:0:0") + &at_end);
    assert_has(&home.fail(&["doctor"]), &["does not trust the hook for PreToolUse\n", "Start codex"]);
    home.write(PLACES[1].1, trust("stop:1:0") + &at_end);
    assert_has(&home.fail(&["doctor"]), &["does not trust the hook for PreToolUse, Stop\n"]);
}

#[test]
fn it_names_a_projects_own_server_and_hook_which_install_leaves_alone() {
    let home = Home::new();
    let servers = json!({"mcpServers": {"time": {"command": "timekeeper-mcp"}}});
    home.write(".claude.json", json!({"projects": {"/app": servers}}).to_string());
    let hook = json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "timekeeper-mcp hook"}]}]}});
    home.write("app/.claude/settings.json", hook.to_string());
    for (command, status) in [("install", 0), ("doctor", 1)] {
        let said = home.command(&[command, "claude-code"]).current_dir(home.at("app")).assert().code(status);
        let places = ["~/.claude.json > projects > /app > mcpServers > time.", "of .claude/settings.json > hooks."];
        assert_has(&String::from_utf8_lossy(&said.get_output().stdout), &places);
    }
    assert_eq!(home.json(".claude.json")["projects"]["/app"], servers);
    assert_eq!(home.json("app/.claude/settings.json"), hook);
}
