//! The `motley` command-line interface.

mod arguments;
mod assign;
mod atomic_file;
mod cluster;
mod cluster_output;
mod column_flags;
mod columns;
mod files;
mod flag_hints;
mod output_check;
mod outputs;
mod plots;
mod text;
mod values;

use std::io::{self, Write};
use std::panic;
use std::process::ExitCode;

use clap::Parser;

use self::arguments::Command;

/// Parses the process arguments, runs the subcommand and prints its summary or error. The summary
/// goes to standard error if an output file is `-`.
pub fn main() -> ExitCode {
    install_panic_hook();
    let command = Command::parse();
    let output = run_command(&command);
    let mut stream: Box<dyn Write> =
        match command.list_output_paths().into_iter().any(|path| files::is_standard_stream(path)) {
            true => Box::new(io::stderr()),
            false => Box::new(io::stdout()),
        };
    match output.and_then(|output| Ok(writeln!(stream, "{output}")?)) {
        Err(error) if files::is_broken_pipe(&error) => ExitCode::SUCCESS,
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", text::format_error(&error));
            ExitCode::FAILURE
        }
    }
}

/// Suppresses the message of a panic that a file reader catches and returns as an error.
fn install_panic_hook() {
    let default_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !motley_readers::is_catching_panics() {
            default_hook(info);
        }
    }));
}

fn run_command(command: &Command) -> anyhow::Result<String> {
    atomic_file::install_interrupt_handler()?;
    match command {
        Command::Cluster(arguments) => cluster::run_cluster(arguments),
        Command::Columns(arguments) => columns::run_columns(arguments),
        Command::Assign(arguments) => assign::run_assign(arguments),
    }
}
