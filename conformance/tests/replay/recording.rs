//! Reads a transcript into what replay needs: for each launch, its arguments and the client's lines.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;

use serde_json::Value;
use timekeeper_conformance::transcript::{Event, Reader, Side};

#[derive(Default)]
pub struct Launch {
    pub arguments: Vec<String>,
    pub client: String,
    /// Empty where only the client's side was kept.
    server: String,
}

impl Launch {
    /// The id of the timer that the recorded server started in answer to this request.
    pub fn timer_started_by(&self, request: &Value) -> Option<String> {
        let mut replies = self.server.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        timer_id(&replies.find(|reply| reply["id"] == request["id"])?)
    }
}

pub fn timer_id(reply: &Value) -> Option<String> {
    let status: Value = serde_json::from_str(reply["result"]["content"][0]["text"].as_str()?).ok()?;
    status["timer_id"].as_str().map(String::from)
}

/// A file that `record` wrote.
pub fn both_sides(path: &Path) -> Vec<Launch> {
    let mut reader = Reader::new(File::open(path).unwrap());
    let mut launches = BTreeMap::<u64, Launch>::new();
    while let Some(entry) = reader.entry().unwrap() {
        let launch = launches.entry(entry.launch).or_default();
        match entry.event {
            Event::Start { client, command, .. } => {
                assert!(client.is_some(), "{path:?} must say which client made it");
                launch.arguments = command[1..].to_vec();
            }
            Event::Data { from, data } => {
                let text = if from == Side::Client { &mut launch.client } else { &mut launch.server };
                text.push_str(str::from_utf8(data.as_bytes()).unwrap());
            }
            _ => {}
        }
    }
    launches.into_values().collect()
}

/// A file of one client's raw lines to one process.
pub fn client_side(path: &Path) -> Vec<Launch> {
    let arguments = crate::FIXED.map(String::from).into();
    vec![Launch { arguments, client: fs::read_to_string(path).unwrap(), ..Launch::default() }]
}
