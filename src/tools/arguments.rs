//! Checks a call's arguments against the tool's schema, with an error message for each rule. What is left afterwards
//! can be deserialized into the generated types.

use serde_json::value::RawValue;

use super::{
    call::ToolError,
    input_schema::{Argument, Kind},
};
use crate::{
    json::{self, JsonObject},
    text::excerpt,
};

/// Arguments that hosts add to calls, so the model cannot leave them out. Names that start with `_` count too.
const ADDED_BY_HOSTS: [&str; 2] = ["wait_for_previous", "toolCallId"];

/// `ignored` never drops one of the tool's own arguments, since the answer would then be to a different question.
pub fn check(known: &[Argument], ignored: &[String], mut given: JsonObject) -> Result<JsonObject, ToolError> {
    let is_known = |name: &str| known.iter().any(|argument| argument.name == name);
    let is_added = |name: &String| name.starts_with('_') || ADDED_BY_HOSTS.contains(&&**name) || ignored.contains(name);
    given.retain(|name, _| is_known(name) || !is_added(name));
    if let Some(unknown) = given.keys().find(|name| !is_known(name)) {
        let names: Vec<&str> = known.iter().map(|argument| argument.name).collect();
        let names = if names.is_empty() { "none".into() } else { names.join(", ") };
        return Err(ToolError(format!(
            "Unknown argument: {}. This tool takes: {names}. If the host adds it by itself, the user can launch this \
             server with --ignore-argument NAME.",
            excerpt(unknown)
        )));
    }
    for Argument { name, required, refuses_empty, other_spelling, allows_zero, kind, .. } in known {
        let has_value = |name| given.get(name).is_some_and(|value| !matches!(value.get(), "\"\"" | "null"));
        let refuses_empty = *refuses_empty && !other_spelling.is_some_and(has_value);
        let Some(value) = given.get_mut(*name) else {
            if *required {
                return Err(ToolError::missing(name));
            }
            continue;
        };
        match value.get() {
            "\"\"" if refuses_empty => return Err(ToolError::missing(name)),
            "\"\"" | "null" if *required => return Err(ToolError::missing(name)),
            "\"\"" | "null" => _ = given.remove(*name),
            json if *allows_zero && json::integer(json) == Some(0) => *value = json::payload(&0),
            _ => kind.validate(value).ok_or_else(|| {
                ToolError(format!("Invalid {name}: {}. It must be {}.", excerpt(value.get()), kind.expected()))
            })?,
        }
    }
    Ok(given)
}

impl Kind {
    /// Also rewrites an integer such as `1800.0` to its plain form.
    fn validate(&self, value: &mut Box<RawValue>) -> Option<()> {
        let json = value.get();
        let fits = match *self {
            Kind::String { max_length: None } => json.starts_with('"'),
            Kind::String { max_length: Some(max) } => serde_json::from_str::<String>(json).ok()?.chars().count() <= max,
            Kind::Array { max_items, .. } => {
                let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
                max_items.is_none_or(|max| items.len() <= max) && items.iter().all(|item| item.get().starts_with('"'))
            }
            Kind::Integer { minimum, maximum } => {
                let integer = i64::try_from(json::integer(json)?).ok()?;
                *value = json::payload(&integer);
                (minimum.unwrap_or(i64::MIN)..=maximum.unwrap_or(i64::MAX)).contains(&integer)
            }
        };
        fits.then_some(())
    }

    fn expected(&self) -> String {
        match *self {
            Kind::String { max_length: None } => "a string".into(),
            Kind::String { max_length: Some(max) } => format!("a string of at most {max} characters"),
            Kind::Array { max_items: None, .. } => "an array of strings".into(),
            Kind::Array { max_items: Some(max), .. } => format!("an array of at most {max} strings"),
            Kind::Integer { minimum: None, maximum: None } => "a 64-bit integer, without quotes".into(),
            Kind::Integer { minimum: Some(min), maximum: None } => {
                format!("a 64-bit integer of {min} or more, without quotes")
            }
            Kind::Integer { minimum, maximum: Some(max) } => {
                format!("an integer from {} to {max}, without quotes", minimum.unwrap_or(i64::MIN))
            }
        }
    }
}
