use std::path::PathBuf;

use crate::cli::Failure;
use crate::cli::flags::{ReadFlags, WriteFlags};
use crate::cli::listing::RowFlags;
use crate::cli::scanning::Reader;
use crate::cli::writing::Writer;
use crate::output::Format;
use crate::report::slots::{By, Slots, SortBy};
use crate::scan::Wants;

const EXAMPLES: &str = "\
Examples:
  rdbprof slots shards/ --top 20              the heaviest slots, and what is in them
  rdbprof slots shards/ --by shard
  rdbprof slots dump.rdb --shards 6           how a standalone server would spread over 6 nodes";

/// A terminal under this width has no room for every column.
const NARROW: usize = 100;

/// Show keys and bytes by cluster slot
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// A dump, - for standard input, or a folder; several are the shards of one deployment
    #[arg(required = true, value_name = "DUMP")]
    dumps: Vec<PathBuf>,
    /// Spread the slots evenly over N nodes, as `redis-cli --cluster create` does
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=16_384))]
    shards: Option<u16>,
    /// What a row is [default: slot; with --shards, shard]
    #[arg(long, ignore_case = true)]
    by: Option<By>,
    /// What to rank by
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    sort: SortBy,
    #[command(flatten)]
    rows: RowFlags,
    #[command(flatten)]
    write: WriteFlags,
    #[command(flatten)]
    read: ReadFlags,
}

pub fn run(flags: Flags) -> Result<(), Failure> {
    let mut reader = Reader::new(&flags.dumps, &flags.read)?;
    let writer = Writer::new(&flags.write, Format::OF_ROWS, &reader)?;
    let nodes = flags.shards.map(usize::from);
    let by = flags.by.unwrap_or(if nodes.is_some() { By::Shard } else { By::Slot });
    let rows = if by == By::Slot { Slots::by_slot } else { Slots::by_shard };
    flags.rows.check(&rows(&Slots::default(), &[], nodes, flags.sort, None))?;

    let (slots, dumps) = reader.scan(&Wants::default(), Slots::default)?;
    let top = flags.rows.top(&writer);
    let table = rows(&slots, &dumps, nodes, flags.sort, top);
    let mut hidden = Vec::new();
    if by == By::Slot {
        hidden.extend(nodes.is_none().then_some("shard"));
        hidden.extend((dumps.len() == 1 || writer.screenful.is_some()).then_some("source"));
        if writer.style.width.is_some_and(|width| width < NARROW) {
            hidden.extend(["over_mean", "largest_bytes"]);
        }
    }
    let for_people = writer.style.format.is_for_people();
    flags.rows.write(&table, &hidden, writer, &reader)?;
    if for_people {
        reader.run.note_models(dumps.iter().map(|dump| dump.model.to_string()));
    }
    Ok(())
}
