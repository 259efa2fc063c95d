use std::time::Duration;

use serde_json::{Value, json};
use timekeeper_mcp::{
    clock::Database,
    store::{Memory, Store},
    timer::{Bounds, Timer},
    tools::Toolbox,
};

use crate::support::*;

#[test]
fn a_plain_timer_rounds_at_exact_boundaries_and_has_five_fields() {
    let mut client = Client::new();
    let id = client.start(json!({"min_seconds": 2}));
    assert!(id.len() == 36 && id == id.to_lowercase());
    let almost = SECOND - NANO * 2;
    for (step, elapsed, remaining, met) in [
        (Duration::ZERO, 0, 2, false),
        (NANO, 0, 2, false),
        (almost, 0, 2, false),
        (NANO, 1, 1, false),
        (SECOND - NANO, 1, 1, false),
        (NANO, 2, 0, true),
        (DAY, 86_402, 0, true),
    ] {
        client.wait(step);
        let status = json!({"timer_id": id, "min_seconds": 2, "elapsed_seconds": elapsed, "remaining_seconds": remaining, "minimum_met": met});
        assert_eq!(client.check(&id.to_uppercase()), status);
    }
}

#[test]
fn a_maximum_rounds_down_and_may_stand_alone() {
    let mut client = Client::new();
    let id = client.start(json!({"max_seconds": 2}));
    assert_fields(&client.check(&id), json!({"min_seconds": 0, "minimum_met": true, "max_seconds": 2}));
    for (step, left, reached) in
        [(Duration::ZERO, 2, false), (NANO, 1, false), (SECOND * 2 - NANO * 2, 0, false), (NANO, 0, true)]
    {
        client.wait(step);
        assert_fields(&client.check(&id), json!({"seconds_to_maximum": left, "maximum_reached": reached}));
    }
}

#[test]
fn deadlines_round_outward_from_the_allowed_span() {
    for (now, min, max) in [("17:00:00", 60, 120), ("17:00:00.000000001", 60, 119), ("16:59:59.999999999", 61, 120)] {
        let status = Client::new()
            .at(&format!("2026-12-25T{now}Z"))
            .call("start_timer", json!({"until": "18:01", "finish_by": "18:02", "timezone": "Europe/Paris"}));
        assert_fields(&status, json!({"min_seconds": min, "max_seconds": max}));
    }
}

#[test]
fn a_revised_deadline_adds_the_unrounded_elapsed_time() {
    let mut client = Client::new().at("2026-12-25T17:00:00.25Z");
    let id = client.start(json!({"min_seconds": 5}));
    client.wait(Duration::from_millis(10_500));
    let status = client.call("revise_timer", json!({"timer_id": id, "until": "17:01", "finish_by": "17:02"}));
    assert_fields(
        &status,
        json!({"min_seconds": 60, "max_seconds": 119, "elapsed_seconds": 10, "original_min_seconds": 5}),
    );
}

#[test]
fn a_deadline_that_has_just_passed_does_not_roll_over() {
    for (bound, moment) in [("until", "02:00"), ("finish_by", "01:59")] {
        let arguments = json!({bound: moment, "timezone": "Asia/Tokyo"});
        Client::new().refuses("start_timer", arguments, &[bound, "has passed", "2026-12-26T02:00:00+09:00"]);
    }
}

#[test]
fn bounds_must_agree_and_a_refused_revision_changes_nothing() {
    let mut client = Client::new();
    client.refuses("start_timer", json!({"min_seconds": 5, "max_seconds": 4}), &["max_seconds", "below"]);
    client.refuses("start_timer", json!({"min_seconds": 5, "until": "21:00"}), &["min_seconds or until"]);
    client.refuses("start_timer", json!({"max_seconds": 5, "finish_by": "21:00"}), &["max_seconds or finish_by"]);
    let id = client.start(json!({"min_seconds": 5, "max_seconds": 5}));
    let before = client.check(&id);
    client.refuses("revise_timer", json!({"timer_id": id, "min_seconds": 6}), &["below"]);
    client.refuses("revise_timer", json!({"timer_id": id, "max_seconds": 4}), &["below"]);
    client.refuses("revise_timer", json!({"timer_id": id}), &["Missing required argument: min_seconds"]);
    assert_eq!(client.check(&id), before);
}

