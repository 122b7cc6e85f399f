use std::path::PathBuf;
use std::{fs, io};

use clap::CommandFactory;

use crate::cli::writing::named;
use crate::cli::{Cli, Failure};

const EXAMPLES: &str = "\
Examples:
  rdbprof man | man -l -
  rdbprof man --dir ~/.local/share/man/man1";

/// Print the man page, or install one for each command
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// Write rdbprof.1, rdbprof-keys.1 and so on into this folder
    #[arg(long, value_name = "FOLDER")]
    dir: Option<PathBuf>,
}

pub fn run(flags: Flags) -> Result<(), Failure> {
    let command = Cli::command().disable_help_subcommand(true);
    match flags.dir {
        Some(folder) => fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(command, &folder))
            .map_err(|error| named(&folder.display().to_string(), error)),
        None => clap_mangen::Man::new(command).render(&mut io::stdout()).map_err(Failure::Output),
    }
}
