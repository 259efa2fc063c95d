//! Zed.

use super::{
    Host, folders,
    settings::{ByHand, Entry, File, Files, Rewrites, Server, Table},
};
use crate::platform::installing::PerSystem;

pub const HOST: Host = Host {
    name: "zed",
    server: Server { entry: Entry::Plain, rewrites: Rewrites::VariablesAndLoneCommands, by_hand: ByHand::Paste },
    files,
    hooks: None,
};

fn files() -> Files {
    let folders = PerSystem {
        linux: folders::xdg_config().join("zed"),
        macos: folders::home().join(".config").join("zed"),
        windows: folders::applications().join("Zed"),
    };
    let folder = folders.current();
    Files::new(folder.clone(), Table::new(File::jsonc(folder.join("settings.json")), &["context_servers"]))
}
