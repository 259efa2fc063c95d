//! The hook beside `cat`, on state folders of ten and of 10,000 timers; and a `run` that has nothing to do.

use std::{
    fs,
    io::Write,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::{interleaved, session::micros};

/// In each folder, all timers have ended.
pub fn measure(server: &str, folders: [&str; 2]) {
    let hook = |at: usize, flags: &[&str], payload: &Value| {
        run(&[&[server, "hook", "--state-dir", folders[at]], flags].concat(), payload)
    };
    for at in 0..2 {
        let reply = hook(at, &["--clock"], &event("UserPromptSubmit", "held", "[at least 1h, at most 2h] go")).1;
        assert!(reply.contains("Time budget set"), "{reply}");
    }

    println!("| Hook, from launch to exit | `cat`, µs | 10 timers | 10,000 timers |\n|---|--:|--:|--:|");
    // The last is text that the reply holds, or nothing where there must be no reply.
    let rows: [(&str, &[&str], Value, &str); 6] = [
        ("After a tool, with no timer", &[], event("PostToolUse", "other", ""), ""),
        ("Before a tool, with a budget", &[], event("PreToolUse", "held", ""), ""),
        ("After a tool, with a budget and `--clock`", &["--clock"], event("PostToolUse", "held", ""), ""),
        ("At a prompt, with a budget", &[], event("UserPromptSubmit", "held", "go on"), "in force"),
        ("At a prompt, with a budget and `--clock`", &["--clock"], event("UserPromptSubmit", "held", "go on"), "It is"),
        ("At an early finish", &[], event("Stop", "held", ""), "left of its minimum"),
    ];
    for (name, flags, payload, expected) in rows {
        let [few, many, cat] = interleaved(301, |at| {
            if at == 2 {
                return run(&["/bin/cat"], &payload).0;
            }
            let (time, reply) = hook(at, flags, &payload);
            assert!(reply.contains(expected) && reply.is_empty() == expected.is_empty(), "{name}: {reply}");
            time
        });
        println!("| {name} | {cat:.0} | {:.2}× | {:.2}× |", few / cat, many / cat);
    }
    let [few, many, cat] = interleaved(301, |at| {
        if at == 2 {
            return run(&["/bin/cat"], &json!({})).0;
        }
        let (time, line) = run(&[server, "timers", "--line", "--state-dir", folders[at]], &json!({}));
        assert!(line.starts_with("go: "), "{line}");
        time
    });
    println!("| `timers --line` | {cat:.0} | {:.2}× | {:.2}× |", few / cat, many / cat);
    println!("\nAn idle `run` uses {:.4}% of a core.", idle_share(server, folders[0]) * 100.0);
}

fn event(name: &str, conversation: &str, prompt: &str) -> Value {
    let output = "output\n".repeat(100);
    json!({"hook_event_name": name, "cwd": std::env::current_dir().unwrap(), "session_id": conversation, "prompt": prompt, "tool_name": "Bash", "tool_response": output})
}

/// The time from launch to exit, and all that was printed.
fn run(command: &[&str], payload: &Value) -> (f64, String) {
    let (payload, mut process) = (payload.to_string(), Command::new(command[0]));
    process.args(&command[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let started = Instant::now();
    let mut child = process.spawn().unwrap();
    // `timers` reads nothing, and may be gone by now.
    _ = child.stdin.take().unwrap().write_all(payload.as_bytes());
    let output = child.wait_with_output().unwrap();
    (micros(started), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// Of all its threads, over ten seconds.
fn idle_share(server: &str, folder: &str) -> f64 {
    let mut command = Command::new(server);
    command.args(["run", "--state-dir", folder, "--max", "1h", "--", "sleep", "12"]).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let nanoseconds_after = |seconds| -> f64 {
        thread::sleep(Duration::from_secs(seconds));
        let threads = fs::read_dir(format!("/proc/{}/task", child.id())).unwrap();
        let statistics = threads.map(|thread| fs::read_to_string(thread.unwrap().path().join("schedstat")).unwrap());
        statistics.map(|line| line.split(' ').next().unwrap().parse::<f64>().unwrap()).sum()
    };
    let [before, after] = [1, 10].map(nanoseconds_after);
    assert!(child.wait().unwrap().success());
    (after - before) / 10e9
}
