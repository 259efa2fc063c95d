//! Works out what `install` and `uninstall` change in one host.

mod hooks;
mod server;

use std::path::PathBuf;

use super::{
    Error, Result,
    edit::{self, Change},
    entry::HookCommand,
    launch::StateFolder,
    obstacles::is_trusted,
    own_text,
    ownership::Parser,
    preview,
    receipt::Receipt,
    refuse_sudo,
    settings::Settings,
};
use crate::hosts::{Host, folders::shown, settings::File};

pub struct InstallOptions {
    pub binary: PathBuf,
    pub state_folder: PathBuf,
    /// The user named the folder. If not, a folder that is already in use stays in use.
    pub folder_is_chosen: bool,
    pub hooks: bool,
    pub clock: bool,
}

#[derive(Default)]
pub struct Plan {
    root: PathBuf,
    pub changes: Vec<Change>,
    /// A diff for each change, with nothing in it but our own lines.
    pub diffs: Vec<String>,
    /// The entries that it replaces, and those that it removes.
    pub replaced: Vec<String>,
    pub removed: Vec<String>,
    pub notes: Vec<String>,
    /// What is left for the user to do.
    pub steps: Vec<String>,
    /// Where the host keeps its timers, or kept them.
    pub state_folder: Option<String>,
}

impl Plan {
    pub fn install(host: &'static Host, options: &InstallOptions, parser: Parser) -> Result<Plan> {
        refuse_sudo(&(host.files)().folder)?;
        let mut planner = Planner::new(host, parser)?;
        let folder = match planner.settings.state_folder().filter(|_| !options.folder_is_chosen) {
            Some(StateFolder::Varying(text)) if options.state_folder == *text => None,
            earlier => earlier,
        };
        let folder = folder.unwrap_or_else(|| StateFolder::Fixed(options.state_folder.clone()));
        let (server, launch) = planner.put_server(&options.binary, &folder)?;
        match (host.hooks.as_ref().filter(|_| options.hooks), &folder) {
            (None, _) => planner.remove_hooks(planner.settings.our_hooks())?,
            (Some(_), StateFolder::Varying(_)) => {
                return Err(Error(format!(
                    "the state folder {folder} depends on the working directory or a variable, so the hooks could \
                     miss it; give --state-dir"
                )));
            }
            (Some(form), StateFolder::Fixed(state_folder)) => {
                let prefix = (form.tool_prefix)(&server::full_name(&server));
                let command = HookCommand {
                    binary: &options.binary,
                    host,
                    state_folder,
                    zone: launch.as_ref().and_then(|it| it.zone()),
                    tells_time: options.clock,
                    approved_prefix: form.approves_tools.then_some(&prefix),
                };
                planner.note_zone(launch.as_ref());
                planner.put_hooks(form, &command.words()?)?;
            }
        }
        planner.receipt.no_hooks = host.hooks.is_some() && !options.hooks;

        let Planner { settings, plan, .. } = &mut planner;
        plan.state_folder = Some(folder.to_string());
        plan.steps.extend(settings.obstacles().into_iter().map(|it| format!("{}. {}", it.problem, it.fix)));
        if !settings.our_hooks().iter().all(|(hook, _)| is_trusted(&settings.files, hook)) {
            plan.steps.extend(settings.files.trust.as_ref().map(|trust| trust.instruction.into()));
        }
        let plan = planner.finish(Some(&server.name))?;
        plan.changes.iter().try_for_each(|change| refuse_sudo(&change.path))?;
        Ok(plan)
    }

    pub fn uninstall(host: &'static Host, parser: Parser) -> Result<Plan> {
        let mut planner = Planner::new(host, parser)?;
        planner.plan.state_folder = planner.settings.state_folder().map(|it| it.to_string());
        for (server, _) in planner.settings.our_servers() {
            planner.remove(&server.table.file, &server.path())?;
            planner.plan.removed.push(server.describe());
        }
        planner.remove_hooks(planner.settings.our_hooks())?;
        planner.note_wrapped_hooks("Your own command still runs the hook");
        planner.finish(None)
    }

    pub fn apply(&self) -> Result {
        edit::commit(&self.changes, &self.root)
    }
}

struct Planner {
    /// It shows each edit as soon as that is made.
    settings: Settings,
    /// Our part of each of its documents, before any edit.
    old_parts: Vec<String>,
    receipt: Receipt,
    plan: Plan,
}

impl Planner {
    fn new(host: &'static Host, parser: Parser) -> Result<Planner> {
        let settings = Settings::open(host, parser)?;
        let old_parts =
            settings.documents.iter().map(|it| preview::our_part(&settings, it.file())).collect::<Result<_>>()?;
        let plan = Plan { root: settings.files.folder.clone(), ..Plan::default() };
        Ok(Planner { receipt: Receipt::read(&settings.files)?, old_parts, settings, plan })
    }

    fn remove(&mut self, file: &File, path: &[&str]) -> Result {
        self.settings.document_mut(file).remove(path, |parent| self.receipt.found_empty(&file.path, parent))
    }

    /// `server` is its name, or `None` once it is uninstalled.
    fn finish(self, server: Option<&str>) -> Result<Plan> {
        let Planner { settings, old_parts, receipt, mut plan } = self;
        let files = &settings.files;
        plan.notes.extend(settings.near_misses().iter().map(|entry| format!("Left alone: {entry}")));

        let has_hooks = !settings.our_hooks().is_empty() || !settings.wrapped_hooks().is_empty();
        let plugin = files.plugin.iter().map(|plugin| (plugin, server.filter(|_| has_hooks)));
        for (own, server) in files.own.iter().map(|own| (own, server)).chain(plugin) {
            let Some(change) = Change::to(&own.path, server.map(|name| own_text(own, name)))? else { continue };
            match (change.before.as_ref().is_none_or(|text| text.contains(own.marker)), server) {
                (true, _) => plan.add_own_file(change),
                (false, None) => plan.notes.push(format!("Left alone: {}, because it is not ours", shown(&own.path))),
                (false, Some(_)) => {
                    return Err(Error::about(&own.path, "it is not ours, and is in the place of a file that we need"));
                }
            }
        }
        for (document, old_part) in settings.documents.iter().zip(old_parts) {
            let mut created = files.servers.iter().map(|table| &table.file).chain(files.hooks.first());
            let may_go = created.any(|it| it == document.file()) && !receipt.found_empty(document.path(), &[]);
            if let Some(change) = document.change(may_go) {
                plan.diffs.push(preview::diff(&change, &old_part, &preview::our_part(&settings, document.file())?));
                plan.changes.push(change);
            }
        }
        if let Some(change) = if server.is_some() { receipt } else { Receipt::default() }.change(files)? {
            plan.add_own_file(change);
        }
        plan.changes.iter().try_for_each(Change::check)?;
        Ok(plan)
    }
}

impl Plan {
    /// The user may have added to the old text, so the diff shows only those of its lines that stay.
    fn add_own_file(&mut self, change: Change) {
        let [old, new] = [&change.before, &change.after].map(|text| text.as_deref().unwrap_or_default());
        let kept: String = old.split_inclusive('\n').filter(|line| new.contains(line)).collect();
        self.diffs.push(preview::diff(&change, &kept, new));
        self.changes.push(change);
    }
}
