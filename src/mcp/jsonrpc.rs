//! The JSON-RPC envelope: what a line is, and how a response is written.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use crate::{
    json::{self, JsonObject, Payload, RequestId},
    schema::common::{ErrorResponse, JsonRpcVersion, Notification, Request, ResultResponse, RpcError},
    text::excerpt,
};

const MAX_DEPTH: usize = 128;

impl RpcError {
    pub fn new(code: i64, message: impl Into<String>) -> RpcError {
        RpcError { code, message: message.into(), data: None }
    }

    fn parse(cause: impl std::fmt::Display) -> RpcError {
        RpcError::new(-32700, format!("Parse error: {cause}"))
    }

    pub fn invalid_request(cause: &str) -> RpcError {
        RpcError::new(-32600, format!("Invalid request: {cause}"))
    }

    pub fn method_not_found(method: &str) -> RpcError {
        RpcError::new(-32601, format!("Method not found: {}", excerpt(method)))
    }

    pub fn invalid_params(message: impl Into<String>) -> RpcError {
        RpcError::new(-32602, message)
    }
}

pub enum Message<'a> {
    Request(Request),
    Batch(Vec<&'a RawValue>),
    /// A notification, a response or a blank line: nothing is owed.
    Ignored,
    Refused(Option<RequestId>, RpcError),
}

impl<'a> Message<'a> {
    pub fn from_line(line: &'a [u8]) -> Message<'a> {
        if json::nests_past(line, MAX_DEPTH) {
            return Message::Refused(None, RpcError::parse(format_args!("nested more than {MAX_DEPTH} levels deep")));
        }
        let text = match str::from_utf8(line) {
            Ok(text) => text.trim_start_matches('\u{feff}').trim_ascii(),
            Err(error) => return Message::Refused(None, RpcError::parse(error)),
        };
        match text.as_bytes().first() {
            None => Message::Ignored,
            Some(b'[') => serde_json::from_str(text)
                .map_or_else(|error| Message::Refused(None, RpcError::parse(error)), Message::Batch),
            Some(_) => Message::single(text),
        }
    }

    /// One message, alone on its line or inside a batch.
    pub fn single(text: &str) -> Message<'static> {
        // serde would also read a struct from an array.
        let request = text.starts_with('{').then(|| serde_json::from_str(text).ok()).flatten();
        request.map_or_else(|| Message::classify(text), Message::Request)
    }

    /// Takes a second, slower look at what is no plain request.
    fn classify(text: &str) -> Message<'static> {
        let Ok(mut members) = serde_json::from_str::<JsonObject>(text) else {
            let error = match serde_json::from_str::<&RawValue>(text) {
                Ok(_) => RpcError::invalid_request("a message is a JSON object"),
                Err(error) => RpcError::parse(error),
            };
            return Message::Refused(None, error);
        };
        let has = |name| members.contains_key(name);
        let is_response = !has("method") && (has("result") || has("error"));
        if is_response || (!has("id") && json::decode::<Notification>(&members).is_ok()) {
            return Message::Ignored;
        }
        let id = members.get("id").and_then(|id| RequestId::deserialize(&**id).ok());
        let params = members.remove("params");
        match (json::decode::<Request>(&members), object(params.as_deref(), "params")) {
            (Ok(request), Ok(params)) => Message::Request(Request { params, ..request }),
            (Ok(_), Err(error)) => Message::Refused(id, error),
            (Err(cause), _) => Message::Refused(id, RpcError::invalid_request(&cause)),
        }
    }
}

/// A member that must be an object, unless it is absent or null.
pub fn object(member: Option<&RawValue>, name: &str) -> Result<Option<JsonObject>, RpcError> {
    let object = member.map_or(Ok(None), Option::deserialize);
    object.map_err(|_| RpcError::invalid_params(format!("Invalid params: {name} must be an object")))
}

pub fn params<T: DeserializeOwned>(object: &JsonObject) -> Result<T, RpcError> {
    json::decode(object).map_err(|cause| RpcError::invalid_params(format!("Invalid params: {cause}")))
}

pub fn write_result(out: &mut Vec<u8>, id: RequestId, result: Payload) {
    json::append(out, &ResultResponse { id, jsonrpc: JsonRpcVersion::X20, result });
}

pub fn write_error(out: &mut Vec<u8>, id: Option<RequestId>, error: RpcError) {
    json::append(out, &ErrorResponse { id, jsonrpc: JsonRpcVersion::X20, error });
}
