//! Puts this program into hosts' settings, takes it out again, and checks it. What goes where is in `hosts`.

pub mod binary;
mod doctor;
mod edit;
pub mod entry;
mod launch;
mod plan;
mod probe;
mod receipt;
mod settings;
pub mod setup;
mod trust;

use std::{fmt::Display, path::Path};

pub use self::{
    doctor::{Diagnosis, Fix},
    edit::Change,
    plan::{InstallOptions, Plan},
};
use crate::{
    hosts::{
        HOSTS, Host,
        folders::shown,
        settings::{ByHand, Own},
    },
    tools::Toolbox,
};

const PROGRAM: &str = "timekeeper-mcp";

type Result<T = (), E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn about(file: &Path, cause: impl Display) -> Error {
        Error(format!("{}: {cause}", shown(file)))
    }
}

impl From<String> for Error {
    fn from(text: String) -> Error {
        Error(text)
    }
}

fn own_text(file: &Own, server: &str) -> String {
    let tools: Vec<String> = Toolbox::default().declarations().into_iter().map(|tool| tool.name).collect();
    (file.text)(server, &tools)
}

/// Whether `install` writes the host's settings, rather than printing them.
pub fn writes_to(host: &Host) -> bool {
    !matches!(host.server.by_hand, ByHand::PasteOnly)
}

/// The hosts that are named, each once, or else those whose settings folder exists.
pub fn choose(named: &[&Host]) -> Vec<&'static Host> {
    let is_chosen = |host: &&Host| match named {
        [] => writes_to(host) && (host.files)().folder.is_dir(),
        _ => named.iter().any(|it| it.name == host.name),
    };
    HOSTS.iter().filter(is_chosen).collect()
}
