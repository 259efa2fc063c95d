//! Says in a sentence what a JSON Schema expected, so that a reader of a failure need not decode the schema.

use jsonschema::ValidationError;
use serde_json::Value;

/// A value longer than this is left out of the sentence. The finding shows the whole line anyway.
const MAX_SHOWN: usize = 80;

/// What `schema` expected of the value at the JSON pointer `path`, where it gave `error`.
pub fn expectation(schema: &Value, error: &ValidationError, path: &str) -> String {
    let place = format!("{path}{}", error.instance_path());
    let subject = if place.is_empty() { "the value" } else { &place };
    let rule_path = error.schema_path().to_string();
    let keyword = rule_path.rsplit('/').next().unwrap_or_default();
    let (rule, value) = (schema.pointer(&rule_path).unwrap_or(&Value::Null), error.instance());

    if keyword == "required"
        && let Some(name) = names(rule).find(|name| value.get(name).is_none())
    {
        return format!("{place}/{name} to be present");
    }
    match (demand(keyword, rule), value.to_string()) {
        (Some(demand), value) if value.len() <= MAX_SHOWN && keyword != "not" => {
            format!("{subject} {demand}, not {value}")
        }
        (Some(demand), _) => format!("{subject} {demand}"),
        (None, _) => format!("{subject} to be valid, but {}", error.masked_with("it")),
    }
}

/// What one keyword asks for, as in "to be at least 2".
fn demand(keyword: &str, rule: &Value) -> Option<String> {
    Some(match keyword {
        "type" => format!("to be of type {}", names(rule).collect::<Vec<_>>().join(" or ")),
        "const" => format!("to be {rule}"),
        "enum" => {
            format!("to be one of {}", rule.as_array()?.iter().map(Value::to_string).collect::<Vec<_>>().join(", "))
        }
        "minimum" => format!("to be at least {rule}"),
        "maximum" => format!("to be at most {rule}"),
        "minLength" => format!("to have a length of at least {rule}"),
        "maxLength" => format!("to have a length of at most {rule}"),
        "minItems" => format!("to have at least {rule} items"),
        "maxItems" => format!("to have at most {rule} items"),
        "uniqueItems" => "to have no item twice".to_owned(),
        "contains" => format!("to include {}", rule.get("const")?),
        "not" => format!("not {}", only_demand(rule)?),
        "pattern" => {
            let words: Vec<_> = rule.as_str()?.split('|').collect();
            if words.iter().all(|word| !word.contains(|letter| r"\.+*?()[]{}^$".contains(letter))) {
                format!("to mention {}", words.join(" or "))
            } else {
                format!("to match the regular expression {}", rule.as_str()?)
            }
        }
        _ => return None,
    })
}

/// The demand of a schema that has a single keyword.
fn only_demand(schema: &Value) -> Option<String> {
    let (keyword, rule) = schema.as_object().filter(|keywords| keywords.len() == 1)?.iter().next()?;
    demand(keyword, rule)
}

/// The strings of a keyword that takes one or a list.
fn names(rule: &Value) -> impl Iterator<Item = &str> {
    rule.as_array().map_or(std::slice::from_ref(rule), Vec::as_slice).iter().filter_map(Value::as_str)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn names_the_place_and_the_demand() {
        for (schema, value, expected) in [
            (json!({"items": {"type": "string"}}), json!(["a", 5]), "/x/1 to be of type string, not 5"),
            (json!({"required": ["a", "b"]}), json!({"a": 1}), "/x/b to be present"),
            (json!({"enum": ["a", 1]}), json!(2), r#"/x to be one of "a", 1, not 2"#),
            (json!({"contains": {"const": 1}}), json!([2]), "/x to include 1, not [2]"),
            (json!({"not": {"pattern": "a|b"}}), json!("b".repeat(99)), "/x not to mention a or b"),
            (json!({"pattern": "^a"}), json!("b"), r#"/x to match the regular expression ^a, not "b""#),
            (json!({"multipleOf": 2}), json!(3), "/x to be valid, but it is not a multiple of 2"),
        ] {
            let validator = jsonschema::validator_for(&schema).unwrap();
            assert_eq!(expectation(&schema, &validator.validate(&value).unwrap_err(), "/x"), expected);
        }
    }
}
