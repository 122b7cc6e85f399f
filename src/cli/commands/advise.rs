use std::path::PathBuf;

use crate::cli::Failure;
use crate::cli::flags::{GroupFlags, ReadFlags, WriteFlags};
use crate::cli::scanning::Reader;
use crate::cli::writing::Writer;
use crate::output::Format;
use crate::report::advice::Advisor;
use crate::report::budget::Budget;

const EXAMPLES: &str = "\
Examples:
  rdbprof advise dump.rdb
  rdbprof advise shards/ --server-config redis.conf --top 5
  rdbprof advise dump.rdb --budget budget.toml -o advice.json";

const FORMATS: &[Format] = &[Format::Table, Format::Json, Format::Csv, Format::Jsonl, Format::Xlsx];
/// Paragraphs are no wider than this, and a terminal gets no more of them than that.
const WIDEST: usize = 100;
const ON_A_TERMINAL: usize = 10;

/// Say what to change, and what it would save
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// A dump, - for standard input, or a folder; several are the shards of one deployment
    #[arg(required = true, value_name = "DUMP")]
    dumps: Vec<PathBuf>,
    /// Only the first N findings [default: all; on a terminal, 10]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Take thresholds from the advise table of this file
    #[arg(long, value_name = "FILE.toml")]
    budget: Option<PathBuf>,
    #[command(flatten)]
    group: GroupFlags,
    #[command(flatten)]
    write: WriteFlags,
    #[command(flatten)]
    read: ReadFlags,
}

pub fn run(flags: Flags) -> Result<(), Failure> {
    let budget = flags.budget.as_deref().map(Budget::read).transpose().map_err(Failure::Usage)?;
    let thresholds = budget.unwrap_or_default().advise;
    let mut reader = Reader::new(&flags.dumps, &flags.read)?;
    reader.inputs.extend(flags.budget);
    let writer = Writer::new(&flags.write, FORMATS, &reader)?;
    let (scan, grouping) = (reader.scan.clone(), flags.group.grouping().unwrap_or_default());
    let (advisor, dumps) =
        reader.scan(&Advisor::wants(&scan), || Advisor::new(&scan, &grouping, &thresholds))?;
    let advice = advisor.finish(&dumps);

    let top = flags.top.or(writer.screenful.map(|_| ON_A_TERMINAL)).unwrap_or(usize::MAX);
    let width = writer.style.width.map_or(WIDEST, |width| width.min(WIDEST));
    match writer.style.format {
        Format::Table => writer.document(advice.paragraphs(top, width), &reader),
        Format::Json => writer.document(advice.fields(top), &reader),
        _ => writer.rows(&advice.table(top), &reader),
    }
}
