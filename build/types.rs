//! Turns schema definitions into Rust types, with typify.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use schemars::schema::Schema;
use serde_json::{Value, json};
use typify::{TypeSpace, TypeSpaceSettings};

use crate::files::{edit_schemas, referenced};

/// Definitions that stay JSON text, so that nothing is parsed or rounded only to be passed on.
const KEPT_AS_TEXT: [&str; 3] = ["JsonObject", "Payload", "RequestId"];

/// A module with one type per definition. `$ref`s may also name the definitions of the `imported` module.
pub fn module(name: &str, definitions: &Value, imported: Option<(&str, &Value)>) -> TokenStream {
    let mut settings = TypeSpaceSettings::default();
    let mut schemas: Vec<(String, Schema)> = Vec::new();
    if let Some((module, definitions)) = imported {
        for (type_name, _) in entries(definitions) {
            settings.with_replacement(type_name, format!("super::{module}::{type_name}"), std::iter::empty());
            schemas.push((type_name.clone(), Schema::Bool(true)));
        }
    }
    for type_name in KEPT_AS_TEXT {
        settings.with_replacement(type_name, format!("crate::json::{type_name}"), std::iter::empty());
    }

    let mut aliases = TokenStream::new();
    for (type_name, schema) in entries(definitions) {
        if let (Some(target), Some((module, _))) = (referenced(schema), imported) {
            // typify would wrap the shared type in a newtype.
            let [alias, module, target] = [type_name, module, target].map(|name| format_ident!("{name}"));
            aliases.extend(quote!(pub type #alias = super::#module::#target;));
        } else {
            let mut schema = schema.clone();
            edit_schemas(&mut schema, &simplify);
            schemas.push((type_name.clone(), serde_json::from_value(schema).expect(type_name)));
        }
    }

    let mut types = TypeSpace::new(&settings);
    types.add_ref_types(schemas).unwrap_or_else(|error| panic!("the schemas of {name}: {error}"));
    let name = format_ident!("{name}");
    quote!(pub mod #name { #types #aliases })
}

fn entries(definitions: &Value) -> impl Iterator<Item = (&String, &Value)> {
    definitions.as_object().expect("$defs is an object").iter()
}

/// typify knows one file only, and turns limits into wrapper types. The server checks limits itself, to word the errors.
fn simplify(schema: &mut Value) {
    if let Some(target) = referenced(schema) {
        schema["$ref"] = json!(format!("#/$defs/{target}"));
    }
    if schema["minimum"].as_u64().is_some() {
        schema["minimum"] = json!(0);
    }
    if let Value::Object(keywords) = schema {
        keywords.retain(|keyword, _| !["maximum", "maxLength", "maxItems"].contains(&keyword.as_str()));
    }
}
