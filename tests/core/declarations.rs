use serde_json::{Value, json};
use timekeeper_mcp::{
    clock::Database,
    tools::{Selection, Toolbox},
};

use crate::support::*;

fn names(tools: &[Value]) -> Vec<&str> {
    tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect()
}

fn offering(list: &str) -> Client {
    Client::with(Toolbox { offered: list.parse().unwrap(), ..Toolbox::default() })
}

fn in_zone(name: &str) -> Client {
    Client::with(Toolbox { local_zone: Database::built_in().get(name).unwrap(), ..Toolbox::default() })
}

#[test]
fn the_tool_list_stays_small_with_the_longest_zone_name() {
    let tools = in_zone("America/Argentina/ComodRivadavia").tools();
    let shown = tools
        .iter()
        .map(|it| json!({"name": it["name"], "description": it["description"], "inputSchema": it["inputSchema"]}));
    let bytes = Value::from_iter(shown).to_string().len();
    assert!(tools.len() == 14 && bytes <= 10_000, "{bytes} bytes");
}

#[test]
fn schemas_use_nothing_that_hosts_mangle() {
    for tool in Client::new().tools() {
        let (input, whole) = (tool["inputSchema"].to_string(), tool.to_string());
        assert!(!whole.contains("$schema") && !whole.contains("$ref"), "{whole}");
        for banned in ["anyOf", "oneOf", "allOf", "exclusiveMinimum", r#""type":["#] {
            assert!(!input.contains(banned), "{input}");
        }
        assert!(jsonschema::meta::is_valid(&tool["inputSchema"]) && jsonschema::meta::is_valid(&tool["outputSchema"]));
    }
}

#[test]
fn hints_and_loading_are_as_hosts_need_them() {
    for tool in Client::new().tools() {
        let name = tool["name"].as_str().unwrap();
        let hints = json!({
            "readOnlyHint": !["start_timer", "revise_timer", "stop_timer"].contains(&name),
            "idempotentHint": name != "start_timer",
            "destructiveHint": false,
            "openWorldHint": false,
        });
        let is_loaded = ["start_timer", "check_timer", "get_current_time"].contains(&name);
        assert_fields(
            &tool,
            json!({"annotations": hints, "_meta": is_loaded.then(|| json!({"anthropic/alwaysLoad": true}))}),
        );
    }
}

#[test]
fn zone_arguments_default_to_the_local_zone() {
    for zone in ["US/Eastern", "+05:30"] {
        let mut defaults = Vec::new();
        for tool in in_zone(zone).tools() {
            let properties = tool["inputSchema"]["properties"].as_object().unwrap();
            defaults.extend(
                properties
                    .iter()
                    .filter(|(name, _)| name.contains("zone"))
                    .map(|(name, it)| (name.clone(), it["default"].clone())),
            );
        }
        assert_eq!(defaults.len(), 12);
        assert!(
            defaults.iter().all(|(name, default)| *default == json!((name != "time_zone").then_some(zone))),
            "{defaults:?}"
        );
    }
}

#[test]
fn every_example_is_accepted() {
    let mut client = Client::new();
    for tool in client.tools() {
        for (name, property) in tool["inputSchema"]["properties"].as_object().unwrap() {
            for example in property["examples"].as_array().into_iter().flatten() {
                let mut arguments = if tool["name"] == "convert_time" { json!({"time": "12:00"}) } else { json!({}) };
                arguments[name] = example.clone();
                client.call(tool["name"].as_str().unwrap(), arguments);
            }
        }
    }
}

#[test]
fn every_value_that_a_description_teaches_is_accepted() {
    let mut client = Client::new();
    let tools = client.tools();
    for (tool, argument, count) in [
        ("calculate_time", "start", 3),
        ("calculate_time", "add", 3),
        ("time_between", "start", 2),
        ("start_timer", "until", 2),
        ("date_range", "period", 7),
        ("list_holidays", "country", 3),
    ] {
        let declared = tools.iter().find(|it| it["name"] == tool).unwrap();
        let description = declared["inputSchema"]["properties"][argument]["description"].as_str().unwrap();
        let list = description.split(". ").next().unwrap().trim_end_matches('.').rsplit(": ").next().unwrap();
        let values: Vec<&str> = list.split(", ").take(count).collect();
        assert_eq!(values.len(), count, "{description}");
        values.iter().for_each(|value| _ = client.call(tool, json!({argument: value})));
    }
}

#[test]
fn tools_are_chosen_by_name_and_group() {
    let timer = ["start_timer", "check_timer", "revise_timer", "stop_timer", "list_timers"];
    assert_eq!(names(&offering("timer").tools()), timer);
    assert_eq!(names(&offering("time_between, timer,stop_timer,").tools()), [&timer[..], &["time_between"]].concat());
    let call = json!({"name": "start_timer", "_meta": modern_meta()});
    assert_eq!(offering("clock").request("tools/call", call)["error"]["message"], "Unknown tool: start_timer");
    for (list, cause) in [("timer,sundial", "'sundial'"), (" ,", "empty")] {
        assert!(list.parse::<Selection>().is_err_and(|error| error.contains(cause) && error.contains("clock")));
    }
}

#[test]
fn no_choice_of_tools_mentions_an_absent_one() {
    let tools = Client::new().tools();
    let all = names(&tools);
    for choice in 1..1 << all.len() {
        let (offered, absent): (Vec<_>, Vec<_>) = all.iter().enumerate().partition(|(at, _)| choice >> at & 1 == 1);
        let list = offered.iter().map(|(_, name)| **name).collect::<Vec<_>>().join(",");
        let instructions = Toolbox { offered: list.parse().unwrap(), ..Toolbox::default() }.instructions();
        assert!((1..2000).contains(&instructions.len()) && !instructions.contains("\n\n"), "{list}");
        assert!(!absent.iter().any(|(_, name)| instructions.contains(*name)), "{list}: {instructions}");
        let compares = list.contains("check_timer") && !list.contains("revise_timer");
        assert_eq!(instructions.contains("compare elapsed_seconds"), compares, "{list}");
    }
    for tool in &tools {
        assert_eq!(all.iter().filter(|name| tool.to_string().contains(*name)).count(), 1, "{tool}");
    }
}
