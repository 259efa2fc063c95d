//! What many calls, and many timers in memory, do to the server's cost.

use serde_json::json;

use crate::{
    interleaved,
    session::{Call, Session},
};

pub fn measure(server: &str) {
    println!("| In memory | Few | Many | Ratio |\n|---|--:|--:|--:|");
    let mut session = Session::launch(&[server]);
    let peaks = [1, 99].map(|times| {
        (0..times).for_each(|_| _ = session.pipelined(&Call::tokyo(), 10_000));
        session.peak_mib()
    });
    row("Peak memory after 10,000 and 1,000,000 calls, MiB", peaks);

    let mut servers = [10, 20, 100_000].map(|timers| {
        let mut session = Session::launch(&[server]);
        let first = session.start_timer();
        session.pipelined(&Call::start_timer(), timers - 1);
        (session, Call::check_timer(&first))
    });
    let [ten, _, many] = interleaved(21, |at| servers[at].0.round_trip(&servers[at].1, 200));
    row("`check_timer` with 10 and 100,000 timers, µs", [ten, many]);
    let list = Call { tool: "list_timers", arguments: json!({}), expected: "started_at" };
    let [ten, twenty, many] = interleaved(21, |at| servers[at].0.round_trip(&list, 200));
    row("`list_timers` with 10 and 100,000 timers (10 and 20 listed), µs", [ten, many]);
    row("`list_timers` with 20 and 100,000 timers (20 listed), µs", [twenty, many]);
}

pub fn row(name: &str, [few, many]: [f64; 2]) {
    println!("| {name} | {few:.1} | {many:.1} | {:.2}× |", many / few);
}
