//! The command line of redis-rdb-tools, so that `alias rdb=rdbprof` keeps its scripts working.

use std::ffi::OsString;
use std::path::PathBuf;
use std::{mem, slice};

use clap::{Parser, ValueEnum};
use regex::bytes::{Regex, RegexBuilder};

use super::Failure;
use super::commands::export::write_values;
use super::flags::{ReadFlags, WriteFlags, parse_type};
use super::scanning::Reader;
use super::writing::Writer;
use crate::output::rdbtools::{Elements, Escape, Layout, Memory};
use crate::output::{self, Format};
use crate::rdb::Type;
use crate::report::human;
use crate::report::keys::{KeyColumn, Ranking, SortBy};
use crate::scan::Selection;

const EXAMPLES: &str = "\
Examples:
  rdbprof -c memory dump.rdb -f memory.csv
  rdbprof -c json --db 2 --type hash --key 'user:.*' dump.rdb
  rdbprof -c protocol dump.rdb | redis-cli --pipe";

/// The command line of redis-rdb-tools
#[derive(Parser)]
#[command(name = "rdbprof", after_help = EXAMPLES, max_term_width = 100)]
#[command(infer_long_args = true, args_override_self = true, allow_negative_numbers = true)]
pub struct Flags {
    /// A dump, or - for standard input
    dump: PathBuf,
    /// What to write
    #[arg(short, long)]
    command: Command,
    /// Write to this file
    #[arg(short, long)]
    file: Option<PathBuf>,
    /// Only this database (may be repeated)
    #[arg(short = 'n', long, value_name = "N")]
    db: Vec<u32>,
    /// Only keys whose start matches this regular expression
    #[arg(short, long, value_name = "REGEX", value_parser = parse_pattern)]
    key: Option<Regex>,
    /// Not the keys whose start matches
    #[arg(short = 'o', long, value_name = "REGEX", value_parser = parse_pattern)]
    not_key: Option<Regex>,
    /// Only this type: string, hash, set, sortedset, list, stream, array, module (may be repeated)
    #[arg(short, long = "type", value_name = "TYPE", value_parser = parse_their_type)]
    types: Vec<Type>,
    /// memory: only keys of at least this many bytes
    #[arg(short, long, value_name = "N")]
    bytes: Option<u64>,
    /// memory: only the N largest keys
    #[arg(short, long, value_name = "N")]
    largest: Option<u64>,
    /// How to write strings [default: utf8 for json, print for diff, else raw]
    #[arg(short, long)]
    escape: Option<Escape>,
    /// protocol: write no expiries
    #[arg(short = 'x', long, conflicts_with = "amend_expire")]
    no_expire: bool,
    /// protocol: add N seconds to each expiry
    #[arg(short, long, value_name = "N")]
    amend_expire: Option<i32>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Command {
    Memory,
    Json,
    Diff,
    Justkeys,
    Justkeyvals,
    Protocol,
}

/// Whether an argument is `-c` in any of its spellings. None of our own commands has it.
pub fn names_command(argument: &OsString) -> bool {
    let argument = argument.to_string_lossy();
    match argument.strip_prefix("--").and_then(|rest| rest.split('=').next()) {
        Some(name) => !name.is_empty() && "command".starts_with(name),
        None => argument.starts_with("-c") || argument.starts_with("-xc"),
    }
}

fn parse_their_type(text: &str) -> Result<Type, String> {
    parse_type(if text == "sortedset" { "zset" } else { text })
}

/// As Python's `re.match` on bytes.
fn parse_pattern(pattern: &str) -> Result<Regex, regex::Error> {
    // A brace that starts no repetition is plain in Python, and hash tags make it common in keys.
    let tokens = Regex::new(r"(?s)\\.|\{(\d+|\d*,\d*)\}|\{")?;
    let translated =
        tokens.replace_all(pattern.as_bytes(), |found: &regex::bytes::Captures<'_>| {
            match &found[0] {
                br"\Z" => br"\z".to_vec(),
                [b'\\', plain @ (b'<' | b'>')] => vec![*plain],
                b"{" => br"\{".to_vec(),
                [b'{', rest @ ..] if rest.starts_with(b",") => [b"{0", rest].concat(),
                same => same.to_vec(),
            }
        });
    let anchored = format!(r"\A(?:{})", String::from_utf8_lossy(&translated));
    RegexBuilder::new(&anchored).unicode(false).build()
}

pub fn run(flags: Flags) -> Result<(), Failure> {
    let mut reader = Reader::new(slice::from_ref(&flags.dump), &ReadFlags::default())?;
    let is_given = |pattern: &&Regex| pattern.as_str() != r"\A(?:)";
    reader.scan.selection = Selection {
        databases: flags.db.clone(),
        types: flags.types.clone(),
        regexes: flags.key.iter().cloned().collect(),
        // An empty `-o "$SKIP"` drops nothing.
        excluded_regexes: flags.not_key.iter().filter(is_given).cloned().collect(),
        ..Selection::default()
    };
    let added = (!flags.no_expire).then_some(flags.amend_expire.unwrap_or(0).max(0).into());
    let (layout, usual) = match flags.command {
        Command::Memory => return memory(&flags, reader),
        Command::Json => (Layout::Json, Escape::Utf8),
        Command::Diff => (Layout::Diff, Escape::Print),
        Command::Justkeys => (Layout::Keys, Escape::Raw),
        Command::Justkeyvals => (Layout::KeysAndValues, Escape::Raw),
        Command::Protocol => (Layout::Protocol(added), Escape::Raw),
    };
    let writer = open(&flags, &reader)?;
    let on_terminal = usual == Escape::Raw && writer.destination.is_terminal();
    let escape = flags.escape.unwrap_or(if on_terminal { Escape::Terminal } else { usual });
    let selection = mem::take(&mut reader.scan.selection);
    let syntax = Elements::new(layout, escape);
    let incomplete = write_values(&syntax, Some(&selection), &mut reader, writer)?;
    if incomplete > 0 {
        reader.run.note(format_args!(
            "the contents of streams, arrays and module values ({} here) are not shown; \
             `rdbprof export` has them",
            human::count(incomplete)
        ));
    }
    Ok(())
}

/// The file's extension picks no format here, and there is no byte order mark.
fn open(flags: &Flags, reader: &Reader) -> Result<Writer, Failure> {
    let escape = flags.escape.map_or(output::Escape::Auto, |_| output::Escape::Raw);
    let write = WriteFlags { output: flags.file.clone(), format: Some(Format::Csv), escape };
    let mut writer = Writer::new(&write, &[Format::Csv], reader)?;
    writer.for_spreadsheet = false;
    Ok(writer)
}

fn memory(flags: &Flags, mut reader: Reader) -> Result<(), Failure> {
    let writer = open(flags, &reader)?;
    reader.scan.selection.min_size = flags.bytes.unwrap_or(0);
    let sort = flags.largest.map_or(SortBy::None, |_| SortBy::Size);
    let columns = KeyColumn::Expiry.and_those_before();
    let ranking = Ranking::new(sort, flags.largest, columns, Ranking::BUDGET);
    let (_, dumps) = reader.scan(&ranking.wants(), || ranking.ranker())?;
    writer.rows(&Memory::new(ranking.finish(&dumps), flags.escape.unwrap_or(Escape::Raw)), &reader)
}
