//! The input is a zone, a moment and a duration, one a line. Whatever is understood can be written and read back.
#![no_main]

use timekeeper_mcp::clock::{self, BusinessDays, Database, Zone, moment};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut lines = input.lines();
    let [zone, start, duration] = [(); 3].map(|()| lines.next().unwrap_or(""));
    let zone = Database::built_in().get(zone).unwrap_or(Zone::UTC);
    let now = timekeeper_fuzz::now().wall;
    let Ok(start) = moment::resolve(start, &zone, now) else { return };
    let read_back = moment::resolve(&zone.reading(start).unwrap().datetime, &zone, now).unwrap();
    assert_eq!(read_back.as_nanosecond(), start.as_nanosecond().div_euclid(1_000_000_000) * 1_000_000_000);

    let end = match duration.parse() {
        Ok(days) => BusinessDays::new(&[]).step(start, days, &zone),
        Err(_) => clock::add(start, duration, &zone),
    };
    let Ok(end) = end else { return };
    let words = clock::in_words(&clock::between(start, end, &zone).unwrap());
    assert_eq!(clock::add(start, &words, &zone).unwrap().duration_since(end).as_secs(), 0, "{words}");
});
