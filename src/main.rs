fn main() {
    std::process::exit(timekeeper_mcp::cli::main())
}
