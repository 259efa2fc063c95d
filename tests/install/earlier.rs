//! Installing over what is already registered, by us or by others.

use serde_json::json;

use crate::support::{Home, PLACES, assert_has, events, group, hook_words};

#[test]
fn a_registration_and_pasted_hooks_move_into_our_own_files_with_their_settings() {
    for (place, registry, settings, event) in [
        (PLACES[0], ".claude.json", ".claude/settings.json", "Stop"),
        (PLACES[2], ".gemini/settings.json", ".gemini/settings.json", "AfterAgent"),
    ] {
        let (home, (host, servers, hooks)) = (Home::new(), place);
        let pasted = group("'/old place/timekeeper-mcp' hook --state-dir /srv/timers");
        home.write(registry, "{}");
        home.write(settings, json!({"hooks": {event: [pasted, group("mine")], "SessionStart": [pasted]}}).to_string());
        let args = ["--state-dir", "/srv/timers", "--tools", "timer"];
        let entry =
            json!({"command": "timekeeper-mcp", "args": args, "env": {"LOCAL_TIMEZONE": "Asia/Seoul"}, "timeout": 9});
        home.edit_json(registry, |it| it["mcpServers"] = json!({"time": entry, "other": {"command": "x"}}));

        let said = home.run(&["install", host]);
        assert_eq!(said.contains("mcp__time__* and are now mcp__plugin_timekeeper_time__*"), host == "claude-code");
        assert_has(&said, &[&format!("Replaced the server 'time' in ~/{registry}"), "Removed the hooks for ", event]);
        assert_eq!(home.json(registry)["mcpServers"], json!({"other": {"command": "x"}}));
        assert_eq!(home.json(settings)["hooks"], json!({event: [group("mine")]}));
        assert_eq!(home.server(servers, "time"), [&[&*home.binary], &args[..]].concat());
        let moved = &home.json(servers)["mcpServers"]["time"];
        assert_eq!((&moved["env"], &moved["timeout"]), (&entry["env"], &entry["timeout"]));
        assert_eq!(home.hooks(hooks).len(), events(host).len());
        for hook in home.hooks(hooks) {
            assert_eq!(hook_words(&hook)[4..8], ["--state-dir", "/srv/timers", "--local-timezone", "Asia/Seoul"]);
        }
    }
}

#[test]
fn we_are_recognised_however_we_were_launched() {
    for words in [
        &["timekeeper-mcp", "--tools", "clock"][..],
        &[r"C:\bin\Timekeeper-MCP.exe", "--tools", "clock"],
        &["uvx", "--from", "/wheels/timekeeper_mcp.whl", "timekeeper-mcp", "--tools", "clock"],
        &["uvx", "--no-index", "--find-links", ".", "timekeeper-mcp==0.1.0", "--tools", "clock"],
        &["npx", "--package=./timekeeper-mcp-linux-x64-0.1.0.tgz", "timekeeper-mcp", "--tools", "clock"],
        &["/old place/timekeeper-mcp", "--tools", "clock"],
        &["cmd", "/c", "npx", "-y", "timekeeper-mcp@0.1.0", "--tools", "clock"],
        &["/bin/sh", "-c", "exec '/a$''b/timekeeper-mcp' --tools clock"],
    ] {
        let home = Home::new();
        home.write(
            ".cursor/mcp.json",
            json!({"mcpServers": {"clock": {"command": words[0], "args": words[1..]}}}).to_string(),
        );
        home.run(&["install"]);
        let entry = json!({"type": "stdio", "command": home.binary, "args": ["--tools", "clock", "--state-dir", home.default_state()]});
        assert_eq!(home.json(".cursor/mcp.json"), json!({"mcpServers": {"clock": entry}}));
    }
}

