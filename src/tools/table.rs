//! The generated table of tools, the types of its entries, and the selection that `--tools` makes from it.

use std::str::FromStr;

use serde::{Serialize, de::DeserializeOwned};

use super::{
    call::{Call, ToolError},
    input_schema::{Argument, DefaultValue, Kind},
};
use crate::{
    json::{self, JsonObject, ToolOutput},
    schema::{self, common::ToolAnnotations},
    text::excerpt,
};

include!(concat!(env!("OUT_DIR"), "/table.rs"));

pub struct Entry {
    pub name: &'static str,
    pub group: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub annotations: ToolAnnotations,
    pub meta: Option<&'static str>,
    pub output_schema: &'static str,
    pub arguments: &'static [Argument],
    pub(super) run: fn(Call, &JsonObject) -> Result<ToolOutput, ToolError>,
}

/// A sentence of the server's instructions. It is served when all tools of `with` are offered, and none of `without`.
pub struct Sentence {
    pub text: &'static str,
    pub with: &'static [&'static str],
    pub without: &'static [&'static str],
}

fn run<'a, I: DeserializeOwned, O: Serialize>(
    call: Call<'a>,
    arguments: &JsonObject,
    function: impl Fn(Call<'a>, I) -> Result<O, ToolError>,
) -> Result<ToolOutput, ToolError> {
    let input = json::decode(arguments).map_err(|cause| ToolError(format!("Invalid {cause}")))?;
    Ok(ToolOutput::new(&function(call, input)?))
}

/// Some of the tools, in the table's order. By default, all.
#[derive(Clone)]
pub struct Selection(Vec<&'static Entry>);

impl Selection {
    pub(super) fn entries(&self) -> impl Iterator<Item = &'static Entry> {
        self.0.iter().copied()
    }

    pub(super) fn find(&self, name: &str) -> Option<&'static Entry> {
        self.entries().find(|entry| entry.name == name)
    }
}

impl Default for Selection {
    fn default() -> Selection {
        Selection(TOOLS.iter().collect())
    }
}

/// A comma list of tool names and groups.
impl FromStr for Selection {
    type Err = String;

    fn from_str(list: &str) -> Result<Selection, String> {
        let words: Vec<&str> = list.split(',').map(str::trim).filter(|word| !word.is_empty()).collect();
        let is_meant = |entry: &Entry, word: &str| entry.name == word || entry.group == word;
        let problem = match words.iter().find(|word| !TOOLS.iter().any(|entry| is_meant(entry, word))) {
            Some(unknown) => format!("'{}' is no tool or group", excerpt(unknown)),
            None if words.is_empty() => "the list is empty".into(),
            None => {
                let chosen = TOOLS.iter().filter(|entry| words.iter().any(|word| is_meant(entry, word)));
                return Ok(Selection(chosen.collect()));
            }
        };
        let mut known: Vec<&str> = TOOLS.iter().map(|entry| entry.group).collect();
        known.dedup();
        known.extend(TOOLS.iter().map(|entry| entry.name));
        Err(format!("{problem}; choose from {}", known.join(", ")))
    }
}
