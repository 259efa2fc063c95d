//! What both eras do alike.

use super::Service;
use crate::{
    json::{JsonObject, Payload, payload},
    mcp::jsonrpc,
    schema::common::{
        CallToolParams, GetPromptParams, Implementation, ListParams, ReadResourceParams, RpcError, ServerCapabilities,
        TextContent, TextContentType,
    },
    text::excerpt,
};

pub fn server_info() -> Implementation {
    Implementation { name: env!("CARGO_PKG_NAME").into(), version: env!("CARGO_PKG_VERSION").into() }
}

pub fn capabilities() -> ServerCapabilities {
    ServerCapabilities { prompts: JsonObject::new(), resources: JsonObject::new(), tools: JsonObject::new() }
}

/// Every list fits on its first page.
pub fn first_page(params: &JsonObject, page: Payload) -> Result<Payload, RpcError> {
    match jsonrpc::params::<ListParams>(params)?.cursor {
        None => Ok(page),
        Some(_) => Err(RpcError::invalid_params("Invalid cursor: this server issues none")),
    }
}

/// The text block of a call, and its structured result unless the tool failed. The text repeats the result, since some
/// hosts show the model only one of the two.
pub fn call_tool(
    params: &JsonObject,
    service: &mut impl Service,
) -> Result<(Vec<TextContent>, Option<Payload>), RpcError> {
    let CallToolParams { name, arguments } = jsonrpc::params(params)?;
    let result = service
        .call(&name, arguments.unwrap_or_default())
        .ok_or_else(|| RpcError::invalid_params(format!("Unknown tool: {}", excerpt(&name))))?;
    let (text, structured) = match result {
        Ok(output) => (output.indented, Some(output.structured)),
        Err(error) => (error, None),
    };
    Ok((vec![TextContent { text, type_: TextContentType::Text }], structured))
}

pub fn get_prompt(params: &JsonObject) -> Result<Payload, RpcError> {
    let GetPromptParams { name } = jsonrpc::params(params)?;
    Err(RpcError::invalid_params(format!("Unknown prompt: {}", excerpt(&name))))
}

pub fn read_resource(params: &JsonObject, not_found_code: i64) -> Result<Payload, RpcError> {
    let resource: ReadResourceParams = jsonrpc::params(params)?;
    let message = format!("Resource not found: {}", excerpt(&resource.uri));
    Err(RpcError { code: not_found_code, message, data: Some(payload(&resource)) })
}
