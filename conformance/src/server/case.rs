//! The format of a case file. `schema/cases.json` is generated from it, comments included.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::pattern::Pattern;
use crate::process::Signal;
use crate::report::Clause;
use crate::revision::Revision;

const FORMAT: u32 = 1;

/// Cases for `timekeeper-conformance server`.
///
/// In a step's strings, `${name}` stands for a value that an earlier step saved, and `${name:upper}` for it in
/// capitals. Three are always there: `${revision}`, `${probe}` (a method with no effect: `ping` or `server/discover`)
/// and `${params}` (the least params that the era takes).
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CaseFile {
    #[serde(rename = "$schema")]
    pub schema: Option<String>,
    /// The version of this format.
    #[schemars(extend("const" = FORMAT))]
    pub version: u32,
    pub suite: Suite,
    /// For each case, the settings that it does not give itself.
    #[serde(default)]
    pub setup: Setup,
    pub cases: Vec<Case>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Suite {
    /// What the spec asks of any stdio server
    Protocol,
    /// The tools of timekeeper-mcp and its ports
    Tools,
    /// Their rules on eras and on the stream, past the spec
    Stream,
}

impl Suite {
    pub fn name(self) -> &'static str {
        match self {
            Self::Protocol => "protocol",
            Self::Tools => "tools",
            Self::Stream => "stream",
        }
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// Unique in the file.
    pub name: String,
    /// The one thing that the case checks, as a sentence.
    pub point: String,
    pub clause: Citation,
    #[serde(default)]
    pub setup: Setup,
    /// They run in order, until one fails. A reply that no step expects is a failure.
    pub steps: Vec<Step>,
}

/// The text that a case rests on.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Citation {
    /// A page of the spec, within the revision in use. `messages` and `stdio` name pages that have moved over time.
    Must(String),
    /// The same, for a recommendation.
    Should(String),
    /// A heading of this project's docs, such as `docs/tools.md#zones`.
    Rule(String),
}

impl Citation {
    pub fn clause(&self, revision: Revision) -> Clause {
        fn resolve(page: &str, revision: Revision) -> &str {
            match page {
                "messages" => revision.messages_page(),
                "stdio" => revision.stdio_page(),
                page => page,
            }
        }
        match self {
            Self::Must(page) => Clause::must(revision, resolve(page, revision)),
            Self::Should(page) => Clause::should(revision, resolve(page, revision)),
            Self::Rule(page) => Clause::rule(page),
        }
    }
}

/// How the server is started for a case.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    /// The case runs once in each of these. Default: both eras.
    #[serde(rename = "in")]
    pub targets: Option<Vec<Target>>,
    /// False leaves the legacy handshake to the steps.
    pub handshake: Option<bool>,
    /// Appended to the command as `--now INSTANT`.
    pub now: Option<String>,
    /// Appended to the command.
    pub args: Option<Vec<String>>,
    /// Added to the environment. Implies the need `direct`.
    pub env: Option<BTreeMap<String, String>>,
    /// Without these the case is skipped, as it is without a tool that it calls.
    pub needs: Option<Vec<Need>>,
    /// True lets neighbouring cases that start the server alike use one process, until one fails.
    pub share: Option<bool>,
}

impl Setup {
    pub fn or(self, defaults: &Self) -> Self {
        let defaults = defaults.clone();
        Self {
            targets: self.targets.or(defaults.targets),
            handshake: self.handshake.or(defaults.handshake),
            now: self.now.or(defaults.now),
            args: self.args.or(defaults.args),
            env: self.env.or(defaults.env),
            needs: self.needs.or(defaults.needs),
            share: self.share.or(defaults.share),
        }
    }

    /// All that is appended to the command.
    pub fn arguments(&self) -> Vec<&str> {
        let now = self.now.iter().flat_map(|now| ["--now", now]);
        now.chain(self.args.iter().flatten().map(String::as_str)).collect()
    }
}

/// An era, in the newest revision that the server has of it, or one revision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Target {
    Era(Era),
    Revision(Revision),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Era {
    Legacy,
    Modern,
    /// Modern if the server speaks it, else legacy. For a case that takes too long to run twice.
    Either,
}

