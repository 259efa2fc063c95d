use jiff::Timestamp;
use proptest::prelude::*;
use serde_json::json;

use super::calendar::place_and_time;
use crate::{moments::offered, support::*};

/// Mostly texts with several readings.
fn moment() -> impl Strategy<Value = String> {
    let day = prop_oneof![
        "(this |next |last |)(mon|wed|fri|sun)",
        "(feb|apr|jun|aug|nov) [12]?[1-9]",
        "(first|last) (sunday|day) of (march|november)",
        "0[1-9]/1[0-2](/(19|20)[0-9]{2})?",
        "(today|tomorrow|yesterday|)",
    ];
    let time = "(midnight|24:00|[0-3]:30(:15\\.25)?|11:30 pm)( \\+0545| UTC| IST| PST| \\[America/Havana\\]|||)|";
    ("(sunday before |day after |||)", day, time).prop_map(|(step, day, time)| format!("{step}{day} {time}"))
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn each_reading_that_an_error_offers_is_accepted((zone, unix) in place_and_time(), texts in prop::collection::vec(moment(), 3)) {
        let mut client = Client::new();
        client.now.wall = Timestamp::from_second(unix).unwrap();
        let mut offers = 0;
        for text in &texts {
            for (tool, argument, field) in [
                ("calculate_time", "start", "/unix_milliseconds"),
                ("time_between", "start", "/total_milliseconds"),
                ("start_timer", "until", "/min_seconds"),
                ("convert_time", "date", "/source/datetime"),
            ] {
                let mut ask = |text: &str| match tool {
                    "convert_time" => client.try_call(tool, json!({argument: text, "time": "12:00", "source_timezone": zone})),
                    _ => client.try_call(tool, json!({argument: text, "timezone": zone})),
                };
                let Err(error) = ask(text) else { continue };
                // An abbreviation's meanings are listed before a bound looks at which of them have passed.
                if tool == "start_timer" && error.contains(" as in ") {
                    continue;
                }
                let mut answers = Vec::new();
                for reading in offered(&error) {
                    // A bound's error also names a reading that has passed, and says so.
                    if !error.contains(&format!("\"{reading}\", which has passed")) {
                        let answer = ask(reading).map(|answer| answer.pointer(field).unwrap().clone());
                        // A few zones have skipped noon.
                        prop_assume!(!answer.as_ref().is_err_and(|error| error.starts_with("Invalid time")));
                        prop_assert!(answer.is_ok() && !answers.contains(&answer), "{error}\n{reading} gave {answer:?}");
                        answers.push(answer);
                    }
                }
                offers += answers.len();
            }
        }
        // The run fails if most cases offer nothing.
        prop_assume!(offers > 0);
    }
}
