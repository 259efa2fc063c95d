use serde_json::json;

use crate::support::*;

const NEW_YORK: &str = "America/New_York";

#[test]
fn questions_that_models_get_wrong_take_one_call() {
    for (tool, arguments, pointer, answer) in [
        ("calculate_time", json!({"start": "2026-08-08"}), "/day_of_week", json!("Saturday")),
        ("time_between", json!({"end": "2027-01-15"}), "/calendar_days", json!(21)),
        (
            "calculate_time",
            json!({"business_days": 10, "holidays": ["2027-01-01"]}),
            "/datetime",
            json!("2027-01-11T17:00:00+00:00"),
        ),
        (
            "calculate_time",
            json!({"start": "2027-01-31", "add": "P1M"}),
            "/datetime",
            json!("2027-02-28T00:00:00+00:00"),
        ),
        (
            "calculate_time",
            json!({"start": "2026-08-12 19:00", "timezone": "Europe/London"}),
            "/unix_seconds",
            json!(1786557600),
        ),
        (
            "time_between",
            json!({"start": "2027-03-13T22:00", "end": "2027-03-14T06:00", "timezone": NEW_YORK}),
            "/duration",
            json!("7 hours"),
        ),
        (
            "convert_time",
            json!({"time": "09:00", "date": "2027-01-20", "source_timezone": "America/Vancouver", "target_timezone": "Europe/London"}),
            "/target/datetime",
            json!("2027-01-20T16:00:00+00:00"),
        ),
    ] {
        assert_eq!(Client::new().call(tool, arguments).pointer(pointer), Some(&answer));
    }
}

#[test]
fn each_form_of_a_moment_is_read() {
    for (moment, zone, datetime) in [
        ("9:30", "Asia/Tokyo", "2026-12-26T09:30:00+09:00"),
        ("21:00:30", NEW_YORK, "2026-12-25T21:00:30-05:00"),
        ("2027-03-10 09:00:30", NEW_YORK, "2027-03-10T09:00:30-05:00"),
        ("2027-03-10t09:00z", NEW_YORK, "2027-03-10T04:00:00-05:00"),
        ("2027-03-10T09:00:00.999999999+05:30", "UTC", "2027-03-10T03:30:00+00:00"),
        ("1971-06-01T12:00:00-00:44:30", "Africa/Monrovia", "1971-06-01T12:00:00-00:44:30"),
        ("@1798200000", "UTC", "2026-12-25T12:00:00+00:00"),
        ("@-1", "UTC", "1969-12-31T23:59:59+00:00"),
        // Days whose midnight is skipped, skipped from the evening before, and repeated.
        ("2018-11-04", "America/Sao_Paulo", "2018-11-04T01:00:00-02:00"),
        ("1919-03-31", "America/Toronto", "1919-03-31T00:30:00-04:00"),
        ("2024-11-03", "America/Havana", "2024-11-03T00:00:00-04:00"),
    ] {
        assert_eq!(
            Client::new().call("calculate_time", json!({"start": moment, "timezone": zone}))["datetime"],
            datetime
        );
    }
}

#[test]
fn anything_else_is_an_error_that_shows_the_forms() {
    let unclear =
        ["03/04/2027", "1798200000", "20270310", "2027", "banana", "tomorrow", "9 PM", "21:00Z", "@", "@1.5", "21"];
    let malformed = [
        "T09",
        "T24:00",
        "T23:59:60",
        "T09:00+0530",
        "T09:00+5:30",
        "T09:00+24:00",
        "T09:00:00.",
        "T09:00Z[UTC]",
        "T09:00:00.1234567890",
    ];
    for moment in unclear.map(String::from).into_iter().chain(malformed.map(|rest| format!("2027-03-10{rest}"))) {
        Client::new().refuses("calculate_time", json!({"start": moment}), &["Invalid start", "2027-03-10T09:00Z"]);
    }
}

#[test]
fn a_skipped_or_repeated_moment_is_an_error() {
    let mut client = Client::new();
    client.refuses("time_between", json!({"end": "2027-03-14T02:30", "timezone": NEW_YORK}), &["end", "skips"]);
    client.refuses("time_between", json!({"end": "2011-12-30", "timezone": "Pacific/Apia"}), &["skips"]);
    client.refuses(
        "time_between",
        json!({"end": "2024-11-03T01:30", "timezone": NEW_YORK}),
        &["30:00-04:00", "30:00-05:00"],
    );
}

#[test]
fn days_keep_the_time_of_day_and_hours_are_elapsed() {
    for (start, add, datetime) in [
        ("2027-03-13T12:00", "1 day", "2027-03-14T12:00:00-04:00"),
        ("2027-03-13T12:00", "PT24H", "2027-03-14T13:00:00-04:00"),
        ("2027-03-13T12:00", " 3 Days, 4 Hours ", "2027-03-16T16:00:00-04:00"),
        ("2027-03-13T12:00", "P1Y1M", "2028-04-13T12:00:00-04:00"),
        ("2027-03-13T12:00", "1y 1mo 1.5m", "2028-04-13T12:01:30-04:00"),
        ("2027-03-13T12:00", "-90m", "2027-03-13T10:30:00-05:00"),
        ("2027-03-13T12:00", "2 weeks ago", "2027-02-27T12:00:00-05:00"),
        ("2027-03-13T02:30", "P1D", "2027-03-14T03:30:00-04:00"),
        ("2024-11-04T01:30", "-P1D", "2024-11-03T01:30:00-04:00"),
    ] {
        let arguments = json!({"start": start, "add": add, "timezone": NEW_YORK});
        assert_eq!(Client::new().call("calculate_time", arguments)["datetime"], datetime);
    }
    for add in ["10,000 hours", "86,400 seconds", "PT1,5H", "1y 6m", "1 Year, 6 m", "1M", "2 days 1M"] {
        Client::new().refuses("calculate_time", json!({"add": add}), &["Invalid add", "ambiguous"]);
    }
    for add in ["5", "soon", "1.5 days"] {
        Client::new().refuses("calculate_time", json!({"add": add}), &["Invalid add", "P1M"]);
    }
}

