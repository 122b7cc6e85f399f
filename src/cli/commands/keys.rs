use std::path::PathBuf;

use crate::cli::Failure;
use crate::cli::flags::{ReadFlags, WriteFlags};
use crate::cli::scanning::Reader;
use crate::cli::writing::Writer;
use crate::model::parse_size;
use crate::output::Format;
use crate::output::xlsx::SHEET_ROWS;
use crate::report::keys::{KeyColumn, Ranking, SortBy};
use crate::report::{Rows, human};

const EXAMPLES: &str = "\
Examples:
  rdbprof keys dump.rdb -o big-keys.csv
  rdbprof keys dump.rdb -o keys.xlsx
  rdbprof keys dump.rdb -o keys.parquet --sort none
  rdbprof keys dump.rdb.gz --top 20 --type hash --sort elements
  rdbprof keys shards/ --match 'session:*' --ttl none --columns key,size_in_bytes,source";

/// Rank the keys, biggest first
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// A dump, - for standard input, or a folder; several are the shards of one deployment
    #[arg(required = true, value_name = "DUMP")]
    dumps: Vec<PathBuf>,
    /// Only the first N keys [default: all; on a terminal, a screenful]
    #[arg(long, value_name = "N")]
    top: Option<u64>,
    /// What to rank by; ties keep the order of the dump
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    sort: SortBy,
    /// The columns to write, in this order
    #[arg(long, value_name = "A,B", value_delimiter = ',', ignore_case = true)]
    columns: Vec<KeyColumn>,
    /// The memory for sorting, past which runs go to temporary files [default: 384mb]
    #[arg(long, value_name = "SIZE", value_parser = parse_sort_memory)]
    sort_memory: Option<usize>,
    #[command(flatten)]
    write: WriteFlags,
    #[command(flatten)]
    read: ReadFlags,
}

fn parse_sort_memory(text: &str) -> Result<usize, String> {
    let bytes = usize::try_from(parse_size(text)?).ok().filter(|bytes| *bytes >= 1_000_000);
    bytes.ok_or_else(|| "it has to be at least 1m".into())
}

pub fn run(flags: Flags) -> Result<(), Failure> {
    let mut reader = Reader::new(&flags.dumps, &flags.read)?;
    let writer = Writer::new(&flags.write, Format::OF_ROWS, &reader)?;
    let format = writer.style.format;
    let columns = columns(&flags, format, reader.scan.dumps.len() > 1)?;
    let a_sheet = (format == Format::Xlsx).then_some(SHEET_ROWS);
    let top = flags.top.or(writer.screenful).into_iter().chain(a_sheet).min();
    let ranking =
        Ranking::new(flags.sort, top, columns, flags.sort_memory.unwrap_or(Ranking::BUDGET));
    let (_, dumps) = reader.scan(&ranking.wants(), || ranking.ranker())?;
    let ranked = ranking.finish(&dumps);
    writer.rows(&ranked, &reader)?;

    if format == Format::Table && flags.top.is_none() && ranked.count() < ranked.keys {
        let (shown, keys) = (ranked.count(), human::count(ranked.keys));
        reader.run.note(format_args!(
            "the first {shown} of {keys} keys; use --top N, or -o FILE.csv for all"
        ));
    }
    if format == Format::Table {
        reader.run.note_models(dumps.iter().map(|dump| dump.model.to_string()));
    }
    Ok(())
}

fn columns(flags: &Flags, format: Format, several_dumps: bool) -> Result<Vec<KeyColumn>, Failure> {
    let chosen = &flags.columns;
    if (1..chosen.len()).any(|index| chosen[..index].contains(&chosen[index])) {
        return Err(Failure::Usage("--columns names a column twice".into()));
    }
    if !chosen.is_empty() {
        return Ok(chosen.clone());
    }
    let for_people = format.is_for_people();
    let mut columns =
        if for_people { KeyColumn::Expiry } else { KeyColumn::Estimated }.and_those_before();
    columns.extend(for_people.then_some(KeyColumn::Estimated));
    if format == Format::Parquet {
        // Files from many shards and days are queried as one table.
        columns.extend([KeyColumn::Source, KeyColumn::SavedAt, KeyColumn::ExpiryMs]);
    } else {
        columns.extend(several_dumps.then_some(KeyColumn::Source));
    }
    // A ranking makes no sense without the figure that it is by.
    columns.extend((flags.sort == SortBy::Idle).then_some(KeyColumn::IdleSeconds));
    columns.extend((flags.sort == SortBy::Lfu).then_some(KeyColumn::LfuCounter));
    Ok(columns)
}
