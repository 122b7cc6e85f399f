fn main() -> std::process::ExitCode {
    rdbprof::cli::main()
}
