//! Now is Friday 2026-12-25, 17:00 UTC.

use serde_json::json;

use crate::support::*;

const NEW_YORK: &str = "America/New_York";

/// Asserts that each text means the datetime beside it, in any case and with any white space.
#[track_caller]
fn assert_read(zone: &str, rows: &[(&str, &str)]) {
    let mut client = Client::new();
    for (text, datetime) in rows {
        let spaced = format!("\t {}\u{a0}\r\n", text.replace(' ', "\u{202f} "));
        for text in [text.to_string(), text.to_lowercase(), text.to_uppercase(), spaced] {
            let answer = client.try_call("calculate_time", json!({"start": text, "timezone": zone}));
            let found = answer.map(|it| it["datetime"].as_str().unwrap().to_owned());
            assert!(found.as_ref().is_ok_and(|it| it.starts_with(datetime)), "{text:?} gave {found:?}");
        }
    }
}

/// The readings that an error offers, which stand in quotes after its advice.
pub fn offered(error: &str) -> Vec<&str> {
    let readings = error.split_once("Send the one that is meant: ").map_or("", |(_, readings)| readings);
    readings.split('"').skip(1).step_by(2).collect()
}

#[test]
fn days_are_read() {
    let march = ["2027-03-10", "2027/03/10", "2027-W10-3", "10 March 2027", "March 10th, 2027", "10-Mar-2027"];
    assert_read("UTC", &march.map(|text| (text, "2027-03-10T00:00:00")));
    let today = ["25/12/2026", "12/25/2026", "25.12.2026", "today", "friday", "fri", "this friday", "Dec 25"];
    assert_read("UTC", &today.map(|text| (text, "2026-12-25T00:00:00")));
    assert_read(
        "UTC",
        &[
            ("04/04/2027", "2027-04-04"),
            ("Saturday 03/04/2027", "2027-04-03"),
            ("Wednesday, the 10th of March 2027", "2027-03-10"),
            ("tomorrow", "2026-12-26"),
            ("yesterday", "2026-12-24"),
            ("thursday", "2026-12-31"),
            ("next monday", "2026-12-28"),
            ("next friday", "2027-01-01"),
            ("last friday", "2026-12-18"),
            ("last sunday", "2026-12-20"),
            ("sunday next week", "2027-01-03"),
            ("friday before 2026-02-09", "2026-02-06"),
            ("monday before 2026-02-09", "2026-02-02"),
            ("saturday after tomorrow", "2027-01-02"),
            ("the day after tomorrow", "2026-12-27"),
            ("third thursday of 2027-11", "2027-11-18"),
            ("last friday of March 2027", "2027-03-26"),
            ("last day of this month", "2026-12-31"),
            ("first day of next month", "2027-01-01"),
            ("friday before last day of February 2028", "2028-02-25"),
        ],
    );
    // It is Saturday there.
    assert_read("Asia/Tokyo", &[("tomorrow", "2026-12-27"), ("friday", "2027-01-01")]);
}

#[test]
fn a_day_starts_at_its_first_instant() {
    // Midnight is skipped, skipped from the evening before, and repeated.
    assert_read("America/Sao_Paulo", &[("2018-11-04", "2018-11-04T01:00:00-02:00")]);
    assert_read("America/Toronto", &[("1919-03-31", "1919-03-31T00:30:00-04:00")]);
    assert_read("America/Havana", &[("2024-11-03", "2024-11-03T00:00:00-04:00")]);
}

