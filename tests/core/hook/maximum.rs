//! Warnings as a maximum nears, and leaving it behind.

use serde_json::{Value, json};

use super::*;

#[test]
fn the_model_is_told_once_at_each_share_and_then_once_a_minute() {
    let mut host = Host::new();
    let id = host.start(json!({"max_seconds": 1000}));
    let mut elapsed = 0;
    for (seconds, words, wraps_up) in [
        (500, "8m 20s left", false),
        (800, "3m 20s left", true),
        (950, "50s left", true),
        (1000, "has passed", true),
        (1060, "has passed", true),
    ] {
        host.client.wait(SECOND * (seconds - elapsed) - NANO);
        assert_eq!(host.event("PostToolUse"), Value::Null, "before {seconds}");
        host.client.wait(NANO);
        let told = to_model(&host.event("PostToolUse"));
        assert!(told.contains(&id) && told.contains(words) && told.contains("rap up") == wraps_up, "{told}");
        assert_eq!(host.event("PostToolUse"), Value::Null, "after {seconds}");
        elapsed = seconds;
    }
    assert_eq!((host.event("PreToolUse"), host.event("Stop")), (Value::Null, Value::Null));
}

#[test]
fn only_the_latest_share_is_told_and_a_new_maximum_has_its_own() {
    let mut host = Host::new();
    let id = host.start(json!({"max_seconds": 100}));
    host.client.wait(SECOND * 96);
    assert_eq!(to_model(&host.event("PostToolUse")).lines().count(), 1);
    assert_eq!(host.event("PostToolUse"), Value::Null);
    host.revise(&id, "max_seconds", 156);
    assert!(to_model(&host.event("PostToolUse")).contains("1m left"));
}

#[test]
fn a_subagent_hears_of_its_parent_s_maximum_and_is_not_held_to_its_minimum() {
    // As Claude Code and Codex name one, and as Copilot CLI does.
    for subagent in [json!({"agent_id": "sub"}), json!({"session_id": "s", "agent_id": "s", "parent_agent_id": "main"})]
    {
        let mut host = Host::new();
        host.start(json!({"min_seconds": 90, "max_seconds": 100}));
        host.client.wait(SECOND * 80);
        assert!(to_model(&host.with("PostToolUse", subagent.clone())).contains("20s left"));
        assert_eq!(host.with("PostToolUse", subagent.clone()), Value::Null);
        assert!(to_model(&host.event("PostToolUse")).contains("20s left"));
        assert_eq!((host.with("SubagentStop", subagent), host.files_in("conversations").len()), (Value::Null, 1));
    }
}

#[test]
fn a_new_task_is_not_told_to_wrap_up_for_the_last() {
    let mut host = Host::new();
    let id = host.start(json!({"max_seconds": 60}));
    host.client.wait(SECOND * 60);
    assert_eq!((host.prompt("something else"), host.event("PostToolUse")), (Value::Null, Value::Null));
    host.revise(&id, "max_seconds", 100);
    assert!(to_model(&host.event("PostToolUse")).contains("40s left"));
}

#[test]
fn a_prompt_that_is_not_the_user_s_ends_no_tie() {
    type Prompt = fn(&Host) -> Value;
    let prompts: [Prompt; 3] = [
        |host| host.event("Stop")["reason"].take(),
        |_| json!("<task-notification>\n<status>completed</status>"),
        |host| {
            host.with("Stop", json!({"session_crons": [{"prompt": "look at the build"}]}));
            json!("look at the build")
        },
    ];
    for prompt in prompts {
        let mut host = Host::new();
        host.start(json!({"min_seconds": 59, "max_seconds": 60}));
        let prompt = prompt(&host);
        host.client.wait(SECOND * 60);
        host.with("UserPromptSubmit", json!({"prompt": prompt}));
        assert!(to_model(&host.event("PostToolUse")).contains("has passed"), "{prompt}");
    }
}
