use std::path::PathBuf;

use crate::cli::Failure;
use crate::cli::flags::{GroupFlags, ReadFlags, WriteFlags};
use crate::cli::sources::Sources;
use crate::cli::writing::Writer;
use crate::output::{Format, prometheus};
use crate::report::{metrics, summary};

const EXAMPLES: &str = "\
Examples:
  rdbprof dump.rdb
  rdbprof summary shards/ --server-config redis.conf     with each shard's share of maxmemory
  rdbprof summary dump.rdb --as valkey-9.1               before and after a move, by type
  rdbprof summary dump.rdb --format json
  rdbprof summary dump.rdb -o redis.prom --label service=cart";

/// The labels that the series have by themselves.
const OWN_LABELS: [&str; 8] =
    ["part", "type", "time_left", "database", "pattern", "remainder", "shard", "source"];

/// Show what is in a dump, on one screen (also: rdbprof DUMP)
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// A dump or profile, - for standard input, or a folder; several are shards
    #[arg(required = true, value_name = "DUMP")]
    dumps: Vec<PathBuf>,
    /// A label for every series of --format prometheus (may be repeated)
    #[arg(long = "label", value_name = "NAME=VALUE", value_parser = parse_label)]
    labels: Vec<(String, String)>,
    #[command(flatten)]
    group: GroupFlags,
    #[command(flatten)]
    write: WriteFlags,
    #[command(flatten)]
    read: ReadFlags,
}

fn parse_label(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    if !name.starts_with(|c: char| c.is_ascii_alphabetic())
        || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    {
        return Err("a label's name is a letter, and then letters, digits and _");
    }
    if OWN_LABELS.contains(&name) {
        return Err("the series have a label of that name already");
    }
    Ok((name.into(), value.into()))
}

pub fn run(flags: Flags) -> Result<(), Failure> {
    let mut sources = Sources::new(&flags.dumps, &flags.read, flags.group.grouping())?;
    let formats = [Format::OF_DOCUMENTS, &[Format::Prometheus]].concat();
    let writer = Writer::new(&flags.write, &formats, &sources.reader)?;
    let (format, labels) = (writer.style.format, &flags.labels);
    if format != Format::Prometheus && !labels.is_empty() {
        return Err(Failure::Usage("--label is for --format prometheus".into()));
    }
    if (1..labels.len()).any(|at| labels[..at].iter().any(|label| label.0 == labels[at].0)) {
        return Err(Failure::Usage("--label names a label twice".into()));
    }

    let profile = sources.profile()?;
    let reader = &sources.reader;
    match format {
        Format::Prometheus => writer
            .finish(reader, |out, _| prometheus::write(&metrics::gauges(&profile), labels, out)),
        Format::Table | Format::Markdown => writer.document(summary::screen(&profile), reader),
        _ => writer.document(summary::document(&profile), reader),
    }
}
