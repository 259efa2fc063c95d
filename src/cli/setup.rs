//! `setup`: prints what to run or paste.

use std::env;

use clap::Args;

use super::{
    Result, host_parser,
    output::{print, warn},
    state::State,
};
use crate::{
    hosts::Host,
    install::{binary, setup},
};

#[derive(Args)]
pub struct Flags {
    /// The program that will launch the server
    #[arg(value_parser = host_parser(|_| true))]
    host: &'static Host,
    /// Add the hooks that hold an agent to its timer, in a host that has hooks
    #[arg(long)]
    enforce: bool,
}

pub fn run(Flags { host, enforce }: Flags, state: &State) -> Result {
    let folder = (enforce || state.is_asked_for()).then(|| state.folder()).transpose()?;
    let running = env::current_exe()?;
    if binary::is_in_cache(&running) {
        warn("this program runs from a cache, so the path below will not last; `install` copies it to one that does");
    }
    print(&setup::instructions(host, &running, folder.as_deref(), enforce)?)
}
