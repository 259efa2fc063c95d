//! Files as people keep them.

use std::{
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, chown, symlink},
};

use crate::support::{Home, assert_has};

const ZED: &str = ".config/zed/settings.json";
const CODEX: &str = ".codex/config.toml";

#[test]
fn an_entry_takes_the_files_own_indent_line_ending_and_commas() {
    let home = Home::new();
    home.write(ZED, "\u{feff}// Mine\r\n{\r\n\t\"vim_mode\": true, // yes\r\n}\r\n");
    home.run(&["install", "--state-dir", "/t"]);
    let expected = "\u{feff}// Mine\n{\n\t\"vim_mode\": true, // yes\n\t\"context_servers\": {\n\t\t\"time\": {\n\
                    \t\t\t\"command\": \"BINARY\",\n\t\t\t\"args\": [\"--state-dir\", \"/t\"]\n\t\t}\n\t},\n}\n";
    assert_eq!(home.read(ZED), expected.replace('\n', "\r\n").replace("BINARY", &home.binary));
}

#[test]
fn comments_in_and_around_our_entry_outlive_it() {
    let json = "{\n  \"context_servers\": {\n    // above\n    \"time\": { // beside\n      \"command\": \
                \"timekeeper-mcp\" /* within */\n    }, // after\n    \"other\": {}\n  }\n}\n";
    let toml = "a = 1\n\n# above\n[mcp_servers.time] # beside\ncommand = 'timekeeper-mcp' # within\n\n# after\n[b]\n";
    for (file, text, left) in [
        (
            ZED,
            json,
            "{\n  \"context_servers\": {\n    // above\n    // beside\n    /* within */\n     // after\n    \"other\": {}\n  }\n}\n",
        ),
        (CODEX, toml, "a = 1\n\n# above\n# beside\n# within\n# after\n[b]\n"),
    ] {
        let home = Home::new();
        home.write(file, text);
        home.run(&["install"]);
        assert_has(&home.read(file), &[&home.binary]);
        home.run(&["uninstall"]);
        assert_eq!(home.read(file), left);
    }
}

#[test]
fn an_empty_file_is_filled_and_is_still_there_afterwards() {
    for (file, text, left) in [(ZED, "", "{}\n"), (ZED, "// only", "// only\n{}\n"), (CODEX, "", "")] {
        let home = Home::new();
        home.write(file, text);
        home.run(&["install"]);
        assert_has(&home.read(file), &[&home.binary]);
        home.run(&["uninstall"]);
        assert_eq!(home.tree(), [(file.into(), left.into())].into());
    }
}

#[test]
fn a_link_stays_a_link_and_its_target_keeps_its_mode() {
    let home = Home::new();
    home.write("dotfiles/zed.json", "{}\n");
    fs::set_permissions(home.at("dotfiles/zed.json"), Permissions::from_mode(0o664)).unwrap();
    home.folder(".config/zed");
    symlink("../../dotfiles/zed.json", home.at(ZED)).unwrap();
    let before = home.tree();
    for command in ["install", "uninstall"] {
        home.run(&[command]);
        assert!(home.path.join(ZED).is_symlink());
        assert_eq!(home.read("dotfiles/zed.json").contains("time"), command == "install");
        assert_eq!(fs::metadata(home.at(ZED)).unwrap().permissions().mode() & 0o777, 0o664);
    }
    assert_eq!(home.tree(), before);
}

