//! Whether clocks are set forward. The tz project's own form of its data marks Ireland's winter and Morocco's Ramadan
//! as a backward "DST"; the built-in form marks the rest of their year instead, and that is the answer we give.

use jiff::{
    SignedDuration, Timestamp,
    tz::{Offset, TimeZone, TimeZoneDatabase},
};

pub fn is_flagged(rules: &TimeZone, at: Timestamp) -> bool {
    rules.to_offset_info(at).dst().is_dst()
}

/// Whether clocks are set forward, whichever of the two forms the data has.
pub fn is_forward(rules: &TimeZone, at: Timestamp) -> bool {
    if is_flagged(rules, at) {
        return !is_backward_dst(rules, at);
    }
    match neighbours(rules, at).map(|neighbour| neighbour.is_some_and(|at| is_backward_dst(rules, at))) {
        [false, false] => false,
        [true, true] => true,
        // Where such a scheme starts or ends, the offsets alone do not tell.
        _ => {
            let built_in = rules.iana_name().and_then(|name| TimeZoneDatabase::bundled().get(name).ok());
            built_in.is_some_and(|built_in| period(&built_in, at) == (rules.to_offset(at), true))
        }
    }
}

fn is_backward_dst(rules: &TimeZone, at: Timestamp) -> bool {
    let (offset, is_dst) = period(rules, at);
    let is_higher_standard = |at| matches!(period(rules, at), (standard, false) if standard > offset);
    is_dst && neighbours(rules, at).into_iter().all(|neighbour| neighbour.is_some_and(is_higher_standard))
}

fn period(rules: &TimeZone, at: Timestamp) -> (Offset, bool) {
    let info = rules.to_offset_info(at);
    (info.offset(), info.dst().is_dst())
}

/// An instant in the period before that of `at`, and one in the period after. Some transitions change nothing.
fn neighbours(rules: &TimeZone, at: Timestamp) -> [Option<Timestamp>; 2] {
    const TICK: SignedDuration = SignedDuration::from_nanos(1);
    let differs = |other: &Timestamp| period(rules, *other) != period(rules, at);
    // `preceding` leaves out a transition at the very instant that it is given.
    let earlier = rules.preceding(at.checked_add(TICK).unwrap_or(at));
    [
        earlier.filter_map(|change| change.timestamp().checked_sub(TICK).ok()).find(differs),
        rules.following(at).map(|change| change.timestamp()).find(differs),
    ]
}
