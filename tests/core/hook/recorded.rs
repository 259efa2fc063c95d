//! The reply to each event that a real host was seen to send. `tests/payloads` holds the events.

use regex::Regex;

use super::*;

/// Each payload meets a conversation with no timer, one whose minimum is unmet, and one past its maximum.
fn replies(name: &'static str, prompt_event: &str) -> String {
    let mut replies = String::new();
    for (number, line) in fs::read_to_string(format!("tests/payloads/{name}.jsonl")).unwrap().lines().enumerate() {
        let payload: Value = serde_json::from_str(line).unwrap();
        let details = ["hook_event_name", "source", "tool_name", "agent_type"].map(|field| payload[field].as_str());
        replies += &format!("{}: {}\n", number + 1, details.into_iter().flatten().collect::<Vec<_>>().join(" "));
        for (state, elapsed) in [("free", None), ("early", Some(10)), ("late", Some(120))] {
            let mut host = Host { name: Some(name), ..Host::new() };
            if let Some(seconds) = elapsed {
                let prompt = json!({"session_id": payload["session_id"], "prompt": "[at least 1m, at most 2m] go"});
                host.with(prompt_event, prompt);
                host.client.wait(SECOND * seconds);
            }
            let reply = host.send(&payload);
            if !reply.is_null() {
                replies += &format!("  {state}: {reply}\n");
            }
        }
    }
    let replies = Regex::new(r#"\{\\"elapsed_seconds.*?\}"#).unwrap().replace_all(&replies, "STATUS");
    Regex::new("[0-9a-f]{8}-[0-9a-f-]{27}").unwrap().replace_all(&replies, "ID").into()
}

#[test]
fn each_recorded_event_gets_its_reply() {
    for (name, prompt_event) in [
        ("claude-code", "UserPromptSubmit"),
        ("codex", "UserPromptSubmit"),
        ("gemini", "BeforeAgent"),
        ("copilot", "UserPromptSubmit"),
    ] {
        insta::assert_snapshot!(name, replies(name, prompt_event));
    }
}
