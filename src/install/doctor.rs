//! Checks what a host is really set up to do.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{
    entry::TRUST_STEP,
    launch::Launch,
    own_text, probe,
    receipt::Receipt,
    settings::{Hook, ServerEntry, Settings},
};
use crate::hosts::{Host, folders::shown, settings::Hooks};

#[derive(Default)]
pub struct Diagnosis {
    pub has_server: bool,
    /// What is in order.
    pub facts: Vec<String>,
    pub problems: Vec<(String, Fix)>,
    /// The flags with which `install` keeps the user's earlier choices.
    pub install_flags: Vec<&'static str>,
}

#[derive(PartialEq)]
pub enum Fix {
    Install,
    InstallWithAnotherFolder,
    ByHand(String),
}

impl Diagnosis {
    /// A host in which nothing of ours is set up has no problem.
    pub fn of(host: &'static Host) -> Diagnosis {
        let mut diagnosis = Diagnosis::default();
        match Settings::of(host).and_then(|settings| Ok((Receipt::read(&settings.files)?, settings))) {
            Ok((receipt, settings)) => diagnosis.examine(&settings, &receipt),
            Err(error) => diagnosis.problem(error.0, Fix::ByHand("Correct that file.".into())),
        }
        diagnosis
    }

    fn problem(&mut self, text: String, fix: Fix) {
        let problem = (text, fix);
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    fn examine(&mut self, settings: &Settings, receipt: &Receipt) {
        let (servers, hooks) = (settings.our_servers(), settings.our_hooks());
        self.has_server = !servers.is_empty();
        match &servers[..] {
            [] if hooks.is_empty() => return,
            [] => self.problem("it has the hooks, but not the server".into(), Fix::Install),
            [_] => {}
            _ => {
                let places =
                    servers.iter().map(|(it, _)| format!("as '{}' in {}", it.name, shown(&it.table.file.path)));
                self.problem(format!("the server is there more than once: {}", list(places)), Fix::Install);
            }
        }
        servers.iter().for_each(|(server, launch)| self.try_server(server, launch));
        if let Some((server, _)) = servers.iter().find(|(server, _)| server.table == settings.files.servers[0]) {
            for own in &settings.files.own {
                if fs::read_to_string(&own.path).ok() != Some(own_text(own, &server.name)) {
                    self.problem(format!("{} is missing or out of date", shown(&own.path)), Fix::Install);
                }
            }
        }

        match &settings.host.hooks {
            Some(_) if hooks.is_empty() && receipt.no_hooks => {
                self.facts.push("no hooks, as you asked".into());
                self.install_flags.push("--no-hooks");
            }
            Some(_) if hooks.is_empty() => self.problem("it has no hooks, so no agent is held".into(), Fix::Install),
            Some(wanted) => self.check_hooks(settings, wanted, &hooks),
            None => {}
        }
        for (_, server) in &servers {
            self.check_sharing(settings, server, &hooks);
        }
        for (what, fix) in settings.obstacles() {
            self.problem(what, Fix::ByHand(fix));
        }
    }

    fn try_server(&mut self, server: &ServerEntry, launch: &Launch) {
        let (name, file) = (&server.name, shown(&server.table.file.path));
        match (probe::program(launch), probe::count_tools(launch, server.entry["cwd"].as_str())) {
            (Err(missing), _) => self.problem(missing, Fix::Install),
            (_, Err(failure)) => {
                self.problem(
                    failure,
                    Fix::ByHand(format!("Correct the server '{name}' in {file}, or uninstall and install.")),
                );
            }
            (_, Ok(count)) => self.facts.push(format!("the server '{name}' in {file} lists {count} tools")),
        }
        self.facts.extend(launch.zone().map(|zone| format!("its local zone is {zone}")));
    }

    fn check_hooks(&mut self, settings: &Settings, wanted: &Hooks, hooks: &[(Hook, Launch)]) {
        let known_problems = self.problems.len();
        let events = |is_meant: &dyn Fn(&[&Hook]) -> bool| {
            let of = |event: &str| hooks.iter().map(|it| &it.0).filter(|it| it.event == event).collect::<Vec<_>>();
            list(wanted.adapter.events.iter().map(|(event, _)| *event).filter(|event| is_meant(&of(event))))
        };
        let files = list(hooks.iter().map(|(hook, _)| shown(&hook.file.path)));
        for (events, fault, fix) in [
            (events(&|it| it.is_empty()), "the hook is missing".into(), Fix::Install),
            (events(&|it| it.len() > 1), format!("the hook is there more than once, in {files},"), Fix::Install),
            (events(&|it| it.iter().any(|it| it.is_limited())), "a matcher limits the hook".into(), Fix::Install),
            (
                events(&|it| it.iter().any(|it| !settings.trusts(it))),
                "Codex does not trust the hook".into(),
                Fix::ByHand(TRUST_STEP.into()),
            ),
        ] {
            if !events.is_empty() {
                self.problem(format!("{fault} for {events}"), fix);
            }
        }
        let missing: Vec<_> = hooks.iter().filter_map(|(_, launch)| probe::program(launch).err()).collect();
        if self.problems.len() == known_problems && missing.is_empty() {
            self.facts.push(format!("each of the {} hooks is there once, in {files}", wanted.adapter.events.len()));
        }
        missing.into_iter().for_each(|missing| self.problem(missing, Fix::Install));
        if !hooks.iter().any(|(_, launch)| launch.has("--clock")) {
            self.install_flags.push("--no-clock");
        }
    }

    fn check_sharing(&mut self, settings: &Settings, server: &Launch, hooks: &[(Hook, Launch)]) {
        let folder = settings.state_folder_of(server);
        let real = |folder: &Option<PathBuf>| folder.as_ref().map(|it| fs::canonicalize(it).unwrap_or(it.clone()));
        let place = |folder: &Option<PathBuf>| folder.as_deref().map_or("memory".into(), shown);
        for (_, hook) in hooks {
            let hooks_folder = hook.state_folder(true);
            if real(&hooks_folder) != real(&folder) {
                let (server, hook) = (place(&folder), place(&hooks_folder));
                self.problem(format!("the server keeps timers in {server}, but a hook looks in {hook}"), Fix::Install);
            }
            if server.zone() != hook.zone() {
                let [server, hook] = [server, hook].map(|it| it.zone().unwrap_or("the system's"));
                self.problem(format!("the server's local zone is {server}, but a hook's is {hook}"), Fix::Install);
            }
        }
        let fault = match folder.as_deref().map(|it: &Path| (it.is_absolute(), it)) {
            Some((true, folder)) => probe::write_in(folder).err().map(|error| format!("cannot be written: {error}")),
            Some((false, _)) if !hooks.is_empty() => Some("moves with the working directory".into()),
            _ => None,
        };
        match fault {
            Some(fault) => {
                self.problem(format!("the state folder {} {fault}", place(&folder)), Fix::InstallWithAnotherFolder)
            }
            None => self.facts.push(format!("it keeps timers in {}", place(&folder))),
        }
    }
}

/// Neighbours that are the same are named once.
fn list(items: impl Iterator<Item = impl Into<String>>) -> String {
    let mut items: Vec<String> = items.map(Into::into).collect();
    items.dedup();
    items.join(", ")
}
