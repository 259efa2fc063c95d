//! Checks that any server delivers what it lists: its resources, its prompts and its tools' schemas.

use serde_json::{Value, json};

use super::failure::Failure;
use super::session::{LIMITS, Session};
use super::step::Check;
use super::{capabilities, input, pattern, shapes, tool_schema};
use crate::verdict::Clause;

/// How many resources, and how many prompts, are tried.
const SAMPLE_SIZE: usize = 5;
/// No further page of a list is read once there are this many items to choose from.
pub const ENOUGH_ITEMS: usize = 100;
const MISSING_CLIENT_CAPABILITY: i32 = -32021;

/// Why a check that passed could not try all that it is for.
pub type Untested = Option<String>;

pub fn check(session: &mut Session, check: Check, untested: &mut Untested) -> Result<(), Failure> {
    match check {
        Check::ReadResources => read_resources(session, untested),
        Check::GetPrompts => get_prompts(session, untested),
        Check::SchemaRefs => each_schema(session, &["inputSchema", "outputSchema"], tool_schema::refs),
        Check::SchemasInAnyDialect => each_schema(session, &["inputSchema", "outputSchema"], tool_schema::any_dialect),
        Check::HeaderMarks => each_schema(session, &["inputSchema"], tool_schema::header_marks),
        Check::Complete => capabilities::complete(session, untested),
        Check::Subscribe => capabilities::subscribe(session, untested),
        Check::Listen => capabilities::listen(session),
    }
}

fn each_schema(session: &mut Session, fields: &[&str], check: fn(&Value) -> Result<(), String>) -> Result<(), Failure> {
    for tool in session.list_tools()? {
        for (field, schema) in fields.iter().filter_map(|field| Some((field, tool.get(field)?))) {
            let fault = |expected| session.fault(format!("in the {field} of {}, {expected}", tool["name"]));
            check(schema).map_err(|expected| fault(expected).received(schema))?;
        }
    }
    Ok(())
}

fn read_resources(session: &mut Session, untested: &mut Untested) -> Result<(), Failure> {
    let resources = session.list("resources", ENOUGH_ITEMS)?;
    // The specification has a client fetch an https resource by itself.
    let uris =
        resources.iter().filter_map(|resource| resource["uri"].as_str()).filter(|uri| !uri.starts_with("https:"));
    *untested = Some("the server lists no resource to read".into());
    for uri in uris.take(SAMPLE_SIZE) {
        let Some(reply) = final_reply(session, "resources/read", &json!({"uri": uri}), untested)? else { break };
        let result = result_of(session, &reply)?;
        session.require("server/resources#reading-resources", shapes::read_resource(result))?;
        if session.revision.is_modern() {
            session.require("server/utilities/caching#cacheable-results", shapes::cacheable(result))?;
        }
    }
    Ok(())
}

fn get_prompts(session: &mut Session, untested: &mut Untested) -> Result<(), Failure> {
    let mut prompts = session.list("prompts", ENOUGH_ITEMS)?;
    prompts.retain(|prompt| prompt["arguments"].as_array().into_iter().flatten().all(|it| it["required"] != true));
    *untested = Some("the server lists no prompt without a required argument".into());
    for prompt in prompts.iter().take(SAMPLE_SIZE) {
        let params = json!({"name": prompt["name"], "arguments": {}});
        let Some(reply) = final_reply(session, "prompts/get", &params, untested)? else { break };
        let result = result_of(session, &reply)?;
        session.require("server/prompts#getting-a-prompt", shapes::get_prompt(result, session.revision))?;
    }
    Ok(())
}

/// The last reply to a request that may ask for input. It is `None`, with the reason in `untested`,
/// if a correct server could have left the harness with nothing to judge.
pub fn final_reply(
    session: &mut Session,
    method: &str,
    params: &Value,
    untested: &mut Untested,
) -> Result<Option<Value>, Failure> {
    let reason = match input::request_with_retries(session, method, params) {
        Err(failure) if failure.finding.clause == Clause::rule(LIMITS) => "gave more than the harness reads",
        Ok(reply) if session.revision.is_modern() && reply["error"]["code"] == MISSING_CLIENT_CAPABILITY => {
            "needs a capability that the client did not declare"
        }
        reply => {
            *untested = None;
            return reply.map(Some);
        }
    };
    *untested = Some(format!("{method} {reason}"));
    Ok(None)
}

/// The result in a reply that must have one.
pub fn result_of<'a>(session: &Session, reply: &'a Value) -> Result<&'a Value, Failure> {
    let result = reply.get("result").ok_or_else(|| session.fault("a result"))?;
    if session.revision.is_modern() {
        let is_complete = pattern::check(&json!("complete"), result.get("resultType"), "/result/resultType");
        session.require("basic#result-responses", is_complete)?;
    }
    Ok(result)
}
