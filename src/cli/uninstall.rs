//! `uninstall`: takes the server and its hooks out of hosts' settings.

use std::collections::BTreeSet;

use super::{
    Result,
    install::{Progress, Targets, say},
    state::State,
};
use crate::{
    hosts::folders::shown,
    install::{self, Plan, binary},
};

pub fn run(Targets { hosts, dry_run }: Targets, state: &State) -> Result {
    let (hosts, mut progress) = (install::choose(&hosts), Progress::new(dry_run));
    if hosts.is_empty() {
        say("No host's settings folder was found.")?;
    }
    let (mut done, mut folders) = (vec![], BTreeSet::new());
    for host in hosts {
        if !install::writes_to(host) {
            say(host.name)?;
            say(&format!("  Take what you pasted out of {}", shown(&(host.files)().servers[0].file.path)))?;
        } else if let Some(plan) = progress.apply(host, Plan::uninstall(host))? {
            done.push(host.name);
            folders.extend(plan.state_folder);
        }
    }
    if binary::copy_is_unused(&done) {
        let copy = shown(&binary::copy_path());
        say(&match (!dry_run).then(binary::remove_copy) {
            None => format!("Would delete {copy}"),
            Some(Ok(())) => format!("Deleted {copy}"),
            Some(Err(error)) => format!("Delete the copy of this program yourself, once it no longer runs: {error}"),
        })?;
    }
    folders.extend(state.folder().ok().filter(|folder| folder.is_dir()));
    folders.iter().try_for_each(|folder| say(&format!("Any stored timers stay in {}", shown(folder))))?;
    progress.finish()
}