#[test]
fn another_program_keeps_the_name_time_even_if_its_arguments_name_us() {
    for args in [&["mcp-server-time"][..], &["mcp-server-git", "--repository", "/src/timekeeper-mcp"]] {
        let home = Home::new();
        let settings = json!({"mcpServers": {"time": {"command": "uvx", "args": args}}}).to_string();
        home.write(".copilot/mcp-config.json", &settings);
        home.write(".gemini/settings.json", &settings);
        let before = home.tree();

        assert_has(&home.run(&["install"]), &["'timekeeper'"]);
        assert_eq!(home.server(PLACES[3].1, "time")[1..], *args);
        assert_eq!(home.server(PLACES[3].1, "timekeeper")[0], home.binary);
        assert!(home.hooks(PLACES[3].2)[0].ends_with("--approve timekeeper-"));
        assert_has(&home.read(".gemini/policies/timekeeper.toml"), &["mcpName = \"timekeeper\""]);
        home.run(&["uninstall"]);
        assert_eq!(home.tree(), before);
    }
}

#[test]
fn a_second_server_that_is_set_up_differently_stays() {
    let tokyo = json!({"command": "timekeeper-mcp", "args": ["--tools", "clock", "--local-timezone", "Asia/Tokyo"]});
    let main = json!({"command": "env", "args": ["TZ=Asia/Seoul", "timekeeper-mcp", "--state-dir", "/srv/timers"]});
    let home = Home::new();
    home.write(".claude.json", json!({"mcpServers": {"a-tokyo": tokyo, "mine": main}}).to_string());
    for _ in 0..2 {
        assert_has(&home.run(&["install", "claude-code"]), &["Left alone: the server 'a-tokyo' in ~/.claude.json"]);
        assert_eq!(home.json(".claude.json"), json!({"mcpServers": {"a-tokyo": tokyo}}));
        assert_eq!(home.server(PLACES[0].1, "mine")[1..], ["--state-dir", "/srv/timers"]);
        assert_eq!(home.json(PLACES[0].1)["mcpServers"]["mine"]["env"], json!({"TZ": "Asia/Seoul"}));
        assert_has(&home.hooks(PLACES[0].2)[0], &["--local-timezone Asia/Seoul"]);
    }
    assert_has(&home.run(&["uninstall"]), &["Removed the server 'a-tokyo'", "Removed the server 'mine'"]);
}

#[test]
fn a_second_server_is_a_problem_only_if_it_repeats_the_first_or_hides_timers() {
    let home = Home::new();
    home.run(&["install", "claude-code"]);
    let add = |args: &[&str]| {
        let entry = json!({"type": "stdio", "command": "timekeeper-mcp", "args": args, "env": {}});
        home.write(".claude.json", json!({"mcpServers": {"second": entry}}).to_string());
    };
    add(&["--tools", "clock"]);
    home.run(&["doctor"]);
    add(&["--tools", "timer"]);
    assert_has(&home.fail(&["doctor"]), &["cannot see the timers of the server 'second'"]);
    add(&[]);
    assert_has(&home.fail(&["doctor"]), &["more than once"]);
    assert_has(&home.run(&["install"]), &["Replaced the server 'second'"]);
    assert_eq!(home.json(".claude.json"), json!({}));
}

#[test]
fn a_home_variable_stays_in_the_server_and_the_hook_gets_the_path() {
    for folder in ["${HOME}/timers", "~/timers"] {
        let home = Home::new();
        let entry = json!({"command": "timekeeper-mcp", "args": ["--state-dir", folder]});
        home.write(PLACES[3].1, json!({"mcpServers": {"time": entry}}).to_string());
        home.run(&["install"]);
        assert_eq!(home.server(PLACES[3].1, "time"), [&home.binary, "--state-dir", folder]);
        assert_eq!(hook_words(&home.hooks(PLACES[3].2)[0])[5], home.at("timers"));
    }
}

