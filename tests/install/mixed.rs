//! Settings that mix our entries with near misses and secrets, under any order of commands.

use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::{
    ownership::{OTHER_HOOKS, OTHER_SERVERS, SECRET, WRAPPED_HOOKS, run_with_secret},
    support::{Home, group},
};

const OUR_SERVERS: &[&[&str]] = &[
    &["timekeeper-mcp"],
    &["/old/timekeeper-mcp", "--persist"],
    &["timekeeper-mcp", "--tools", "clock", "--local-timezone", "Asia/Tokyo"],
    &["timekeeper-mcp", "--local-timezone", "${TOKEN}"],
    &["env", "KEY=own-s3cret", "timekeeper-mcp"],
    &["uvx", "--find-links", "https://own-s3cret@wheels.example", "timekeeper-mcp"],
];
const OUR_HOOKS: &[&str] = &[
    "timekeeper-mcp hook",
    "[ ! -x /old/timekeeper-mcp ] || exec /old/timekeeper-mcp hook --clock",
    "uvx --find-links https://own-s3cret@wheels.example timekeeper-mcp hook",
];
const COMMANDS: &[&[&str]] = &[
    &["install"],
    &["install", "--no-hooks"],
    &["install", "--dry-run"],
    &["doctor"],
    &["uninstall"],
    &["uninstall", "--dry-run"],
];

/// Each file, with the key of its servers and an event of its hooks, if it holds them.
const FILES: &[(&str, Option<&str>, Option<&str>)] = &[
    (".claude.json", Some("mcpServers"), None),
    (".claude/settings.json", None, Some("Stop")),
    (".codex/config.toml", Some("mcp_servers"), Some("Stop")),
    (".codex/hooks.json", None, Some("PreToolUse")),
    (".gemini/settings.json", Some("mcpServers"), Some("AfterAgent")),
    (".copilot/mcp-config.json", Some("mcpServers"), None),
    (".copilot/hooks/mine.json", None, Some("Stop")),
    (".config/zed/settings.json", Some("context_servers"), None),
];

#[derive(Clone, Debug)]
struct Content {
    /// Each with whether it is ours.
    servers: Vec<(bool, &'static [&'static str])>,
    hooks: Vec<(bool, &'static str)>,
    is_on_one_line: bool,
}

fn content() -> impl Strategy<Value = Content> {
    let server = prop_oneof![(Just(true), select(OUR_SERVERS)), (Just(false), select(OTHER_SERVERS))];
    let hook =
        prop_oneof![(Just(true), select(OUR_HOOKS)), (Just(false), select([OTHER_HOOKS, WRAPPED_HOOKS].concat()))];
    (vec(server, 0..4), vec(hook, 0..4), any::<bool>()).prop_map(|(servers, hooks, is_on_one_line)| Content {
        servers,
        hooks,
        is_on_one_line,
    })
}

/// Gives the entries that are not ours, by their place.
fn write(
    home: &Home,
    (file, key, event): (&str, Option<&str>, Option<&str>),
    content: &Content,
) -> Vec<(String, Value)> {
    let (mut settings, mut others) = (json!({"token": SECRET}), vec![]);
    for (key, (name, (is_ours, words))) in key.iter().cycle().zip(["time", "db", "x"].iter().zip(&content.servers)) {
        let password = if *is_ours { "own-s3cret" } else { SECRET };
        let entry = json!({"command": words[0], "args": words[1..], "env": {"PASSWORD": password}});
        others.extend((!is_ours).then(|| (format!("/{key}/{name}"), entry.clone())));
        settings[key][name] = entry;
    }
    if let Some(event) = event {
        settings["hooks"][event] = content.hooks.iter().map(|(_, line)| group(line)).collect();
        let users = content.hooks.iter().filter(|(is_ours, _)| !is_ours);
        others.extend(users.map(|(_, line)| (format!("/hooks/{event}"), group(line))));
    }
    let text = match (file.ends_with(".toml"), content.is_on_one_line) {
        (true, _) => settings.as_object().unwrap().iter().map(|(key, it)| format!("{key} = {}\n", toml(it))).collect(),
        (false, true) => settings.to_string(),
        (false, false) => format!("{settings:#}"),
    };
    home.write(file, text);
    others
}

fn toml(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(toml).collect::<Vec<_>>().join(", ")),
        Value::Object(object) => {
            format!(
                "{{ {} }}",
                object.iter().map(|(key, it)| format!("{key} = {}", toml(it))).collect::<Vec<_>>().join(", ")
            )
        }
        scalar => scalar.to_string(),
    }
}

fn read(home: &Home, file: &str) -> Value {
    fn plain(item: &toml_edit::Item) -> Value {
        match (item.as_table_like(), item.as_str()) {
            (Some(table), _) => table.iter().map(|(key, item)| (key, plain(item))).collect(),
            (_, Some(text)) => json!(text),
            _ => (0..).map_while(|index: usize| item.get(index)).map(plain).collect(),
        }
    }
    match file.ends_with(".toml") {
        true => plain(home.read(file).parse::<toml_edit::DocumentMut>().unwrap().as_item()),
        false => home.json(file),
    }
}

/// How often each file holds another's secret, and how often all files together hold one from our own entries.
fn secrets(home: &Home) -> (Vec<(String, usize)>, usize) {
    let tree = home.tree();
    let own = |text: &String| text.matches("own-s3cret").count();
    let others = tree.iter().map(|(file, text)| (file.clone(), text.matches(SECRET).count() - own(text)));
    (others.filter(|(_, count)| *count > 0).collect(), tree.values().map(own).sum())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(19),
        cases: std::env::var("PROPTEST_CASES").map_or(40, |count| count.parse().unwrap()),
        max_shrink_time: 20_000,
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn other_entries_stay_and_no_secret_is_printed_or_copied(
        contents in vec(content(), FILES.len()),
        commands in vec(select(COMMANDS), 1..5),
    ) {
        let home = Home::new();
        let others: Vec<_> = FILES.iter().zip(&contents).map(|(file, content)| write(&home, *file, content)).collect();
        for command in commands {
            let (tree, (in_others, in_ours)) = (home.tree(), secrets(&home));
            let (succeeded, said) = run_with_secret(&home, command);
            prop_assert!(succeeded || command == ["doctor"], "{said}");
            if command == ["doctor"] || command.contains(&"--dry-run") {
                prop_assert_eq!(home.tree(), tree);
            }
            let after = secrets(&home);
            prop_assert_eq!(after.0, in_others);
            let allowed = if command == ["uninstall"] { 0 } else { in_ours };
prop_assert!(after.1 <= allowed);
            for ((file, ..), others) in FILES.iter().zip(&others) {
                let settings = read(&home, file);
                for (place, entry) in others {
                    let found = settings.pointer(place).unwrap_or(&Value::Null);
                    let count = found.as_array().map_or((found == entry).into(), |all| all.iter().filter(|it| *it == entry).count());
                    prop_assert_eq!(count, others.iter().filter(|it| (&it.0, &it.1) == (place, entry)).count(), "{}{}", file, place);
                }
            }
        }
    }
}
