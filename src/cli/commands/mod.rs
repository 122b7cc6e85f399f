//! One file for each command: its flags, and the few lines that join a report to the output.

mod completions;
mod explain;
mod keys;
mod man;
mod patterns;
mod profile;
mod slots;
mod summary;

use super::Failure;

#[derive(clap::Subcommand)]
pub enum Command {
    Keys(keys::Flags),
    Summary(summary::Flags),
    Patterns(patterns::Flags),
    Explain(explain::Flags),
    Slots(slots::Flags),
    Profile(profile::Flags),
    Completions(completions::Flags),
    Man(man::Flags),
}

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Self::Keys(flags) => keys::run(flags),
            Self::Summary(flags) => summary::run(flags),
            Self::Explain(flags) => explain::run(flags),
            Self::Completions(flags) => completions::run(flags),
            Self::Man(flags) => man::run(flags),
            Self::Patterns(flags) => patterns::run(flags),
            Self::Slots(flags) => slots::run(flags),
            Self::Profile(flags) => profile::run(flags),
        }
    }
}
