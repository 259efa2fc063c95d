//! Writes JSON values as people write them.

use serde_json::{Value, json};

/// An object's members in the order that people write them.
pub fn members(object: &serde_json::Map<String, Value>) -> Vec<(&String, &Value)> {
    let mut members: Vec<_> = object.iter().collect();
    members.sort_by_key(|(key, _)| {
        ["type", "command", "exec", "args"].iter().position(|it| it == key).unwrap_or(usize::MAX)
    });
    members
}

/// JSON on one line, spaced as people write it.
pub fn one_line(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(one_line).collect::<Vec<_>>().join(", ")),
        Value::Object(object) => {
            let members =
                members(object).into_iter().map(|(key, value)| format!("{}: {}", json!(key), one_line(value)));
            format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
        }
        scalar => scalar.to_string(),
    }
}
