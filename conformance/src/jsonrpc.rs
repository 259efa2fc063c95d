//! Checks that a line, from either side, is a JSON-RPC message of the kind that MCP allows.

use std::collections::HashMap;
use std::fmt;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::revision::Revision;
use crate::verdict::{Clause, Finding};

pub const METHOD_NOT_FOUND: i64 = -32601;

/// A request's id. An integer keeps its digits, since no machine type holds them all.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Id {
    Integer(String),
    Text(String),
}

impl Id {
    /// Reads the JSON text of an id. `None` if it is neither a string nor an integer.
    pub fn from_json(json: &str) -> Option<Self> {
        match serde_json::from_str(json).ok()? {
            Value::String(text) => Some(Self::Text(text)),
            number if is_integer(&number) => {
                let digits = json.strip_suffix(".0").unwrap_or(json);
                Some(Self::Integer(digits.to_owned()))
            }
            _ => None,
        }
    }

    /// Reads an id, or a progress token, that a message holds in its params.
    pub fn from_value(value: &Value) -> Option<Self> {
        Self::from_json(&value.to_string())
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(digits) => f.write_str(digits),
            Self::Text(text) => Value::from(text.as_str()).fmt(f),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Request,
    Notification,
    Result,
    Error,
}

/// One well-formed message.
#[derive(Clone, Debug)]
pub struct Message {
    pub kind: Kind,
    /// Absent from a notification, and from an error whose id is null or left out.
    pub id: Option<Id>,
    pub value: Value,
}

impl Message {
    /// The method of a request or notification.
    pub fn method(&self) -> Option<&str> {
        self.value["method"].as_str()
    }

    pub fn responds_to(&self, request: &Id) -> bool {
        self.method().is_none() && self.id.as_ref() == Some(request)
    }

    pub fn cancels(&self, request: &Id) -> bool {
        self.method() == Some("notifications/cancelled")
            && Id::from_value(&self.params()["requestId"]).as_ref() == Some(request)
    }

    /// Null if there are none.
    pub fn params(&self) -> &Value {
        &self.value["params"]
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&with_meta_last(&self.value))
    }
}

/// Compact JSON in which `_meta` comes last in its object, so that a reader of a report sees the arguments first.
pub fn with_meta_last(value: &Value) -> String {
    let Some(object) = value.as_object() else { return value.to_string() };
    let mut members: Vec<_> = object.iter().collect();
    members.sort_by_key(|(name, _)| *name == "_meta");
    let texts: Vec<_> = members
        .iter()
        .map(|(name, member)| format!("{}:{}", Value::from(name.as_str()), with_meta_last(member)))
        .collect();
    format!("{{{}}}", texts.join(","))
}

/// What one line holds.
#[derive(Debug)]
pub enum Frame {
    Single(Message),
    Batch(Vec<Message>),
}

impl Frame {
    pub fn messages(&self) -> &[Message] {
        match self {
            Self::Single(message) => std::slice::from_ref(message),
            Self::Batch(messages) => messages,
        }
    }
}

/// Parses a line, or says which clause of `revision` it breaks.
pub fn parse(line: &[u8], revision: Revision) -> Result<Frame, Finding> {
    let broken = |page, expected: &str| {
        Finding::new(Clause::must(revision, page), expected).received(String::from_utf8_lossy(line))
    };
    let not_json = |error: serde_json::Error| {
        broken(revision.stdio_page(), &format!("one message of UTF-8 JSON on each line ({error})"))
    };
    let checked = |json: &RawValue| {
        let value = serde_json::from_str(json.get()).map_err(not_json)?;
        message(json, value).map_err(|expected| broken(revision.messages_page(), expected))
    };

    let json: &RawValue = serde_json::from_slice(line).map_err(not_json)?;
    if !(revision.has_batches() && json.get().starts_with('[')) {
        return checked(json).map(Frame::Single);
    }
    let items: Vec<&RawValue> = serde_json::from_str(json.get()).map_err(not_json)?;
    if items.is_empty() {
        return Err(broken(revision.messages_page(), "at least one message in a batch"));
    }
    let messages = items.into_iter().map(checked).collect::<Result<Vec<_>, _>>()?;
    if messages.iter().any(|message| message.method().is_some() != messages[0].method().is_some()) {
        return Err(broken(revision.stdio_page(), "a batch of requests and notifications, or one of responses"));
    }
    Ok(Frame::Batch(messages))
}

