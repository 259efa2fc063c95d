//! The modern way of asking for input: a result of `input_required`, after which the client sends its request again.

use std::thread;
use std::time::Duration;

use serde_json::{Map, Value, json};

use super::{answer, check_declared, check_form, check_round};
use crate::meta;
use crate::server::failure::Failure;
use crate::server::pattern;
use crate::server::session::Session;

pub const SERVER_RULES: &str = "basic/patterns/mrtr#server-requirements-basic-workflow";
/// The pause before a retry that brings no input, since the server may be waiting for work of its own.
const POLLING_PAUSE: Duration = Duration::from_millis(100);

/// Sends a request, retries it for as long as the server asks for input, and returns the last reply.
pub fn request_with_retries(session: &mut Session, method: &str, params: &Value) -> Result<Value, Failure> {
    let (mut input, mut round) = (Map::new(), 0);
    loop {
        round += 1;
        let mut params = session.params(Some(params.clone()), None).unwrap_or_default();
        input.into_iter().for_each(|(name, value)| params[name] = value);
        if session.answers_input {
            params["_meta"]["progressToken"] = format!("round-{round}").into();
            if session.revision.is_modern() {
                params["_meta"][meta::LOG_LEVEL] = "debug".into();
            }
        }
        let reply = session.request(method, Some(params), None)?;
        if !session.revision.is_modern() || reply["result"]["resultType"] != "input_required" {
            return Ok(reply);
        }
        check_round(round).map_err(|finding| session.fault_under(finding.clause, finding.expected))?;
        input = input_for(session, &reply["result"], round)?;
        if !input.contains_key("inputResponses") {
            thread::sleep(POLLING_PAUSE);
        }
    }
}

/// Checks an `input_required` result, and returns what the retry must add to the request's params.
fn input_for(session: &Session, result: &Value, round: usize) -> Result<Map<String, Value>, Failure> {
    session.require(SERVER_RULES, check_members(result))?;
    let mut responses = Map::new();
    for (key, request) in result["inputRequests"].as_object().into_iter().flatten() {
        check_declared(request, &session.client_capabilities(), session.revision)
            .map_err(|finding| session.fault_under(finding.clause, finding.expected))?;
        session.require(SERVER_RULES, check_form(request, &format!("/result/inputRequests/{key}")))?;
        responses.insert(key.clone(), answer(request, round));
    }
    let responses = (!responses.is_empty()).then(|| ("inputResponses".to_owned(), responses.into()));
    let state = result.get("requestState").map(|state| ("requestState".to_owned(), state.clone()));
    Ok(responses.into_iter().chain(state).collect())
}

fn check_members(result: &Value) -> Result<(), String> {
    if result["inputRequests"].is_null() && result["requestState"].is_null() {
        return Err("inputRequests or requestState in a result of input_required".into());
    }
    let types = json!({"inputRequests": {"type": "object"}, "requestState": {"type": "string"}});
    pattern::check(&json!({"$is": {"properties": types}}), Some(result), "/result")
}
