//! `diff --keys`.

use std::path::PathBuf;

use crate::cli::Failure;
use crate::cli::flags::{ReadFlags, WriteFlags};
use crate::cli::scanning::Reader;
use crate::cli::writing::Writer;
use crate::input::folder;
use crate::output::Format;
use crate::report::key_diff::{CHANGES, Inventory, KeyDiff, Side};
use crate::report::{Rows, human};

pub fn run(
    sides: &[PathBuf; 2],
    top: Option<usize>,
    write: &WriteFlags,
    read: &ReadFlags,
) -> Result<(), Failure> {
    let mut reader = Reader::new(sides, read)?;
    let writer = Writer::new(write, Format::OF_ROWS, &reader)?;
    let old_shards = folder::find(&sides[0]).map_or(1, |found| found.dumps.len());
    let (threads, dumps) = (reader.scan.threads, reader.scan.dumps.clone());
    let (old, new) = dumps.split_at(old_shards.min(dumps.len()));
    let mut inventory = |side, dumps: &[PathBuf]| {
        reader.scan.dumps = dumps.to_vec();
        reader.scan(&Inventory::wants(), || Inventory::new(side, threads)).map(|(keys, _)| keys)
    };
    let (old, new) = (inventory(Side::Old, old)?, inventory(Side::New, new)?);
    let top = top.map(|rows| rows as u64).or(writer.screenful);
    let diff = KeyDiff::new(old, new, top).map_err(Failure::Output)?;
    writer.rows(&diff, &reader)?;

    let counts = CHANGES.iter().zip(diff.counts).chain([(&"unchanged", diff.unchanged)]);
    let counts = counts.map(|(change, keys)| format!("{change} {}", human::count(keys)));
    reader.run.note(Vec::from_iter(counts).join(", "));
    if diff.count() < diff.counts.iter().sum() {
        let shown = diff.count();
        reader.run.note(format_args!("only the first {shown} are listed; --top N gives more"));
    }
    Ok(())
}
