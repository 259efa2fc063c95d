//! What a case expects of a JSON value, and the saved values that it may refer to.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jsonschema::Draft;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::wording;

/// In seconds. Allows for a busy machine, and for a container whose clock has drifted.
const NOW_TOLERANCE: u64 = 120;

/// A JSON value that matches itself, with four additions. An object with `"...": true` allows further members.
/// `{"$is": SCHEMA}` matches what that JSON Schema accepts, so `{"$is": false}` is a member that must be absent.
/// The schema's `description`, if it has one, is reported as what was expected.
/// `{"$json_schema": true}` matches a valid JSON Schema of its declared dialect, or an absent member.
/// `{"$now": true}` matches a date and time with an offset that is within two minutes of the harness's clock.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Pattern(pub Value);

/// Matches a value, or an absent member, at the JSON pointer `path`.
pub fn check(pattern: &Value, value: Option<&Value>, path: &str) -> Result<(), String> {
    let place = if path.is_empty() { "the value" } else { path };
    let mismatch = |wanted: &str| match value {
        Some(value) => Err(format!("{place} to be {wanted}, not {value}")),
        None => Err(format!("{place} to be {wanted}, not absent")),
    };
    if let (None, "/result" | "/error") = (value, path)
        && pattern["$is"] != false
    {
        return Err(if path == "/result" { "a result, not an error" } else { "an error, not a result" }.into());
    }
    if let Some(schema) = pattern.get("$is") {
        return match value {
            None if schema == false => Ok(()),
            Some(_) if schema == false => mismatch("absent"),
            None => Err(format!("{place} to be present")),
            Some(_) if schema == true => Ok(()),
            Some(value) => {
                let validator =
                    jsonschema::validator_for(schema).map_err(|error| format!("a valid $is in the case: {error}"))?;
                validator.validate(value).map_err(|error| match schema["description"].as_str() {
                    Some(description) => description.to_owned(),
                    None => wording::expectation(schema, &error, path),
                })
            }
        };
    }
    if pattern.get("$json_schema").is_some() {
        let fault = value.and_then(schema_fault);
        return fault.map_or(Ok(()), |fault| Err(format!("{place} to be a valid JSON Schema, but {fault}")));
    }
    if pattern.get("$now").is_some() {
        let now = Timestamp::now();
        let time = value.and_then(Value::as_str).and_then(|text| text.parse::<Timestamp>().ok());
        let is_near = time.is_some_and(|time| time.as_second().abs_diff(now.as_second()) <= NOW_TOLERANCE);
        return if is_near { Ok(()) } else { mismatch(&format!("within {NOW_TOLERANCE} seconds of {now:.0}")) };
    }
    match (pattern, value) {
        (Value::Object(wanted), Some(Value::Object(members))) => check_members(wanted, members, path),
        (Value::Array(wanted), Some(Value::Array(items))) if wanted.len() == items.len() => {
            let mut pairs = wanted.iter().zip(items).enumerate();
            pairs.try_for_each(|(index, (wanted, item))| check(wanted, Some(item), &format!("{path}/{index}")))
        }
        (Value::Array(wanted), _) => mismatch(&format!("an array of {}", wanted.len())),
        (Value::Number(wanted), Some(Value::Number(number))) if wanted.as_f64() == number.as_f64() => Ok(()),
        _ if Some(pattern) == value => Ok(()),
        (Value::Object(_), _) => mismatch("an object"),
        _ => mismatch(&pattern.to_string()),
    }
}

fn check_members(wanted: &Map<String, Value>, members: &Map<String, Value>, path: &str) -> Result<(), String> {
    for (name, wanted) in wanted.iter().filter(|(name, _)| *name != "...") {
        check(wanted, members.get(name), &format!("{path}/{name}"))?;
    }
    match members.keys().find(|name| !wanted.contains_key(*name)) {
        Some(extra) if !wanted.contains_key("...") => Err(format!("no member {path}/{extra}")),
        _ => Ok(()),
    }
}

/// A server may declare a dialect that the harness does not know. That is no fault.
pub fn schema_fault(schema: &Value) -> Option<String> {
    if Draft::default().detect(schema) == Draft::Unknown {
        return None;
    }
    let error = jsonschema::meta::validate(schema).err()?;
    Some(format!("at \"{}\", {error}", error.instance_path()))
}

/// The name in a text that is only `${name}`.
pub fn reference(text: &str) -> Option<&str> {
    text.strip_prefix("${")?.strip_suffix('}')
}

/// The values that `${name}` stands for.
#[derive(Default)]
pub struct Saved(BTreeMap<String, Value>);

impl Saved {
    pub fn set(&mut self, name: &str, value: Value) {
        self.0.insert(name.to_owned(), value);
    }

    /// A string that is one reference becomes the value itself, of whatever type.
    pub fn fill(&self, template: &Value) -> Value {
        match template {
            Value::String(text) => reference(text)
                .and_then(|name| self.0.get(name))
                .cloned()
                .unwrap_or_else(|| self.fill_text(text).into()),
            Value::Array(items) => items.iter().map(|item| self.fill(item)).collect(),
            Value::Object(members) => members.iter().map(|(name, member)| (name.clone(), self.fill(member))).collect(),
            scalar => scalar.clone(),
        }
    }

    pub fn fill_text(&self, template: &str) -> String {
        if !template.contains("${") {
            return template.to_owned();
        }
        self.0.iter().fold(template.to_owned(), |text, (name, value)| {
            let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            text.replace(&format!("${{{name}}}"), &value).replace(&format!("${{{name}:upper}}"), &value.to_uppercase())
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn matches_and_mismatches() {
        let draft_4 =
            json!({"$schema": "http://json-schema.org/draft-04/schema#", "minimum": 1, "exclusiveMinimum": true});
        for (pattern, good, bad, expected) in [
            (json!({"a": 1}), json!({"a": 1.0}), json!({"a": 1, "b": 2}), "no member /b"),
            (json!({"a": null, "...": true}), json!({"a": null, "b": 2}), json!({}), "/a to be null, not absent"),
            (json!([1, [2]]), json!([1, [2]]), json!([1, [3]]), "/1/0 to be 2, not 3"),
            (json!([]), json!([]), json!([1]), "an array of 0"),
            (json!({"a": {"$is": false}}), json!({}), json!({"a": null}), "/a to be absent"),
            (json!({"a": {"$is": true}}), json!({"a": null}), json!({}), "/a to be present"),
            (json!({"$is": {"minimum": 2}}), json!(2), json!(1), "the value to be at least 2, not 1"),
            (json!({"$json_schema": true}), draft_4, json!({"exclusiveMinimum": true}), "valid JSON Schema"),
            (json!({"$json_schema": true}), json!({"$schema": "urn:new"}), json!({"type": "str"}), "/type"),
        ] {
            assert_eq!(check(&pattern, Some(&good), ""), Ok(()));
            let fault = check(&pattern, Some(&bad), "").unwrap_err();
            assert!(fault.contains(expected), "{fault}");
        }
    }

    #[test]
    fn fills_in_saved_values() {
        let mut saved = Saved::default();
        saved.set("id", json!("ab"));
        saved.set("list", json!([1]));
        let template = json!({"a": "${id:upper}", "b": ["${list}"], "c": "${id}${list}"});
        assert_eq!(saved.fill(&template), json!({"a": "AB", "b": [[1]], "c": "ab[1]"}));
    }
}
