//! Dates without a year. Now is Friday 2026-12-25, 17:00 UTC.

use serde_json::{Value, json};

use crate::{moments::offered, support::*};

fn date(answer: &Value, field: &str) -> String {
    answer[field].as_str().unwrap()[..10].into()
}

#[test]
fn a_date_within_90_days_is_taken_and_noted() {
    let mut client = Client::new();
    for (text, expected) in [
        ("Jan 5", "2027-01-05"),
        ("Dec 20 03:00:00", "2026-12-20"),
        ("March 25", "2027-03-25"),
        ("Sep 26", "2026-09-26"),
        ("first monday of february", "2027-02-01"),
        ("halloween", "2026-10-31"),
        ("90 days from Jan 15", "2027-04-15"),
        ("next June 5", "2027-06-05"),
        ("last Jan 5", "2026-01-05"),
        ("next christmas", "2027-12-25"),
        ("last christmas", "2025-12-25"),
        ("last day of next December", "2027-12-31"),
    ] {
        let answer = client.call("calculate_time", json!({"start": text}));
        assert_eq!(date(&answer, "datetime"), expected, "{text}");
        assert!(answer["note"].as_str().unwrap().contains(&format!("{} was taken", &expected[..4])), "{answer}");
    }
    let converted = client.call("convert_time", json!({"time": "9:00", "date": "Jan 5"}));
    assert!(date(&converted["source"], "datetime") == "2027-01-05" && converted["note"].to_string().contains("2027"));
    for (text, both) in [("March 26", ["2026-03-26", "2027-03-26"]), ("Sep 25", ["2026-09-25", "2027-09-25"])] {
        assert_eq!(offered(&client.try_call("calculate_time", json!({"start": text})).unwrap_err()), both);
    }
}

#[test]
fn a_weekday_never_chooses_the_year() {
    let mut client = Client::new();
    let parts = ["2027-01-15 is a Friday", "\"2026-01-15\""];
    client.refuses("calculate_time", json!({"start": "Thursday, January 15"}), &parts);
    client.refuses("time_between", json!({"end": "Thursday, January 15"}), &parts);
    client.refuses("start_timer", json!({"until": "Thursday, January 15 9am"}), &parts);
    client.refuses("calculate_time", json!({"start": "Wednesday, July 15"}), &["2026-07-15", "2027-07-15"]);
    assert_eq!(date(&client.call("calculate_time", json!({"start": "Jan 15, Fri"})), "datetime"), "2027-01-15");
}

#[test]
fn each_end_of_a_span_takes_its_year_from_the_other() {
    for (start, end, expected) in [
        (None, Some("June 5"), ["2026-12-25", "2027-06-05"]),
        (None, Some("Dec 24"), ["2026-12-25", "2027-12-24"]),
        (None, Some("christmas"), ["2026-12-25", "2026-12-25"]),
        (None, Some("day after christmas eve"), ["2026-12-25", "2026-12-25"]),
        (None, Some("Feb 29"), ["2026-12-25", "2028-02-29"]),
        (Some("Jan 5"), None, ["2026-01-05", "2026-12-25"]),
        (Some("Dec 25"), None, ["2026-12-25", "2026-12-25"]),
        (Some("2020-06-05"), Some("June 4"), ["2020-06-05", "2021-06-04"]),
        (Some("2020-06-05"), Some("June 5"), ["2020-06-05", "2020-06-05"]),
        (Some("June 6"), Some("2020-06-05"), ["2019-06-06", "2020-06-05"]),
        (Some("June 6"), Some("today"), ["2026-06-06", "2026-12-25"]),
        (Some("Dec 1"), Some("Nov 1"), ["2026-12-01", "2027-11-01"]),
    ] {
        let span = Client::new().call("time_between", json!({"start": start, "end": end}));
        assert_eq!([date(&span, "start"), date(&span, "end")], expected, "{start:?} to {end:?}");
    }
}

#[test]
fn a_holiday_without_a_year_is_off_every_year() {
    let mut client = Client::new();
    let count = |holidays| json!({"start": "2027-01-01", "end": "2029-12-31", "holidays": holidays});
    let mut lost =
        |holidays| 782 - client.call("time_between", count(holidays))["business_days_inclusive"].as_i64().unwrap();
    assert_eq!(lost(json!([])), 0);
    // 1 January 2028 is a Saturday.
    assert_eq!(lost(json!(["Jan 1"])), 2);
    assert_eq!(lost(json!(["good friday", "fourth thursday of november", "Feb 29"])), 7);
    assert_eq!(lost(json!(["Friday, Jan 1"])), 1);
    let long_step = json!({"start": "2027-01-01", "business_days": 779, "holidays": ["Jan 1", "Feb 29"]});
    assert_eq!(date(&client.call("calculate_time", long_step), "datetime"), "2029-12-31");
    client.refuses("time_between", json!({"end": "2200-01-01", "holidays": ["Jan 1"]}), &["100 years"]);
    client.refuses("calculate_time", json!({"business_days": 50_000, "holidays": ["Jan 1"]}), &["100 years"]);
}
