use std::path::{Path, PathBuf};

use crate::cli::flags::{ReadFlags, WriteFlags};
use crate::cli::scanning::Reader;
use crate::cli::writing::Writer;
use crate::cli::{Failure, progress};
use crate::input::STDIN;
use crate::output::Format;
use crate::output::export::{Export, Exporter, JsonLines, Resp, Syntax};
use crate::rdb::quoting::Shown;
use crate::report::human;
use crate::scan::{Dump, Selection, Wants};

const EXAMPLES: &str = "\
Examples:
  rdbprof export dump.rdb -o values.jsonl
  rdbprof export dump.rdb --match 'user:*' --type hash | jq .value
  rdbprof export dump.rdb --match 'cart:*' --format resp | redis-cli --pipe";

/// Write the values, as JSON Lines or as commands for redis-cli --pipe
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// A dump, - for standard input, or a folder; several are the shards of one deployment
    #[arg(required = true, value_name = "DUMP")]
    dumps: Vec<PathBuf>,
    /// Write to this file, in the format that its extension names
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// jsonl (the default) or resp
    #[arg(long, ignore_case = true, hide_possible_values = true)]
    format: Option<Format>,
    #[command(flatten)]
    read: ReadFlags,
}

pub fn run(flags: Flags) -> Result<(), Failure> {
    let mut reader = Reader::new(&flags.dumps, &flags.read)?;
    let write = WriteFlags { output: flags.output, format: flags.format, ..WriteFlags::default() };
    let writer = Writer::new(&write, &[Format::Jsonl, Format::Resp], &reader)?;
    let with_metadata = match writer.style.format {
        Format::Resp => write_values(&Resp::default(), None, &mut reader, writer)?,
        _ => write_values(&JsonLines::default(), None, &mut reader, writer)?,
    };
    if with_metadata > 0 {
        reader.run.note(format_args!(
            "not exported: the metadata that modules attached to {} of the keys",
            human::count(with_metadata)
        ));
    }
    Ok(())
}

/// Returns the number of keys that the syntax left something out of.
pub fn write_values<X: Syntax>(
    syntax: &X,
    selection: Option<&Selection>,
    reader: &mut Reader,
    mut writer: Writer,
) -> Result<u64, Failure> {
    let checks_first = syntax.is_protocol() && writer.destination.draft().is_none();
    let export = Export::new(syntax, selection, &mut writer.destination);
    // A salvage has to know that a key is whole before it writes any of it.
    let wants = Wants { values: true, verify: reader.scan.salvage, ..Wants::default() };
    let checked = if checks_first { check::<X>(reader) } else { Ok(()) };
    let scanned = checked
        .and_then(|()| reader.scan(&wants, || export.exporter()))
        .map(|(exporter, dumps)| (exporter.incomplete_keys, dumps));
    let ended = export.finish(scanned.is_ok() && reader.damage.is_empty());
    match scanned {
        Ok((incomplete_keys, dumps)) => {
            dumps.iter().for_each(|dump| note_what_is_no_key(dump, reader));
            writer.finish(reader, |_, _| ended).map(|()| incomplete_keys)
        }
        Err(Failure::Output(error)) => writer.finish(reader, |_, _| Err(error)).map(|()| 0),
        Err(failure) => Err(failure),
    }
}

/// A checksum comes last, when a server would already have replaced good keys with damaged ones.
/// So dumps that can be read twice are.
fn check<X: Syntax>(reader: &Reader) -> Result<(), Failure> {
    let scan = &reader.scan;
    if !scan.salvage && scan.dumps.iter().all(|path| path != Path::new(STDIN) && path.is_file()) {
        let read = || scan.run(&Wants::default(), || None::<Exporter<'_, X>>).map(drop);
        progress::show_during(scan, reader.run.quiet, read)?;
    }
    Ok(())
}

fn note_what_is_no_key(dump: &Dump, reader: &Reader) {
    let libraries = dump.metadata.functions.iter().map(|name| Shown(name).to_string());
    let modules = dump.metadata.modules.iter().map(ToString::to_string);
    for (what, names) in [
        ("function libraries", Vec::from_iter(libraries)),
        ("module data outside keys", Vec::from_iter(modules)),
    ] {
        if !names.is_empty() {
            let (dump, names) = (&dump.name, names.join(", "));
            reader.run.note(format_args!("{dump}: not exported: {what} ({names})"));
        }
    }
}
