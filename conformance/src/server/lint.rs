//! Finds the mistakes in a hand-written case that would let it pass without checking what it says.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::case::Case;
use super::pattern::Pattern;
use super::step::Step;
use crate::json_schema::{is_keyword, subschemas};

pub fn check(case: &Case) -> Result<()> {
    ensure!(!case.steps.is_empty(), "it has no steps");
    case.steps.iter().zip(1..).try_for_each(|(step, number)| check_step(step).with_context(|| format!("step {number}")))
}

fn check_step(step: &Step) -> Result<()> {
    let patterns: Vec<&Pattern> = match step {
        Step::Call(call) => {
            ensure!(call.error.is_none() || call.result.is_none(), "a call expects an error or a result, not both");
            call.result.iter().collect()
        }
        Step::Request(request) => vec![&request.reply],
        Step::Handshake(reply) => vec![reply],
        Step::Tools(list) => list.names.iter().chain(&list.each).collect(),
        Step::Burst(burst) => vec![&burst.reply],
        Step::Expect(replies) => replies.iter().map(|expected| &expected.reply).collect(),
        Step::Exit(exit) => exit.stderr.iter().collect(),
        _ => Vec::new(),
    };
    patterns.into_iter().try_for_each(|pattern| check_pattern(&pattern.0, ""))
}

fn check_pattern(pattern: &Value, path: &str) -> Result<()> {
    let members = match pattern {
        Value::Object(members) => members,
        Value::Array(items) => {
            return (0..).zip(items).try_for_each(|(index, item)| check_pattern(item, &format!("{path}/{index}")));
        }
        _ => return Ok(()),
    };
    for (name, member) in members {
        let path = format!("{path}/{name}");
        let beside = members.keys().find(|other| *other != name);
        match (name.as_str(), beside) {
            ("$is" | "$json_schema" | "$now", Some(other)) => {
                bail!("{path} must stand alone: {other:?} beside it would not be checked")
            }
            ("$is", None) => check_schema(member, &path)?,
            ("..." | "$json_schema" | "$now", _) => ensure!(member == true, "{path} must be true, or left out"),
            _ => check_pattern(member, &path)?,
        }
    }
    Ok(())
}

fn check_schema(schema: &Value, path: &str) -> Result<()> {
    for part in subschemas(schema) {
        let mut names = part.schema.as_object().into_iter().flat_map(|members| members.keys());
        if let Some(name) = names.find(|name| !is_keyword(name) && !name.starts_with("x-")) {
            bail!("{path}{} has {name:?}, which is no keyword of JSON Schema", part.path);
        }
    }
    // A saved value is known only when the case runs.
    if !schema.to_string().contains("${")
        && let Err(error) = jsonschema::validator_for(schema)
    {
        bail!("{path} is no valid JSON Schema: {error}");
    }
    Ok(())
}
