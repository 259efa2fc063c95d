//! Validates messages, from either side, against the MCP project's own JSON Schemas.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result};
use jsonschema::Validator;
use serde_json::{Value, json};

use crate::jsonrpc::{Kind, Message};
use crate::revision::Revision;
use crate::verdict::{Clause, Finding};

const ENVELOPE: &str = "JSONRPCMessage";

/// The official schema of every revision.
pub struct OfficialSchemas(HashMap<Revision, Schema>);

impl OfficialSchemas {
    /// Reads `<folder>/<revision>/schema.json` for each revision.
    pub fn load(folder: &Path) -> Result<Self> {
        let load = |revision: Revision| {
            let path = folder.join(revision.date()).join("schema.json");
            let schema = Schema::load(&path).with_context(|| format!("cannot use the schema {}", path.display()))?;
            Ok((revision, schema))
        };
        Revision::ALL.into_iter().map(load).collect::<Result<_>>().map(Self)
    }

    /// Validates the envelope and, where the revision defines the method, what it holds.
    /// For a response, `request_method` is the method of its request.
    pub fn check(&self, revision: Revision, message: &Message, request_method: Option<&str>) -> Result<(), Finding> {
        let schema = &self.0[&revision];
        let validate = |name: &str, value: &Value| {
            schema.validate(name, value).map_err(|fault| {
                let expected = format!("a valid {name} under the official schema: {fault}");
                Finding::new(Clause::must(revision, "schema"), expected).received(message)
            })
        };

        // An error for an unreadable request has a null id or none. Older schemas allow neither, so give it one.
        if message.kind == Kind::Error && message.id.is_none() {
            let mut with_id = message.value.clone();
            with_id["id"] = json!(0);
            return validate(ENVELOPE, &with_id);
        }
        validate(ENVELOPE, &message.value)?;
        let (name, value) = match message.kind {
            Kind::Request | Kind::Notification => {
                (message.method().and_then(|method| schema.methods.get(method)).cloned(), &message.value)
            }
            Kind::Result => (
                request_method.map(|method| schema.result_of(method, &message.value["result"])),
                &message.value["result"],
            ),
            Kind::Error => {
                let unsupported = message.value["error"]["code"] == -32022;
                (unsupported.then(|| "UnsupportedProtocolVersionError".to_owned()), &message.value)
            }
        };
        name.map_or(Ok(()), |name| validate(&name, value))
    }
}

struct Schema {
    root: Value,
    /// `$defs` or `definitions`, by the dialect.
    section: &'static str,
    /// The definition of each method's request or notification.
    methods: HashMap<String, String>,
    /// Compiled on first use: a run needs few of them.
    validators: HashMap<String, OnceLock<Result<Validator, String>>>,
}

impl Schema {
    fn load(path: &Path) -> Result<Self> {
        let root: Value = serde_json::from_slice(&fs::read(path)?)?;
        let (section, definitions) = ["$defs", "definitions"]
            .into_iter()
            .filter_map(|section| Some((section, root[section].as_object()?)))
            .find(|(_, definitions)| definitions.contains_key(ENVELOPE))
            .with_context(|| format!("it does not define {ENVELOPE}"))?;
        let methods = definitions.iter().filter_map(|(name, definition)| {
            let method = definition["properties"]["method"]["const"].as_str()?;
            Some((method.to_owned(), name.clone()))
        });
        Ok(Self {
            section,
            methods: methods.collect(),
            validators: definitions.keys().map(|name| (name.clone(), OnceLock::new())).collect(),
            root,
        })
    }

    /// The definition of a method's result: `ListToolsRequest` is answered by `ListToolsResult`.
    fn result_of(&self, method: &str, result: &Value) -> String {
        if result["resultType"] == "input_required" {
            return "InputRequiredResult".to_owned();
        }
        self.methods
            .get(method)
            .map(|request| request.replace("Request", "Result"))
            .filter(|name| self.validators.contains_key(name))
            .unwrap_or_else(|| "Result".to_owned())
    }

    /// Passes any value if this revision has no definition of that name.
    fn validate(&self, name: &str, value: &Value) -> Result<(), String> {
        let Some(validator) = self.validators.get(name) else {
            return Ok(());
        };
        let validator = validator.get_or_init(|| {
            let mut root = self.root.clone();
            root["$ref"] = json!(format!("#/{}/{name}", self.section));
            jsonschema::validator_for(&root).map_err(|error| format!("it does not compile: {error}"))
        });
        validate(validator.as_ref()?, value)
    }
}

/// Validates a value. The error describes the first fault, and says where it is.
pub fn validate(validator: &Validator, value: &Value) -> Result<(), String> {
    validator.validate(value).map_err(|error| format!("at \"{}\", {}", error.instance_path(), error.masked()))
}
