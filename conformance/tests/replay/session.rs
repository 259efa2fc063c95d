//! Plays one launch to the real binary, a line at a time.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use assert_cmd::prelude::*;
use serde_json::Value;
use timekeeper_conformance::revision::Revision;

use crate::recording::{Launch, timer_id};

pub struct Exchange {
    /// As it was sent, with live timer ids.
    pub request: Value,
    /// The line that came back, unless the request was a notification.
    pub reply: Option<String>,
    pub revision: Revision,
}

impl Exchange {
    pub fn method(&self) -> &str {
        self.request["method"].as_str().unwrap()
    }

    pub fn reply_value(&self) -> Value {
        self.reply.as_deref().map_or(Value::Null, |line| serde_json::from_str(line).unwrap())
    }
}

pub fn play(launch: &Launch) -> Vec<Exchange> {
    let mut command = Command::cargo_bin("timekeeper-mcp").unwrap();
    command.args(&launch.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut server = command.spawn().unwrap();
    let (mut input, output) = (server.stdin.take().unwrap(), server.stdout.take().unwrap());
    let mut replies = BufReader::new(output).lines().map(Result::unwrap);

    let mut exchanges = Vec::new();
    let mut live_ids = Vec::<(String, String)>::new();
    let mut agreed = None;
    for line in launch.client.lines() {
        let line = live_ids.iter().fold(line.to_owned(), |line, (recorded, live)| line.replace(recorded, live));
        writeln!(input, "{line}").unwrap();
        let request: Value = serde_json::from_str(&line).unwrap();
        let reply = request.get("id").map(|_| replies.next().expect("each request gets a reply"));
        let mut exchange = Exchange { request, reply, revision: Revision::MODERN };

        let reply = exchange.reply_value();
        agreed = agreed.or(reply["result"]["protocolVersion"].as_str().and_then(Revision::from_date));
        exchange.revision = agreed.unwrap_or(Revision::MODERN);
        if exchange.request["params"]["name"] == "start_timer" {
            live_ids.extend(launch.timer_started_by(&exchange.request).zip(timer_id(&reply)));
        }
        exchanges.push(exchange);
    }
    drop(input);
    assert_eq!(replies.next(), None, "nothing follows the last reply");
    server.wait_with_output().unwrap().assert().success();
    exchanges
}
