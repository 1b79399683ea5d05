//! Entry point of the `motley` executable.

fn main() -> std::process::ExitCode {
    motley::cli::main()
}
