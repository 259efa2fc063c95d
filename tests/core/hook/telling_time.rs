//! `hook --clock`.

use serde_json::Value;

use super::*;

#[test]
fn the_time_is_told_at_each_prompt_and_after_fifteen_minutes_of_work() {
    let mut host = Host { tells_time: true, ..Host::new() };
    assert_eq!(to_model(&host.prompt("go")), "It is Friday, 2026-12-25T18:00:00+01:00 (Europe/Paris).");
    host.client.wait(SECOND * 900 - NANO);
    assert_eq!(host.event("PostToolUse"), Value::Null);
    host.client.wait(NANO);
    assert_eq!(to_model(&host.event("PostToolUse")), "It is Friday, 2026-12-25T18:15:00+01:00 (Europe/Paris).");
    assert_eq!((host.event("PostToolUse"), host.event("Stop")), (Value::Null, Value::Null));
    host.client.wait(DAY * 2);
    assert_eq!(
        to_model(&host.prompt("go on")),
        "It is Sunday, 2026-12-27T18:15:00+01:00 (Europe/Paris). The user's previous prompt was 48h 15m ago."
    );
}

#[test]
fn it_takes_under_200_characters_in_the_longest_zone() {
    let mut host = Host { tells_time: true, zone: "America/Argentina/ComodRivadavia", ..Host::new() };
    host.prompt("go");
    host.client.wait(DAY * 1000 - SECOND);
    assert!((100..200).contains(&to_model(&host.prompt("go on")).len()));
}

#[test]
fn an_echoed_block_is_not_the_previous_prompt() {
    let mut host = Host { tells_time: true, ..Host::new() };
    host.prompt("[at least 1h] go");
    host.client.wait(SECOND * 60);
    assert!(!to_model(&host.prompt(host.event("Stop")["reason"].as_str().unwrap())).contains("previous prompt"));
    host.client.wait(SECOND * 60);
    assert!(to_model(&host.prompt("go on")).contains("was 2m ago"));
}

#[test]
fn a_wrong_zone_gives_no_time() {
    let reply = Host { tells_time: true, zone: "Mars", ..Host::new() }.prompt("go");
    assert!(to_model(&reply).is_empty() && to_user(&reply).contains("Mars"), "{reply}");
}

#[test]
fn a_record_that_a_power_cut_damaged_gives_no_gap_and_loses_no_budget() {
    let mut host = Host { tells_time: true, ..Host::new() };
    host.prompt("[at least 1h] go");
    let [file] = &host.files_in("told")[..] else { panic!("one conversation has one file") };
    // Longer than any record, so that its end would show if it were left.
    fs::write(file, [0; 4096]).unwrap();
    host.client.wait(SECOND * 60);
    assert!(to_model(&host.prompt("go on")).ends_with("18:01:00+01:00 (Europe/Paris)."));
    host.client.wait(SECOND * 5);
    assert!(to_model(&host.prompt("go on")).ends_with("was 5s ago.") && host.stop().0);
}

#[test]
fn the_record_is_swept_after_thirty_days() {
    let mut host = Host { tells_time: true, ..Host::new() };
    host.prompt("go");
    for (wait, left) in [(DAY * 30 - NANO, 1), (NANO, 0)] {
        host.client.wait(wait);
        cleanup::sweep(&disk(host.folder.path(), ""), host.client.now).unwrap();
        assert_eq!(host.files_in("told").len(), left);
    }
}
