//! Turns a tool's input schema into the `Argument`s that the server both declares and enforces.

use proc_macro2::TokenStream;
use quote::quote;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::option;

/// Here and below, a keyword that the server would not declare and enforce fails the build.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct InputSchema {
    r#type: String,
    properties: Map<String, Value>,
    #[serde(default)]
    required: Vec<String>,
}

/// `docs/porting.md` explains the keywords that start with `x-`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Property {
    r#type: String,
    minimum: Option<i64>,
    maximum: Option<i64>,
    max_length: Option<usize>,
    max_items: Option<usize>,
    items: Option<Value>,
    description: String,
    default: Option<i64>,
    #[serde(default)]
    examples: Vec<String>,
    #[serde(rename = "x-default")]
    launch_default: Option<LaunchDefault>,
    #[serde(rename = "x-empty")]
    empty: Option<Empty>,
    #[serde(rename = "x-other-spelling")]
    other_spelling: Option<String>,
    #[serde(rename = "x-zero")]
    zero: Option<Zero>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum LaunchDefault {
    LocalZone,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Empty {
    Error,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Zero {
    Filler,
}

pub fn generate(schema: &Value) -> TokenStream {
    let schema = InputSchema::deserialize(schema).expect("an input schema");
    assert_eq!(schema.r#type, "object", "the type of an input schema");
    let arguments = schema.properties.iter().map(|(name, property)| {
        let property = Property::deserialize(property).unwrap_or_else(|error| panic!("argument {name}: {error}"));
        argument(name, schema.required.contains(name), property)
    });
    quote!(&[#(#arguments),*])
}

fn argument(name: &str, required: bool, property: Property) -> TokenStream {
    let [minimum, maximum] = [property.minimum, property.maximum].map(option);
    let [max_length, max_items] = [property.max_length, property.max_items].map(option);
    let kind = match property.r#type.as_str() {
        "string" => quote!(Kind::String { max_length: #max_length }),
        "integer" => quote!(Kind::Integer { minimum: #minimum, maximum: #maximum }),
        "array" if property.items == Some(json!({"type": "string"})) => {
            quote!(Kind::Array { items: &Kind::String { max_length: None }, max_items: #max_items })
        }
        _ => panic!("argument {name}: the server checks only strings, integers and arrays of strings"),
    };
    let default = option(match property.launch_default {
        Some(LaunchDefault::LocalZone) => Some(quote!(DefaultValue::LocalZone)),
        None => property.default.map(|integer| quote!(DefaultValue::Integer(#integer))),
    });
    let (refuses_empty, allows_zero) = (property.empty.is_some(), property.zero.is_some());
    let other_spelling = option(property.other_spelling);
    let Property { description, examples, .. } = property;
    quote! {
        Argument {
            name: #name,
            required: #required,
            default: #default,
            refuses_empty: #refuses_empty,
            other_spelling: #other_spelling,
            allows_zero: #allows_zero,
            kind: #kind,
            examples: &[#(#examples),*],
            description: #description,
        }
    }
}
