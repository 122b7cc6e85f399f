//! The flags that commands share, as typed.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::thread;

use clap::Args;
use clap::builder::{OsStringValueParser, TypedValueParser};
use regex::bytes::Regex;
use xxhash_rust::xxh3::xxh3_64;

use super::Failure;
use crate::model::{Allocator, Assumptions, ReleaseName, Settings, parse_duration, parse_size};
use crate::output::{Escape, Format, name};
use crate::rdb::Type;
use crate::rdb::quoting::quoted;
use crate::report::families::{Grouping, Prefixes};
use crate::report::profile::{Basis, Name};
use crate::scan::glob::Glob;
use crate::scan::{Selection, Ttl};

/// One thread cuts the batches, and cannot feed more than about this many.
const MOST_DEFAULT_THREADS: usize = 4;

/// Everything that decides how dumps are read.
#[derive(Args, Clone, Debug, Default)]
pub struct ReadFlags {
    #[command(flatten)]
    pub select: SelectFlags,
    #[command(flatten)]
    pub model: ModelFlags,
    #[command(flatten)]
    pub run: RunFlags,
}

impl ReadFlags {
    /// `assumptions` are those of the model flags.
    pub fn basis(&self, assumptions: &Assumptions) -> Basis {
        let Assumptions { release, allocator, settings } = assumptions;
        let digest = |settings| xxh3_64(format!("{settings:?}").as_bytes()) as u32;
        let model = [
            release.map(|release| release.to_string()),
            (*allocator != Allocator::default()).then(|| allocator.to_string()),
            settings.as_ref().map(|settings| format!("settings {:08x}", digest(settings))),
        ];
        let model = Vec::from_iter(model.into_iter().flatten()).join(", ");
        Basis { selection: self.select.spelling(), model }
    }
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Group")]
pub struct GroupFlags {
    /// A pattern of your own, tried in order before the automatic ones (may be repeated)
    #[arg(long = "pattern", value_name = "GLOB", value_parser = glob_parser())]
    patterns: Vec<Glob>,
    /// Group by the first N segments of the name, in place of finding patterns
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=32))]
    depth: Option<u8>,
    /// What ends a segment; alone, it implies --depth 1 [default: :]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = separator_parser())]
    separator: Option<Name>,
}

fn separator_parser() -> impl TypedValueParser<Value = Name> {
    let not_empty =
        |text: Vec<u8>| if text.is_empty() { Err("it is empty") } else { Ok(Name(text)) };
    OsStringValueParser::new().try_map(parse_name).try_map(not_empty)
}

impl GroupFlags {
    /// `None` if no flag was given.
    pub fn grouping(&self) -> Option<Grouping> {
        let prefixes = (self.depth.is_some() || self.separator.is_some()).then(|| Prefixes {
            depth: self.depth.map_or(1, usize::from),
            separator: self.separator.as_deref().unwrap_or(b":").to_vec(),
        });
        (prefixes.is_some() || !self.patterns.is_empty())
            .then(|| Grouping { patterns: self.patterns.clone(), prefixes })
    }
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Select")]
pub struct SelectFlags {
    /// Only these databases
    #[arg(long, value_name = "N", value_delimiter = ',')]
    db: Vec<u32>,
    /// Only these types: string, list, set, zset, hash, stream, array, module
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',', value_parser = parse_type)]
    types: Vec<Type>,
    /// Only keys that match, by the rules of SCAN MATCH (may be repeated)
    #[arg(long = "match", value_name = "GLOB", value_parser = glob_parser())]
    globs: Vec<Glob>,
    /// Only keys in which this regular expression finds a match (may be repeated)
    #[arg(long, value_parser = Regex::new)]
    regex: Vec<Regex>,
    /// Not the keys that match (may be repeated)
    #[arg(long, value_name = "GLOB", value_parser = glob_parser())]
    exclude: Vec<Glob>,
    /// Only keys of at least this size, such as 10kb or 1.5MiB
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    min_size: Option<u64>,
    /// Only keys whose num_elements is at least this
    #[arg(long, value_name = "N")]
    min_elements: Option<u64>,
    /// Only keys with no expiry, with one, or already expired
    #[arg(long, ignore_case = true)]
    ttl: Option<Ttl>,
    /// Only keys that expire, and had at least this long left when the dump was saved, such as 7d
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    min_ttl: Option<u64>,
    /// Only keys that had at most this long left, such as 15m
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    pub max_ttl: Option<u64>,
}