/// Classifies one message. The error is what was expected of it.
fn message(json: &RawValue, value: Value) -> Result<Message, &'static str> {
    let require = |holds: bool, expected| holds.then_some(()).ok_or(expected);
    let members: HashMap<String, &RawValue> = serde_json::from_str(json.get()).map_err(|_| "a JSON object")?;
    let has = |member| members.contains_key(member);
    require(value["jsonrpc"] == "2.0", r#""jsonrpc": "2.0""#)?;

    let kind = match (has("method"), has("result"), has("error")) {
        (true, false, false) if has("id") => Kind::Request,
        (true, false, false) => Kind::Notification,
        (false, true, false) => Kind::Result,
        (false, false, true) => Kind::Error,
        _ => return Err("exactly one of method, result and error"),
    };
    let id = members.get("id").and_then(|id| Id::from_json(id.get()));
    // An error may answer a request whose id could not be read.
    let may_lack_id = matches!(kind, Kind::Notification | Kind::Error) && value["id"].is_null();
    require(id.is_some() || may_lack_id, "an id that is a string or an integer")?;

    match kind {
        Kind::Request | Kind::Notification => {
            require(value["method"].is_string(), "a method that is a string")?;
            require(!has("params") || value["params"].is_object(), "params that are an object, or none")?;
        }
        Kind::Result => require(value["result"].is_object(), "a result that is an object")?,
        Kind::Error => {
            require(is_integer(&value["error"]["code"]), "an error code that is an integer")?;
            require(value["error"]["message"].is_string(), "an error message that is a string")?;
        }
    }
    Ok(Message { kind, id, value })
}

/// Whether a value is an integer as JSON Schema counts them, `1.0` included.
pub fn is_integer(value: &Value) -> bool {
    value.as_f64().is_some_and(|number| number.fract() == 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classifies_good_messages() {
        for (members, kind, id) in [
            (r#""id":"a","method":"m""#, Kind::Request, Some(r#""a""#)),
            (r#""method":"m","params":{}"#, Kind::Notification, None),
            (r#""id":18446744073709551616,"result":{}"#, Kind::Result, Some("18446744073709551616")),
            (r#""id":null,"error":{"code":1,"message":""}"#, Kind::Error, None),
            (r#""error":{"code":1,"message":""}"#, Kind::Error, None),
        ] {
            let line = format!(r#"{{"jsonrpc":"2.0",{members}}}"#);
            let frame = parse(line.as_bytes(), Revision::LEGACY).unwrap();
            let message = &frame.messages()[0];
            assert_eq!(message.kind, kind, "{line}");
            assert_eq!(message.id.as_ref().map(Id::to_string).as_deref(), id);
        }
    }

    #[test]
    fn names_what_a_bad_message_lacks() {
        for (line, expected) in [
            (&b"hello"[..], "UTF-8 JSON"),
            (b"\"\xff\"", "UTF-8 JSON"),
            (b"", "UTF-8 JSON"),
            (br#"[{"jsonrpc":"2.0","method":"m"}]"#, "a JSON object"),
            (br#"{"method":"m"}"#, "jsonrpc"),
            (br#"{"jsonrpc":"2.0","id":1}"#, "exactly one"),
            (br#"{"jsonrpc":"2.0","id":1,"result":{},"error":null}"#, "exactly one"),
            (br#"{"jsonrpc":"2.0","id":null,"method":"m"}"#, "an id"),
            (br#"{"jsonrpc":"2.0","id":1.5,"method":"m"}"#, "an id"),
            (br#"{"jsonrpc":"2.0","result":{}}"#, "an id"),
            (br#"{"jsonrpc":"2.0","method":1}"#, "a method"),
            (br#"{"jsonrpc":"2.0","method":"m","params":[]}"#, "params"),
            (br#"{"jsonrpc":"2.0","id":1,"result":null}"#, "a result"),
            (br#"{"jsonrpc":"2.0","error":{"code":"1","message":""}}"#, "error code"),
            (br#"{"jsonrpc":"2.0","error":{"code":1}}"#, "error message"),
        ] {
            let finding = parse(line, Revision::LEGACY).unwrap_err();
            assert!(finding.expected.contains(expected), "{finding:?}");
        }
    }

    #[test]
    fn takes_a_batch_only_where_the_revision_has_them() {
        let batch = br#"[{"jsonrpc":"2.0","method":"m"}]"#;
        assert!(matches!(parse(batch, Revision::V2025_03_26), Ok(Frame::Batch(_))));
        assert!(parse(b"[]", Revision::V2025_03_26).is_err());
        let mixed = br#"[{"jsonrpc":"2.0","method":"m"},{"jsonrpc":"2.0","id":1,"result":{}}]"#;
        assert!(parse(mixed, Revision::V2025_03_26).unwrap_err().expected.contains("or one of responses"));
    }
}
