use std::path::PathBuf;

use crate::cli::Failure;
use crate::cli::days::{self, Days};
use crate::cli::flags::{GroupFlags, ReadFlags, WriteFlags};
use crate::cli::listing::ColumnFlags;
use crate::cli::writing::Writer;
use crate::output::Format;
use crate::report::history::By;
use crate::report::history::diff::{Diff, Show};

const EXAMPLES: &str = "\
Examples:
  rdbprof diff monday.json dump.rdb
  rdbprof diff old-shards/ new-shards/ -o growth.csv
  rdbprof diff monday.rdb tuesday.rdb --by big-key --top 10
  rdbprof diff before.rdb migrated.rdb --keys";

/// The rows of each kind that people are shown.
const FEW: usize = 10;

/// Show what grew between two dumps or profiles
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// A dump, a profile, - for standard input, or a folder of shards
    old: PathBuf,
    /// The same, at a later time
    new: PathBuf,
    /// One kind of row [default: pattern; a table or Markdown has a few of each]
    #[arg(long, ignore_case = true)]
    by: Option<Row>,
    /// Only the N that moved most, with the others added up
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Also the rows that did not change
    #[arg(long)]
    all: bool,
    /// Compare two dumps key by key, contents included
    #[arg(long, conflicts_with_all = ["by", "all", "columns", "patterns", "depth", "separator"])]
    keys: bool,
    #[command(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    group: GroupFlags,
    #[command(flatten)]
    write: WriteFlags,
    #[command(flatten)]
    read: ReadFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Row {
    Pattern,
    Type,
    #[value(alias = "db")]
    Database,
    BigKey,
}

pub fn run(flags: Flags) -> Result<(), Failure> {
    if flags.keys {
        return super::diff_keys::run(
            &[flags.old, flags.new],
            flags.top,
            &flags.write,
            &flags.read,
        );
    }
    let mut days = Days::new(&[flags.old, flags.new], &flags.read, flags.group.grouping())?;
    let writer = Writer::new(&flags.write, Format::OF_ROWS, &days.reader)?;
    let history = days::compare(days.read()?)?;
    if history.runs_backwards() {
        days.reader.run.note("OLD was saved after NEW, so growth shows as a fall");
    }
    let (diff, for_people) = (Diff(&history), writer.style.format.is_for_people());
    let show = |usual| if flags.all { Show::All } else { usual };
    if for_people && flags.by.is_none() && flags.columns.is_empty() {
        let document = diff.document(show(Show::Notable), flags.top.unwrap_or(FEW));
        writer.document(document, &days.reader)?;
    } else {
        let screenful = writer.screenful.map(|rows| rows as usize);
        let (show, top) = (show(Show::Changed), flags.top.or(screenful).unwrap_or(usize::MAX));
        let rows = match flags.by.unwrap_or(Row::Pattern) {
            Row::Pattern => diff.rows(By::Pattern, show, top),
            Row::Type => diff.rows(By::Type, show, top),
            Row::Database => diff.rows(By::Database, show, top),
            Row::BigKey => diff.big_keys(flags.top.unwrap_or(usize::MAX)),
        };
        writer.rows(&flags.columns.choose(&rows, &[])?, &days.reader)?;
    }
    days.note_models(&history, for_people);
    Ok(())
}
