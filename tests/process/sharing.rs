//! Several processes on one state folder.

use std::{fs, io::Read, thread, time::Duration};

use serde_json::{Value, json};
use tempfile::tempdir;

use crate::support::*;

/// Runs `work` on four threads at once, and gathers what they return.
fn racing<T: Send>(work: impl Fn(u64) -> Vec<T> + Sync) -> Vec<T> {
    let work = &work;
    thread::scope(|scope| {
        [0, 1, 2, 3]
            .map(|racer| scope.spawn(move || work(racer)))
            .into_iter()
            .flat_map(|it| it.join().unwrap())
            .collect()
    })
}

#[test]
fn two_hundred_kills_lose_no_timer_that_was_returned() {
    let folder = tempdir().unwrap();
    let returned: Vec<Value> = racing(|racer| {
        let lives = (0..50).flat_map(|life| {
            let mut server = Server::on(folder.path());
            let first = server.call("start_timer", json!({"min_seconds": 60}));
            let revise = call_line("revise_timer", json!({"timer_id": first["timer_id"], "min_seconds": 90}));
            server.send(&(revise + &call_line("start_timer", json!({"min_seconds": 60}))).repeat(30));
            // Scattered over the time that these calls take.
            thread::sleep(Duration::from_micros((racer * 50 + life) * 7919 % 20_000));
            server.child.kill().unwrap();
            let mut rest = String::new();
            server.replies.read_to_string(&mut rest).unwrap();
            let whole_lines = rest.split_inclusive('\n').filter(|line| line.ends_with('\n'));
            whole_lines.map(structured).chain([first]).collect::<Vec<_>>()
        });
        lives.collect()
    });

    let mut server = Server::on(folder.path());
    for status in returned {
        let stored = server.call("check_timer", json!({"timer_id": status["timer_id"]}));
        assert!(stored["min_seconds"].as_u64().unwrap() >= status["min_seconds"].as_u64().unwrap());
    }
    assert_eq!(run(binary(&["timers", "--state-dir"]).arg(folder.path()), "").2, "", "a record is damaged");
}

#[test]
fn racing_revisions_and_a_stop_lose_no_update() {
    let folder = tempdir().unwrap();
    let id = Server::on(folder.path()).call("start_timer", json!({"min_seconds": 1000}))["timer_id"].take();
    let statuses: Vec<Value> = racing(|racer| {
        let mut server = Server::on(folder.path());
        let calls = (0..50).map(|turn| match (racer, turn) {
            (0, 40) => server.call("stop_timer", json!({"timer_id": id})),
            (0 | 1, _) => server.call("revise_timer", json!({"timer_id": id, "min_seconds": 1000 + turn})),
            _ => server.call("revise_timer", json!({"timer_id": id, "max_seconds": 5000 + turn})),
        });
        calls.filter(Value::is_object).collect()
    });

    let (stops, revisions): (Vec<Value>, Vec<Value>) =
        statuses.into_iter().partition(|status| status["stopped"] == true);
    assert_eq!([Server::on(folder.path()).call("check_timer", json!({"timer_id": id}))], stops[..]);
    let record = fs::read(folder.path().join(format!("{}.json", id.as_str().unwrap()))).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&record).unwrap()["revision"], revisions.len());
}

#[test]
fn racing_hooks_lose_no_tie() {
    let folder = tempdir().unwrap();
    let hook = |payload: Value| run(binary(&["hook", "--state-dir"]).arg(folder.path()), payload.to_string()).1;
    let ids: Vec<Value> = racing(|_| {
        let mut server = Server::on(folder.path());
        let tied = (0..10).map(|_| {
            let status = server.call("start_timer", json!({"min_seconds": 1000}));
            let tie = json!({"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "start_timer", "tool_response": status});
            assert_eq!(hook(tie), "");
            status["timer_id"].clone()
        });
        tied.collect()
    });
    let reply = hook(json!({"hook_event_name": "Stop", "session_id": "s"}));
    assert!(ids.iter().all(|id| reply.contains(id.as_str().unwrap())));
}

#[test]
fn fifty_budgets_can_be_set_at_once() {
    let folder = tempdir().unwrap();
    let set = |number: u32| {
        let prompt = json!({"hook_event_name": "UserPromptSubmit", "session_id": number.to_string(), "prompt": "[at least 1h] go"});
        let (_, reply, errors) =
            run(binary(&["hook", "--clock", "--state-dir"]).arg(folder.path()), prompt.to_string());
        assert!(reply.contains("Time budget set") && errors.is_empty(), "{reply}{errors}");
    };
    thread::scope(|scope| (0..50).for_each(|number| _ = scope.spawn(move || set(number))));
}

#[test]
fn a_hook_waits_for_the_lock_as_long_as_others_are_writing() {
    let folder = tempdir().unwrap();
    let lock = fs::File::create(folder.path().join(".timekeeper-lock")).unwrap();
    lock.lock().unwrap();
    let prompt = json!({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "[at least 1h] go"});
    thread::scope(|scope| {
        let hook = scope.spawn(|| run(binary(&["hook", "--state-dir"]).arg(folder.path()), prompt.to_string()).1);
        for write in 0..25 {
            fs::write(folder.path().join(write.to_string()), "").unwrap();
            thread::sleep(Duration::from_millis(100));
        }
        // Wine reports an error although it unlocks.
        _ = lock.unlock();
        assert!(hook.join().unwrap().contains("Time budget set"));
    });
}

#[cfg(unix)]
#[test]
fn a_lock_that_is_never_released_hangs_neither_the_hook_nor_a_signalled_server() {
    use rustix::process::{Pid, Signal, kill_process};
    let folder = tempdir().unwrap();
    let lock = fs::File::create(folder.path().join(".timekeeper-lock")).unwrap();
    lock.lock().unwrap();
    let prompt = json!({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "[at least 1h] go"});
    let (code, reply, _) = run(binary(&["hook", "--state-dir"]).arg(folder.path()), prompt.to_string());
    assert!(code == 0 && reply.contains("block") && reply.contains("keeps the folder locked"), "{reply}");

    // Both its sweep and this call wait for the lock. Had either given up first, it would have said so.
    let mut server = Server::on(folder.path());
    server.call("list_timers", json!({}));
    server.send(&call_line("start_timer", json!({"min_seconds": 1})));
    thread::sleep(Duration::from_millis(100));
    kill_process(Pid::from_child(&server.child), Signal::TERM).unwrap();
    let mut said = String::new();
    server.replies.read_to_string(&mut said).unwrap();
    server.child.stderr.take().unwrap().read_to_string(&mut said).unwrap();
    assert_eq!((server.child.wait().unwrap().code(), &*said), (Some(0), ""));
}

#[test]
fn readers_make_no_write_fail() {
    let folder = tempdir().unwrap();
    let id = Server::on(folder.path()).call("start_timer", json!({"min_seconds": 1000}))["timer_id"].take();
    let statuses = racing(|racer| {
        let mut server = Server::on(folder.path());
        let calls = (0..300).map(|turn| match racer {
            0 => server.call("revise_timer", json!({"timer_id": id, "min_seconds": 1001 + turn})),
            _ => server.call("check_timer", json!({"timer_id": id})),
        });
        calls.collect()
    });
    assert_eq!(statuses.iter().filter(|status| status.is_null()).count(), 0);
}
