use std::path::PathBuf;

use crate::cli::Failure;
use crate::cli::flags::{GroupFlags, ReadFlags, WriteFlags};
use crate::cli::sources::Sources;
use crate::cli::writing::Writer;
use crate::output::Format;

const EXAMPLES: &str = "\
Examples:
  rdbprof profile dump.rdb -o 2027-01-02.json
  rdbprof profile shard-1.json shard-2.json -o fleet.json     merge the profiles of shards
  rdbprof summary 2027-01-02.json                             use one in place of a dump

A profile holds key names, but never values.";

/// Keep today's figures in a small file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// A dump or profile, - for standard input, or a folder; several are shards
    #[arg(required = true, value_name = "DUMP")]
    dumps: Vec<PathBuf>,
    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    group: GroupFlags,
    #[command(flatten)]
    read: ReadFlags,
}

pub fn run(flags: Flags) -> Result<(), Failure> {
    let mut sources = Sources::new(&flags.dumps, &flags.read, flags.group.grouping())?;
    let write = WriteFlags { output: flags.output, ..WriteFlags::default() };
    let writer = Writer::new(&write, &[Format::Json], &sources.reader)?;
    let profile = sources.profile()?;
    writer.finish(&sources.reader, |out, _| profile.save(out))
}
