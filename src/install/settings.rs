//! What a host's settings hold now.

use std::{fs, path::PathBuf};

use serde_json::Value;

use super::{Error, Result, edit::Document, launch::Launch};
use crate::hosts::{
    Host,
    folders::shown,
    settings::{File, Files, Switch, Table},
};

pub struct Settings {
    pub host: &'static Host,
    pub files: Files,
    pub documents: Vec<Document>,
}

/// A server, ours or not.
pub struct ServerEntry {
    pub table: Table,
    pub name: String,
    pub entry: Value,
}

impl ServerEntry {
    pub fn path(&self) -> Vec<&str> {
        [self.table.key, &[&self.name]].concat()
    }
}

/// A hook, ours or not.
pub struct Hook {
    pub file: File,
    pub event: String,
    /// The way down from the event: to its group and then to it, or straight to it.
    pub position: Vec<String>,
    pub value: Value,
    pub matcher: Option<String>,
}

impl Hook {
    /// Whether it fires for only some of its event's tools or causes.
    pub fn is_limited(&self) -> bool {
        self.matcher.as_deref().is_some_and(|it| !["", "*", ".*"].contains(&it))
    }

    pub fn path(&self) -> Vec<&str> {
        ["hooks", &self.event].into_iter().chain(self.position.iter().map(String::as_str)).collect()
    }
}

impl Settings {
    pub fn of(host: &'static Host) -> Result<Settings> {
        let files = (host.files)();
        if files.folder.is_relative() {
            return Err(Error("there is no home folder to find its settings in".into()));
        }
        let tables = files.servers.iter().chain(&files.replaced_servers).map(|table| &table.file);
        let mut all: Vec<&File> = tables.chain(&files.hooks).chain(files.switches.iter().map(|it| &it.file)).collect();
        // Those that gain our entries come first, so that a failure halfway loses no registration.
        all.sort_by_key(|file| **file != files.servers[0].file && Some(*file) != files.hooks.first());
        let mut documents: Vec<Document> = vec![];
        for file in all {
            if !documents.iter().any(|it| *it.path() == file.path) {
                documents.push(Document::open(file)?);
            }
        }
        Ok(Settings { host, files, documents })
    }

    pub fn document(&self, file: &File) -> &Document {
        self.documents.iter().find(|it| *it.path() == file.path).expect("each of the host's files was opened")
    }

    pub fn document_mut(&mut self, file: &File) -> &mut Document {
        self.documents.iter_mut().find(|it| *it.path() == file.path).expect("each of the host's files was opened")
    }

    pub fn servers(&self) -> Vec<ServerEntry> {
        let tables = self.files.servers.iter().chain(&self.files.replaced_servers);
        let servers = tables.flat_map(|table| {
            let entries = self.document(&table.file).get(table.key).and_then(Value::as_object).into_iter().flatten();
            entries.map(|(name, entry)| ServerEntry { table: table.clone(), name: name.clone(), entry: entry.clone() })
        });
        servers.collect()
    }

    pub fn our_servers(&self) -> Vec<(ServerEntry, Launch)> {
        let launch = |it: ServerEntry| Launch::of_server(&it.entry, &self.host.server).map(|launch| (it, launch));
        self.servers().into_iter().filter_map(launch).collect()
    }

    /// In the order of their files and positions.
    pub fn hooks(&self) -> Vec<Hook> {
        self.files.hooks.iter().flat_map(|file| hooks_in(file, self.document(file))).collect()
    }

    pub fn our_hooks(&self) -> Vec<(Hook, Launch)> {
        self.hooks().into_iter().filter_map(|hook| Launch::of_hook(&hook.value).map(|launch| (hook, launch))).collect()
    }

    pub fn state_folder_of(&self, server: &Launch) -> Option<PathBuf> {
        server.state_folder(self.host.hooks.as_ref().is_none_or(|hooks| hooks.servers_inherit_environment))
    }

