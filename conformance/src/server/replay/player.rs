//! Plays the client's side of a transcript to a live server, a line at a time.

use anyhow::Result;
use serde_json::Value;

use super::recording::{ClientLine, Launch, Recorded};
use crate::jsonrpc::Kind;
use crate::meta;
use crate::revision::Revision;
use crate::server::case::Setup;
use crate::server::failure::Failure;
use crate::server::session::Session;
use crate::server::under_test::ServerUnderTest;
use crate::verdict::{Clause, Finding};

pub const PAGE: &str = "docs/harness.md#replay";
/// The places in a request where the client sends back a value that it got from the server.
const ECHOED_VALUES: [&str; 3] = ["/params/arguments/timer_id", "/params/cursor", "/params/requestState"];

/// A message of the client, and what came of it.
pub struct Exchange {
    /// As it was sent, with live values.
    pub request: Value,
    pub answer: Answer,
}

pub enum Answer {
    Reply(Value),
    /// No reply came, or none that is valid.
    Fault(Finding),
    /// Why no reply was awaited.
    NotAwaited(&'static str),
}

/// One player serves all launches of a transcript, since a stored timer outlives its process.
#[derive(Default)]
pub struct Player {
    /// For each place in `ECHOED_VALUES`, each recorded value with the live one that stands for it.
    live_values: [Vec<(Value, Value)>; 3],
}

impl Player {
    /// Gives one exchange for each of the launch's messages.
    pub fn play(&mut self, server: &ServerUnderTest, launch: &Launch) -> Result<Vec<Exchange>> {
        let mut session = Session::start(server, &Setup::default(), Revision::LEGACY)?;
        session.clause = Clause::rule(PAGE);
        session.recorded_responses = launch.answers.clone();
        let (mut exchanges, mut is_initialized, mut has_failed) = (Vec::new(), false, false);
        for line in &launch.lines {
            let mut played: Vec<_> = line.messages.iter().map(|recorded| self.prepare(recorded)).collect();
            if !has_failed {
                if let Some(Exchange { request, .. }) = played.first().filter(|_| !is_initialized) {
                    let is_modern = request["params"]["_meta"].get(meta::VERSION).is_some();
                    session.revision = if is_modern { Revision::MODERN } else { Revision::LEGACY };
                    session.is_probing = request["method"] == "server/discover";
                }
                session.send(bytes_of(line, &played));
                has_failed = !self.await_replies(&mut session, &line.messages, &mut played);
                is_initialized |= played.iter().any(Exchange::is_handshake);
            }
            exchanges.extend(played);
        }
        // Only replies are judged here.
        let _ = session.close();
        Ok(exchanges)
    }

    fn prepare(&self, recorded: &Recorded) -> Exchange {
        let mut request = recorded.message.value.clone();
        for (place, values) in ECHOED_VALUES.iter().zip(&self.live_values) {
            if let Some(value) = request.pointer_mut(place)
                && let Some((_, live)) = values.iter().rfind(|(recorded, _)| recorded == value)
            {
                value.clone_from(live);
            }
        }
        let reason = recorded.reason_for_no_reply.unwrap_or("the replay of this launch stopped at an earlier request");
        Exchange { request, answer: Answer::NotAwaited(reason) }
    }

    /// Fills in the answers to one line. False if the server is of no further use.
    fn await_replies(&mut self, session: &mut Session, line: &[Recorded], played: &mut [Exchange]) -> bool {
        let is_awaited =
            |recorded: &Recorded| recorded.message.kind == Kind::Request && recorded.reason_for_no_reply.is_none();
        let mut awaited: Vec<_> = line.iter().zip(played).filter(|(recorded, _)| is_awaited(recorded)).collect();
        let deadline = session.deadline();
        while let Some((_, first)) = awaited.first_mut() {
            let reply = match session.reply(deadline, "a reply") {
                Ok(reply) => reply.message,
                Err(failure) => {
                    first.answer = Answer::Fault(session.blame_slow_start(failure).finding);
                    return false;
                }
            };
            // Any other reply is to a line that needed none.
            let Some(index) = awaited.iter().position(|(recorded, _)| recorded.message.id == reply.id) else {
                continue;
            };
            let (recorded, exchange) = awaited.remove(index);
            let method = recorded.message.method();
            if method == Some("initialize") {
                session.adopt_revision(&reply);
            }
            recorded.reply.iter().for_each(|recorded| self.learn(recorded, &reply.value));
            exchange.answer = match session.validate(session.revision, &reply, method) {
                Ok(()) => Answer::Reply(reply.value),
                Err(Failure { finding, .. }) => Answer::Fault(finding),
            };
        }
        true
    }

    fn learn(&mut self, recorded: &Value, live: &Value) {
        let pairs = values_to_echo(recorded).into_iter().zip(values_to_echo(live));
        for (values, (recorded, live)) in self.live_values.iter_mut().zip(pairs) {
            values.extend(recorded.zip(live));
        }
    }
}

impl Exchange {
    fn is_handshake(&self) -> bool {
        self.request["method"] == "initialize" && self.reply().is_some_and(|reply| reply.get("result").is_some())
    }

    pub fn reply(&self) -> Option<&Value> {
        match &self.answer {
            Answer::Reply(reply) => Some(reply),
            _ => None,
        }
    }
}

/// The values in a reply that belong in the places of `ECHOED_VALUES`.
fn values_to_echo(reply: &Value) -> [Option<Value>; 3] {
    [timer_id(reply), reply["result"].get("nextCursor").cloned(), reply["result"].get("requestState").cloned()]
}

/// The id in a timer's status. Older revisions have the status only as text.
pub fn timer_id(reply: &Value) -> Option<Value> {
    let result = &reply["result"];
    let text = || serde_json::from_str(result["content"][0]["text"].as_str()?).ok();
    result.get("structuredContent").cloned().or_else(text)?.get("timer_id").cloned()
}

/// The recorded bytes, unless a live value was put in.
fn bytes_of(line: &ClientLine, played: &[Exchange]) -> Vec<u8> {
    let requests: Vec<&Value> = played.iter().map(|exchange| &exchange.request).collect();
    if line.messages.iter().map(|recorded| &recorded.message.value).eq(requests.iter().copied()) {
        return line.bytes.clone();
    }
    let is_batch = line.bytes.trim_ascii_start().starts_with(b"[");
    let json = if is_batch { requests.into_iter().cloned().collect() } else { requests[0].clone() };
    format!("{json}\n").into_bytes()
}
