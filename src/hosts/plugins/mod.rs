//! The plugins for hosts that have no hooks of their own. Each is installed as one file, which has `ask.ts` in front.

use std::path::Path;

use super::settings::{File, Files, OwnFile};

const MARKER: &str = "// timekeeper-mcp install writes this file";

pub fn opencode(_: &str, _: &[String]) -> String {
    with_ask(include_str!("opencode.ts"))
}

pub fn pi(_: &str, _: &[String]) -> String {
    with_ask(include_str!("pi.ts"))
}

/// Adds a plugin in `folder`, and beside it the file from which it reads the hook's command.
pub fn add(files: Files, folder: &Path, text: fn(&str, &[String]) -> String) -> Files {
    let plugin = OwnFile { path: folder.join("timekeeper.ts"), text, marker: MARKER };
    Files { hooks: vec![File::json(folder.join("timekeeper.json"))], plugin: Some(plugin), ..files }
}

/// opencode would take any other export for a plugin.
fn with_ask(source: &str) -> String {
    let own_lines = source.split_inclusive('\n').filter(|line| !line.contains(r#"from "./ask.ts""#));
    include_str!("ask.ts").replace("\nexport ", "\n") + "\n" + &own_lines.collect::<String>()
}
