use serde_json::{Value, json};

use crate::support::*;

#[test]
fn an_integer_may_have_a_zero_fraction_and_nothing_else() {
    let mut client = Client::new();
    assert_eq!(client.call("start_timer", json!({"min_seconds": 1800.0}))["min_seconds"], 1800);
    assert_eq!(client.call("start_timer", json!({"min_seconds": 9007199254740991_u64}))["minimum_met"], false);
    for bad in [json!(0.5), json!("1800"), json!(true), json!(0), json!(-1), json!(9007199254740992_u64), json!(1e300)]
    {
        client.refuses("start_timer", json!({"min_seconds": bad}), &["min_seconds", "from 1 to 9007199254740991"]);
    }
}

#[test]
fn null_and_empty_count_as_absent_but_an_empty_zone_is_missing() {
    let mut client = Client::new();
    let plain = client.call("get_time_ago", Value::Null);
    assert_eq!(client.call("get_time_ago", json!({"timezone": null, "days_ago": "", "hours_ago": null})), plain);
    for (tool, arguments, name) in [
        ("check_timer", json!({}), "timer_id"),
        ("check_timer", json!({"timer_id": ""}), "timer_id"),
        ("convert_time", json!({"time": null}), "time"),
        ("get_current_time", json!({"timezone": ""}), "timezone"),
        ("get_current_time", json!({"time_zone": ""}), "time_zone"),
        ("start_timer", json!({"until": ""}), "min_seconds"),
    ] {
        assert_eq!(client.try_call(tool, arguments), Err(format!("Missing required argument: {name}")));
    }
}

#[test]
fn an_unknown_argument_lists_the_known_ones() {
    let mut client = Client::new();
    client.refuses("get_current_time", json!({"tz": "Asia/Tokyo"}), &["tz", "timezone, time_zone"]);
    assert_eq!(client.call("list_timers", json!({"wait_for_previous": true}))["total"], 0);
}

#[test]
fn limits_are_exact() {
    let mut client = Client::new();
    assert_eq!(
        client.call("start_timer", json!({"min_seconds": 1, "label": "⏰".repeat(200)}))["label"],
        "⏰".repeat(200)
    );
    client.refuses("start_timer", json!({"min_seconds": 1, "label": "x".repeat(201)}), &["label", "200"]);
    let with = |holidays: Value| json!({"business_days": 1, "holidays": holidays});
    assert_eq!(client.call("calculate_time", with(json!(vec!["2026-12-28"; 1000])))["day_of_week"], "Tuesday");
    for bad in [json!(vec!["2026-12-28"; 1001]), json!([5]), json!("2026-12-28")] {
        client.refuses("calculate_time", with(bad), &["holidays", "1000 strings"]);
    }
}

#[test]
fn an_error_echoes_at_most_200_characters() {
    let long = "§".repeat(5000);
    for (tool, arguments) in [
        ("get_current_time", json!({"timezone": long})),
        ("get_current_time", json!({&long: 1})),
        ("get_time_ago", json!({"days_ago": long})),
        ("check_timer", json!({"timer_id": long})),
        ("calculate_time", json!({"add": long})),
    ] {
        let echoed = Client::new().try_call(tool, arguments).unwrap_err().matches('§').count();
        assert!((1..=200).contains(&echoed), "{tool}: {echoed}");
    }
}

#[test]
fn half_a_surrogate_pair_is_an_error_for_its_argument() {
    let params = r#"{"name":"calculate_time","arguments":{"add":"\ud83d"}}"#;
    let reply = Client::legacy("2025-11-25")
        .send(format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#));
    assert!(reply.contains("Error executing tool calculate_time: Invalid add"), "{reply}");
}