#[test]
fn times_are_read_in_the_zone() {
    assert_read(
        NEW_YORK,
        &[
            ("9:30", "2026-12-25T09:30:00-05:00"),
            ("21:00:30.5", "2026-12-25T21:00:30"),
            ("21:00:30,123", "2026-12-25T21:00:30"),
            ("9 PM", "2026-12-25T21:00:00"),
            ("9:30pm", "2026-12-25T21:30:00"),
            ("9.30 p.m.", "2026-12-25T21:30:00"),
            ("12am", "2026-12-25T00:00:00"),
            ("12:15 pm", "2026-12-25T12:15:00"),
            ("noon", "2026-12-25T12:00:00"),
            ("24:00", "2026-12-26T00:00:00"),
            ("tomorrow at 9am", "2026-12-26T09:00:00"),
            ("9am, tomorrow", "2026-12-26T09:00:00"),
            ("9:00 on Monday", "2026-12-28T09:00:00"),
            ("9pm tonight", "2026-12-25T21:00:00"),
            ("tonight at midnight", "2026-12-26T00:00:00"),
            ("at noon 10 March 2027", "2027-03-10T12:00:00"),
            ("2027-03-10T24:00", "2027-03-11T00:00:00"),
            ("now", "2026-12-25T12:00:00"),
            ("in 90 minutes", "2026-12-25T13:30:00"),
            ("an hour from now", "2026-12-25T13:00:00"),
            ("3 days ago", "2026-12-22T12:00:00"),
            ("in 3 months", "2027-03-25T12:00:00-04:00"),
        ],
    );
}

#[test]
fn an_offset_or_a_zone_in_the_text_also_says_which_day_it_is() {
    assert_read(
        "UTC",
        &[
            ("21:00Z", "2026-12-25T21:00:00"),
            ("9pm GMT", "2026-12-25T21:00:00"),
            ("21:00+01", "2026-12-25T20:00:00"),
            ("21:00 -0500", "2026-12-26T02:00:00"),
            ("21:00-05:00", "2026-12-26T02:00:00"),
            ("12:00+09:00", "2026-12-26T03:00:00"),
            ("tomorrow 12:00 [Asia/Tokyo]", "2026-12-27T03:00:00"),
            ("2027-07-01T12:00+02:00[Europe/Paris]", "2027-07-01T10:00:00"),
            ("2027-07-01T12:00Z[Europe/Paris]", "2027-07-01T12:00:00"),
            ("2024-11-03T01:30-05:00[America/New_York]", "2024-11-03T06:30:00"),
            ("2027-03-10 09:00-10:00", "2027-03-10T19:00:00"),
            ("2027-03-10T09:00:00.999999999+05:30", "2027-03-10T03:30:00"),
            ("1971-06-01T12:00:00-00:44:30", "1971-06-01T12:44:30"),
        ],
    );
}

#[test]
fn timestamps_are_read_as_programs_print_them() {
    let printed = [
        "Fri, 25 Dec 2026 18:00:00 +0100",
        "Fri, 25 Dec 2026 17:00:00 GMT",
        "Fri Dec 25 18:00:00 2026 +0100",
        "2026-12-25 18:00:00 +0100",
        "Fri Dec 25 17:00:00 UTC 2026",
        "Fri Dec 25 05:00:00 PM UTC 2026",
        "Fri Dec 25 14:00:00 -03 2026",
        "2026-12-25 17:00:00.123456+00",
        "2026-12-25 17:00:00,123",
        "2026-12-25 18:00:00.5 +0100 CET",
        "2026-12-25 17:00:00.5 +0000 UTC m=+0.000012",
        "Fri Dec 25 2026 18:00:00 GMT+0100 (Central European Standard Time)",
        "12/25/2026, 5:00:00 PM",
        "25/Dec/2026:18:00:00 +0100",
        "[25/Dec/2026:12:00:00 -0500]",
        "20261225T170000Z",
    ];
    assert_read("UTC", &printed.map(|text| (text, "2026-12-25T17:00:00+00:00")));
}

#[test]
fn unix_time_has_its_unit_in_its_length() {
    for (text, millis) in [
        ("@1798200000", 1_798_200_000_000_i64),
        ("@1798200000.5", 1_798_200_000_500),
        ("@1798200000123", 1_798_200_000_123),
        ("@1798200000123999", 1_798_200_000_123),
        ("@1798200000123999999", 1_798_200_000_123),
        ("@0001798200000", 1_798_200_000_000),
        ("@-0.0005", -1),
    ] {
        assert_eq!(Client::new().call("calculate_time", json!({"start": text}))["unix_milliseconds"], millis, "{text}");
    }
}

