//! Checks that any server delivers what it declares: its resources, its prompts and its tools.

use serde_json::{Value, json};

use super::failure::Failure;
use super::session::{LIMITS, Session};
use super::step::{Check, TryTool};
use super::{pattern, shapes, tool_schema};
use crate::official::validate;
use crate::revision::Revision;
use crate::verdict::Clause;

/// How many resources are read, and how many prompts are got.
const FEW: usize = 5;
/// How many listed items are enough to choose those from.
const CANDIDATES: usize = 100;
const MISSING_CLIENT_CAPABILITY: i32 = -32021;
const CALLING_TOOLS: &str = "docs/harness.md#calling-tools";

/// What the server gave no chance to check.
type Untested = Option<String>;

pub fn check(session: &mut Session, check: Check, untested: &mut Untested) -> Result<(), Failure> {
    match check {
        Check::ReadResources => read_resources(session, untested),
        Check::GetPrompts => get_prompts(session, untested),
        Check::SchemaRefs => each_schema(session, &["inputSchema", "outputSchema"], tool_schema::refs),
        Check::SchemasInAnyDialect => each_schema(session, &["inputSchema", "outputSchema"], tool_schema::any_dialect),
        Check::HeaderMarks => each_schema(session, &["inputSchema"], tool_schema::header_marks),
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
    let resources = session.list("resources", CANDIDATES)?;
    // The spec has a client fetch an https resource by itself.
    let uris =
        resources.iter().filter_map(|resource| resource["uri"].as_str()).filter(|uri| !uri.starts_with("https:"));
    *untested = Some("the server lists no resource to read".into());
    for uri in uris.take(FEW) {
        let Some(result) = final_result(session, "resources/read", json!({"uri": uri}), untested)? else { break };
        keeps(session, "server/resources#reading-resources", shapes::read_resource(&result))?;
        if session.revision.is_modern() {
            keeps(session, "server/utilities/caching#cacheable-results", shapes::cacheable(&result))?;
        }
    }
    Ok(())
}

fn get_prompts(session: &mut Session, untested: &mut Untested) -> Result<(), Failure> {
    let mut prompts = session.list("prompts", CANDIDATES)?;
    prompts.retain(|prompt| prompt["arguments"].as_array().into_iter().flatten().all(|it| it["required"] != true));
    *untested = Some("the server lists no prompt without a required argument".into());
    for prompt in prompts.iter().take(FEW) {
        let params = json!({"name": prompt["name"], "arguments": {}});
        let Some(result) = final_result(session, "prompts/get", params, untested)? else { break };
        keeps(session, "server/prompts#getting-a-prompt", shapes::get_prompt(&result, session.revision))?;
    }
    Ok(())
}

pub fn try_tool(session: &mut Session, call: &TryTool, untested: &mut Untested) -> Result<(), Failure> {
    // Its declaration may differ from era to era.
    let Some(tool) = session.list_tools()?.into_iter().find(|tool| tool["name"] == call.tool) else {
        *untested = Some("the server has no such tool in this era".into());
        return Ok(());
    };
    let params = json!({"name": call.tool, "arguments": call.arguments});
    let Some(result) = final_result(session, "tools/call", params, untested)? else { return Ok(()) };
    keeps(session, "server/tools#tool-result", shapes::call_tool(&result, session.revision))?;
    if result["isError"] == true {
        // The spec allows it, but it is also how SDKs report a tool that crashed.
        return Err(session.fault_under(Clause::advice(CALLING_TOOLS), "a result that is no tool error"));
    }

    let Some(schema) = tool.get("outputSchema").filter(|_| session.revision >= Revision::STRUCTURED) else {
        return Ok(());
    };
    let fits = match (result.get("structuredContent"), jsonschema::validator_for(schema)) {
        (None, _) => Err("structuredContent, since the tool has an outputSchema".to_owned()),
        (Some(content), Ok(validator)) => validate(&validator, content)
            .map_err(|fault| format!("structuredContent that fits the tool's outputSchema, but {fault}")),
        (Some(_), Err(error)) => {
            *untested = Some(format!("its outputSchema cannot be used: {error}"));
            Ok(())
        }
    };
    keeps(session, "server/tools#output-schema", fits)
}

/// The result of a request, or else `None`, with the reason in `untested`, if a correct server need give none here.
fn final_result(
    session: &mut Session,
    method: &str,
    params: Value,
    untested: &mut Untested,
) -> Result<Option<Value>, Failure> {
    let mut excuse = |reason: &str| {
        *untested = Some(format!("{method} {reason}"));
        Ok(None)
    };
    let mut reply = match session.request(method, Some(params), None) {
        Err(failure) if failure.finding.clause == Clause::rule(LIMITS) => {
            return excuse("gave more than the harness reads");
        }
        reply => reply?,
    };
    let is_modern = session.revision.is_modern();
    if is_modern && reply["result"]["resultType"] == "input_required" {
        return excuse("asked for input");
    }
    if is_modern && reply["error"]["code"] == MISSING_CLIENT_CAPABILITY {
        return excuse("needs a capability that the harness lacks");
    }
    let result = reply.get_mut("result").map(Value::take).ok_or_else(|| session.fault("a result"))?;
    if is_modern {
        let typed = pattern::check(&json!("complete"), result.get("resultType"), "/result/resultType");
        keeps(session, "basic#result-responses", typed)?;
    }
    *untested = None;
    Ok(Some(result))
}

/// Turns what was expected into a broken MUST of the spec's `page`.
fn keeps(session: &Session, page: &str, checked: Result<(), String>) -> Result<(), Failure> {
    checked.map_err(|expected| session.fault_under(Clause::must(session.revision, page), expected))
}
