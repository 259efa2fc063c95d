//! A server under measurement. Times are in microseconds, and replies are checked after the clock has stopped.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdin, ChildStdout, Command, Stdio},
    thread,
    time::Instant,
};

use serde_json::{Value, json};

const INITIALIZE: &str = concat!(
    r#"{"jsonrpc":"2.0","id":"init","method":"initialize","params":{"protocolVersion":"2025-06-18","#,
    r#""capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}"#,
    "\n"
);
const LIST: &str = concat!(
    r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#,
    "\n",
    r#"{"jsonrpc":"2.0","id":"list","method":"tools/list"}"#,
    "\n"
);

pub struct Call {
    pub tool: &'static str,
    pub arguments: Value,
    /// Text that a right answer holds.
    pub expected: &'static str,
}

impl Call {
    pub fn tokyo() -> Call {
        Call { tool: "get_current_time", arguments: json!({"timezone": "Asia/Tokyo"}), expected: "+09:00" }
    }

    pub fn start_timer() -> Call {
        Call { tool: "start_timer", arguments: json!({"min_seconds": 1800}), expected: "timer_id" }
    }

    pub fn check_timer(id: &str) -> Call {
        Call { tool: "check_timer", arguments: json!({"timer_id": id}), expected: r#""minimum_met":false"# }
    }

    pub fn line(&self, id: usize) -> String {
        let params = json!({"name": self.tool, "arguments": self.arguments});
        format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}))
    }
}

pub struct Session {
    child: Child,
    pub input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// `cat` only echoes.
    is_floor: bool,
    calls: usize,
    /// From launch to the reply to `tools/list`.
    pub launch_time: f64,
}

impl Session {
    pub fn launch(command: &[&str]) -> Session {
        let mut process = Command::new(command[0]);
        process.args(&command[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let started = Instant::now();
        let mut child = process.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let (input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        let (output, is_floor) = (BufReader::with_capacity(1 << 16, output), command[0].ends_with("/cat"));
        let mut session = Session { child, input, output, is_floor, calls: 0, launch_time: 0.0 };
        let mut welcome = session.exchange(INITIALIZE);
        // One peer prints a banner on stdout.
        while !welcome.is_empty() && !welcome.starts_with('{') {
            welcome = session.exchange("");
        }
        let mut list = session.exchange(LIST);
        if is_floor {
            list = session.exchange("");
        }
        session.launch_time = micros(started);
        session.check(&welcome, "protocolVersion");
        session.check(&list, "inputSchema");
        session
    }

    pub fn exchange(&mut self, text: &str) -> String {
        self.input.write_all(text.as_bytes()).unwrap();
        let mut reply = String::new();
        self.output.read_line(&mut reply).unwrap();
        reply
    }

    pub fn start_timer(&mut self) -> String {
        let line = self.next_line(&Call::start_timer());
        let reply: Value = serde_json::from_str(&self.exchange(&line)).unwrap();
        reply["result"]["structuredContent"]["timer_id"].as_str().expect("a timer").into()
    }

    /// The median time of `count` calls, each sent when the last was answered.
    pub fn round_trip(&mut self, call: &Call, count: usize) -> f64 {
        let lines: Vec<String> = (0..count).map(|_| self.next_line(call)).collect();
        let timed = lines.iter().map(|line| {
            let started = Instant::now();
            (self.exchange(line), micros(started))
        });
        let (replies, times): (Vec<String>, Vec<f64>) = timed.unzip();
        replies.iter().for_each(|reply| self.check(reply, call.expected));
        crate::median(times)
    }

    /// Calls a second, when `count` are sent without waiting.
    pub fn pipelined(&mut self, call: &Call, count: usize) -> f64 {
        let lines: String = (0..count).map(|_| self.next_line(call)).collect();
        // Filled first, so that the timed part takes no page faults of ours.
        let mut replies = vec![b' '; count * 1024];
        replies.clear();
        let started = Instant::now();
        thread::scope(|scope| {
            scope.spawn(|| self.input.write_all(lines.as_bytes()).unwrap());
            (0..count)
                .for_each(|_| assert!(self.output.read_until(b'\n', &mut replies).unwrap() > 0, "a reply is lost"));
        });
        let rate = count as f64 / micros(started) * 1e6;
        str::from_utf8(&replies).unwrap().lines().for_each(|reply| self.check(reply, call.expected));
        rate
    }

    /// The peak of resident memory so far.
    pub fn peak_mib(&self) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).expect("the server is alive");
        line.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1024.0
    }

    fn next_line(&mut self, call: &Call) -> String {
        self.calls += 1;
        call.line(self.calls)
    }

    fn check(&self, reply: &str, expected: &str) {
        let message: Value = serde_json::from_str(reply).unwrap_or_else(|error| panic!("{error}: {reply}"));
        let is_answer = message["result"].is_object() && message["result"]["isError"] != true;
        assert!(self.is_floor || (is_answer && reply.contains(expected)), "expected {expected}: {reply}");
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub fn micros(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e6
}
