//! Reads the files of `schema/`.

use std::{fs, path::Path};

use serde::Deserialize;
use serde_json::Value;

/// `schema/index.json`. Its paths start at `schema/`.
#[derive(Deserialize)]
pub struct Index {
    pub common: String,
    pub eras: Vec<Era>,
    pub instructions: String,
    pub results: String,
    pub tools: Vec<Tool>,
}

#[derive(Deserialize)]
pub struct Era {
    pub name: String,
    revisions: Value,
    pub schema: String,
}

#[derive(Deserialize)]
pub struct Tool {
    pub name: String,
    pub group: String,
    pub schema: String,
}

impl Index {
    /// Fails the build where the index and the files disagree.
    pub fn load() -> Index {
        let index = Index::deserialize(read("index.json")).expect("schema/index.json");
        for era in &index.eras {
            let revisions = &read(&era.schema)["$defs"]["Revision"]["enum"];
            assert_eq!(&era.revisions, revisions, "the revisions in schema/index.json and {}", era.schema);
        }
        for tool in &index.tools {
            assert_eq!(read(&tool.schema)["name"], tool.name, "the name in schema/index.json and {}", tool.schema);
        }
        for entry in fs::read_dir("schema/tools").expect("schema/tools") {
            let path = entry.expect("schema/tools").path();
            let is_listed = index.tools.iter().any(|tool| path.ends_with(&tool.schema));
            let is_schema = path.extension().is_some_and(|extension| extension == "json");
            assert!(is_listed || !is_schema, "{} is not listed in schema/index.json", path.display());
        }
        index
    }
}

pub fn read(path: &str) -> Value {
    let text = fs::read(Path::new("schema").join(path)).unwrap_or_else(|error| panic!("schema/{path}: {error}"));
    serde_json::from_slice(&text).unwrap_or_else(|error| panic!("schema/{path}: {error}"))
}

/// The definition that a schema's `$ref` names, in whichever file.
pub fn referenced(schema: &Value) -> Option<&str> {
    schema.get("$ref")?.as_str()?.rsplit('/').next()
}

/// Applies `edit` to a schema and then to each schema inside it.
pub fn edit_schemas(schema: &mut Value, edit: &impl Fn(&mut Value)) {
    edit(schema);
    if let Some(items) = schema.get_mut("items") {
        edit_schemas(items, edit);
    }
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.iter_mut().for_each(|choice| edit_schemas(choice, edit));
    }
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.values_mut().for_each(|property| edit_schemas(property, edit));
    }
}
