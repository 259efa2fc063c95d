//! What a client's notification must hold. One with a method that the spec does not know is no fault.

use serde_json::Value;

use super::params;
use crate::jsonrpc::Id;
use crate::revision::Revision;
use crate::verdict::{Clause, Finding};

const REQUESTS: [&str; 15] = [
    "initialize",
    "ping",
    "server/discover",
    "subscriptions/listen",
    "tools/list",
    "tools/call",
    "prompts/list",
    "prompts/get",
    "resources/list",
    "resources/templates/list",
    "resources/read",
    "resources/subscribe",
    "resources/unsubscribe",
    "logging/setLevel",
    "completion/complete",
];

/// `handshake` is the client's latest `initialize` request, or null.
pub fn faults(method: &str, params: &Value, revision: Revision, handshake: &Value) -> Vec<Finding> {
    let must = |page, expected: &str| Finding::new(Clause::must(revision, page), expected);
    let cancelled = &params["requestId"];
    let of_method = match method {
        _ if REQUESTS.contains(&method) => Some(must(revision.messages_page(), "an id on a request")),
        "notifications/cancelled" if Id::from_value(cancelled).is_none() => {
            Some(must("schema", "a requestId that is a string or an integer"))
        }
        "notifications/cancelled" if !revision.is_modern() && *cancelled == handshake["id"] => {
            Some(must("basic/utilities/cancellation#behavior-requirements", "no cancellation of initialize"))
        }
        "notifications/progress" => {
            Some(must(revision.progress_page(), "no progress, since the server gave no progressToken"))
        }
        "notifications/roots/list_changed"
            if !revision.is_modern() && handshake["params"]["capabilities"]["roots"].is_null() =>
        {
            Some(Finding::new(Clause::negotiated(revision), "no news of roots from a client that declared none"))
        }
        _ => params::removed_method(method, revision),
    };
    let of_meta = params.get("_meta").filter(|meta| !meta.is_object());
    of_method.into_iter().chain(of_meta.map(|_| must("schema", "a _meta that is an object"))).collect()
}