    /// The folder that the server uses, or else the one that a hook does.
    pub fn state_folder(&self) -> Option<PathBuf> {
        let of_server = self.our_servers().iter().find_map(|(_, launch)| self.state_folder_of(launch));
        of_server.or_else(|| self.our_hooks().iter().find_map(|(_, launch)| launch.state_folder(true)))
    }

    /// What stands in our way and is the user's to change, each with how to do that.
    pub fn obstacles(&self) -> Vec<(String, String)> {
        [self.switched_off(), self.in_project()].concat()
    }

    fn switched_off(&self) -> Vec<(String, String)> {
        let mut found = vec![];
        let mut look = |what: &str, file: &File, key: &[&str], off: bool| {
            found.extend(switch_is_off(what, self.document(file), key, off));
        };
        for (server, _) in self.our_servers() {
            for (key, off) in [("enabled", false), ("disabled", true)] {
                look("the server is", &server.table.file, &[&server.path()[..], &[key]].concat(), off);
            }
        }
        if !self.our_hooks().is_empty() {
            self.files.switches.iter().for_each(|it| look("the hooks are", &it.file, it.key, it.off));
        }
        found
    }

    fn in_project(&self) -> Vec<(String, String)> {
        let real = |file: &File| fs::canonicalize(&file.path).ok();
        let mut found = vec![];
        // In the home folder, the project's files are the user's own.
        let files =
            self.files.project.iter().filter(|(it, _)| self.files.hooks.iter().all(|own| real(own) != real(it)));
        for (file, key) in files {
            let Ok(document) = Document::open(file) else { continue };
            let servers = matches(document.get(&[]), &[key, &["*"][..]].concat(), shown(&file.path));
            let servers = servers.into_iter().filter(|(_, it)| Launch::of_server(it, &self.host.server).is_some());
            let mut places: Vec<_> = servers.map(|(place, _)| ("server", place)).collect();
            if hooks_in(file, &document).iter().any(|hook| Launch::of_hook(&hook.value).is_some()) {
                places.push(("hook", format!("{} > hooks", shown(&file.path))));
            }
            let obstacle =
                |(what, place)| (format!("a project has the {what} again"), format!("Take it out of {place}."));
            found.extend(places.into_iter().map(obstacle));
            for Switch { key, off, .. } in &self.files.switches {
                found.extend(switch_is_off("the hooks are", &document, key, *off));
            }
        }
        found
    }
}

fn switch_is_off(what: &str, document: &Document, key: &[&str], off: bool) -> Option<(String, String)> {
    let fix = format!("Set {} to {} in {}.", key.join("."), !off, shown(document.path()));
    (document.get(key) == Some(&Value::Bool(off))).then(|| (format!("{what} switched off"), fix))
}

/// The values at a path in which `*` stands for any member, each with the way to it.
fn matches<'a>(value: Option<&'a Value>, path: &[&str], way: String) -> Vec<(String, &'a Value)> {
    let Some((step, rest)) = path.split_first() else { return Vec::from_iter(value.map(|value| (way, value))) };
    let members = value.and_then(Value::as_object).into_iter().flatten().filter(|(key, _)| key == step || *step == "*");
    members.flat_map(|(key, value)| matches(Some(value), rest, format!("{way} > {key}"))).collect()
}

fn hooks_in(file: &File, document: &Document) -> Vec<Hook> {
    let mut hooks = vec![];
    for (event, items) in document.get(&["hooks"]).and_then(Value::as_object).into_iter().flatten() {
        for (index, item) in items.as_array().into_iter().flatten().enumerate() {
            let hook = |position: &[String], value: &Value| Hook {
                file: file.clone(),
                event: event.clone(),
                position: [&[index.to_string()], position].concat(),
                value: value.clone(),
                matcher: item["matcher"].as_str().map(String::from),
            };
            match item["hooks"].as_array() {
                Some(group) => {
                    let members = group.iter().enumerate();
                    hooks.extend(members.map(|(index, it)| hook(&["hooks".into(), index.to_string()], it)));
                }
                None => hooks.push(hook(&[], item)),
            }
        }
    }
    hooks
}