#[test]
fn a_file_that_cannot_be_edited_is_named_and_its_host_is_left_whole_and_the_others_are_done() {
    const HOOKS: &str = ".codex/hooks.json";
    type Spoil = fn(&Home);
    let cases: [(Spoil, &str); 11] = [
        (|home| home.write(HOOKS, "\u{feff}{}"), "hooks.json: line 1: the host does not read it with a byte-order"),
        (|home| home.write(HOOKS, "{\n  \"a\": 1\n  \"b\": 2\n}"), "hooks.json: line 2"),
        (|home| home.write(HOOKS, "{\n// Codex would not read this\n}"), "hooks.json: line 2"),
        (|home| home.write(CODEX, "a = 1\nb = 2\n[c\n"), "config.toml: line 3"),
        (|home| home.write(HOOKS, b"\xff\xfe{\0}\0"), "hooks.json: line 1: it is not UTF-8"),
        (|home| home.write(HOOKS, "[]"), "hooks.json: line 1: it is not an object"),
        (|home| home.write(HOOKS, r#"{"hooks": {"Stop": "mine"}}"#), "hooks.json: hooks.Stop is not a list"),
        (|home| home.write(CODEX, "mcp_servers = 3"), "config.toml: mcp_servers is not an object"),
        (|home| home.folder(HOOKS), "hooks.json: it is not a plain file"),
        (|home| symlink("gone", home.at(HOOKS)).unwrap(), "hooks.json: it is a link to a file that does not exist"),
        (
            |home| {
                home.write(HOOKS, "{}");
                fs::set_permissions(home.at(HOOKS), Permissions::from_mode(0o444)).unwrap();
            },
            "hooks.json: it is read-only",
        ),
    ];
    for (spoil, message) in cases {
        let home = Home::new();
        home.folder(".codex");
        spoil(&home);
        let before = home.tree();
        assert_has(&home.fail(&["install", "codex", "zed"]), &[&format!("~/.codex/{message}")]);
        let mut after = home.tree();
        assert!(after.remove(ZED).is_some());
        assert_eq!(after, before);
    }
}

#[test]
fn text_from_a_file_cannot_steer_the_terminal() {
    let home = Home::new();
    home.write(ZED, "{\n  // \x1b[2J\n}");
    assert!(!home.run(&["install", "--dry-run"]).contains('\x1b'));
}

#[test]
fn an_entry_that_ours_hides_is_not_removed_with_it() {
    let (other, ours) = (r#""time": {"command": "other"}"#, r#""time": {"command": "timekeeper-mcp"}"#);
    for servers in [format!("{other}, {ours}"), format!(r#"{other}}}, "context_servers": {{{ours}"#)] {
        let home = Home::new();
        home.write(ZED, format!(r#"{{"context_servers": {{{servers}}}}}"#));
        let before = home.tree();
        assert_has(&home.fail(&["uninstall"]), &["zed/settings.json", "twice"]);
        assert_eq!(home.tree(), before);
    }
}

#[test]
fn the_next_run_deletes_a_draft_that_a_kill_left_behind() {
    // As this release names one, and as 0.1.0 did.
    for id in ["Ab3".repeat(12), "0b0e3c1e-5a51-4c57-9d55-3c1c1f6f2a11".into()] {
        for command in ["install", "uninstall"] {
            let home = Home::new();
            home.write("dotfiles/zed.json", "{}\n");
            home.write("dotfiles/.timekeeper-notes", "mine");
            home.folder(".config/zed");
            symlink("../../dotfiles/zed.json", home.at(ZED)).unwrap();
            home.run(&[command, "zed", "gemini"]);
            let before = home.tree();
            for folder in ["dotfiles", ".gemini/extensions/timekeeper/hooks"] {
                home.write(&format!("{folder}/.timekeeper-{id}"), "a token");
            }
            home.run(&[command, "zed", "gemini", "--dry-run"]);
            assert_eq!(home.tree().len(), before.len() + 2);
            assert_eq!(home.run(&[command, "zed", "gemini"]).matches("an interrupted run").count(), 2);
            let mut after = home.tree();
            after.remove(".gemini/");
            assert_eq!(after, before);
        }
    }
}

/// Only root can make another user's folder. For anyone else, this checks that their own is not refused.
#[test]
fn root_writes_nothing_in_another_users_home() {
    let mut home = Home::new();
    home.move_binary(".npm/_npx/1f");
    if !rustix::process::geteuid().is_root() {
        home.run(&["install", "cursor"]);
        return;
    }
    chown(&home.path, Some(1000), None).unwrap();
    for folder in [".npm/_npx/1f", "bin"] {
        home.move_binary(folder);
        let before = home.tree();
        assert_has(&home.fail(&["install", "cursor", "claude-code"]), &["another user's", "without sudo"]);
        assert_eq!(home.tree(), before);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_keeps_its_access_list_and_gains_none() {
    use rustix::fs::{XattrFlags, getxattr, setxattr};
    // The owner may write, the user 1234 may too, and the group and others have no access.
    let entries: [(u16, u16, u32); 5] = [(1, 6, !0), (2, 6, 1234), (4, 0, !0), (0x10, 6, !0), (0x20, 0, !0)];
    let entry = |(tag, rights, id): (u16, u16, u32)| {
        [&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat()
    };
    let list = [2u32.to_le_bytes().to_vec(), entries.map(entry).concat()].concat();
    for (path, attribute) in [(ZED, "system.posix_acl_access"), (".config/zed", "system.posix_acl_default")] {
        let home = Home::new();
        home.write(ZED, "{}\n");
        setxattr(home.at(path), attribute, &list, XattrFlags::empty()).expect("the file system has access lists");
        let access = || {
            let mut bytes = [0; 256];
            let list =
                getxattr(home.at(ZED), "system.posix_acl_access", &mut bytes).map(|length| bytes[..length].to_vec());
            (list, fs::metadata(home.at(ZED)).unwrap().permissions())
        };
        let before = access();
        home.run(&["install"]);
        assert_eq!(access(), before);
    }
}
