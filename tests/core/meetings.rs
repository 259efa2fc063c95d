//! Now is Friday 2026-12-25, 17:00 UTC. `checks/periods.py` compares many more with a walk in Python.

use serde_json::{Value, json};

use crate::support::*;

/// Each window's start in UTC without the year, and its minutes.
fn windows(answer: &Value) -> Vec<(&str, i64)> {
    let windows = answer["windows"].as_array().unwrap().iter();
    windows.map(|window| (&window["start"].as_str().unwrap()[5..16], window["minutes"].as_i64().unwrap())).collect()
}

#[test]
fn a_window_is_shown_on_each_persons_clock() {
    let people = json!(["Europe/London", "Asia/Kolkata 11:00-20:00"]);
    let answer = Client::new().call("meeting_times", json!({"people": people, "period": "2027-01-04"}));
    let local = json!([
        {"timezone": "Europe/London", "start": "2027-01-04T09:00:00+00:00", "end": "2027-01-04T14:30:00+00:00"},
        {"timezone": "Asia/Kolkata", "start": "2027-01-04T14:30:00+05:30", "end": "2027-01-04T20:00:00+05:30"},
    ]);
    let window = json!({
        "start": "2027-01-04T09:00:00+00:00", "end": "2027-01-04T14:30:00+00:00", "day_of_week": "Monday", "minutes": 330, "local": local,
    });
    assert_eq!(answer, json!({"timezone": "UTC", "windows": [window]}));
}

#[test]
fn a_country_takes_its_weekend_and_its_holidays_out_of_the_next_seven_days() {
    let answer =
        Client::new().call("meeting_times", json!({"people": ["Europe/London GB-ENG", "Asia/Riyadh 08:00-16:00 SA"]}));
    assert_eq!(windows(&answer), [("12-29T09:00", 240), ("12-30T09:00", 240), ("12-31T09:00", 240)]);
    assert!(answer["note"].as_str().unwrap().contains("2026-12-28 is a holiday in GB-ENG"));
}

#[test]
fn hours_are_read_as_people_write_them() {
    for (person, expected) in [
        ("UTC 9am-5pm", &[("01-04T09:00", 480)][..]),
        ("UTC, 9 AM - 5 PM, US", &[("01-04T09:00", 480)]),
        ("UTC 9-17", &[("01-04T09:00", 480)]),
        ("UTC 9:30 to noon", &[("01-04T09:30", 150)]),
        ("UTC 00:00-24:00", &[("01-04T00:00", 1440)]),
        // A shift belongs to the day on which it starts, so Sunday night has none.
        ("UTC 22:00-06:00", &[("01-04T22:00", 120)]),
    ] {
        let answer = Client::new().call("meeting_times", json!({"people": [person], "period": "2027-01-04"}));
        assert_eq!(windows(&answer), expected, "{person}");
    }
    let armenian =
        Client::new().call("meeting_times", json!({"people": ["UTC 09:00-17:00 AM"], "period": "2027-01-06"}));
    assert!(windows(&armenian).is_empty() && armenian["note"].to_string().contains("holiday in AM"));
}

#[test]
fn with_no_window_the_note_gives_the_nearest_miss() {
    let answer = Client::new().call("meeting_times", json!({"people": ["America/Los_Angeles", "Asia/Kolkata"]}));
    assert!(windows(&answer).is_empty());
    for part in ["2026-12-28T17:00:00-08:00", "2h 30m later", "2026-12-29T09:00:00+05:30"] {
        assert!(answer["note"].as_str().unwrap().contains(part), "{answer}");
    }
}

#[test]
fn wrong_people_and_long_periods_are_explained() {
    let mut client = Client::new();
    for (people, cause) in [
        (json!([]), "Missing required argument: people"),
        (json!(["London"]), "Europe/London"),
        (json!(["UTC 9-5"]), "may end at 17:00"),
        (json!(["UTC 09:00"]), "09:00-17:00"),
        (json!(["UTC 09:00-25:00"]), "no clock shows"),
        (json!(["UTC 09:00-09:00"]), "00:00-24:00"),
        (json!(["UTC 09:00-17:00 United Kingdom"]), "likely GB"),
        (json!(["x".repeat(201)]), "at most 200"),
        (json!(vec!["UTC"; 21]), "at most 20"),
    ] {
        client.refuses("meeting_times", json!({"people": people}), &[cause]);
    }
    assert_eq!(windows(&client.call("meeting_times", json!({"people": ["UTC"], "period": "January"}))).len(), 21);
    client.refuses("meeting_times", json!({"people": ["UTC"], "period": "Jan 1 to Feb 1"}), &["period", "31 days"]);
}
