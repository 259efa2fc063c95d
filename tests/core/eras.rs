use serde_json::{Value, json};
use timekeeper_mcp::{
    mcp::{era::Protocol, server::Server},
    tools::Toolbox,
};

use crate::support::*;

const SERVED: i64 = 0;

/// Plays requests on one connection, and compares each outcome. A `+` before a method adds modern `_meta`.
#[track_caller]
fn play(protocol: Protocol, steps: &[(&str, i64)]) {
    let mut client = Client { server: Server::new(protocol, Toolbox::default()), now: christmas() };
    for &(step, code) in steps {
        let method = step.trim_start_matches('+');
        let mut params = match method {
            "initialize" => handshake("2025-11-25"),
            _ => json!({"name": "no_such_name", "uri": "file:///none"}),
        };
        if step != method {
            params["_meta"] = modern_meta();
        }
        let reply = client.request(method, params);
        assert_eq!(reply["error"]["code"].as_i64().unwrap_or(SERVED), code, "{step}: {reply}");
    }
}

#[test]
fn the_first_served_request_picks_the_era() {
    play(Protocol::Both, &[("initialize", SERVED), ("+tools/list", -32600), ("tools/list", SERVED)]);
    play(Protocol::Both, &[("+tools/list", SERVED), ("initialize", -32022), ("tools/list", -32602)]);
}

#[test]
fn a_refused_request_picks_nothing() {
    play(
        Protocol::Both,
        &[("+nothing", -32601), ("+tools/call", -32602), ("tools/list", -32602), ("initialize", SERVED)],
    );
    let mut client = Client::new();
    assert_eq!(client.request("initialize", json!({"protocolVersion": "2025-11-25"}))["error"]["code"], -32602);
    assert_eq!(client.tools().len(), 14);
}

#[test]
fn a_host_may_fall_back_after_discovery_alone() {
    let discover = ("+server/discover", SERVED);
    play(Protocol::Both, &[discover, discover, ("initialize", SERVED), ("+server/discover", -32600)]);
    play(Protocol::Both, &[discover, ("+prompts/list", SERVED), discover, ("initialize", -32022)]);
}

#[test]
fn ping_is_legacy_and_picks_no_era() {
    play(Protocol::Both, &[("ping", SERVED), ("+ping", -32601), ("+server/discover", SERVED), ("ping", -32601)]);
    play(Protocol::Both, &[("initialize", SERVED), ("ping", SERVED), ("+ping", -32601)]);
    assert_eq!(Client::new().request("ping", Value::Null)["result"], json!({}));
}

#[test]
fn other_meta_does_not_make_a_request_modern() {
    let params = json!({"name": "list_timers", "_meta": {"progressToken": 1}});
    assert_eq!(Client::legacy("2025-11-25").request("tools/call", params)["result"]["structuredContent"]["total"], 0);
}

#[test]
fn a_second_initialize_is_refused() {
    play(Protocol::Both, &[("initialize", SERVED), ("initialize", -32600), ("tools/list", SERVED)]);
}

#[test]
fn one_era_can_be_chosen() {
    let probes = [("+server/discover", -32601), ("server/discover", -32601), ("+tools/list", -32602)];
    play(
        Protocol::Legacy,
        &[&probes[..], &[("initialize", SERVED), ("+tools/list", SERVED), ("+ping", SERVED)]].concat(),
    );
    play(
        Protocol::Modern,
        &[("ping", -32601), ("initialize", -32022), ("+server/discover", SERVED), ("initialize", -32022)],
    );
}

#[test]
fn what_is_not_there_has_each_era_s_code() {
    let legacy = [("prompts/get", -32602), ("resources/read", -32002), ("logging/setLevel", -32601)];
    play(Protocol::Both, &[&[("initialize", SERVED)], &legacy[..]].concat());
    play(Protocol::Both, &[("+prompts/get", -32602), ("+resources/read", -32602), ("+subscriptions/listen", -32601)]);
    let reply = Client::legacy("2025-11-25").request("tools/call", json!({"name": "sundial"}));
    assert_eq!(reply["error"], json!({"code": -32602, "message": "Unknown tool: sundial"}));
}

#[test]
fn an_unknown_legacy_revision_gets_the_newest() {
    for asked in ["1999-01-01", "2026-07-28", ""] {
        assert_eq!(Client::new().request("initialize", handshake(asked))["result"]["protocolVersion"], "2025-11-25");
    }
}

