//! Fills in an elicitation's form with plain values.

use serde_json::{Value, json};

pub const TEXT: &str = "example";
/// No text is made longer than this, whatever the form asks for.
const MAX_LENGTH: u64 = 10_000;

/// A value for each field of `schema`, or `None` if the plain values do not fit it.
pub fn fill_in(schema: &Value) -> Option<Value> {
    let fields = schema["properties"].as_object()?;
    let content = fields.iter().map(|(name, field)| (name.clone(), plain_value(field))).collect();
    jsonschema::validator_for(schema).ok()?.is_valid(&content).then_some(content)
}

fn plain_value(field: &Value) -> Value {
    if let Some(value) = field.get("default").filter(|value| !value.is_null()).or(choices(field).next()) {
        return value.clone();
    }
    match field["type"].as_str() {
        // The form may ask "Are you sure?".
        Some("boolean") => false.into(),
        Some("number" | "integer") => number(field),
        Some("array") => {
            let count = field["minItems"].as_u64().unwrap_or_default().max(1);
            let count = count.min(field["maxItems"].as_u64().unwrap_or(count));
            choices(&field["items"]).take(count as usize).cloned().collect()
        }
        _ => text(field).into(),
    }
}

/// The options of a field that lists them, with or without titles.
fn choices(field: &Value) -> impl Iterator<Item = &Value> {
    let list = |keyword| field[keyword].as_array().into_iter().flatten();
    let titled = list("oneOf").chain(list("anyOf")).chain([field]).filter_map(|option| option.get("const"));
    list("enum").chain(titled)
}

/// The whole number nearest to 1 within the limits, or else the lower limit.
fn number(field: &Value) -> Value {
    let (least, most) = (field["minimum"].as_f64().unwrap_or(f64::MIN), field["maximum"].as_f64().unwrap_or(f64::MAX));
    let whole = least.ceil().max(1.0).min(most.floor());
    if whole >= least { json!(whole as i64) } else { json!(least) }
}

fn text(field: &Value) -> String {
    match field["format"].as_str() {
        Some("email") => "someone@example.com".into(),
        // No server can reach a host under `.invalid`.
        Some("uri") => "https://example.invalid/".into(),
        Some("date") => "2027-01-01".into(),
        Some("date-time") => "2027-01-01T12:00:00Z".into(),
        _ => {
            let length = field["minLength"].as_u64().unwrap_or_default().max(TEXT.len() as u64);
            let length = length.min(field["maxLength"].as_u64().unwrap_or(length)).min(MAX_LENGTH);
            TEXT.chars().cycle().take(length as usize).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_field_gets_a_value_that_fits() {
        let titled = json!([{"const": "a", "title": "A"}, {"const": "b", "title": "B"}]);
        for (field, value) in [
            (json!({"type": "string"}), Some(json!("example"))),
            (json!({"type": "string", "default": "x"}), Some(json!("x"))),
            (json!({"type": "string", "minLength": 9}), Some(json!("exampleex"))),
            (json!({"type": "string", "maxLength": 2}), Some(json!("ex"))),
            (json!({"type": "string", "format": "date"}), Some(json!("2027-01-01"))),
            (json!({"type": "string", "enum": ["b", "a"]}), Some(json!("b"))),
            (json!({"type": "string", "oneOf": titled}), Some(json!("a"))),
            (json!({"type": "array", "minItems": 2, "items": {"anyOf": titled}}), Some(json!(["a", "b"]))),
            (json!({"type": "boolean"}), Some(json!(false))),
            (json!({"type": "integer", "minimum": 17.5}), Some(json!(18))),
            (json!({"type": "integer", "maximum": -3}), Some(json!(-3))),
            (json!({"type": "number", "minimum": 0.25, "maximum": 0.5}), Some(json!(0.25))),
            (json!({"type": "string", "pattern": "^[0-9]+$"}), None),
            (json!({"type": "string", "minLength": u64::MAX}), None),
            (json!({"type": "object"}), None),
        ] {
            let content = fill_in(&json!({"type": "object", "properties": {"a": field}}));
            assert_eq!(content, value.map(|value| json!({"a": value})), "{field}");
        }
    }
}
