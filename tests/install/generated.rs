//! Generated settings come back from `install` and `uninstall` byte for byte, so with every comment and value.

use proptest::{
    collection::vec,
    prelude::*,
    sample::{select, subsequence},
    test_runner::RngSeed,
};

use crate::support::{Home, events};

const SCALARS: &[&str] = &[
    "1",
    "-0.50",
    "1e3",
    "123456789012345678901234567890",
    r#""\ud83d \ud83d\ude00 \\ud83d""#,
    "null",
    "true",
    r#""é\u00e9 // }, \"""#,
    "[]",
    "{}",
    "[1, [2]]",
];
const SPACES: &[&str] = &["", " ", "\n", "\n  ", "\n\t", "\n\n    "];
const COMMENTS: &[&str] = &[" // a, \"b\": }\n", "\n  // time \n  ", " /* ], */ ", "/*\n * é\n */"];

fn gap(is_strict: bool) -> BoxedStrategy<&'static str> {
    select(if is_strict { SPACES.to_vec() } else { [SPACES, COMMENTS].concat() }).boxed()
}

/// Some of `items` between brackets, in any order and layout.
fn container(brackets: [char; 2], items: Vec<BoxedStrategy<String>>, is_strict: bool) -> BoxedStrategy<String> {
    let count = items.len();
    let chosen = items.prop_flat_map(move |items| subsequence(items, 0..=count).prop_shuffle());
    (chosen, vec(gap(is_strict), 2 * count + 1), any::<bool>())
        .prop_map(move |(items, gaps, has_trailing_comma)| {
            let items: Vec<_> =
                items.iter().zip(gaps.chunks(2)).map(|(it, gap)| format!("{}{it}{}", gap[0], gap[1])).collect();
            let comma = if has_trailing_comma && !is_strict && !items.is_empty() { "," } else { "" };
            let inside = format!("{}{comma}{}", items.join(","), gaps[2 * count]);
            // Blank space in an empty container is the one thing that is not kept.
            format!("{}{}{}", brackets[0], if inside.trim().is_empty() { "" } else { &inside }, brackets[1])
        })
        .boxed()
}

fn object(members: Vec<(&'static str, BoxedStrategy<String>)>, is_strict: bool) -> BoxedStrategy<String> {
    let member =
        |(key, value)| (gap(is_strict), value).prop_map(move |(gap, value)| format!("\"{key}\":{gap}{value}")).boxed();
    container(['{', '}'], members.into_iter().map(member).collect(), is_strict)
}

fn scalar() -> BoxedStrategy<String> {
    select(SCALARS).prop_map(String::from).boxed()
}

fn json_settings(key: &'static str, is_strict: bool) -> BoxedStrategy<String> {
    let other = || Just(r#"{"command": "uvx", "args": ["mcp-server-time"]}"#.to_owned()).boxed();
    let group = || Just(r#"{"matcher": "Bash", "hooks": [{"type": "command", "command": "mine"}]}"#.to_owned()).boxed();
    let event = |name| (name, container(['[', ']'], vec![group(), group()], is_strict));
    let servers = object(vec![("time", other()), ("git", other())], is_strict);
    let hooks = object(vec![event("Stop"), event("PreToolUse"), event("Notification")], is_strict);
    let root = object(vec![(key, servers), ("hooks", hooks), ("a", scalar()), ("a/b~", scalar())], is_strict);
    as_saved((gap(is_strict), root, gap(is_strict)).prop_map(|(before, root, after)| format!("{before}{root}{after}")))
}

fn toml_settings() -> BoxedStrategy<String> {
    let top = vec![
        "model = \"o\" # mine",
        "when = 1979-05-27 07:32:00Z",
        "tui.a = 1\nsize = 0x1_F\n# apart\ntui.b = 2 # too",
        "notes = '''\n# not a comment\n[mcp_servers.time]\n'''",
        "list = [\n  1, # one\n  2,\n]",
    ];
    let tables = vec![
        "[features]\n  x = true",
        "[projects.\"/a b\"] # here\nlevel = 'trusted'",
        "[[profile]]",
        "[[profile]]\ny = 1.0",
    ];
    let servers = vec![
        ("", ""),
        ("", "[mcp_servers]"),
        ("", "[mcp_servers] # all\ngit = { command = 'git' }"),
        ("", "# the old one\n[mcp_servers.time]\ncommand = 'uvx'\n\n[mcp_servers.time.env]\nA = 'b'"),
        ("mcp_servers.git.command = 'git' # dotted", ""),
        ("mcp_servers = { git = { command = 'git' } }", ""),
    ];
    let gaps = vec(select(&["\n", "\n\n", "\n# same\n", "\n\n  # é = [\n\n"][..]), 12);
    let parts = (subsequence(top, 0..=5), subsequence(tables, 0..=4), select(servers), 0..5usize, gaps, any::<bool>());
    as_saved(parts.prop_map(|(mut lines, mut tables, (key, table), at, gaps, ends_line)| {
        tables.insert(at.min(tables.len()), table);
        lines.extend([key].into_iter().chain(tables).filter(|it| !it.is_empty()));
        let text: String = lines.into_iter().zip(gaps).flat_map(|(line, gap)| [line, gap]).collect();
        if ends_line { text } else { text.trim_end().into() }
    }))
}

fn as_saved(text: impl Strategy<Value = String> + 'static) -> BoxedStrategy<String> {
    let forms = (select(&["", "\u{feff}"][..]), select(&["\n", "\r\n"][..]));
    (text, forms).prop_map(|(text, (mark, eol))| format!("{mark}{}", text.replace('\n', eol))).boxed()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(11),
        cases: 64,
        max_shrink_time: 20_000,
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn a_second_install_changes_no_byte_and_uninstall_gives_each_back(
        zed in json_settings("context_servers", false),
        gemini in json_settings("mcpServers", false),
        hooks in json_settings("description", true),
        config in toml_settings(),
    ) {
        let home = Home::new();
        home.write(".config/zed/settings.json", zed);
        home.write(".gemini/settings.json", gemini);
        home.write(".codex/hooks.json", hooks.trim_start_matches('\u{feff}'));
        home.write(".codex/config.toml", config);
        let before = home.tree();

        home.run(&["install"]);
        let installed = home.tree();
        // A hook names the binary twice: to test for it, and to run it.
        let in_hooks = 2 * events("codex").len();
        for (file, count) in [(".config/zed/settings.json", 1), (".codex/hooks.json", in_hooks), (".codex/config.toml", 1)] {
            prop_assert_eq!(installed[file].matches(&home.binary).count(), count);
        }
        home.run(&["install"]);
        prop_assert_eq!(home.tree(), installed);
        home.run(&["uninstall"]);
        prop_assert_eq!(home.tree(), before);
    }
}
