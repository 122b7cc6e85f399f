use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::{Cli, Failure};

const EXAMPLES: &str = "\
Examples:
  rdbprof completions bash > ~/.local/share/bash-completion/completions/rdbprof
  rdbprof completions zsh > ~/.zfunc/_rdbprof
  rdbprof completions fish > ~/.config/fish/completions/rdbprof.fish";

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// The shell to complete in
    shell: Shell,
}

pub fn run(flags: Flags) -> Result<(), Failure> {
    // The generator would panic on a failed write.
    let mut script = Vec::new();
    clap_complete::generate(flags.shell, &mut Cli::command(), "rdbprof", &mut script);
    io::stdout().write_all(&script).map_err(Failure::Output)
}
