//! Reads a transcript into what the player needs: each line of the client, and what it was answered.

use std::fmt;
use std::fs::{self, File};
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use crate::jsonrpc::{self, Frame, Id, Kind, Message};
use crate::revision::Revision;
use crate::transcript::{Event, Reader, Side};

/// One server process of a transcript.
#[derive(Default)]
pub struct Launch {
    /// The recorded server's command. Empty where only the client's lines were kept.
    pub command: Vec<String>,
    /// What the client wrote, except its responses.
    pub lines: Vec<ClientLine>,
    /// The client's responses, each with the method of the server's request.
    pub answers: Vec<(String, Value)>,
    /// The id and the method of each request that the server made.
    asked: Vec<(Option<Id>, String)>,
    /// What each side has written of its next line.
    unfinished: [Vec<u8>; 2],
}

pub struct ClientLine {
    /// As it was written, with its newline.
    pub bytes: Vec<u8>,
    /// Empty if the line is no JSON-RPC.
    pub messages: Vec<Recorded>,
}

/// A request or notification of the client.
pub struct Recorded {
    pub message: Message,
    pub reply: Option<Value>,
    /// Why no server has to reply to it.
    pub reason_for_no_reply: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ReplyKind {
    Result,
    ToolError,
    ProtocolError,
}

impl ReplyKind {
    pub fn of(reply: &Value) -> Self {
        match reply.get("result") {
            Some(result) if result["isError"] == true => Self::ToolError,
            Some(_) => Self::Result,
            None => Self::ProtocolError,
        }
    }
}

impl fmt::Display for ReplyKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Result => "a result",
            Self::ToolError => "a tool error",
            Self::ProtocolError => "a protocol error",
        })
    }
}

/// The launches in a file that `record` wrote, or the one in a file of a client's bare lines.
pub fn read(path: &Path) -> Result<Vec<Launch>> {
    let bytes = fs::read(path)?;
    let first = serde_json::Deserializer::from_slice(&bytes).into_iter::<Value>().next();
    if first.is_some_and(|first| first.is_ok_and(|first| first.get("jsonrpc").is_some())) {
        let mut launch = Launch::default();
        launch.data(Side::Client, bytes.trim_ascii_end());
        launch.data(Side::Client, b"\n");
        return Ok(vec![launch]);
    }

    let mut reader = Reader::new(File::open(path)?);
    let mut launches = Vec::<(u64, Launch)>::new();
    while let Some(entry) = reader.entry()? {
        // Take the latest launch with this number, since numbers repeat in transcripts that were joined.
        let launch = launches.iter_mut().rfind(|(number, _)| *number == entry.launch);
        match (entry.event, launch) {
            (Event::Start { command, .. }, _) => launches.push((entry.launch, Launch { command, ..Launch::default() })),
            (Event::Data { from, data }, Some((_, launch))) => launch.data(from, data.as_bytes()),
            // A last line needs no newline.
            (Event::Closed { from }, Some((_, launch))) if !launch.unfinished[from as usize].is_empty() => {
                launch.data(from, b"\n");
            }
            _ => {}
        }
    }
    Ok(launches.into_iter().map(|(_, launch)| launch).collect())
}

impl Launch {
    pub fn messages(&self) -> impl Iterator<Item = &Recorded> {
        self.lines.iter().flat_map(|line| &line.messages)
    }

    fn data(&mut self, from: Side, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let unfinished = &mut self.unfinished[from as usize];
            unfinished.extend(piece);
            if piece.ends_with(b"\n") {
                let line = std::mem::take(unfinished);
                // This revision also accepts batches.
                let frame = jsonrpc::parse(&line, Revision::V2025_03_26).ok();
                match from {
                    Side::Client => self.client_line(line, frame.as_ref()),
                    Side::Server => frame.iter().flat_map(Frame::messages).for_each(|it| self.server_message(it)),
                }
            }
        }
    }

    fn client_line(&mut self, bytes: Vec<u8>, frame: Option<&Frame>) {
        let mut messages = Vec::new();
        for message in frame.into_iter().flat_map(Frame::messages) {
            let reason_for_no_reply = match message.method() {
                None => {
                    let asked = self.asked.iter().rfind(|(id, _)| *id == message.id);
                    self.answers.extend(asked.map(|(_, method)| (method.clone(), message.value.clone())));
                    continue;
                }
                Some("notifications/cancelled") => {
                    let id = Id::from_json(&message.value["params"]["requestId"].to_string());
                    self.unanswered(id.as_ref())
                        .into_iter()
                        .for_each(|it| it.reason_for_no_reply = Some("the client cancelled it"));
                    None
                }
                Some("subscriptions/listen") => Some("a subscription stays open"),
                Some("server/discover") if !self.command.is_empty() => Some("the recorded server ignored it"),
                _ => matches!(frame, Some(Frame::Batch(_))).then_some("the recorded server did not take the batch"),
            };
            messages.push(Recorded { message: message.clone(), reply: None, reason_for_no_reply });
        }
        if frame.is_none() || !messages.is_empty() {
            self.lines.push(ClientLine { bytes, messages });
        }
    }

    fn server_message(&mut self, message: &Message) {
        match (message.kind, message.method()) {
            (Kind::Request, Some(method)) => self.asked.push((message.id.clone(), method.to_owned())),
            (Kind::Result | Kind::Error, _) => {
                let Some(request) = self.unanswered(message.id.as_ref()) else { return };
                // The result of a subscription comes only when it ends.
                if message.kind == Kind::Error || request.message.method() != Some("subscriptions/listen") {
                    (request.reply, request.reason_for_no_reply) = (Some(message.value.clone()), None);
                }
            }
            _ => {}
        }
    }

    fn unanswered(&mut self, id: Option<&Id>) -> Option<&mut Recorded> {
        let mut requests = self.lines.iter_mut().flat_map(|line| &mut line.messages);
        requests.rfind(|it| id.is_some() && it.message.id.as_ref() == id && it.reply.is_none())
    }
}
