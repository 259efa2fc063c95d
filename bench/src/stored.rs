//! The server and the hook, on state folders of ten and of 10,000 timers.

use std::process::Command;

use crate::{
    growth::row,
    hook, interleaved,
    session::{Call, Session},
};

pub fn measure(server: &str) {
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let paths = folders.each_ref().map(|folder| folder.path().to_str().unwrap());
    let launch = |at: usize| Session::launch(&[server, "--state-dir", paths[at]]);
    let mut servers = [(0, 10), (1, 10_000)].map(|(at, timers)| {
        let mut session = launch(at);
        let id = session.start_timer();
        session.pipelined(&Call::start_timer(), timers - 1);
        let stop = Command::new(server).args(["timers", "stop", "--all", "--state-dir", paths[at]]).output().unwrap();
        assert!(stop.status.success());
        (session, Call::check_timer(&id))
    });
    hook::measure(server, paths);

    println!("\n| On disk, µs | 10 timers | 10,000 timers | Ratio |\n|---|--:|--:|--:|");
    row("Launch to the tool list", interleaved(301, |at| launch(at).launch_time));
    row("`check_timer`", interleaved(21, |at| servers[at].0.round_trip(&servers[at].1, 200)));
    row("`start_timer`", interleaved(51, |at| servers[at].0.round_trip(&Call::start_timer(), 1)));
}