#[test]
fn several_readings_are_all_given() {
    for (text, readings) in [
        ("next sunday", &["2026-12-27", "2027-01-03"][..]),
        ("last monday", &["2026-12-21", "2026-12-14"]),
        ("this monday", &["2026-12-28", "2026-12-21"]),
        ("March 10", &["2026-03-10", "2027-03-10"]),
        ("Feb 29", &["2024-02-29", "2028-02-29"]),
        ("Dec 20 03:00:00", &["2026-12-20T03:00:00-05:00", "2027-12-20T03:00:00-05:00"]),
        ("midnight", &["2026-12-25T00:00:00-05:00", "2026-12-26T00:00:00-05:00"]),
        ("03/04/2027", &["2027-04-03", "2027-03-04"]),
        ("03.04.2027", &["2027-04-03", "2027-03-04"]),
        ("monday after next sunday", &["2026-12-28", "2027-01-04"]),
        ("2024-11-03T01:30", &["2024-11-03T01:30:00-04:00", "2024-11-03T01:30:00-05:00"]),
    ] {
        let error = Client::new().try_call("calculate_time", json!({"start": text, "timezone": NEW_YORK}));
        assert_eq!(offered(&error.unwrap_err()), readings, "{text}");
    }
}

#[test]
fn the_time_since_a_weekday_may_be_since_the_last_one() {
    let mut client = Client::new();
    let error = client.try_call("time_between", json!({"start": "monday"})).unwrap_err();
    assert_eq!(offered(&error), ["2026-12-21", "2026-12-28"]);
    assert_eq!(client.call("time_between", json!({"start": "friday"}))["duration"], "17 hours");
    assert_eq!(client.call("time_between", json!({"end": "monday"}))["calendar_days"], 3);
    assert_eq!(client.call("time_between", json!({"start": "monday", "end": "wednesday"}))["calendar_days"], 2);
    client.refuses("time_between", json!({"start": "monday", "end": "friday"}), &["2026-12-21", "2026-12-28"]);
}

#[test]
fn an_error_says_what_is_wrong_with_this_text() {
    for (text, cause) in [
        ("Thu, 25 Dec 2026", "2026-12-25 is a Friday"),
        ("2027-07-01T12:00+01:00[Europe/Paris]", "Europe/Paris is at +02:00"),
        ("12:00 [Europe/Pariss]", "Did you mean Europe/Paris"),
        ("9am PST", "America/Los_Angeles"),
        ("9am UTC PST", "America/Los_Angeles"),
        ("Fri Dec 25 18:00:00 CET 2026", "Europe/Berlin"),
        ("9am Pacific Time", "America/Los_Angeles"),
        ("25/12/26", "two-digit year"),
        ("10-Mar-27", "two-digit year"),
        ("1798200000", "\"@1798200000\""),
        ("20270310", "bare number"),
        ("@", "no number"),
        ("@17982000001234", "14 digits"),
        ("banana", "has \"banana\""),
        ("2027-02-29", "February 2027, which has days 1 to 28"),
        ("13/13/2027", "month 13"),
        ("2027-W53-1", "no day of 2027"),
        ("fifth monday of 2027-02", "no such day"),
        ("next week", "more than one day"),
        ("tomorrow at 9", "am, pm or minutes"),
        ("2027-03-10T09", "2027-03-10"),
        ("13pm", "1 to 12"),
        ("24:01", "00:00 to 24:00"),
        ("23:59:60", "00 to 59"),
        ("9:00:00.1234567890", "nine decimals"),
        ("9:00+24:00", "no offset"),
        ("9:00-10:00", "range"),
        ("9pm-10:30", "range"),
        ("2027-03-10 9:00-10:00", "range"),
        ("2027-03-10 09:00-17:00", "range"),
        ("1am tonight", "no evening time"),
        ("9:00 tonight", "no evening time"),
        ("Dec 26 at 1700", "with a colon"),
        ("tomorrow 8:00 UTC+1 at night", "has \"night\""),
        ("9:00 to 10:00", "has \"to\""),
        ("9am 10am", "two times"),
        ("tomorrow UTC", "no time before it"),
        ("in a while", "no length of time"),
        ("in 1M", "months or minutes"),
        ("0000-01-01", "years 1 to 9999"),
        (&format!("{}today", "monday after ".repeat(100_000)), "at most 200"),
    ] {
        Client::new().refuses("calculate_time", json!({"start": text}), &["Invalid start", cause]);
    }
}