#[test]
fn a_revision_keeps_the_start_the_other_bound_and_the_first_minimum() {
    let mut client = Client::new();
    let id = client.start(json!({"min_seconds": 60, "max_seconds": 600, "label": "review"}));
    client.wait(SECOND * 70);
    let mut revise = |bound: &str, seconds: u64| client.call("revise_timer", json!({"timer_id": id, bound: seconds}));
    assert_fields(&revise("max_seconds", 500), json!({"min_seconds": 60, "original_min_seconds": null}));
    assert_fields(&revise("min_seconds", 60), json!({"minimum_met": true, "original_min_seconds": null}));
    assert_fields(
        &revise("min_seconds", 100),
        json!({"remaining_seconds": 30, "minimum_met": false, "max_seconds": 500}),
    );
    assert_fields(&revise("min_seconds", 80), json!({"original_min_seconds": 60, "label": "review"}));
}

#[test]
fn a_stopped_timer_is_frozen() {
    let mut client = Client::new();
    let id = json!({"timer_id": client.start(json!({"min_seconds": 60}))});
    client.wait(SECOND * 10);
    let stopped = client.call("stop_timer", id.clone());
    assert_fields(
        &stopped,
        json!({"stopped": true, "elapsed_seconds": 10, "remaining_seconds": 50, "minimum_met": false}),
    );
    client.wait(DAY);
    assert_eq!(client.call("stop_timer", id.clone()), stopped);
    assert_eq!(client.call("check_timer", id.clone()), stopped);
    client.refuses("revise_timer", json!({"timer_id": id["timer_id"], "min_seconds": 1}), &["stopped"]);
}

#[test]
fn a_bad_id_is_never_a_met_minimum() {
    let mut client = Client::new();
    let id = client.start(json!({"min_seconds": 1}));
    for bad in ["00000000-0000-4000-8000-000000000000", "t-42", &id.replace('-', ""), &format!("../{id}")] {
        client.refuses("check_timer", json!({"timer_id": bad}), &["timer_id", "cannot be verified"]);
        client.refuses("stop_timer", json!({"timer_id": bad}), &["timer_id"]);
    }
}

#[test]
fn the_list_has_the_newest_twenty_that_run_in_either_store() {
    let folder = tempfile::tempdir().unwrap();
    for mut client in [Client::new(), Client::on_disk(folder.path())] {
        let mut ids = Vec::new();
        for _ in 0..23 {
            ids.push(client.start(json!({"min_seconds": 1})));
            client.wait(SECOND);
            // The order of starting counts, not the wall clock's.
            client.now.wall -= DAY;
        }
        client.call("stop_timer", json!({"timer_id": ids.pop()}));
        let list = client.call("list_timers", json!({}));
        let listed: Value = list["timers"].as_array().unwrap().iter().map(|timer| timer["timer_id"].clone()).collect();
        assert_eq!((listed, &list["total"]), (ids.iter().rev().take(20).cloned().collect(), &json!(22)));
    }
}

#[test]
fn a_frozen_clock_sets_deadlines_but_not_timers() {
    let (frozen, local_zone) = ("2000-01-01T00:00:00Z".parse().ok(), Database::built_in().get("Asia/Seoul").unwrap());
    let mut client = Client::with(Toolbox { frozen, local_zone, ..Toolbox::default() });
    client.start(json!({"until": "09:01"}));
    client.wait(SECOND * 60);
    let expected = json!({"min_seconds": 60, "minimum_met": true, "started_at": "2026-12-26T02:00:00+09:00"});
    assert_fields(&client.call("list_timers", json!({}))["timers"][0], expected);
    assert_eq!(client.call("get_current_time", json!({}))["datetime"], "2000-01-01T09:00:00+09:00");
}

#[test]
fn memory_holds_100_000_timers() {
    let mut timers = Memory::default();
    let timer = Timer::start(Bounds::default(), None, christmas()).unwrap();
    (1..100_000).for_each(|_| timers.insert(timer.clone()).unwrap());
    let mut client = Client::with(Toolbox { timers: Box::new(timers), ..Toolbox::default() });
    let last = client.start(json!({"min_seconds": 1}));
    client.refuses("start_timer", json!({"min_seconds": 1}), &["100000"]);
    assert_eq!(client.check(&last)["minimum_met"], false);
}
