use std::path::PathBuf;

use crate::cli::Failure;
use crate::cli::flags::{ReadFlags, WriteFlags};
use crate::cli::scanning::Reader;
use crate::cli::writing::Writer;
use crate::output::Format;
use crate::report::census::Census;
use crate::report::summary;
use crate::scan::Wants;

/// Show what is in a dump, on one screen (also: rdbprof DUMP)
#[derive(clap::Args)]
pub struct Flags {
    /// A dump, - for standard input, or a folder; several are the shards of one deployment
    #[arg(required = true, value_name = "DUMP")]
    dumps: Vec<PathBuf>,
    #[command(flatten)]
    write: WriteFlags,
    #[command(flatten)]
    read: ReadFlags,
}

pub fn run(flags: Flags) -> Result<(), Failure> {
    let mut reader = Reader::new(&flags.dumps, &flags.read)?;
    let writer = Writer::new(&flags.write, Format::OF_DOCUMENTS, &reader)?;
    let (census, dumps) = reader.scan(&Wants::default(), Census::default)?;
    writer.document(summary::document(&census, &dumps), &reader)
}
