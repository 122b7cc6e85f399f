use std::path::PathBuf;

use crate::cli::Failure;
use crate::cli::flags::{GroupFlags, ReadFlags, WriteFlags};
use crate::cli::listing::RowFlags;
use crate::cli::sources::Sources;
use crate::cli::writing::Writer;
use crate::output::Format;
use crate::report::patterns::{self, By, SortBy};
use crate::report::profile::Profile;

const EXAMPLES: &str = "\
Examples:
  rdbprof patterns dump.rdb
  rdbprof patterns dump.rdb --sort no-ttl --top 10
  rdbprof patterns dump.rdb --pattern 'tenant:42:*' -o patterns.csv
  rdbprof patterns dump.rdb --depth 2 --separator /
  rdbprof patterns dump.rdb --format folded | flamegraph.pl --countname bytes > memory.svg

A pattern is a glob for --match and SCAN MATCH. Where `overlaps` is set, it also matches keys of
another row.";

/// What a table for people leaves out, unless its rows are ranked by it.
const DETAILS: [(&str, Option<SortBy>); 4] = [
    ("largest_bytes", Some(SortBy::Largest)),
    ("elements", Some(SortBy::Elements)),
    ("bytes_without_ttl", Some(SortBy::NoTtl)),
    ("example", None),
];
/// A terminal this wide has room for them.
const WIDE: usize = 170;

/// Show which families of keys take the memory
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// A dump or profile, - for standard input, or a folder; several are shards
    #[arg(required = true, value_name = "DUMP")]
    dumps: Vec<PathBuf>,
    /// What a row is
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    by: By,
    /// What to rank by
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    sort: SortBy,
    #[command(flatten)]
    rows: RowFlags,
    #[command(flatten)]
    group: GroupFlags,
    #[command(flatten)]
    write: WriteFlags,
    #[command(flatten)]
    read: ReadFlags,
}

pub fn run(flags: Flags) -> Result<(), Failure> {
    if flags.by != By::Pattern && !flags.sort.suits_tallies() {
        return Err(Failure::Usage("these rows can be sorted by size, keys, mean or name".into()));
    }
    let columns = patterns::table(&Profile::default(), flags.by, flags.sort, None);
    flags.rows.check(&columns)?;
    let mut sources = Sources::new(&flags.dumps, &flags.read, flags.group.grouping())?;
    let formats = [Format::OF_ROWS, &[Format::Folded]].concat();
    let writer = Writer::new(&flags.write, &formats, &sources.reader)?;
    if writer.style.format == Format::Folded && !flags.rows.columns.is_empty() {
        return Err(Failure::Usage("folded stacks have no columns to choose".into()));
    }

    let profile = sources.profile()?;
    let table = patterns::table(&profile, flags.by, flags.sort, flags.rows.top(&writer));
    let (format, reader) = (writer.style.format, &sources.reader);
    if format == Format::Folded {
        let weight = if flags.sort == SortBy::Keys { "keys" } else { "size_in_bytes" };
        return writer.rows(&table.only(&[table.columns[0].name, weight]), reader);
    }
    let in_short = format == Format::Table && writer.style.width.is_none_or(|width| width < WIDE);
    let details = DETAILS.iter().filter(|(_, sort)| in_short && *sort != Some(flags.sort));
    flags.rows.write(&table, &Vec::from_iter(details.map(|(name, _)| *name)), writer, reader)?;
    if format == Format::Table {
        reader.run.note_models(profile.shards.iter().map(|shard| shard.model.clone()));
    }
    Ok(())
}
