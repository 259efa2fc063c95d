//! pi.

use serde_json::json;

use super::{
    Host,
    command::{Arguments, Command},
    folders, plugins,
    settings::{ByHand, Entry, File, Files, Hooks, Layout, Rewrites, Server, Table},
    wire::plain,
};

pub const HOST: Host = Host {
    name: "pi",
    server: Server {
        // Otherwise the model can call the tools only from a script.
        entry: Entry::PlainWith(|| json!({"exposure": "direct"})),
        rewrites: Rewrites::Nothing,
        by_hand: ByHand::Paste,
    },
    files,
    hooks: Some(Hooks {
        pasted_into: None,
        layout: Layout::Plugin,
        tool_prefix: |server| format!("mcp__{}__", server.replace('-', "_")),
        approves_tools: false,
        servers_inherit_environment: true,
        adapter: &plain::ADAPTER,
        command: Some(COMMAND),
    }),
};

fn files() -> Files {
    let folder = folders::variable("PI_CODING_AGENT_DIR").unwrap_or_else(|| folders::home().join(".pi").join("agent"));
    let (servers, extensions) =
        (Table::new(File::json(folder.join("mcp.json")), &["mcpServers"]), folder.join("extensions"));
    let shared_servers = vec![(File::jsonc(".pi/mcp.json".into()), servers.key)];
    plugins::add(Files { shared_servers, ..Files::new(folder, servers) }, &extensions, plugins::pi)
}

const COMMAND: Command = Command {
    programs: &["pi"],
    obstacle: |arguments| {
        let skips_plugin = arguments.has_any(&["-ne", "--no-extensions"]);
        skips_plugin.then_some("with --no-extensions, pi skips the plugin, so the agent will not be held or warned")
    },
    // `json` is the value of `--mode`.
    headless: &["-p", "--print", "json"],
    resume,
    resumes_unanswered: true,
    spending_caps: &[],
};

fn resume(arguments: Arguments, session: &str) -> Arguments {
    if arguments.has_any(&["--no-session"]) {
        return arguments;
    }
    let arguments = arguments.without_switches(&["-c", "--continue", "-r", "--resume"]);
    arguments.without_options(&["--session", "--session-id", "--fork"]).with(&["--session", session])
}
