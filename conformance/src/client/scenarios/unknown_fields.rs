//! The server adds fields and `_meta` keys, as one of a later revision might.

use serde_json::{Value, json};

use super::{INTEROPERABILITY, META_KEY, Scenario};

pub static SCENARIO: Scenario = Scenario {
    name: "unknown-fields",
    point: "The client ignores fields and _meta keys that it does not know.",
    answer: |server, request| match &*request.method {
        // The result of a ping must stay empty.
        "ping" => server.answer_plainly(request),
        _ => server.answer_changed(request, add_unknown_fields),
    },
    ..INTEROPERABILITY
};

/// Only where the specification leaves an object open: not in the envelope, nor in what an `outputSchema` describes.
fn add_unknown_fields(result: &mut Value) {
    let add = |object: &mut Value| object["fieldFromALaterRevision"] = json!({"values": [1.5, null, "text"]});
    let add_with_meta = |object: &mut Value| {
        add(object);
        object["_meta"][META_KEY] = json!({"values": [true]});
    };
    add_with_meta(result);
    for pointer in ["/capabilities", "/capabilities/tools", "/serverInfo"] {
        result.pointer_mut(pointer).map(add);
    }
    for list in ["tools", "content"] {
        for item in result.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
            add_with_meta(item);
            item.get_mut("annotations").map(add);
        }
    }
}