#[test]
fn the_evening_when_nuuk_kept_its_clocks_occurs_once() {
    let (mut client, evening) = (Client::new(), "2023-10-28T23:00:00-02:00");
    let converted =
        client.call("convert_time", json!({"time": "23:00", "date": "2023-10-28", "source_timezone": "America/Nuuk"}));
    assert_eq!((&converted["source"]["datetime"], &converted["later_occurrence"]), (&json!(evening), &json!(null)));
    let day_before = json!({"start": "2023-10-27T23:00", "add": "P1D", "timezone": "America/Nuuk"});
    assert_eq!(client.call("calculate_time", day_before)["datetime"], evening);
    let span = json!({"start": "2023-10-27T23:00", "end": "2023-10-28T23:00", "timezone": "America/Nuuk"});
    assert_eq!(client.call("time_between", span)["duration"], "1 day");
}

#[test]
fn a_duration_in_words_is_what_add_would_take() {
    for (start, end, zone, duration) in [
        ("2026-12-25T17:00", "2028-02-27T18:01:02", "UTC", "1 year 2 months 2 days 1 hour 1 minute 2 seconds"),
        ("2026-12-25T17:00", "2026-12-27T16:00", "UTC", "1 day 23 hours"),
        ("2026-12-27T16:00", "2026-12-25T17:00", "UTC", "-1 day 23 hours"),
        ("2026-12-25T17:00:00.5", "2026-12-25T17:00:01.25", "UTC", "0 seconds"),
        ("2027-03-13T12:00", "2027-03-14T12:00", NEW_YORK, "1 day"),
        // The clocks went back from 00:01 to 23:01.
        ("2006-10-29T00:00-02:30", "2006-10-28T23:30-03:30", "America/St_Johns", "30 minutes"),
    ] {
        assert_eq!(
            Client::new().call("time_between", json!({"start": start, "end": end, "timezone": zone}))["duration"],
            duration
        );
    }
}

#[test]
fn business_days_never_count_the_start() {
    for (start, days, zone, datetime) in [
        ("2026-12-25", 10, "UTC", "2027-01-08T00:00:00+00:00"),
        ("2026-12-26", 0, "UTC", "2026-12-26T00:00:00+00:00"),
        ("2026-12-26", 1, "UTC", "2026-12-28T00:00:00+00:00"),
        ("2026-12-27", -1, "UTC", "2026-12-25T00:00:00+00:00"),
        ("2024-11-03T01:30-05:00", 0, NEW_YORK, "2024-11-03T01:30:00-05:00"),
        // Egypt changes its clocks on weekdays.
        ("2024-04-25T00:30", 1, "Africa/Cairo", "2024-04-26T01:30:00+03:00"),
        ("2024-11-01T23:30", -1, "Africa/Cairo", "2024-10-31T23:30:00+03:00"),
    ] {
        let arguments = json!({"start": start, "business_days": days, "timezone": zone});
        assert_eq!(Client::new().call("calculate_time", arguments)["datetime"], datetime);
    }
}

#[test]
fn calendar_arguments_must_go_together() {
    let mut client = Client::new();
    client.refuses("calculate_time", json!({"add": "P1D", "business_days": 0}), &["add or business_days"]);
    client.refuses("calculate_time", json!({"holidays": ["2027-01-01"]}), &["holidays", "business_days"]);
    client.refuses("calculate_time", json!({"business_days": 0, "holidays": ["1/1"]}), &["holidays", "YYYY-MM-DD"]);
    client.refuses("time_between", json!({}), &["Missing required argument"]);
    assert_eq!(client.call("calculate_time", json!({"holidays": []}))["unix_seconds"], 1798218000);
}

#[test]
fn a_span_backwards_is_negative_and_rounds_toward_zero() {
    let arguments = json!({"start": "2026-12-28T00:00:00.5", "end": "2026-12-24T23:00", "holidays": ["2026-12-25"]});
    let expected = json!({
        "start": "2026-12-28T00:00:00+00:00", "end": "2026-12-24T23:00:00+00:00", "duration": "-3 days 1 hour",
        "total_seconds": -262_800, "calendar_days": -4, "business_days": -1,
    });
    assert_eq!(Client::new().call("time_between", arguments), expected);
}

#[test]
fn the_whole_calendar_can_be_spanned() {
    let span = Client::new().call("time_between", json!({"start": "0001-01-01", "end": "9999-12-30T22:00"}));
    assert_eq!(span["calendar_days"], 3_652_057);
    assert_eq!(Client::new().call("calculate_time", json!({"start": "1969-12-31T23:59:59.5"}))["unix_seconds"], -1);
}
