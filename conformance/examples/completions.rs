//! Prints the shell completions of the server or the harness, as a JSON object of file names and scripts.
//! `release/build.py` puts them in the archives, so that neither program has to carry the code that makes them.

use std::collections::BTreeMap;

use clap::CommandFactory;
use clap_complete::{Generator, Shell, generate};

fn main() {
    let name = std::env::args().nth(1).expect("give the program's name");
    let commands = [timekeeper_mcp::cli::definition(), timekeeper_conformance::cli::Command::command()];
    let mut command = commands.into_iter().find(|command| command.get_name() == name).expect("no such program");
    let scripts = [Shell::Bash, Shell::Zsh, Shell::Fish, Shell::PowerShell].map(|shell| {
        let mut script = Vec::new();
        generate(shell, &mut command, &name, &mut script);
        // clap_complete 4.6 spells a hyphen in the program's name in two ways, so Bash would match no subcommand.
        let script =
            String::from_utf8_lossy(&script).replace(&name.replace('-', "__subcmd__"), &name.replace('-', "__"));
        (shell.file_name(&name), script)
    });
    println!("{}", serde_json::json!(BTreeMap::from(scripts)));
}
