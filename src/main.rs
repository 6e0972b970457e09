fn main() -> std::process::ExitCode {
    mcpwhy::cli::main()
}
