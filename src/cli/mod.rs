//! Flags, progress and exit status.

mod commands;
mod days;
mod failure;
mod flags;
mod limits;
mod listing;
mod progress;
mod rdbtools;
mod scanning;
mod signals;
mod sources;
mod writing;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::commands::Command;
use self::failure::Failure;
use crate::rdb::quoting::is_control;

const EXAMPLES: &str = "\
Examples:
  rdbprof dump.rdb                          what is in it, on one screen
  rdbprof keys dump.rdb -o big-keys.csv     every key, biggest first
  zcat dump.rdb.gz | rdbprof keys - --top 20
  rdbprof -c memory dump.rdb -f memory.csv  as redis-rdb-tools; see `rdbprof -c memory --help`

Exit status: 0 done, 1 a limit of `check` is broken, 2 wrong flags or settings,
3 a dump is missing, damaged or unsupported, or the output could not be written.";

/// Offline RDB parser and memory profiler for Redis and Valkey
#[derive(Parser)]
#[command(version, arg_required_else_help = true, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    signals::install();
    // Other threads may be waiting for the turn of one that panics.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::abort();
    }));
    let arguments = Vec::from_iter(std::env::args_os());
    let outcome =
        match arguments.iter().skip(1).any(rdbtools::names_command) && !is_command(&arguments[1]) {
            true => rdbtools::run(Parser::parse_from(arguments)),
            false => Cli::parse_from(with_default_command(arguments)).command.run(),
        };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}

fn is_command(word: &OsString) -> bool {
    word == "help" || Cli::command().find_subcommand(word).is_some()
}

/// `rdbprof DUMP` means `rdbprof summary DUMP`. A word that is no file is left for clap, which
/// suggests the command that was meant.
fn with_default_command(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let Some(first) = arguments.get(1) else { return arguments };
    let is_word = first.as_encoded_bytes().iter().all(u8::is_ascii_lowercase);
    let is_help = ["-h", "--help", "-V", "--version"].iter().any(|flag| first == flag);
    if !(is_command(first) || is_help || is_word && !std::path::Path::new(first).exists()) {
        arguments.insert(1, "summary".into());
    }
    arguments
}

/// Writes a message to standard error. A file's name could hold anything, so controls are escaped.
fn say(message: &dyn std::fmt::Display) {
    let escaped = |c: char| {
        if is_control(c) && c != '\n' { c.escape_default().to_string() } else { c.to_string() }
    };
    let message: String = message.to_string().chars().map(escaped).collect();
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(io::stderr(), "rdbprof: {message}");
}
