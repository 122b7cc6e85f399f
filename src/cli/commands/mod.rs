//! One file for each command: its flags, and the few lines that join a report to the output.

mod advise;
mod check;
mod completions;
mod diff;
mod diff_keys;
mod explain;
pub mod export;
mod keys;
mod man;
mod patterns;
mod profile;
mod report;
mod slots;
mod summary;
mod trend;

use super::Failure;

#[derive(clap::Subcommand)]
pub enum Command {
    Keys(keys::Flags),
    Summary(summary::Flags),
    Patterns(patterns::Flags),
    Explain(explain::Flags),
    Slots(slots::Flags),
    Profile(profile::Flags),
    #[command(mut_args(check::adapt))]
    Check(Box<check::Flags>),
    Diff(diff::Flags),
    Trend(trend::Flags),
    Advise(advise::Flags),
    Report(Box<report::Flags>),
    Export(export::Flags),
    Completions(completions::Flags),
    Man(man::Flags),
}

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Self::Keys(flags) => keys::run(flags),
            Self::Summary(flags) => summary::run(flags),
            Self::Explain(flags) => explain::run(flags),
            Self::Advise(flags) => advise::run(flags),
            Self::Report(flags) => report::run(*flags),
            Self::Completions(flags) => completions::run(flags),
            Self::Man(flags) => man::run(flags),
            Self::Patterns(flags) => patterns::run(flags),
            Self::Slots(flags) => slots::run(flags),
            Self::Profile(flags) => profile::run(flags),
            Self::Check(flags) => check::run(*flags),
            Self::Diff(flags) => diff::run(flags),
            Self::Trend(flags) => trend::run(flags),
            Self::Export(flags) => export::run(flags),
        }
    }
}
