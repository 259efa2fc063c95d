//! A correct client that can be spoiled in one way at a time. The harness launches it as this same test binary.

mod job;

use std::io::{BufRead, BufReader, Write};
use std::process::{self, Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;
use std::{env, fs, mem, thread};

use serde_json::{Value, json};

pub const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
/// Before a fault's name: the client speaks 2025-03-26, and puts each message after `initialize` in a batch.
pub const BATCHING: &str = "batching:";

/// The words that launch it. Those that the harness appends follow the `--`, as filters that match no test.
pub fn command() -> Vec<String> {
    let this = env::current_exe().unwrap().to_str().unwrap().to_owned();
    [&this, "--ignored", "--nocapture", "--exact", "test_client::main", "--"].map(String::from).into()
}

/// `FAULT` is the name of a bad habit, or an edit of each message of one method: `METHOD POINTER [JSON]`.
fn has(fault: &str) -> bool {
    env::var("FAULT").is_ok_and(|chosen| chosen.trim_start_matches(BATCHING) == fault)
}

fn is_batching() -> bool {
    env::var("FAULT").is_ok_and(|chosen| chosen.starts_with(BATCHING))
}

fn capabilities() -> Value {
    match () {
        _ if has("declares-nothing") => json!({}),
        _ if has("declares-only-urls") => json!({"elicitation": {"url": {}}}),
        _ => json!({"elicitation": {}}),
    }
}

/// With `answers:JSON`, that is the answer to every form.
fn form_answer() -> Value {
    let chosen = env::var("FAULT").ok().and_then(|fault| serde_json::from_str(fault.strip_prefix("answers:")?).ok());
    chosen.unwrap_or(json!({"action": "accept", "content": {"nickname": "tea"}}))
}

fn spoil(message: &mut Value) {
    let fault = env::var("FAULT").unwrap_or_default();
    let mut words = fault.splitn(3, ' ');
    if let (Some(method), Some(pointer)) = (words.next(), words.next())
        && message["method"].as_str().unwrap_or("response") == method
    {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        let (parent, key) = (message.pointer_mut(parent).unwrap().as_object_mut().unwrap(), key.replace("~1", "/"));
        match words.next() {
            Some(json) => parent.insert(key, serde_json::from_str(json).unwrap()),
            None => parent.remove(&key),
        };
    }
}

/// Knowing what the server will do spares the tests a wait.
fn is_in(scenario: &str) -> bool {
    env::args().any(|word| word == scenario)
}

fn hang() -> ! {
    loop {
        thread::park();
    }
}

struct Session {
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    is_modern: bool,
    last_id: u64,
    list_is_stale: bool,
    tools: Vec<Value>,
    /// True once a client that batches has agreed on 2025-03-26.
    batches: bool,
}

impl Session {
    fn launch() -> Self {
        let words: Vec<String> = env::args().skip_while(|word| word != "--").skip(1).collect();
        let stderr = if has("leaves-stderr-unread") { Stdio::piped() } else { Stdio::null() };
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr);
        let mut server = command.spawn().unwrap();
        let (input, output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        Self {
            server,
            input,
            output,
            is_modern: false,
            last_id: 0,
            list_is_stale: false,
            tools: Vec::new(),
            batches: false,
        }
    }

    fn connect() -> Self {
        let mut session = Self::launch();
        match &*env::var("ERA").unwrap() {
            "legacy" if has("skips-initialize") => {}
            "legacy" => session.initialize(),
            "modern" => session.is_modern = true,
            _ if has("launches-twice") => {
                let is_modern = session.probe();
                // A server that has not answered may not even have read the probe.
                let mut probed = mem::replace(&mut session, Self::launch());
                if is_in("silent-discover") {
                    probed.close()
                } else {
                    probed.server.kill().unwrap()
                }
                session.is_modern = is_modern;
                if !is_modern {
                    session.initialize();
                }
            }
            _ if session.probe() => {}
            _ => session.initialize(),
        }
        session
    }

    fn close(mut self) {
        drop(self.input);
        self.server.wait().unwrap();
    }

    fn reconnect(&mut self) {
        mem::replace(self, Self::connect()).close();
    }

    fn line(&mut self, mut message: Value) -> String {
        message["jsonrpc"] = json!("2.0");
        spoil(&mut message);
        if self.batches { format!("[{message}]\n") } else { format!("{message}\n") }
    }

    fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.input.write_all(bytes.as_ref()).unwrap();
    }

    fn send(&mut self, message: Value) {
        let line = self.line(message);
        self.write(line);
    }

    fn request_line(&mut self, method: &str, mut params: Value) -> String {
        self.last_id += u64::from(!has("reuses-ids"));
        if self.is_modern || (has("stays-modern") && method != "initialize") {
            params["_meta"] = json!({
                VERSION: "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": capabilities(),
                "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
            });
        }
        if (method == "tools/call" || self.is_modern) && !has("gives-no-token") {
            params["_meta"]["progressToken"] = json!(self.last_id);
        }
        self.line(json!({"id": self.last_id, "method": method, "params": params}))
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        let line = self.request_line(method, params);
        self.write(line);
        self.reply()
    }

    /// Null at the end of the server's output.
    fn read(&mut self) -> Value {
        let mut line = Vec::new();
        if has("takes-a-read-for-a-line") {
            line = self.output.fill_buf().unwrap().to_vec();
            self.output.consume(line.len());
        } else {
            self.output.read_until(b'\n', &mut line).unwrap();
        }
        if has("drops-the-rest-of-a-read") {
            self.output.consume(self.output.buffer().len());
        }
        let mut text = String::from_utf8(line).unwrap();
        if has("decodes-each-read") {
            // What comes of it, without depending on how the reads fall.
            text = text.replace('🕰', "\u{fffd}\u{fffd}\u{fffd}");
        }
        assert!(!has("limits-lines") || text.len() < 1 << 20, "the line is too long");
        match if text.is_empty() { Value::Null } else { serde_json::from_str(&text).unwrap() } {
            Value::Array(mut batch) if self.batches => batch.remove(0),
            message => message,
        }
    }

    fn reply(&mut self) -> Value {
        loop {
            let message = self.read();
            match message["method"].as_str() {
                Some("ping") if !has("ignores-pings") => self.send(json!({"id": message["id"], "result": {}})),
                Some("notifications/tools/list_changed") => self.list_is_stale = true,
                Some("elicitation/create") if !has("refuses-forms") => {
                    if has("pings-before-it-answers") {
                        self.ask("ping", json!({}));
                    }
                    assert!(!has("crashes-on-a-form"));
                    self.send(json!({"id": message["id"], "result": form_answer()}));
                }
                Some("notifications/progress") if has("stops-at-full-progress") => {
                    assert_ne!(message["params"]["progress"], message["params"]["total"]);
                }
                Some(method) if method != "ping" && message.get("id").is_some() => self.refuse(&message["id"]),
                Some(_) if !has("takes-the-next-line") => {}
                _ => return message,
            }
        }
    }

    fn refuse(&mut self, id: &Value) {
        if has("answers-everything") {
            self.send(json!({"id": id, "result": {}}));
        } else if !has("ignores-unknown-requests") {
            self.send(json!({"id": id, "error": {"code": -32601, "message": "Method not found"}}));
        }
    }

    /// Whether the server is modern.
    fn probe(&mut self) -> bool {
        self.is_modern = true;
        let line = self.request_line("server/discover", json!({}));
        self.write(line);
        let is_silent = is_in("silent-discover");
        if is_silent && has("waits-for-the-probe") {
            hang();
        } else if is_silent && has("waits-4-seconds-for-the-probe") {
            thread::sleep(Duration::from_secs(4));
        }
        let reply = if is_silent { Value::Null } else { self.reply() };
        let is_refused = reply["error"]["code"] == -32022;
        if is_refused && has("hangs-when-refused") {
            hang();
        }
        assert!(!is_refused || has("falls-back-on-any-error"), "no version in common");
        self.is_modern = reply["result"].is_object();
        assert!(self.is_modern || !has("never-falls-back"));
        assert!(self.is_modern || !has("falls-back-on-one-code") || reply["error"]["code"] == -32601);
        self.is_modern
    }

    fn initialize(&mut self) {
        self.is_modern = false;
        let newest = if is_batching() { "2025-03-26" } else { "2025-11-25" };
        let asked = if has("asks-for-the-oldest") { "2024-11-05" } else { newest };
        let info = json!({"name": "test", "version": "1"});
        let mut lines = self.request_line(
            "initialize",
            json!({"protocolVersion": asked, "capabilities": capabilities(), "clientInfo": info}),
        );
        if has("does-not-wait") {
            lines += &self.request_line("prompts/list", json!({}));
        }
        if has("is-initialized-early") {
            lines += &self.line(json!({"method": "notifications/initialized"}));
        }
        self.write(lines);
        let agreed = self.reply()["result"]["protocolVersion"].take();
        if agreed.is_null() && has("hangs-when-refused") {
            hang();
        }
        assert!(agreed.is_string());
        self.batches = is_batching() && agreed == asked;
        if agreed != asked && has("declines") {
            process::exit(7);
        } else if agreed != asked && has("hangs-on-an-offer") {
            hang();
        } else if has("does-not-wait") {
            self.reply();
        }
        if !has("skips-initialized") && !has("is-initialized-early") {
            self.send(json!({"method": "notifications/initialized"}));
        }
    }
}

#[test]
#[ignore = "it is the client that the other tests launch"]
fn main() {
    // A run with --ignored names no server.
    if env::var("ERA").is_err() || has("never-launches") {
        return;
    }
    if has("starts-slowly") {
        thread::sleep(Duration::from_secs(4));
    }
    let mut session = Session::connect();
    if !has("skips-the-list") {
        session.list();
    }
    let timer = session.call("start_timer", json!({"min_seconds": if has("starts-another-timer") { 6 } else { 60 }}));
    if !has("skips-the-check") {
        assert_eq!(session.call("check_timer", json!({"timer_id": timer["timer_id"]}))["minimum_met"], false);
    }
    session.misbehave();

    if has("hangs") {
        fs::write(env::var("PID_FILE").unwrap(), format!("{} {}", process::id(), session.server.id())).unwrap();
        hang();
    } else if has("omits-a-newline") {
        session.write(r#"{"jsonrpc":"2.0","method":"notifications/roots/list_changed"}"#);
    } else if has("kills-the-server") {
        session.server.kill().unwrap();
        session.server.wait().unwrap();
    }
    session.close();
    process::exit(if has("exits-3") { 3 } else { 0 });
}
