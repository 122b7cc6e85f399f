//! One file for each command: its flags, and the few lines that join a report to the output.

mod explain;
mod keys;
mod summary;

use super::Failure;

#[derive(clap::Subcommand)]
pub enum Command {
    Keys(keys::Flags),
    Summary(summary::Flags),
    Explain(explain::Flags),
}

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Self::Keys(flags) => keys::run(flags),
            Self::Summary(flags) => summary::run(flags),
            Self::Explain(flags) => explain::run(flags),
        }
    }
}
