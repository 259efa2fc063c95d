//! What the model is told at the start, and each time it is sent back.

use serde_json::{Value, json};

use super::*;

fn next_step(host: &Host) -> String {
    host.event("Stop")["reason"].as_str().unwrap().lines().last().unwrap().into()
}

#[test]
fn at_the_start_the_model_is_not_told_to_work_until_the_minimum() {
    let told = to_model(&Host::new().prompt("[at least 10m] go"));
    let parts = ["thorough", "need not watch the clock", "sleeping", "finish whenever", "next step"];
    assert!(parts.iter().all(|part| told.contains(part)) && !told.contains("until"), "{told}");
}

#[test]
fn the_users_steps_come_first_and_then_the_standard_ones_go_round() {
    let host = Host::new();
    host.prompt("[at least 2h; then: test a, b; and c until 5 [x]; THEN : say \"hi\"\n\x1b[0m]] go");
    let steps: Vec<String> = (0..8).map(|_| (next_step(&host), host.event("PostToolUse")).0).collect();
    let users = [r#""test a, b; and c until 5 [x]""#, r#""say \"hi\"\n\u001b[0m]""#];
    let standard = ["request again", "break", "colleague", "tests and the docs", "uncertain", "request again"];
    for (position, (step, words)) in steps.iter().zip(users.iter().chain(&standard)).enumerate() {
        assert!(step.contains(words) && step.contains("Stay within") == (position >= 2), "{step}");
        assert!(step.contains("say so and finish") && step.contains("last message"), "{step}");
    }
}

#[test]
fn a_bound_that_ends_up_in_a_step_is_pointed_out() {
    let told = |prompt| to_user(&Host::new().prompt(prompt));
    assert!(
        told("[at least 1h; then: add tests; at most 2h] go").contains("\"at most 2h\" was taken as part of a step")
    );
    assert!(!told("[at least 1h; then: add tests, until they pass] go").contains("part of a step"));
}

#[test]
fn an_agent_that_did_nothing_is_told_when_it_will_be_let_go() {
    let host = Host::new();
    host.prompt("[at least 2h] go");
    assert!(!next_step(&host).contains("let go"));
    ["4 more times", "3 more times", "2 more times", "1 more time "]
        .iter()
        .for_each(|it| assert!(next_step(&host).contains(it)));
    assert!(!host.stop().0);
}

#[test]
fn no_rule_lets_go_before_the_users_steps_are_given() {
    for (steps, works_between) in [(7, false), (23, true)] {
        let mut host = Host::new();
        host.prompt(&format!("[at least 2h{}] go", "; then: more".repeat(steps)));
        assert_eq!(host.blocks(1, works_between), steps);
    }
}

#[test]
fn the_user_hears_of_steps_that_the_time_did_not_allow() {
    let mut host = Host::new();
    host.prompt("[at least 1m; then: a; then: b; then: c] go");
    next_step(&host);
    host.client.wait(SECOND * 60);
    assert!(matches!(host.stop(), (false, told) if told.contains("last 2 steps")));
}

#[test]
fn a_question_is_refused_only_while_a_budgets_minimum_is_unmet() {
    for (name, event, tool) in [
        ("claude-code", "PreToolUse", "AskUserQuestion"),
        ("codex", "PreToolUse", "request_user_input"),
        ("gemini", "BeforeTool", "ask_user"),
        ("copilot", "PreToolUse", "ask_user"),
    ] {
        let mut host = Host { name: Some(name), ..Host::new() };
        let ask = |host: &Host| host.with(event, json!({"tool_name": tool}));
        host.start(json!({"min_seconds": 600}));
        assert_eq!(ask(&host), Value::Null);
        host.prompt("[at least 1m] go");
        assert!(ask(&host).to_string().contains("state your assumption"), "{name}");
        host.client.wait(SECOND * 60);
        assert_eq!(ask(&host), Value::Null);
    }
}
