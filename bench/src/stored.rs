//! The hook and the server, on state folders of ten and of 10,000 timers.

use std::{
    io::Write,
    process::{Command, Stdio},
    time::Instant,
};

use serde_json::{Value, json};

use crate::{
    growth::row,
    interleaved,
    session::{Call, Session, micros},
};

pub fn measure(server: &str) {
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let paths = folders.each_ref().map(|folder| folder.path().to_str().unwrap());
    let launch = |at: usize| Session::launch(&[server, "--state-dir", paths[at]]);
    let hook = |at: usize, payload: &Value| run(&[server, "hook", "--state-dir", paths[at]], payload);

    let mut servers = [(0, 10), (1, 10_000)].map(|(at, timers)| {
        let mut session = launch(at);
        let id = session.start_timer();
        session.pipelined(&Call::start_timer(), timers - 1);
        hook(at, &after_tool("tied", "start_timer", json!({"timer_id": id})));
        let (_, reply) = hook(at, &json!({"hook_event_name": "Stop", "session_id": "tied"}));
        assert!(reply.contains("block"), "the timer is not tied: {reply}");
        (session, Call::check_timer(&id))
    });
    let quiet_hook = |at, conversation| {
        let (time, reply) = hook(at, &after_tool(conversation, "Bash", json!("output\n".repeat(100))));
        assert_eq!(reply, "");
        time
    };

    println!("| On disk, µs | 10 timers | 10,000 timers | Ratio |\n|---|--:|--:|--:|");
    row("Hook, with no timer tied", interleaved(301, |at| quiet_hook(at, "other")));
    row("Hook, with one tied", interleaved(301, |at| quiet_hook(at, "tied")));
    row("Launch to the tool list", interleaved(301, |at| launch(at).launch_time));
    row("`check_timer`", interleaved(21, |at| servers[at].0.round_trip(&servers[at].1, 200)));
    row("`start_timer`", interleaved(51, |at| servers[at].0.round_trip(&Call::start_timer(), 1)));

    let cat = || run(&["/bin/cat"], &after_tool("other", "Bash", json!("output\n".repeat(100)))).0;
    let [cat, hook] = interleaved(301, |at| if at == 0 { cat() } else { quiet_hook(1, "other") });
    println!("\nWith no timer tied, the hook takes {hook:.0} µs and `cat` {cat:.0} µs: {:.2}×.", hook / cat);
}

fn after_tool(conversation: &str, tool: &str, response: Value) -> Value {
    json!({"hook_event_name": "PostToolUse", "session_id": conversation, "tool_name": tool, "tool_response": response})
}

/// The time from launch to exit, and all that was printed.
fn run(command: &[&str], payload: &Value) -> (f64, String) {
    let (payload, mut process) = (payload.to_string(), Command::new(command[0]));
    process.args(&command[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let started = Instant::now();
    let mut child = process.spawn().unwrap();
    child.stdin.take().unwrap().write_all(payload.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    (micros(started), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}
