//! Entries that look like ours, and are the user's own.

use serde_json::json;

use crate::support::{Home, PLACES, assert_has, events, group};

pub const SECRET: &str = "s3cret";

/// Servers that are not ours. `SECRET` is planted in some, and is also the value of the variable `TOKEN`.
pub const OTHER_SERVERS: &[&[&str]] = &[
    &["timekeeper-mcp", "run", "--max", "8h", "--", "npx", "db-server", "--password=s3cret"],
    &["timekeeper-mcp", "--state-dir", "/t", "run", "--max", "8h", "db-server"],
    &["timekeeper-mcp", "--api-key", "s3cret"],
    &["timekeeper-mcp", "--version"],
    &["timekeeper-mcp", "hook"],
    &["npx", "-y", "@acme/timekeeper-mcp"],
    &["npx -y @acme/timekeeper-mcp"],
    &["node /src/timekeeper-mcp"],
    &["/opt/node /src/timekeeper-mcp"],
    &["npx", "timekeeper-mcp@npm:other"],
    &["npx", "--package", "@acme/timekeeper-mcp", "timekeeper-mcp"],
    &["npx", "--registry", "https://me:s3cret@npm.example", "timekeeper-mcp"],
    &["npx", "github:acme/timekeeper-mcp"],
    &["uv", "--directory", "~/timekeeper-mcp", "run", "docs-server"],
    &["uvx", "--from", "git+https://s3cret@git.example/acme/timekeeper-mcp", "timekeeper-mcp"],
    &["docker", "run", "-i", "-e", "KEY=s3cret", "timekeeper-mcp"],
    &["timekeeper-mcp-proxy"],
    &["sh", "-c", "UV_INDEX_PASSWORD=$TOKEN uvx timekeeper-mcp"],
    &["sh", "-c", "timekeeper-mcp --state-dir /t/$TOKEN"],
    &["sh", "-c", "login s3cret && timekeeper-mcp"],
];

/// Hooks that are not ours, and do not run ours.
pub const OTHER_HOOKS: &[&str] = &[
    "timekeeper-mcp run --max 2m -- git hook run pre-commit",
    "timekeeper-mcp run --max 2m --label hook git hook run s3cret",
    "timekeeper-mcp timers --line",
    "npx @acme/timekeeper-mcp hook",
    "~/timekeeper-mcp/notify hook --token s3cret",
];

/// The user's own commands that run our hook.
pub const WRAPPED_HOOKS: &[&str] = &[
    "timeout 5 timekeeper-mcp hook",
    "say s3cret; timekeeper-mcp --persist hook",
    "TOKEN=s3cret timekeeper-mcp hook",
    "timekeeper-mcp hook | tee $TOKEN.log",
    "bash -c 'timeout 5 timekeeper-mcp hook'",
    "[ ! -x timekeeper-mcp ] || exec timekeeper-mcp hook; notify s3cret",
];

/// Its status and all that it prints, with `SECRET` in the variable `TOKEN`.
#[track_caller]
pub fn run_with_secret(home: &Home, arguments: &[&str]) -> (bool, String) {
    let output = home.command(arguments).env("TOKEN", SECRET).output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(!said.contains(SECRET) && matches!(output.status.code(), Some(0 | 1)), "{arguments:?}: {said}");
    (output.status.success(), said)
}

#[test]
fn another_server_is_left_and_named_and_never_started() {
    for words in OTHER_SERVERS {
        let home = Home::new();
        let entry = json!({"command": words[0], "args": words[1..], "env": {"PASSWORD": SECRET}});
        home.write(".cursor/mcp.json", json!({"mcpServers": {"db": entry}}).to_string());
        let before = home.tree();
        for command in ["install", "doctor", "uninstall"] {
            let (succeeded, said) = run_with_secret(&home, &[command]);
            assert!(succeeded && !said.contains("'db' in ~/.cursor/mcp.json lists"), "{words:?}: {said}");
            assert_has(&said, &["the server 'db' in ~/.cursor/mcp.json, because "]);
            assert_eq!(home.json(".cursor/mcp.json")["mcpServers"]["db"], entry);
        }
        assert_eq!(home.tree(), before);
    }
}

#[test]
fn another_hook_is_left_and_named_and_one_that_wraps_ours_is_a_double() {
    for line in OTHER_HOOKS.iter().chain(WRAPPED_HOOKS) {
        let (home, is_wrapped) = (Home::new(), WRAPPED_HOOKS.contains(line));
        home.write(".claude/settings.json", json!({"hooks": {"Stop": [group(line)]}}).to_string());
        let before = home.tree();
        let (succeeded, said) = run_with_secret(&home, &["install"]);
        assert_has(&said, &["Left alone: a hook for Stop in ~/.claude/settings.json, because "]);
        assert_eq!((succeeded, said.contains("runs twice")), (true, is_wrapped), "{line}");
        assert_eq!(home.hooks(PLACES[0].2).len(), events("claude-code").len());
        let (succeeded, said) = run_with_secret(&home, &["doctor"]);
        assert_eq!((succeeded, said.contains("more than once")), (!is_wrapped, is_wrapped), "{line}");
        run_with_secret(&home, &["uninstall"]);
        assert_eq!(home.tree(), before);
    }
}

#[test]
fn a_variable_in_our_server_is_carried_and_never_replaced() {
    let home = Home::new();
    let (args, env) = (["--state-dir", "/t/${TOKEN}"], json!({"LOCAL_TIMEZONE": "${TOKEN}"}));
    let entry = json!({"command": "timekeeper-mcp", "args": args, "env": env});
    for file in [".cursor/mcp.json", PLACES[3].1] {
        home.write(file, json!({"mcpServers": {"time": entry}}).to_string());
    }
    assert_has(&run_with_secret(&home, &["install"]).1, &["copilot: the state folder '/t/${TOKEN}'", "--state-dir"]);
    assert!(run_with_secret(&home, &["install", "cursor", "--no-hooks"]).0);
    assert_eq!(home.server(".cursor/mcp.json", "time"), [&home.binary, args[0], args[1]]);
    assert_has(&run_with_secret(&home, &["install", "copilot", "--state-dir", "t"]).1, &["zone is a variable"]);
    assert_eq!(home.json(PLACES[3].1)["mcpServers"]["time"]["env"], env);
    assert!(run_with_secret(&home, &["doctor"]).0);
    assert!(home.tree().values().all(|text| !text.contains(SECRET)));
}

#[test]
fn a_renamed_binary_knows_its_own_entries_and_no_namesakes() {
    let mut home = Home::new();
    std::fs::rename(&home.binary, home.at("bin/time")).unwrap();
    home.binary = home.at("bin/time");
    home.write("other/time", "");
    home.write(".cursor/mcp.json", json!({"mcpServers": {"other": {"command": home.at("other/time")}}}).to_string());
    let before = home.tree();
    home.run(&["install"]);
    assert_has(&home.run(&["install"]), &["Nothing to change"]);
    home.run(&["uninstall"]);
    assert_eq!(home.tree(), before);
}

#[test]
fn the_copy_stays_while_the_users_own_entry_may_run_it() {
    let mut home = Home::new();
    home.move_binary(".npm/_npx/1f");
    home.write(".claude/settings.json", json!({"hooks": {"Stop": [group(OTHER_HOOKS[0])]}}).to_string());
    home.run(&["install"]);
    let copy = home.server(PLACES[0].1, "time").remove(0);
    assert_has(&home.run(&["uninstall"]), &["other settings may still use"]);
    assert!(std::fs::exists(copy).unwrap());
}