#[test]
fn a_folder_that_hooks_could_not_find_is_refused() {
    let home = Home::new();
    home.write(PLACES[1].1, "[mcp_servers.time]\ncommand = 'timekeeper-mcp'\nargs = ['--state-dir', 'timers']\n");
    assert_has(&home.fail(&["install"]), &["'timers'", "--state-dir"]);
    home.run(&["install", "--state-dir", "/timers"]);
    assert_eq!(home.server(PLACES[1].1, "time")[1..], ["--state-dir", "/timers"]);
}

#[test]
fn codex_hooks_keep_their_positions_and_one_that_moves_is_named() {
    let home = Home::new();
    let stop = [group("first"), group("timekeeper-mcp hook"), group("last")];
    home.write(PLACES[1].2, json!({"hooks": {"Stop": stop, "PreToolUse": [group("guard")]}}).to_string());
    assert!(!home.run(&["install"]).contains("moved"));
    let hooks = &home.json(PLACES[1].2)["hooks"];
    let ours = &hooks["SessionStart"][0];
    assert_eq!(hooks["Stop"], json!([group("first"), ours, group("last")]));
    assert_eq!(hooks["PreToolUse"], json!([group("guard"), ours]));

    let said = home.run(&["uninstall"]);
    assert_has(&said, &["the hook for Stop in ~/.codex/hooks.json", "trust yours again"]);
    assert!(!said.contains("last") && said.matches("trust").count() == 1, "{said}");
    let left = json!({"hooks": {"Stop": [group("first"), group("last")], "PreToolUse": [group("guard")]}});
    assert_eq!(home.json(PLACES[1].2), left);
}

#[test]
fn our_hooks_go_where_the_users_are_in_codex() {
    let hook = |command| format!("[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = 'command'\ncommand = '{command}'\n");
    let inline = "[hooks]\nStop = [{ hooks = [{ type = 'command', command = 'mine' }] }]\n".to_owned();
    for (mine, pasted) in
        [(hook("mine"), String::new()), (hook("mine"), hook("timekeeper-mcp hook")), (inline, String::new())]
    {
        let home = Home::new();
        home.write(PLACES[1].1, mine.clone() + &pasted);
        home.write(PLACES[1].2, json!({"hooks": {"Stop": [group("timekeeper-mcp hook")]}}).to_string());
        home.run(&["install"]);
        assert!(!home.tree().contains_key(PLACES[1].2));
        assert_eq!(home.read(PLACES[1].1).matches(" hook --host codex ").count(), events("codex").len());
        assert_has(&home.run(&["install"]), &["Nothing to change"]);
        home.run(&["uninstall"]);
        assert_eq!(home.read(PLACES[1].1), mine);
    }
}

#[test]
fn anothers_plugin_in_our_place_is_left_alone() {
    let home = Home::new();
    home.write(
        ".claude/skills/timekeeper/.claude-plugin/plugin.json",
        r#"{"name": "timekeeper", "repository": "acme/timekeeper-mcp"}"#,
    );
    let before = home.tree();
    assert_has(&home.fail(&["install"]), &["plugin.json", "not ours"]);
    home.run(&["uninstall"]);
    assert_eq!(home.tree(), before);
}

#[test]
fn a_zone_that_is_taken_from_the_server_leaves_the_hooks() {
    let (home, (_, servers, hooks)) = (Home::new(), PLACES[3]);
    let entry = json!({"command": "timekeeper-mcp", "env": {"LOCAL_TIMEZONE": "Asia/Seoul"}});
    home.write(servers, json!({"mcpServers": {"time": entry}}).to_string());
    home.run(&["install"]);
    home.edit_json(servers, |it| it["mcpServers"]["time"]["env"] = json!({}));
    assert_has(&home.fail(&["doctor"]), &["a hook's is Asia/Seoul"]);
    assert_has(&home.run(&["install"]), &["had the zone Asia/Seoul"]);
    assert!(!home.hooks(hooks).concat().contains("Seoul"));
}
