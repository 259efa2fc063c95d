//! A server of one era that does nothing unusual.

use timekeeper_mcp::mcp::era::Protocol;

use super::{DEFAULTS, Scenario};
use crate::revision::Revision;
use crate::verdict::Clause;

pub static LEGACY: Scenario = Scenario {
    name: "legacy",
    point: "The client opens with the handshake, and sends valid messages with fresh ids.",
    clause: |revision| Clause::must(revision, "basic/lifecycle#initialization"),
    eras: Protocol::Legacy,
    ..DEFAULTS
};

pub static MODERN: Scenario = Scenario {
    name: "modern",
    point: "The client puts _meta on each request, and sends valid messages with distinct ids.",
    clause: |_| Clause::must(Revision::MODERN, "basic#meta"),
    eras: Protocol::Modern,
    ..DEFAULTS
};
