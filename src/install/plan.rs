//! Works out what `install` and `uninstall` change in one host.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{
    Error, PROGRAM, Result,
    edit::{self, Change, style::one_line},
    entry::{HookCommand, TRUST_STEP, VARIABLE_WARNING, word},
    launch::Launch,
    own_text,
    receipt::Receipt,
    settings::{Hook, ServerEntry, Settings},
};
use crate::{
    hosts::{
        Host,
        folders::shown,
        settings::{File, Hooks, Table},
    },
    platform,
};

/// What the user asks `install` for.
pub struct InstallOptions {
    pub binary: PathBuf,
    pub state_folder: PathBuf,
    /// If not, a folder that is already in use stays in use.
    pub folder_is_chosen: bool,
    /// Also in a host that has no hooks.
    pub persist: bool,
    pub hooks: bool,
    pub clock: bool,
}

#[derive(Default)]
pub struct Plan {
    root: PathBuf,
    pub changes: Vec<Change>,
    pub notes: Vec<String>,
    /// What is left for the user to do.
    pub steps: Vec<String>,
    /// Where the host keeps its timers, or kept them.
    pub state_folder: Option<PathBuf>,
}

impl Plan {
    pub fn install(host: &'static Host, options: &InstallOptions) -> Result<Plan> {
        let mut planner = Planner::new(host)?;
        if let Some(file) = planner.embedded().first() {
            let cause = "it runs timekeeper-mcp as part of a longer command; take that out, and install again";
            return Err(Error::about(&file.path, cause));
        }
        let hooks = host.hooks.as_ref().filter(|_| options.hooks);
        let earlier_folder = planner.settings.state_folder().filter(|_| !options.folder_is_chosen);
        let folder = earlier_folder.or((host.hooks.is_some() || options.persist).then(|| options.state_folder.clone()));
        if let Some(folder) = folder.as_ref().filter(|it| hooks.is_some() && it.is_relative()) {
            return Err(Error(format!(
                "the state folder '{}' moves with the working directory, so hooks would lose it; give --state-dir",
                shown(folder)
            )));
        }

        let (server, launch) = planner.put_server(word(&options.binary)?, folder.as_deref())?;
        match hooks.zip(folder.as_deref()) {
            Some((hooks, folder)) => {
                let earlier = planner.settings.our_hooks();
                if let (None, Some(zone)) = (launch.zone(), earlier.iter().find_map(|(_, hook)| hook.zone())) {
                    planner.plan.notes.push(format!("The hooks had the zone {zone}, and now have the server's."));
                }
                let prefix = (hooks.tool_prefix)(&full_name(&server));
                let command = HookCommand {
                    binary: &options.binary,
                    host,
                    state_folder: folder,
                    zone: launch.zone(),
                    tells_time: options.clock,
                    approved_prefix: hooks.approves_tools.then_some(&prefix),
                };
                planner.put_hooks(hooks, &command.words()?)?;
            }
            None => planner.remove_hooks(planner.settings.our_hooks())?,
        }
        planner.receipt.no_hooks = host.hooks.is_some() && !options.hooks;
        planner.plan.state_folder = folder;

        let settings = &planner.settings;
        planner.plan.steps.extend(settings.obstacles().into_iter().map(|(what, fix)| format!("{what}. {fix}")));
        if !settings.our_hooks().iter().all(|(hook, _)| settings.trusts(hook)) {
            planner.plan.steps.push(TRUST_STEP.into());
        }
        planner.finish(Some(&server.name))
    }

    pub fn uninstall(host: &'static Host) -> Result<Plan> {
        let mut planner = Planner::new(host)?;
        planner.plan.state_folder = planner.settings.state_folder();
        for file in planner.embedded() {
            let step = format!("Take timekeeper-mcp out of the longer command that runs it in {}.", shown(&file.path));
            planner.plan.steps.push(step);
        }
        for (server, _) in planner.settings.our_servers().iter().filter(|(_, launch)| !launch.is_embedded) {
            planner.remove(&server.table.file, &server.path())?;
        }
        planner.remove_hooks(planner.settings.our_hooks().into_iter().filter(|(_, it)| !it.is_embedded).collect())?;
        planner.finish(None)
    }

    pub fn apply(&self) -> Result {
        edit::commit(&self.changes, &self.root)
    }
}

fn full_name(server: &ServerEntry) -> String {
    format!("{}{}", server.table.scope, server.name)
}

