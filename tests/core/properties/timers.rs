use std::time::Duration;

use jiff::SignedDuration;
use proptest::{collection::vec, prelude::*};
use serde_json::json;

use crate::support::*;

#[derive(Clone, Debug)]
enum Step {
    Wait(Duration),
    SetWallClock(SignedDuration),
    Minimum(u64),
    /// A deadline this far from the wall clock's present.
    Until(Duration),
    Maximum(u64),
    Stop,
}

fn step() -> impl Strategy<Value = Step> {
    let time = || {
        (0..4_u64, prop_oneof![Just(0), Just(1), Just(999_999_999), 0..1_000_000_000_u32])
            .prop_map(|(s, n)| Duration::new(s, n))
    };
    prop_oneof![
        8 => time().prop_map(Step::Wait),
        2 => (-100_000_000..100_000_000_i64).prop_map(|millis| Step::SetWallClock(SignedDuration::from_millis(millis))),
        2 => (1..20_u64).prop_map(Step::Minimum),
        2 => time().prop_map(Step::Until),
        1 => (1..40_u64).prop_map(Step::Maximum),
        1 => Just(Step::Stop),
    ]
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn no_minimum_is_met_early_or_a_second_late(first in 1..10_u64, steps in vec(step(), 1..20), on_disk in prop::bool::weighted(0.2)) {
        let folder = tempfile::tempdir().unwrap();
        let mut client = if on_disk { Client::on_disk(folder.path()) } else { Client::new() };
        let id = client.start(json!({"min_seconds": first}));
        // The time that has really passed, and the time that the user has asked for.
        let (mut worked, mut owed, mut is_stopped) = (Duration::ZERO, Duration::from_secs(first), false);
        for step in steps {
            let wall = client.now.wall;
            let mut revise = |bound: &str, value| client.try_call("revise_timer", json!({"timer_id": id, bound: value})).is_ok();
            match step {
                Step::Minimum(seconds) => owed = if revise("min_seconds", json!(seconds)) { Duration::from_secs(seconds) } else { owed },
                Step::Until(left) => owed = if revise("until", json!(wall + left)) { worked + left } else { owed },
                Step::Maximum(seconds) => _ = revise("max_seconds", json!(seconds)),
                Step::Stop => is_stopped = client.call("stop_timer", json!({"timer_id": id}))["stopped"] == true,
                Step::SetWallClock(jump) => client.now.wall += jump,
                Step::Wait(time) => {
                    client.wait(time);
                    worked += if is_stopped { Duration::ZERO } else { time };
                }
            }
            let status = client.check(&id);
            prop_assert_eq!(&status["elapsed_seconds"], worked.as_secs());
            prop_assert_eq!(status["minimum_met"] == true, status["remaining_seconds"] == 0);
            prop_assert!(if status["minimum_met"] == true { worked >= owed } else { worked < owed + SECOND }, "{status}");
        }
    }
}
