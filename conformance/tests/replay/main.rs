//! Replays what real clients sent through the real binary, and holds the replies to snapshots.

mod recording;
mod session;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::{Value, json};
use timekeeper_conformance::jsonrpc;
use timekeeper_conformance::official::{OfficialSchemas, validate};

use self::session::Exchange;

/// The flags of the recordings, so that a reply depends neither on the day nor on the machine.
const FIXED: [&str; 4] = ["--now", "2026-12-15T12:00:00.25Z", "--local-timezone", "UTC"];
const CORE_TOOLS: [&str; 5] = ["start_timer", "check_timer", "get_current_time", "convert_time", "get_time_ago"];

struct Replay {
    /// The folder and the file's stem.
    name: String,
    launches: Vec<Vec<Exchange>>,
}

static REPLAYS: LazyLock<Vec<Replay>> = LazyLock::new(|| {
    let folder = |name: &str, read: fn(&Path) -> Vec<recording::Launch>| {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("transcripts").join(name);
        let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        let replay = |path: &PathBuf| Replay {
            name: format!("{name}-{}", path.file_stem().unwrap().display()),
            launches: read(path).iter().map(session::play).collect(),
        };
        paths.iter().map(replay).collect::<Vec<_>>()
    };
    [folder("recorded", recording::both_sides), folder("client-side", recording::client_side)]
        .into_iter()
        .flatten()
        .collect()
});

fn exchanges() -> impl Iterator<Item = &'static Exchange> {
    REPLAYS.iter().flat_map(|replay| replay.launches.iter().flatten())
}

/// The first value that any result has in this field. The snapshots hold it once, and stand a name in for it elsewhere.
fn first(field: &str) -> Value {
    exchanges().find_map(|exchange| exchange.reply_value()["result"].get(field).cloned()).unwrap()
}

fn snapshot(name: &str, text: &str) {
    insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, text);
    });
}

#[test]
fn the_tool_list() {
    snapshot("tools", &format!("{:#}", first("tools")));
}

#[test]
fn the_instructions() {
    snapshot("instructions", first("instructions").as_str().unwrap());
}

#[test]
fn each_transcript() {
    let shared = ["tools", "instructions"].map(|field| (field, first(field)));
    for replay in REPLAYS.iter() {
        let mut text = String::new();
        for launch in &replay.launches {
            text += "# launch\n";
            launch.iter().for_each(|exchange| show(exchange, &shared, &mut text));
        }
        // A timer's id is random, but each one must come back unchanged.
        let started = replay.launches.iter().flatten().filter(|it| it.request["params"]["name"] == "start_timer");
        for (index, id) in started.filter_map(|it| recording::timer_id(&it.reply_value())).enumerate() {
            text = text.replace(&id, &format!("[timer {}]", index + 1));
        }
        snapshot(&replay.name, &text.replace(concat!('"', env!("CARGO_PKG_VERSION"), '"'), r#""[version]""#));
    }
}

fn show(exchange: &Exchange, shared: &[(&str, Value)], text: &mut String) {
    let params = &exchange.request["params"];
    let call = params["name"].as_str().map(|name| format!(" {name} {}", params["arguments"])).unwrap_or_default();
    writeln!(text, "> {}{call}", exchange.method()).unwrap();

    let mut reply = exchange.reply_value();
    if let Some(result) = reply.get_mut("result") {
        for (field, value) in shared {
            if result[field] == *value {
                result[field] = json!(format!("[as in {field}.snap]"));
            }
        }
        let block = result["content"][0]["text"].as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        if block.is_some_and(|block| block == result["structuredContent"]) {
            result["content"][0]["text"] = json!("[structuredContent, as JSON]");
        }
        // Timers run on the real clock, and a busy machine may take a second over the next line.
        if params["name"] == "check_timer" {
            let status = &mut result["structuredContent"];
            let seconds = |field: &str| status[field].as_u64().expect("check_timer knows the live id");
            assert_eq!(seconds("elapsed_seconds") + seconds("remaining_seconds"), seconds("min_seconds"));
            status["elapsed_seconds"] = json!("[n]");
            status["remaining_seconds"] = json!("[min_seconds - n]");
        }
    }
    if !reply.is_null() {
        writeln!(text, "< {reply}").unwrap();
    }
}

#[test]
fn each_recording_calls_every_core_tool() {
    for replay in REPLAYS.iter().filter(|replay| replay.name.starts_with("recorded")) {
        let called = replay.launches.iter().flatten().filter_map(|it| it.request["params"]["name"].as_str());
        assert_eq!(called.collect::<Vec<_>>(), CORE_TOOLS, "{}", replay.name);
    }
}

#[test]
fn each_result_fits_its_output_schema() {
    let tools = first("tools");
    for call in exchanges().filter(|exchange| exchange.method() == "tools/call") {
        let tool = tools.as_array().unwrap().iter().find(|tool| tool["name"] == call.request["params"]["name"]);
        let validator = jsonschema::validator_for(&tool.unwrap()["outputSchema"]).unwrap();
        assert_eq!(
            validate(&validator, &call.reply_value()["result"]["structuredContent"]),
            Ok(()),
            "{}",
            call.request
        );
    }
}

#[test]
#[ignore = "it needs the official schemas, in the folder that MCP_SCHEMAS names"]
fn each_reply_fits_the_official_schema() {
    let schemas = OfficialSchemas::load(env::var("MCP_SCHEMAS").expect("MCP_SCHEMAS is set").as_ref()).unwrap();
    let mut checked = 0;
    for exchange in exchanges() {
        let Some(reply) = &exchange.reply else { continue };
        let frame = jsonrpc::parse(reply.as_bytes(), exchange.revision).unwrap();
        schemas.check(exchange.revision, &frame.messages()[0], Some(exchange.method())).unwrap();
        checked += 1;
    }
    println!("{checked} replies in {} transcripts are valid", REPLAYS.len());
}