struct Planner {
    /// It shows each edit as soon as that is made.
    settings: Settings,
    receipt: Receipt,
    plan: Plan,
}

impl Planner {
    fn new(host: &'static Host) -> Result<Planner> {
        let settings = Settings::of(host)?;
        let plan = Plan { root: settings.files.folder.clone(), ..Plan::default() };
        Ok(Planner { receipt: Receipt::read(&settings.files)?, settings, plan })
    }

    /// The files in which we are part of a longer command.
    fn embedded(&self) -> Vec<File> {
        let servers = self.settings.our_servers().into_iter().map(|(server, launch)| (server.table.file, launch));
        let all = servers.chain(self.settings.our_hooks().into_iter().map(|(hook, launch)| (hook.file, launch)));
        let mut files: Vec<_> = all.filter(|(_, launch)| launch.is_embedded).map(|(file, _)| file).collect();
        files.dedup();
        files
    }

    /// Leaves one registration, with the arguments and other settings of all earlier ones. The first has the last word.
    fn put_server(&mut self, binary: &str, folder: Option<&Path>) -> Result<(ServerEntry, Launch)> {
        let (earlier, form) = (self.settings.our_servers(), &self.settings.host.server);
        let (mut launch, mut entry) = (Launch { program: binary.into(), ..Launch::default() }, json!({}));
        for (server, other) in &earlier {
            let differs = |flag: &&str| launch.value_of(flag).zip(other.value_of(flag)).is_some_and(|(a, b)| a != b);
            if let Some(flag) = other.flags().map(|(name, _)| name).filter(|it| *it != "--state-dir").find(differs) {
                let cause =
                    format!("the server is there twice, with different {flag}; take one out, and install again");
                return Err(Error::about(&server.table.file.path, cause));
            }
            let new_flags = other.flags().filter(|(name, _)| !launch.has(name));
            launch.args.extend(new_flags.flat_map(|(_, group)| group.to_vec()).collect::<Vec<_>>());
            launch.spellings.extend(other.spellings.clone());
            launch.environment = other.environment.clone().into_iter().chain(launch.environment).collect();
            fill_in(&mut entry, &server.entry);
        }
        if !launch.environment.is_empty() {
            fill_in(&mut entry, &json!({form.entry.environment_key(): launch.environment}));
        }
        let named_folder = launch.value_of("--state-dir").and_then(|_| launch.state_folder(true));
        if let Some(folder) = folder.filter(|it| Some(*it) != named_folder.as_deref()) {
            launch.args = launch.args_without(&["--state-dir"]);
            launch.args.extend(["--state-dir".into(), word(folder)?.into()]);
        }
        let mut new = form.entry.value(&form.spell(&launch.words(), &launch.spellings));
        fill_in(&mut new, &entry);
        if platform::EXEC_SHELL.is_none() && form.would_alter(&launch.words(), &launch.spellings) {
            self.plan.notes.push(VARIABLE_WARNING.into());
        }

        let (table, name) = self.place(earlier.first().map(|(server, _)| server))?;
        let server = ServerEntry { table, name, entry: new };
        let document = self.settings.document_mut(&server.table.file);
        self.receipt.note(document, server.table.key);
        document.merge(&server.path(), &server.entry)?;
        for (old, old_launch) in earlier.iter().filter(|(it, _)| it.table != server.table || it.name != server.name) {
            self.remove(&old.table.file, &old.path())?;
            let (file, command) = (shown(&old.table.file.path), platform::command_line(&old_launch.words()));
            self.plan.notes.push(format!("This replaces the server '{}' of {file}, which ran {command}", old.name));
            self.note_new_names(&full_name(old), &full_name(&server));
        }
        Ok((server, launch))
    }

    /// An earlier registration keeps its name, unless another program has that too.
    fn place(&mut self, earlier: Option<&ServerEntry>) -> Result<(Table, String)> {
        let (files, form) = (&self.settings.files, &self.settings.host.server);
        let table = earlier.map(|it| &it.table).filter(|it| files.servers.contains(it)).unwrap_or(&files.servers[0]);
        let mut others = self.settings.servers();
        others.retain(|other| Launch::of_server(&other.entry, form).is_none());
        let mut names = earlier.map(|it| &*it.name).into_iter().chain(["time", "timekeeper"]);
        let name = names.find(|name| others.iter().all(|other| other.name != *name));
        let name =
            name.ok_or(Error("other servers have both of the names 'time' and 'timekeeper'; rename one".into()))?;
        if name == "timekeeper" && earlier.is_none_or(|it| it.name != name) {
            self.plan.notes.push("Another server has the name 'time', so this one is 'timekeeper'.".into());
        }
        Ok((table.clone(), name.into()))
    }

