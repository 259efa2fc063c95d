fn main() {
    // The cases are built in, and cargo would not notice a new file by itself.
    println!("cargo::rerun-if-changed=cases");
}