#[test]
fn a_skipped_moment_is_an_error() {
    let mut client = Client::new();
    client.refuses("time_between", json!({"end": "2027-03-14T02:30", "timezone": NEW_YORK}), &["end", "skips"]);
    client.refuses("time_between", json!({"end": "2011-12-30", "timezone": "Pacific/Apia"}), &["skips"]);
}

#[test]
fn a_bound_drops_the_readings_that_have_passed() {
    const HOUR: u64 = 3600;
    for (text, seconds) in [
        ("9 PM", 4 * HOUR),
        ("midnight", 7 * HOUR),
        ("7am", 14 * HOUR),
        ("05:00", 12 * HOUR),
        ("10:59am", 18 * HOUR - 60),
        ("2026-12-26", 7 * HOUR),
        ("this monday 17:00", 72 * HOUR),
        ("Jan 1 17:00", 7 * 24 * HOUR),
        ("June 25 17:00", 182 * 24 * HOUR),
    ] {
        assert_eq!(Client::new().call("start_timer", json!({"until": text}))["min_seconds"], seconds, "{text}");
    }
    for (text, cause) in [
        ("11am", "\"tomorrow 11am\""),
        ("5:30", "add pm"),
        ("10:30", "add pm"),
        ("friday 9am", "has passed"),
        ("now", "has passed"),
        ("last monday 9am", "has passed"),
        ("Dec 24 17:00", "\"2027-12-24T17:00:00+00:00\""),
        ("June 26 17:00", "6 months"),
        ("tomorrow", "no time"),
        ("2027/03/10", "no time"),
        ("next sunday 9am", "2027-01-03T09:00"),
    ] {
        Client::new().refuses("start_timer", json!({"finish_by": text}), &["Invalid finish_by", cause]);
    }
}

#[test]
fn a_bound_keeps_a_doubt_that_the_present_does_not_settle() {
    let mut client = Client::new().at("2027-03-20T00:00Z");
    client.refuses("start_timer", json!({"until": "03/04/2027 9:00"}), &["2027-04-03T09:00", "2027-03-04T09:00"]);
    let mut client = Client::new().at("2024-11-03T01:45-04:00");
    client.refuses("start_timer", json!({"until": "1:30", "timezone": NEW_YORK}), &["00-04:00", "00-05:00"]);
}

#[test]
fn a_date_argument_takes_any_day_and_no_time() {
    let mut client = Client::new();
    let tokyo = json!({"time": "9:00", "date": "tomorrow", "source_timezone": "Asia/Tokyo"});
    assert_eq!(client.call("convert_time", tokyo)["source"]["datetime"], "2026-12-27T09:00:00+09:00");
    let step = json!({"business_days": 1, "holidays": ["monday", "29 Dec 2026"]});
    assert_eq!(client.call("calculate_time", step)["day_of_week"], "Wednesday");
    client.refuses("convert_time", json!({"time": "9:00", "date": "tomorrow 9am"}), &["date", "time of day"]);
    client.refuses("convert_time", json!({"time": "9 PM"}), &["time", "HH:MM"]);
    client.refuses("time_between", json!({"end": "fri", "holidays": ["Jan 1"]}), &["holidays", "2027-01-01"]);
}