impl SelectFlags {
    /// The same text for the same flags in any order, with no control character.
    fn spelling(&self) -> String {
        let mut words = BTreeSet::new();
        let mut add = |flag: &str, values: Vec<String>| {
            words.extend(values.iter().map(|value| format!("--{flag} {value}")));
        };
        let text = |text: &[u8]| String::from_utf8_lossy(&quoted(text)).into_owned();
        let globs = |globs: &[Glob]| globs.iter().map(|glob| text(glob.as_bytes())).collect();
        let number =
            |number: Option<u64>, unit| Vec::from_iter(number.map(|n| format!("{n}{unit}")));
        add("db", self.db.iter().map(u32::to_string).collect());
        add("type", self.types.iter().map(Type::to_string).collect());
        add("match", globs(&self.globs));
        add("regex", self.regex.iter().map(|regex| text(regex.as_str().as_bytes())).collect());
        add("exclude", globs(&self.exclude));
        add("min-size", number(self.min_size, ""));
        add("min-elements", number(self.min_elements, ""));
        add("ttl", self.ttl.iter().map(|ttl| format!("{ttl:?}").to_lowercase()).collect());
        add("min-ttl", number(self.min_ttl, "s"));
        add("max-ttl", number(self.max_ttl, "s"));
        Vec::from_iter(words).join(" ")
    }

    pub fn selection(&self) -> Selection {
        Selection {
            databases: self.db.clone(),
            types: self.types.clone(),
            globs: self.globs.clone(),
            regexes: self.regex.clone(),
            excluded_globs: self.exclude.clone(),
            excluded_regexes: Vec::new(),
            ttl: self.ttl,
            min_ttl: self.min_ttl,
            max_ttl: self.max_ttl,
            min_size: self.min_size.unwrap_or(0),
            min_elements: self.min_elements.unwrap_or(0),
        }
    }
}

pub fn parse_type(text: &str) -> Result<Type, String> {
    let named = Type::ALL.into_iter().find(|key_type| key_type.name().eq_ignore_ascii_case(text));
    named.ok_or_else(|| format!("expected one of {}", Type::ALL.map(Type::name).join(", ")))
}

/// Takes a name as our tables and CSV spell it, so that it can be pasted back.
pub fn parse_name(text: OsString) -> Result<Vec<u8>, &'static str> {
    name::parse(text.as_encoded_bytes())
        .ok_or("it starts with a double quote, but is not one quoted string")
}

pub fn glob_parser() -> impl TypedValueParser<Value = Glob> {
    OsStringValueParser::new().try_map(parse_name).map(|pattern| Glob::new(&pattern))
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Model")]
pub struct ModelFlags {
    /// Size a fresh load by this release, such as redis-8.8 or valkey-9.1 [default: the writer]
    #[arg(long = "as", value_name = "RELEASE")]
    pub release: Option<ReleaseName>,
    /// The allocator that the server is built with
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub allocator: Allocator,
    /// Size a fresh load under this file's encoding limits, maxmemory and cluster mode
    #[arg(long, value_name = "redis.conf")]
    pub server_config: Option<PathBuf>,
}

impl ModelFlags {
    pub fn assumptions(&self) -> Result<Assumptions, Failure> {
        let settings = self.server_config.as_ref().map(Settings::read).transpose();
        let settings = settings.map_err(|error| Failure::Usage(error.to_string()))?;
        Ok(Assumptions { release: self.release, allocator: self.allocator, settings })
    }
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Run")]
pub struct RunFlags {
    /// Threads to use [default: one for each core, up to 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// No progress bar and no notes, only errors
    #[arg(short, long)]
    pub quiet: bool,
    /// Do not verify the dump's CRC-64
    #[arg(long)]
    pub no_checksum: bool,
    /// Report the keys before any damage, marked as partial; the exit status is still 3
    #[arg(long)]
    pub salvage: bool,
    /// Add up dumps even if they look like one server at different times
    #[arg(long)]
    pub shards_anyway: bool,
}

impl RunFlags {
    pub fn threads(&self) -> usize {
        let cores =
            || thread::available_parallelism().map_or(1, usize::from).min(MOST_DEFAULT_THREADS);
        self.threads.map_or_else(cores, usize::from)
    }

    pub fn note_models(&self, models: impl Iterator<Item = String>) {
        let models = Vec::from_iter(BTreeSet::from_iter(models));
        self.note(format_args!("sized for {}", models.join("; ")));
    }

    pub fn note(&self, message: impl std::fmt::Display) {
        if !self.quiet {
            super::say(&message);
        }
    }
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Write")]
pub struct WriteFlags {
    /// Write to this file, in the format that its extension names
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The format, where no extension names it
    #[arg(long, ignore_case = true)]
    pub format: Option<Format>,
    /// How a table or CSV writes names
    #[arg(long, value_enum, default_value_t)]
    pub escape: Escape,
}
