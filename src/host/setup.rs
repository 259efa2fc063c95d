//! What to run or paste so that a host launches this binary.

use std::path::Path;

use clap::ValueEnum;
use serde_json::json;

use crate::{
    platform,
    text::{excerpt, printable},
};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Host {
    ClaudeCode,
    Codex,
    Gemini,
    ClaudeDesktop,
    Cursor,
    Vscode,
    Zed,
    Zencoder,
    Opencode,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("--enforce needs a host whose hooks this program knows: claude-code, codex or gemini")]
    NoHooks,
    #[error("the path '{0}' is not printable Unicode, so it cannot be pasted into a host's settings")]
    Unprintable(String),
}

const VARIABLE_WARNING: &str = "A path here holds $ or {, which the host may replace as a variable. \
                                If the server does not start, choose a path with neither.";

/// Paragraphs, in which each command or piece of JSON follows the sentence that says where it goes.
pub fn instructions(host: Host, binary: &Path, state_dir: Option<&Path>, enforce: bool) -> Result<String, Error> {
    let mut server = vec![text(binary)?];
    if let Some(folder) = state_dir {
        server.extend(["--state-dir", text(folder)?]);
    }
    let mut paragraphs = vec![match (host.would_alter(&server), platform::EXEC_SHELL) {
        (false, _) => host.registration(&server),
        (true, Some(shell)) => host.registration(&[shell, "-c", &format!("exec {}", platform::command_line(&server))]),
        (true, None) => format!("{}\n\n{VARIABLE_WARNING}", host.registration(&server)),
    }];
    if enforce {
        server.insert(1, "hook");
        paragraphs.push(host.hooks(&platform::command_line(&server))?);
    }
    Ok(paragraphs.join("\n\n") + "\n")
}

fn text(path: &Path) -> Result<&str, Error> {
    let text = path.to_str().filter(|text| printable(text).eq(text.chars()));
    text.ok_or_else(|| Error::Unprintable(excerpt(&path.to_string_lossy())))
}

impl Host {
    /// Hosts replace `$NAME`, `${NAME}` or `{env:NAME}` in their settings, and have no escape for it.
    fn would_alter(self, words: &[&str]) -> bool {
        match (self, words) {
            (Host::Codex, _) => false,
            // Zed hands a command that has no arguments to the shell, unquoted.
            (Host::Zed, [binary]) if platform::EXEC_SHELL.is_some() => platform::command_line(words) != *binary,
            _ => words.iter().any(|word| word.contains(['$', '{'])),
        }
    }

    fn registration(self, words: &[&str]) -> String {
        let (binary, arguments) = words.split_at(1);
        let run = |parts: &[&[&str]]| format!("Run:\n\n{}", platform::command_line(&parts.concat()));
        let merge = |file: &str, key: &str, entry: &str| merge_into(file, key, &[format!(r#""time": {{{entry}}}"#)]);
        let command = format!(r#""command": {}, "args": {}"#, json!(binary[0]), json!(arguments));
        let stdio = format!(r#""type": "stdio", {command}"#);
        match self {
            Host::ClaudeCode => run(&[&["claude", "mcp", "add", "--scope", "user", "time", "--"], words]),
            Host::Codex => run(&[&["codex", "mcp", "add", "time", "--"], words]),
            // Gemini CLI wants the command before `--`, and reads its own flags up to there.
            Host::Gemini => {
                let separator: &[&str] = if arguments.is_empty() { &[] } else { &["--"] };
                run(&[&["gemini", "mcp", "add", "--scope", "user", "time"], binary, separator, arguments])
            }
            Host::ClaudeDesktop => {
                let file = "claude_desktop_config.json (Settings > Developer > Edit Config), and restart the app";
                merge(file, "mcpServers", &command)
            }
            Host::Cursor => merge("~/.cursor/mcp.json", "mcpServers", &stdio),
            Host::Vscode => merge("mcp.json (Command Palette > MCP: Open User Configuration)", "servers", &stdio),
            Host::Zed => {
                merge("settings.json (Command Palette > zed: open settings file)", "context_servers", &command)
            }
            Host::Zencoder => {
                let file = "VS Code's settings.json (Command Palette > Preferences: Open User Settings (JSON))";
                merge(file, "zencoder.mcpServers", &command)
            }
            Host::Opencode => {
                let local = format!(r#""type": "local", "command": {}"#, json!(words));
                merge("~/.config/opencode/opencode.json", "mcp", &local)
            }
        }
    }

    fn hooks(self, command_line: &str) -> Result<String, Error> {
        let events: &[&str] = match self {
            Host::Gemini => &["SessionStart", "BeforeAgent", "AfterTool", "AfterAgent"],
            _ => &["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "SubagentStop"],
        };
        let (file, afterword) = match self {
            Host::ClaudeCode => ("~/.claude/settings.json", ""),
            Host::Codex => (
                "~/.codex/hooks.json",
                "\n\nThen start codex and trust the new hooks when it asks. Until then, `codex exec` skips them silently.",
            ),
            Host::Gemini => ("~/.gemini/settings.json", ""),
            _ => return Err(Error::NoHooks),
        };
        // Left alone, Claude Code on Windows gives the line to Git Bash.
        let needs_shell = platform::QUOTES_FOR_POWERSHELL && self == Host::ClaudeCode;
        let shell = if needs_shell { r#", "shell": "powershell""# } else { "" };
        let hook = format!(r#"{{"type": "command", "command": {}{shell}}}"#, json!(command_line));
        let members: Vec<_> = events.iter().map(|event| format!(r#""{event}": [{{"hooks": [{hook}]}}]"#)).collect();
        Ok(merge_into(file, "hooks", &members) + afterword)
    }
}

/// One member a line: a pretty-printer would spread the hooks over more than a screen.
fn merge_into(file: &str, key: &str, members: &[String]) -> String {
    format!("Merge this into {file}:\n\n{{\n  \"{key}\": {{\n    {}\n  }}\n}}", members.join(",\n    "))
}
