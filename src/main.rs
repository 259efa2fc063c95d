fn main() -> std::process::ExitCode {
    timekeeper_mcp::cli::main()
}
