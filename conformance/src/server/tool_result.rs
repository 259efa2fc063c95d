//! The form that every result of timekeeper-mcp's tools has. Each error is what was expected.

use jsonschema::Validator;
use serde_json::{Value, json};

use super::pattern::check;
use crate::official::validate;
use crate::revision::Revision;

/// Checks the members of the result, and returns its one text.
pub fn text(reply: &Value, revision: Revision) -> Result<&str, String> {
    let present = json!({"$is": true});
    let result = &reply["result"];
    let mut pattern = json!({"content": [{"type": "text", "text": present}]});
    if let Some(is_error) = result.get("isError") {
        pattern["isError"] = json!(is_error == true);
    }
    if revision >= Revision::STRUCTURED && result["isError"] != true {
        pattern["structuredContent"] = present.clone();
    }
    if revision.is_modern() {
        let server = json!({"name": present, "version": present, "...": true});
        pattern["resultType"] = json!("complete");
        pattern["_meta"] = json!({"io.modelcontextprotocol/serverInfo": server, "...": true});
    }
    check(&pattern, reply.get("result"), "/result")?;
    result["content"][0]["text"].as_str().ok_or_else(|| "a text that is a string".to_owned())
}

/// Checks that the text and the structured content agree, and returns the object that they hold.
pub fn success(reply: &Value, text: &str, revision: Revision, schema: Option<&Validator>) -> Result<Value, String> {
    let shown: Value = serde_json::from_str(text).map_err(|error| format!("a text that is JSON ({error})"))?;
    if !text.contains("\n ") && !text.contains("\n\t") {
        return Err("a text that is indented JSON".to_owned());
    }
    if revision >= Revision::STRUCTURED && reply["result"]["structuredContent"] != shown {
        return Err("the same object in the text and in structuredContent".to_owned());
    }
    let checked = schema.map_or(Ok(()), |schema| validate(schema, &shown));
    checked.map_err(|fault| format!("a result that fits the tool's outputSchema, but {fault}"))?;
    Ok(shown)
}

pub fn failure(text: &str, tool: &str, start: &str) -> Result<(), String> {
    let prefix = format!("Error executing tool {tool}: {start}");
    text.starts_with(&prefix).then_some(()).ok_or_else(|| format!("a text that starts with {prefix:?}"))
}

/// Checks the values that a failure's text holds, whatever its wording.
pub fn check_mentions(text: &str, mentions: &[String], omits: &[String]) -> Result<(), String> {
    // Skip the prefix: the tool's name in it often contains an argument's name.
    let message = text.split_once(": ").map_or(text, |(_, message)| message);
    if let Some(missing) = mentions.iter().find(|value| !message.contains(*value)) {
        return Err(format!("a text that mentions {missing:?}"));
    }
    match omits.iter().find(|value| message.contains(*value)) {
        Some(unwanted) => Err(format!("a text without {unwanted:?}")),
        None => Ok(()),
    }
}