impl Target {
    pub fn name(self) -> &'static str {
        match self {
            Self::Era(Era::Legacy) => "legacy",
            Self::Era(Era::Modern) => "modern",
            Self::Era(Era::Either) => "either",
            Self::Revision(revision) => revision.date(),
        }
    }

    /// The newest revision that it can mean.
    pub fn newest(self) -> Revision {
        match self {
            Self::Era(Era::Legacy) => Revision::LEGACY,
            Self::Era(Era::Modern | Era::Either) => Revision::MODERN,
            Self::Revision(revision) => revision,
        }
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    /// The server speaks both eras.
    BothEras,
    /// The server speaks no other era than the case's.
    OneEra,
    /// The server declares this capability.
    Capability(String),
    /// The server does not declare this capability.
    NoCapability(String),
    /// The server offers these tools.
    Tools(Vec<String>),
    /// The run has `--direct`.
    Direct,
    /// The platform has POSIX signals and `TZ`.
    Unix,
    /// The run has `--slow`.
    Slow,
}

/// Saves parts of an answer: a name for each JSON pointer into it.
pub type Save = BTreeMap<String, String>;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Call(Call),
    Request(Request),
    Tools(ToolList),
    Burst(Burst),
    /// Writes these pieces, and no newline of its own.
    Send(Vec<Piece>),
    /// Awaits these replies, in any order. Once the last has come, the others have one more second.
    Expect(Vec<Expected>),
    WaitMs(u16),
    Close(Stream),
    Signal(Signal),
    Exit(Exit),
}

/// Calls a tool, and holds the reply to the rules for all of timekeeper-mcp's tools.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Call {
    pub tool: String,
    #[serde(default, deserialize_with = "even_null")]
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Value>,
    /// The structured result.
    pub result: Option<Pattern>,
    /// Expects a failure instead, whose text goes on like this after `Error executing tool <name>: `.
    pub error: Option<String>,
    /// Values that the failure's text should hold, in any wording. A miss is a warning.
    #[serde(default)]
    pub mentions: Vec<String>,
    /// Values that it should not hold.
    #[serde(default)]
    pub omits: Vec<String>,
    #[serde(default)]
    pub save: Save,
}

/// Sends a request under a new id, and awaits its reply.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Request {
    pub method: String,
    /// In the modern era `_meta` is added, unless it is here.
    pub params: Option<Value>,
    /// Writes the request for this era instead of the connection's.
    pub era: Option<Era>,
    /// The whole reply.
    pub reply: Pattern,
    #[serde(default)]
    pub save: Save,
}

/// Lists the tools, following every cursor.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolList {
    /// The array of their names.
    pub names: Option<Pattern>,
    /// Each declaration.
    pub each: Option<Pattern>,
    /// Holds only this tool to `each`.
    pub only: Option<String>,
    /// Saves from the array of names.
    #[serde(default)]
    pub save: Save,
}

/// Writes one request many times at once, and awaits every reply.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Burst {
    pub method: String,
    pub params: Option<Value>,
    #[schemars(range(min = 1, max = 100_000))]
    pub times: u32,
    /// Spaces to put before each request.
    #[serde(default)]
    pub padding: u16,
    /// Closes stdin straight after the last.
    #[serde(default)]
    pub close: bool,
    /// Reads nothing for this long, in which the server must not take in the whole burst.
    pub unread_ms: Option<u16>,
    /// Each whole reply.
    pub reply: Pattern,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
pub enum Piece {
    Text(String),
    Bytes {
        bytes: Vec<u8>,
    },
    Repeat {
        repeat: String,
        times: u16,
    },
    /// Spaces, until the step has written this many bytes.
    Pad {
        #[schemars(range(max = 64 << 20))]
        pad_to: u32,
    },
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Expected {
    /// The id as JSON text, so that large ones stay exact. Absent: an error whose id is null or left out.
    pub id: Option<String>,
    /// The whole reply.
    pub reply: Pattern,
    /// How many replies its line must hold as an array. 0: the line is no array.
    pub batch: Option<usize>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Stream {
    Stdin,
    Stdout,
}

/// Awaits the server's exit.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Exit {
    /// Whether the status is 0. A wrapper may hide a failure, so false is judged only with `--direct`.
    pub success: Option<bool>,
    /// What it wrote to stderr, as one string. Judged only with `--direct`.
    pub stderr: Option<Pattern>,
}

/// Tells `null` from an absent member.
fn even_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}