#[test]
fn an_unsupported_modern_revision_names_the_supported_one() {
    let meta = json!({"_meta": {"io.modelcontextprotocol/protocolVersion": "2025-11-25"}});
    let data = json!({"supported": ["2026-07-28"], "requested": "2025-11-25"});
    let mut client = Client::new();
    assert_fields(&client.request("tools/list", meta)["error"], json!({"code": -32022, "data": data}));
    client.tools();
    assert_fields(&client.request("initialize", handshake("2025-11-25"))["error"], json!({"data": data}));
}

#[test]
fn modern_meta_needs_capabilities_and_takes_anything_more() {
    let code = |change: Value| {
        let mut meta = modern_meta();
        meta.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        meta.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        Client::new().request("tools/list", json!({"_meta": meta}))["error"]["code"].as_i64()
    };
    assert_eq!(code(json!({"io.modelcontextprotocol/clientCapabilities": null})), Some(-32602));
    assert_eq!(code(json!({"io.modelcontextprotocol/clientCapabilities": []})), Some(-32602));
    assert_eq!(code(json!({"io.modelcontextprotocol/protocolVersion": 5})), Some(-32602));
    assert_eq!(
        code(json!({"io.modelcontextprotocol/clientCapabilities": {"experimental": {"x": 0.5}}, "y": []})),
        None
    );
}

#[test]
fn a_request_outside_any_era_is_told_what_would_work() {
    let advice = |protocol| {
        let mut client = Client { server: Server::new(protocol, Toolbox::default()), now: christmas() };
        let message = client.request("tools/list", json!({}))["error"]["message"].to_string();
        (message.contains("initialize"), message.contains("_meta"))
    };
    let advised = [Protocol::Both, Protocol::Legacy, Protocol::Modern].map(advice);
    assert_eq!(advised, [(true, true), (true, false), (false, true)]);
}

#[test]
fn lists_are_single_pages_and_modern_ones_can_be_cached() {
    for (method, key) in [
        ("prompts/list", "prompts"),
        ("resources/list", "resources"),
        ("resources/templates/list", "resourceTemplates"),
    ] {
        let mut legacy = Client::legacy("2025-11-25");
        assert_eq!(legacy.request(method, json!({"cursor": null}))["result"], json!({key: []}));
        assert_eq!(legacy.request(method, json!({"cursor": ""}))["error"]["code"], -32602);
        let modern = Client::new().result(method, json!({}));
        assert_fields(&modern, json!({key: [], "resultType": "complete", "cacheScope": "private"}));
        assert!(modern["ttlMs"].is_u64());
        assert_eq!(modern["_meta"]["io.modelcontextprotocol/serverInfo"]["name"], "timekeeper-mcp");
    }
}

#[test]
fn both_welcomes_declare_the_same() {
    let legacy = Client::new().request("initialize", handshake("2025-11-25"))["result"].take();
    assert_eq!(legacy["capabilities"], json!({"tools": {}, "prompts": {}, "resources": {}}));
    let same = json!({"capabilities": legacy["capabilities"], "instructions": legacy["instructions"]});
    let modern = Client::new().result("server/discover", json!({}));
    assert_fields(&modern, same);
    assert_eq!(modern["supportedVersions"], json!(["2026-07-28"]));
}

#[test]
fn an_older_revision_gets_only_its_own_fields() {
    let keys = |object: &Value| {
        let mut keys: Vec<_> = object.as_object().unwrap().keys().cloned().collect();
        keys.sort();
        keys.join(" ")
    };
    for (revision, tool_fields, result_fields) in [
        ("2024-11-05", "description inputSchema name", "content"),
        ("2025-03-26", "annotations description inputSchema name", "content"),
        (
            "2025-06-18",
            "_meta annotations description inputSchema name outputSchema title",
            "content structuredContent",
        ),
    ] {
        let mut client = Client::legacy(revision);
        assert_eq!(keys(&client.request("tools/list", json!({}))["result"]["tools"][0]), tool_fields);
        assert_eq!(keys(&client.request("tools/call", json!({"name": "get_current_time"}))["result"]), result_fields);
        assert_eq!(keys(&client.request("tools/call", json!({"name": "check_timer"}))["result"]), "content isError");
    }
}

#[test]
fn ill_typed_parameters_are_named() {
    for (method, params, culprit) in [
        ("tools/call", json!({}), "name"),
        ("tools/call", json!({"name": 5}), "name"),
        ("tools/call", json!({"name": "list_timers", "arguments": []}), "arguments"),
        ("tools/call", json!(["list_timers"]), "params"),
        ("tools/list", json!({"_meta": 5}), "_meta"),
        ("resources/read", json!({}), "uri"),
    ] {
        let error = Client::legacy("2025-11-25").request(method, params)["error"].take();
        assert!(error["code"] == -32602 && error["message"].to_string().contains(culprit), "{error}");
    }
}
