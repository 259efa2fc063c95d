//! The core: one line in, one reply out. It touches no stream and reads no clock.

use std::vec;

use serde_json::value::RawValue;

use crate::{
    json::{JsonObject, ToolOutput},
    mcp::{
        era::{Connection, Protocol, Service},
        jsonrpc::{self, Message},
        lines::{Line, MAX_LINE_BYTES},
    },
    now::Now,
    schema::common::{RpcError, Tool},
    tools::Toolbox,
};

pub struct Server {
    connection: Connection,
    toolbox: Toolbox,
}

/// What is still to be answered of a batch. Its reply can be hundreds of times its size, so it is written in steps.
pub struct Batch<'a> {
    messages: vec::IntoIter<&'a RawValue>,
    has_replied: bool,
}

impl Server {
    pub fn new(protocol: Protocol, toolbox: Toolbox) -> Server {
        Server { connection: Connection::new(protocol), toolbox }
    }

    /// The whole reply to a line, with its newline, or nothing where none is owed.
    pub fn reply(&mut self, line: &Line, now: Now) -> Vec<u8> {
        let mut out = Vec::new();
        let mut rest = self.answer(line, now, &mut out);
        while let Some(batch) = rest {
            rest = self.resume(batch, now, &mut out);
        }
        out
    }

    /// Appends the reply to `out`. A batch comes back, to be passed to [`Server::resume`] until it is used up.
    pub fn answer<'a>(&mut self, line: &'a Line, now: Now, out: &mut Vec<u8>) -> Option<Batch<'a>> {
        let message = match line {
            Line::Text(text) => Message::from_line(text),
            Line::TooLong => {
                let cause = format!("a line may hold at most {} MiB ({MAX_LINE_BYTES} bytes)", MAX_LINE_BYTES >> 20);
                Message::Refused(None, RpcError::invalid_request(&cause))
            }
        };
        match message {
            Message::Batch(messages) if self.connection.takes_batches() && !messages.is_empty() => {
                return Some(Batch { messages: messages.into_iter(), has_replied: false });
            }
            Message::Ignored => {}
            message => {
                self.respond(message, now, out);
                out.push(b'\n');
            }
        }
        None
    }

    pub fn resume<'a>(&mut self, mut batch: Batch<'a>, now: Now, out: &mut Vec<u8>) -> Option<Batch<'a>> {
        let Some(text) = batch.messages.next() else {
            if batch.has_replied {
                out.extend(b"]\n");
            }
            return None;
        };
        let message = Message::single(text.get());
        if !matches!(message, Message::Ignored) {
            out.push(if batch.has_replied { b',' } else { b'[' });
            batch.has_replied = true;
            self.respond(message, now, out);
        }
        Some(batch)
    }

    fn respond(&mut self, message: Message, now: Now, out: &mut Vec<u8>) {
        match message {
            Message::Request(request) => {
                let service = &mut ToolsAt { toolbox: &mut self.toolbox, now };
                match self.connection.serve(&request.method, request.params.unwrap_or_default(), service) {
                    Ok(result) => jsonrpc::write_result(out, request.id, result),
                    Err(error) => jsonrpc::write_error(out, Some(request.id), error),
                }
            }
            Message::Batch(_) => {
                let cause = "send one message per line; an array must not be empty, and needs a revision with batches";
                jsonrpc::write_error(out, None, RpcError::invalid_request(cause));
            }
            Message::Refused(id, error) => jsonrpc::write_error(out, id, error),
            Message::Ignored => {}
        }
    }
}

/// Joins the eras to the tools, which do not know each other.
struct ToolsAt<'a> {
    toolbox: &'a mut Toolbox,
    now: Now,
}

impl Service for ToolsAt<'_> {
    fn instructions(&self) -> String {
        self.toolbox.instructions()
    }

    fn tools(&self) -> Vec<Tool> {
        self.toolbox.declarations()
    }

    fn call(&mut self, name: &str, arguments: JsonObject) -> Option<Result<ToolOutput, String>> {
        self.toolbox.call(name, arguments, self.now)
    }
}
