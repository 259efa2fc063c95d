//! Memory under a client that misbehaves.

use std::{io::Write, os::fd::AsFd, thread, time::Duration};

use crate::session::{Call, Session};

pub fn measure(server: &str) {
    println!("| Client | Peak memory, MiB |\n|---|--:|");

    let mut session = Session::launch(&[server]);
    assert!(session.exchange(&("x".repeat(200_000_000) + "\n")).contains("-32600"));
    session.round_trip(&Call::tokyo(), 1);
    println!("| Sends a 200 MB line | {:.1} |", session.peak_mib());

    let session = Session::launch(&[server]);
    let mut input = std::fs::File::from(session.input.as_fd().try_clone_to_owned().unwrap());
    let writer = thread::spawn(move || input.write_all(Call::tokyo().line(1).repeat(1_000_000).as_bytes()));
    thread::sleep(Duration::from_secs(3));
    assert!(!writer.is_finished(), "the server read on");
    println!("| Sends a million calls, and reads nothing | {:.1} |", session.peak_mib());
}
