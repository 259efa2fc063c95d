//! For the harness's tests: a correct server of both eras that uses what timekeeper-mcp does not.
//!
//! It declares logging, completions, subscriptions and changing lists. Its tools:
//! - `ask` asks for a form, a sample and the roots, and fails unless each answer is well formed.
//! - `work` reports progress, logs, and announces a change of the tool list.
//! - `poll` gives `input_required` with only a state, twice.
//! - `insist` asks for a form until it is declined.
//! - `hidden` is listed only for a client that declares elicitation.

use std::io;

use serde_json::{Value, json};

const META: &str = "io.modelcontextprotocol";

fn main() {
    let mut server = Talker::default();
    while let Some(request) = read() {
        if let Some(reply) = server.reply(&request).filter(|_| !request["id"].is_null()) {
            send(match reply {
                Ok(result) => json!({"id": request["id"], "result": result}),
                Err(code) => json!({"id": request["id"], "error": {"code": code, "message": "Refused"}}),
            });
        }
    }
}

fn read() -> Option<Value> {
    serde_json::from_str(&io::stdin().lines().next()?.ok()?).ok()
}

fn send(mut message: Value) {
    message["jsonrpc"] = json!("2.0");
    println!("{message}");
}

fn notify(method: &str, params: Value) {
    send(json!({"method": format!("notifications/{method}"), "params": params}));
}

fn text(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

#[derive(Default)]
struct Talker {
    is_modern: bool,
    client_capabilities: Value,
    subscription: Option<Value>,
}

impl Talker {
    /// A result, an error code, or `None` for no reply.
    fn reply(&mut self, request: &Value) -> Option<Result<Value, i64>> {
        let params = &request["params"];
        if let Some(capabilities) = params["_meta"].get(format!("{META}/clientCapabilities")) {
            (self.is_modern, self.client_capabilities) = (true, capabilities.clone());
        }
        let capabilities = json!({
            "logging": {}, "completions": {}, "prompts": {}, "tools": {"listChanged": true}, "resources": {"subscribe": true},
        });
        let mut result = match request["method"].as_str()? {
            "initialize" => {
                self.client_capabilities = params["capabilities"].clone();
                let info = json!({"name": "talker", "version": "1"});
                json!({"protocolVersion": params["protocolVersion"], "capabilities": capabilities, "serverInfo": info})
            }
            "server/discover" => json!({"supportedVersions": ["2026-07-28"], "capabilities": capabilities}),
            "ping" | "logging/setLevel" | "resources/subscribe" | "resources/unsubscribe" => json!({}),
            "tools/list" => {
                let hidden = self.client_capabilities.get("elicitation").map(|_| "hidden");
                let names = ["ask", "work", "poll", "insist"].into_iter().chain(hidden);
                json!({"tools": names.map(|name| json!({"name": name, "inputSchema": {"type": "object"}})).collect::<Value>()})
            }
            "prompts/list" => {
                json!({"prompts": [{"name": "greet", "arguments": [{"name": "whom", "required": true}]}]})
            }
            "resources/list" => json!({"resources": [{"name": "motto", "uri": "talker://motto"}]}),
            "completion/complete" if params["argument"]["name"] == "whom" => json!({"completion": {"values": ["you"]}}),
            "subscriptions/listen" => {
                let meta = json!({format!("{META}/subscriptionId"): request["id"]});
                notify("subscriptions/acknowledged", json!({"_meta": meta, "notifications": params["notifications"]}));
                self.subscription = Some(meta);
                return None;
            }
            "tools/call" => match self.call(params) {
                Ok(result) => result,
                Err(code) => return Some(Err(code)),
            },
            _ => return Some(Err(-32601)),
        };
        if self.is_modern && result["resultType"].is_null() {
            result["resultType"] = json!("complete");
        }
        Some(Ok(result))
    }

    fn call(&self, params: &Value) -> Result<Value, i64> {
        let field = json!({"type": "integer", "minimum": 18});
        let schema = json!({"type": "object", "properties": {"age": field}});
        let form = json!({"method": "elicitation/create", "params": {"message": "Age?", "requestedSchema": schema}});
        match params["name"].as_str().unwrap_or_default() {
            "ask" => {
                let sample = json!({"method": "sampling/createMessage", "params": {"messages": [], "maxTokens": 9}});
                self.ask(
                    params,
                    json!({"form": form, "sample": sample, "roots": {"method": "roots/list"}}),
                    |answers| {
                        answers["form"]["content"]["age"] == 18
                            && answers["sample"]["content"]["text"].is_string()
                            && answers["roots"]["roots"].is_array()
                    },
                )
            }
            "insist" => self.ask(params, json!({"form": form}), |answers| answers["form"]["action"] == "decline"),
            "poll" if self.is_modern && params["requestState"] != "xx" => {
                let state = format!("{}x", params["requestState"].as_str().unwrap_or_default());
                Ok(json!({"resultType": "input_required", "requestState": state}))
            }
            "work" => {
                self.work(&params["_meta"]);
                Ok(text("done"))
            }
            _ => Ok(text("done")),
        }
    }

    /// Asks, in the era's own way, until the answers are good.
    fn ask(&self, params: &Value, requests: Value, are_good: fn(&Value) -> bool) -> Result<Value, i64> {
        if self.client_capabilities["elicitation"].is_null() {
            return Err(if self.is_modern { -32021 } else { -32600 });
        }
        let mut answers = if params["requestState"] == "asked" { params["inputResponses"].clone() } else { json!({}) };
        while !are_good(&answers) {
            if self.is_modern {
                return Ok(json!({"resultType": "input_required", "inputRequests": requests, "requestState": "asked"}));
            }
            for (key, request) in requests.as_object().into_iter().flatten() {
                let mut request = request.clone();
                request["id"] = json!(key);
                send(request);
                answers[key] = read().and_then(|response| response.get("result").cloned()).ok_or(-32603)?;
            }
        }
        Ok(text("answered"))
    }

    fn work(&self, meta: &Value) {
        for (token, step) in meta.get("progressToken").into_iter().flat_map(|token| [(token, 0.0), (token, 0.5)]) {
            notify("progress", json!({"progressToken": token, "progress": step}));
        }
        if !self.is_modern || meta.get(format!("{META}/logLevel")).is_some() {
            notify("message", json!({"level": "emergency", "data": "Working"}));
        }
        match &self.subscription {
            Some(meta) => notify("tools/list_changed", json!({"_meta": meta})),
            None if !self.is_modern => notify("tools/list_changed", json!({})),
            None => {}
        }
    }
}
