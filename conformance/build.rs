fn main() {
    // The cases are built in, and cargo would not notice a new file by itself.
    println!("cargo::rerun-if-changed=cases");
    // Most tests of this package only wait for a timeout or a slow server, so more of them can run than there are cores.
    // `cargo test` passes this on to them, and `--test-threads` still overrides it.
    println!("cargo::rustc-env=RUST_TEST_THREADS=12");
}
