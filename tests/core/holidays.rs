//! `checks/public_holidays.py` compares every country and region with the package that the table is made from.

use serde_json::{Value, json};

use crate::support::*;

fn dates(holidays: &Value) -> Vec<&str> {
    holidays.as_array().unwrap().iter().map(|holiday| holiday["date"].as_str().unwrap()).collect()
}

#[test]
fn holidays_are_listed_for_twelve_months_by_default() {
    let mut client = Client::new();
    let listed = client.call("list_holidays", json!({"country": "de-by"}));
    assert_fields(
        &listed,
        json!({"country": "DE-BY", "first_day": "2026-12-25", "last_day": "2027-12-24", "note": null}),
    );
    assert_eq!(listed["holidays"][0], json!({"date": "2026-12-25", "day_of_week": "Friday", "name": "Christmas Day"}));
    assert_eq!(dates(&listed["holidays"])[1..4], ["2026-12-26", "2027-01-01", "2027-01-06"]);
}

#[test]
fn a_name_picks_holidays() {
    let mut client = Client::new();
    let found = client.call("list_holidays", json!({"country": "US", "name": "THANKS", "period": "2027 to 2028"}));
    assert_eq!(dates(&found["holidays"]), ["2027-11-25", "2028-11-23"]);
    let found = client.call("list_holidays", json!({"country": "AE", "name": "eid al fitr", "period": "2034"}));
    assert_fields(&found["holidays"][0], json!({"name": "Eid al-Fitr", "estimated": true}));
    let regional = client.call("list_holidays", json!({"country": "GB", "name": "easter"}));
    assert!(dates(&regional["holidays"]).is_empty() && regional["note"].to_string().contains("GB-ENG"));
}

#[test]
fn a_country_brings_its_holidays_its_weekend_and_its_working_weekend_days() {
    let mut client = Client::new();
    for (period, settings, business_days, skipped) in [
        ("2026-12-21 to 2027-01-01", json!({"country": "GB-ENG"}), 7, &["2026-12-25", "2026-12-28", "2027-01-01"][..]),
        (
            "2026-12-21 to 2026-12-25",
            json!({"country": "US", "holidays": ["Dec 24", "Dec 25"]}),
            3,
            &["2026-12-24", "2026-12-25"],
        ),
        ("2027-01-08 to 2027-01-09", json!({"country": "SA"}), 0, &[]),
        ("2027-01-08 to 2027-01-09", json!({"country": "SA", "weekend": ["Sunday"]}), 2, &[]),
        // The Emirates moved their weekend at the start of 2022.
        ("2021-12-31", json!({"country": "AE"}), 0, &[]),
        ("2022-01-07", json!({"country": "AE"}), 1, &[]),
        ("2026-10-10", json!({"country": "CN"}), 1, &[]),
        ("2026-10-10", json!({"country": "CN", "weekend": ["Sat", "Sun"]}), 1, &[]),
        ("2026-10-10", json!({"country": "CN", "weekend": ["Fri", "Sat"]}), 0, &[]),
        ("2026-10-10", json!({"country": "CN", "holidays": ["2026-10-10"]}), 0, &["2026-10-10"]),
    ] {
        let mut arguments = settings;
        arguments["period"] = json!(period);
        let answer = client.call("date_range", arguments.clone());
        assert_eq!(
            (&answer["business_days"], &dates(&answer["holidays_skipped"])[..]),
            (&json!(business_days), skipped),
            "{arguments}"
        );
    }
}

#[test]
fn steps_and_spans_say_which_holidays_they_skipped() {
    let mut client = Client::new();
    let step = client.call("calculate_time", json!({"business_days": 5, "country": "US"}));
    assert_eq!(
        (&step["datetime"], dates(&step["holidays_skipped"])),
        (&json!("2027-01-04T17:00:00+00:00"), vec!["2027-01-01"])
    );
    let span = client.call("time_between", json!({"end": "Jan 4", "country": "US"}));
    assert_fields(&span, json!({"business_days": 5, "business_days_inclusive": 5}));
    assert_eq!(dates(&span["holidays_skipped"]), ["2026-12-25", "2027-01-01"]);
    let by_zone = client.call("time_between", json!({"end": "Jan 4", "timezone": "America/New_York"}));
    assert_fields(&by_zone, json!({"business_days": 6, "holidays_skipped": null}));
    client.refuses("calculate_time", json!({"add": "5 days", "country": "US"}), &["country", "business_days"]);
}

#[test]
fn a_note_says_what_the_data_may_miss() {
    let note = |country, period| {
        Client::new().call("date_range", json!({"country": country, "period": period}))["note"].to_string()
    };
    assert!(note("GB", "August 2027").contains("GB-ENG"));
    assert!(note("CN", "2033").contains("working days"));
    for (country, period) in [("GB", "May 2027"), ("GB-ENG", "August 2027"), ("CN", "2025")] {
        assert_eq!(note(country, period), "null", "{country} in {period}");
    }
}

#[test]
fn a_year_outside_the_data_is_an_error() {
    let mut client = Client::new();
    for (tool, arguments) in [
        ("list_holidays", json!({"country": "US", "period": "2036"})),
        ("date_range", json!({"country": "US", "period": "2014-12-31 to 2015-01-05"})),
        ("time_between", json!({"country": "US", "end": "9000-01-01"})),
        ("calculate_time", json!({"country": "US", "start": "2035-12-28", "business_days": 2})),
        ("calculate_time", json!({"country": "US", "business_days": 100_000})),
        ("meeting_times", json!({"people": ["UTC US"], "period": "January 2036"})),
    ] {
        client.refuses(tool, arguments, &["2015 to 2035"]);
    }
    let last = client.call("calculate_time", json!({"country": "US", "start": "2035-12-28", "business_days": 1}));
    assert_eq!(last["datetime"], "2035-12-31T00:00:00+00:00");
}

#[test]
fn a_wrong_code_gets_its_likely_meaning() {
    for (code, help) in [
        ("UK", "likely GB (United Kingdom)."),
        ("USA", "likely US (United States)."),
        ("germany", "likely DE (Germany)."),
        ("Germny", "likely DE (Germany)."),
        ("Holland", "likely NL (Netherlands)."),
        ("Scotland", "likely GB-SCT (Scotland)."),
        ("UK-ENG", "likely GB-ENG (England)."),
        ("DE-Bayern", "likely DE-BY (Bayern)."),
        ("DE-XX", "DE-BY"),
        ("JP-13", "Use JP"),
        ("Europe/Berlin", "ISO 3166"),
        (&"x".repeat(201), "at most 200"),
    ] {
        Client::new().refuses("list_holidays", json!({"country": code}), &["Invalid country", help]);
    }
}

#[test]
fn every_country_of_the_table_is_read() {
    let (mut client, table) = (Client::new(), include_str!("../../schema/data/holidays.txt"));
    let codes: Vec<&str> = table.lines().filter_map(|line| line.strip_prefix("country\t")?.get(..2)).collect();
    assert!(codes.len() > 240);
    for code in codes {
        let days = client.call("date_range", json!({"country": code, "period": "2025"}))["business_days"].as_i64();
        assert!((210..=313).contains(&days.unwrap()), "{code}: {days:?}");
    }
}
