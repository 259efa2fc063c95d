//! What a request must hold, whatever came before it.

use serde_json::Value;

use crate::client::scenarios::{LEGACY, MODERN};
use crate::jsonrpc::is_integer;
use crate::meta::{CAPABILITIES, CLIENT_INFO, VERSION};
use crate::revision::Revision;
use crate::verdict::{Clause, Finding};

/// Whether a request means to be modern, even if it gets that wrong.
pub fn claims_modern(method: &str, params: &Value) -> bool {
    let has = |key| params["_meta"].get(key).is_some();
    method == "server/discover" || (method != "initialize" && (has(VERSION) || has(CAPABILITIES)))
}

pub fn faults(method: &str, params: &Value, revision: Revision) -> Vec<Finding> {
    let mut faults = Vec::new();
    let mut require = |holds: bool, clause: &Clause, expected: &str| {
        if !holds {
            faults.push(Finding::new(clause.clone(), expected));
        }
    };
    let optional = |member: Option<&Value>, fits: fn(&Value) -> bool| member.is_none_or(fits);
    let is_identity = |info: &Value| info["name"].is_string() && info["version"].is_string();
    let (meta, schema) = (&params["_meta"], Clause::must(revision, "schema"));

    let messages = Clause::must(revision, revision.messages_page());
    require(!method.starts_with("notifications/"), &messages, "no id on a notification");
    require(optional(params.get("_meta"), Value::is_object), &schema, "a _meta that is an object");
    let is_token = |token: &Value| token.is_string() || is_integer(token);
    require(optional(meta.get("progressToken"), is_token), &schema, "a progressToken that is a string or an integer");

    if revision.is_modern() {
        let clause = (MODERN.clause)(revision);
        require(meta[VERSION].is_string(), &clause, &format!("a string at {VERSION} in each request's _meta"));
        let has_capabilities = meta[CAPABILITIES].is_object();
        require(has_capabilities, &clause, &format!("an object at {CAPABILITIES} in each request's _meta"));
        require(optional(meta.get(CLIENT_INFO), is_identity), &clause, &format!("a name and version in {CLIENT_INFO}"));
        let advice = Clause::should(revision, "basic#meta");
        require(meta.get(CLIENT_INFO).is_some(), &advice, &format!("{CLIENT_INFO} in each request's _meta"));
    }
    match method {
        "initialize" => {
            let clause = (LEGACY.clause)(revision);
            require(params["protocolVersion"].is_string(), &clause, "a protocolVersion that is a string");
            require(params["capabilities"].is_object(), &clause, "capabilities that are an object");
            require(is_identity(&params["clientInfo"]), &clause, "a clientInfo with a name and a version");
        }
        "tools/call" => {
            require(params["name"].is_string(), &schema, "a tool name that is a string");
            require(
                optional(params.get("arguments"), Value::is_object),
                &schema,
                "arguments that are an object, or none",
            );
        }
        _ if method.ends_with("/list") => {
            require(optional(params.get("cursor"), Value::is_string), &schema, "a cursor that is a string, or none");
        }
        _ => {}
    }
    faults.extend(removed_method(method, revision));
    faults
}

/// The spec has no clause against a method that it dropped, so this is only our advice.
pub fn removed_method(method: &str, revision: Revision) -> Option<Finding> {
    const REMOVED: [&str; 6] = [
        "ping",
        "logging/setLevel",
        "resources/subscribe",
        "resources/unsubscribe",
        "notifications/initialized",
        "notifications/roots/list_changed",
    ];
    (revision.is_modern() && REMOVED.contains(&method)).then(|| {
        Finding::new(
            Clause::advice("docs/clients.md#checks-in-every-scenario"),
            format!("no {method}, which {revision} removed"),
        )
    })
}

/// The server capability that a legacy request needs, as a JSON pointer, if it is one that the reference server may lack.
pub fn capability_needed(method: &str, revision: Revision) -> Option<&'static str> {
    match method {
        "logging/setLevel" => Some("/logging"),
        "resources/subscribe" | "resources/unsubscribe" => Some("/resources/subscribe"),
        // The first revision had the method, but no capability for it.
        "completion/complete" if revision > Revision::V2024_11_05 => Some("/completions"),
        _ if method.starts_with("tasks/") => Some("/tasks"),
        _ => None,
    }
}
