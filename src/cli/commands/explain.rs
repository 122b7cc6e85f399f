use std::ffi::OsString;
use std::path::PathBuf;

use crate::cli::Failure;
use crate::cli::flags::{ReadFlags, WriteFlags, parse_name};
use crate::cli::scanning::Reader;
use crate::cli::writing::Writer;
use crate::output::{Escape, Format, name};
use crate::rdb::quoting::Shown;
use crate::report::explain::Explain;
use crate::scan::Wants;

const EXAMPLES: &str = r#"Examples:
  rdbprof explain dump.rdb user:1842:cart
  rdbprof explain dump.rdb '"\xff\x00bin"' --db 3 --as valkey-9.1"#;

/// Show where each byte of one key goes
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// A dump, - for standard input, or a folder of shards
    dump: PathBuf,
    /// The key, as `keys` spells it
    key: OsString,
    #[command(flatten)]
    write: WriteFlags,
    #[command(flatten)]
    read: ReadFlags,
}

pub fn run(flags: Flags) -> Result<(), Failure> {
    let key = parse_name(flags.key)
        .map_err(|cause| Failure::Usage(format!("the key cannot be read: {cause}")))?;
    let mut reader = Reader::new(&[flags.dump], &flags.read)?;
    let writer = Writer::new(&flags.write, Format::OF_DOCUMENTS, &reader)?;
    let (explain, _) =
        reader.scan(&Wants { values: true, ..Wants::default() }, || Explain::new(&key))?;
    let (document, others) = explain.finish().map_err(|near| missing(&key, &near, &reader))?;
    if others > 0 {
        reader.run.note(format_args!(
            "the key is also in {others} other databases or dumps; --db picks another"
        ));
    }
    writer.document(document, &reader)
}

fn missing(key: &[u8], near: &[Vec<u8>], reader: &Reader) -> Failure {
    let mut message = format!("there is no key {}", Shown(key));
    if !near.is_empty() {
        message.push_str("; the nearest names are:");
    }
    for name in near {
        message.extend(["\n  ", &String::from_utf8_lossy(&name::in_text(name, Escape::Auto))]);
    }
    match reader.damage.first() {
        Some(damage) => Failure::Input(format!("{damage}\nbefore that, {message}")),
        None => Failure::Usage(message),
    }
}