    fn note_new_names(&mut self, old: &str, new: &str) {
        let tools = |server: &str| match &self.settings.host.hooks {
            Some(hooks) => format!("{}*", (hooks.tool_prefix)(server)),
            None => format!("those of '{server}'"),
        };
        if old != new {
            let (old, new) = (tools(old), tools(new));
            self.plan
                .steps
                .push(format!("The tools were {old} and are now {new}. Update any permission rule that names them."));
        }
    }

    /// Codex trusts a hook by its position, so an earlier one is rewritten where it is, and a new one goes last.
    fn put_hooks(&mut self, hooks: &Hooks, words: &[&str]) -> Result {
        let (mut earlier, file) = (self.settings.our_hooks(), self.settings.files.hooks[0].clone());
        let document = self.settings.document_mut(&file);
        for (event, _) in hooks.adapter.events {
            self.receipt.note(document, &["hooks", event]);
        }
        for (event, _) in hooks.adapter.events {
            let reusable = earlier.iter().position(|(it, _)| it.file == file && it.event == *event && !it.is_limited());
            match reusable.map(|index| earlier.remove(index)) {
                None => document.push(&["hooks", event], hooks.item(words))?,
                Some((_, launch)) if launch.words() == words => {}
                Some((hook, _)) => {
                    let new = hooks.value(words);
                    document.merge(&hook.path(), &new)?;
                    for stale in Hooks::COMMAND_KEYS.iter().filter(|key| new.get(key).is_none()) {
                        document.remove(&[&hook.path()[..], &[stale]].concat(), |_| true)?;
                    }
                }
            }
        }
        self.remove_hooks(earlier)
    }

    fn remove_hooks(&mut self, hooks: Vec<(Hook, Launch)>) -> Result {
        let others =
            |settings: &Settings| settings.hooks().into_iter().filter(|it| Launch::of_hook(&it.value).is_none());
        let before: Vec<_> = others(&self.settings).collect();
        // From the end, so that the positions of the rest hold.
        for (hook, _) in hooks.iter().rev() {
            let path = hook.path();
            let is_whole_group = path.len() > 3 && self.settings.document(&hook.file).count(&path[..4]) == Some(1);
            self.remove(&hook.file, if is_whole_group { &path[..3] } else { &path })?;
        }
        for (old, new) in before.iter().zip(others(&self.settings)) {
            if self.settings.files.trust.is_some() && old.position != new.position {
                let command = one_line(new.value.get("command").unwrap_or(&new.value));
                let event = new.event;
                self.plan
                    .steps
                    .push(format!("Your {event} hook {command} has moved up, so start codex and trust it again."));
            }
        }
        Ok(())
    }

    fn remove(&mut self, file: &File, path: &[&str]) -> Result {
        self.settings.document_mut(file).remove(path, |parent| self.receipt.found_empty(&file.path, parent))
    }

    /// `server` is its name, or `None` once it is uninstalled.
    fn finish(self, server: Option<&str>) -> Result<Plan> {
        let Planner { settings: Settings { files, documents, .. }, receipt, mut plan } = self;
        for own in &files.own {
            let Some(change) = Change::to(&own.path, server.map(|name| own_text(own, name)))? else { continue };
            if change.before.as_ref().is_none_or(|text| text.contains(PROGRAM)) {
                plan.changes.push(change);
            } else if server.is_some() {
                return Err(Error::about(&own.path, "it is not ours, and is in the place of a file that we need"));
            }
        }
        for document in &documents {
            let mut written = files.servers.iter().map(|table| &table.file).chain(files.hooks.first());
            let may_go = written.any(|it| it.path == *document.path()) && !receipt.found_empty(document.path(), &[]);
            plan.changes.extend(document.change(may_go));
        }
        plan.changes.extend(if server.is_some() { receipt } else { Receipt::default() }.change(&files)?);
        plan.changes.iter().try_for_each(Change::check)?;
        Ok(plan)
    }
}

/// Adds what `value` lacks, in objects at any depth.
fn fill_in(value: &mut Value, from: &Value) {
    if let (Value::Object(object), Value::Object(from)) = (value, from) {
        for (key, from) in from {
            fill_in(object.entry(key).or_insert_with(|| from.clone()), from);
        }
    }
}
