//! The scenarios: what each is called, whom it is for, and the clause that it rests on.

use std::fmt;
use std::time::Duration;

use clap::ValueEnum;
use timekeeper_mcp::mcp::era::Protocol;

use crate::report::Listed;
use crate::revision::Revision;
use crate::verdict::{Clause, Finding, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
pub enum Scenario {
    Legacy,
    Modern,
    OlderRevision,
    SilentDiscover,
    RefusedDiscover,
    Pagination,
    SplitWrites,
    EarlyNotification,
    ServerPing,
    NoisyStderr,
    LargeReply,
    UnknownFields,
    ToolError,
    ServerExits,
    SlowReply,
    UnknownRequest,
    ListChanged,
    InputRequired,
}

impl Scenario {
    /// The scenario that does nothing unusual in the era of `revision`.
    pub fn plain(revision: Revision) -> Self {
        if revision.is_modern() { Self::Modern } else { Self::Legacy }
    }

    /// The eras that its server speaks.
    pub fn protocol(self) -> Protocol {
        match self {
            Self::Modern | Self::InputRequired => Protocol::Modern,
            Self::Legacy | Self::OlderRevision | Self::SilentDiscover | Self::RefusedDiscover => Protocol::Legacy,
            Self::ServerPing | Self::UnknownRequest | Self::ListChanged => Protocol::Legacy,
            _ => Protocol::Both,
        }
    }

    /// Whether the server does something unusual about the first call of `start_timer`.
    pub fn is_about_the_first_start(self) -> bool {
        matches!(self, Self::ToolError | Self::ServerExits | Self::SlowReply | Self::ListChanged | Self::InputRequired)
    }

    /// The newest revision that its server speaks.
    pub fn revision(self) -> Revision {
        if self.protocol() == Protocol::Legacy { Revision::LEGACY } else { Revision::MODERN }
    }

    pub fn is_about_the_probe(self) -> bool {
        matches!(self, Self::SilentDiscover | Self::RefusedDiscover)
    }

    /// Whether nothing that a client sends shows how it coped, except that it gets on with the job.
    pub fn is_about_reading(self) -> bool {
        matches!(self, Self::SplitWrites | Self::EarlyNotification) || self.is_interoperability_rule()
    }

    fn is_interoperability_rule(self) -> bool {
        matches!(self, Self::NoisyStderr | Self::LargeReply | Self::UnknownFields)
    }

    /// Why a client that claims to speak `claimed` need not be tried.
    pub fn excluded_by(self, claimed: Protocol) -> Option<&'static str> {
        match (claimed, self.protocol()) {
            (Protocol::Both, _) => None,
            _ if self.is_about_the_probe() => Some("it is for a client of both eras, and --era names one"),
            (Protocol::Legacy, Protocol::Modern) => Some("--era says that the client is legacy"),
            (Protocol::Modern, Protocol::Legacy) => Some("--era says that the client is modern"),
            _ => None,
        }
    }

    pub fn point(self) -> &'static str {
        match self {
            Self::Legacy => "The client opens with the handshake, and sends valid messages with fresh ids.",
            Self::Modern => "The client puts _meta on each request, and sends valid messages with distinct ids.",
            Self::OlderRevision => "The client keeps to an older revision that it is offered, or disconnects.",
            Self::SilentDiscover => "The client falls back to initialize when its probe gets no answer.",
            Self::RefusedDiscover => "The client falls back to initialize when its probe gets -32602.",
            Self::Pagination => "The client follows every cursor, unchanged.",
            Self::SplitWrites => "The client frames by newline, however the bytes arrive.",
            Self::EarlyNotification => "The client matches replies by id, whatever comes before them.",
            Self::ServerPing => "The client answers a ping.",
            Self::NoisyStderr => "The client drains or discards the server's stderr.",
            Self::LargeReply => "The client reads a line of 1 MiB whole.",
            Self::UnknownFields => "The client ignores fields and _meta keys that it does not know.",
            Self::ToolError => "The client does not take a tool error for a result.",
            Self::ServerExits => "The client does not hang when the server exits in the middle of a call.",
            Self::SlowReply => "The client waits for a slow reply, or cancels before it asks again.",
            Self::UnknownRequest => "The client answers a request that it does not know with an error.",
            Self::ListChanged => "The client lists the tools again when it is told that they have changed.",
            Self::InputRequired => "The client retries a call that gets an interim result, with its requestState.",
        }
    }

    /// The main clause, for a client that speaks `revision`.
    pub fn clause(self, revision: Revision) -> Clause {
        match self {
            Self::Legacy => Clause::must(revision, "basic/lifecycle#initialization"),
            Self::Modern => Clause::must(Revision::MODERN, "basic#meta"),
            Self::OlderRevision => Clause::should(revision, "basic/lifecycle#version-negotiation"),
            Self::SilentDiscover | Self::RefusedDiscover => Clause::must(Revision::MODERN, PROBE_PAGE),
            Self::Pagination => Clause::must(revision, CURSOR_PAGE),
            Self::SplitWrites => Clause::must(revision, revision.stdio_page()),
            Self::EarlyNotification => Clause::must(revision, revision.messages_page()),
            Self::ServerPing => Clause::must(revision, "basic/utilities/ping#behavior-requirements"),
            Self::NoisyStderr | Self::LargeReply | Self::UnknownFields => {
                Clause::rule("docs/clients.md#interoperability-rules")
            }
            Self::ToolError | Self::ServerExits | Self::SlowReply => Clause::rule(SCENARIOS),
            Self::UnknownRequest => Clause::must(revision, revision.messages_page()),
            Self::ListChanged => Clause::advice(SCENARIOS),
            Self::InputRequired => {
                Clause::must(Revision::MODERN, "basic/patterns/mrtr#client-requirements-basic-workflow")
            }
        }
    }

    fn suite(self) -> &'static str {
        if self.is_interoperability_rule() { "interoperability" } else { "client" }
    }

    pub fn listed(self) -> Listed {
        let (suite, point) = (self.suite().to_owned(), self.point().to_owned());
        Listed { suite, name: self.to_string(), point, clause: self.clause(self.revision()) }
    }

    pub fn judged(self, findings: Vec<Finding>) -> Verdict {
        Verdict::judged(self.suite(), &self.to_string(), self.point(), findings)
    }

    pub fn skipped(self, reason: &str) -> Verdict {
        Verdict::skipped(self.suite(), &self.to_string(), self.point(), reason)
    }
}

/// `split-writes` offers an empty last page, so that a client which mangles a cut character sends it back.
pub const CUT_CURSOR: &str = "last-🕰-page";

/// The id in the text of `tool-error`'s error. No timer has it.
pub const FALSE_ID: &str = "0badc0de-0000-4000-8000-000000000000";
/// It tempts a client to trim it, or to parse it and write it again.
pub const REQUEST_STATE: &str = r#" {"step": 1.0, "note": "다음"} "#;
/// How long `slow-reply` takes.
pub const SLOW_REPLY: Duration = Duration::from_secs(3);
pub const THE_JOB: &str = "docs/clients.md#the-job";
pub const SCENARIOS: &str = "docs/clients.md#scenarios";
pub const PROBE_PAGE: &str = "basic/transports/stdio#backward-compatibility";
pub const CURSOR_PAGE: &str = "server/utilities/pagination#implementation-guidelines";

impl fmt::Display for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}
