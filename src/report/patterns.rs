//! Which families of keys take the memory, and the other ways to divide a profile's keys.

use std::cmp::Reverse;

use super::families::{Family, Totals};
use super::profile::{Profile, Tally, Usage, tally_by};
use super::{Column, Kind, Table, Value, human};
use crate::rdb::Type;

pub const PATTERN: Column = Column::new("pattern", Kind::Name);
pub const KEYS: Column = Column::new("keys", Kind::Count);
pub const SIZE: Column = Column::new("size_in_bytes", Kind::Size).labelled("size");
pub const SHARE: Column = Column::new("share", Kind::Bar);
pub const ESTIMATED: Column = Column::new("estimated", Kind::Flag);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum By {
    #[default]
    Pattern,
    Type,
    Encoding,
    #[value(alias = "db")]
    Database,
    /// Time left to live, in bands
    Ttl,
    /// One row for each dump
    Shard,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum SortBy {
    #[default]
    #[value(alias = "size_in_bytes")]
    Size,
    Keys,
    /// The mean size of a key
    Mean,
    /// The size of the largest key
    Largest,
    Elements,
    /// The size of the keys without a TTL
    NoTtl,
    /// The row's name
    #[value(alias = "pattern")]
    Name,
}

impl SortBy {
    /// Whether rows that have only keys and bytes can be ranked by it.
    pub fn suits_tallies(self) -> bool {
        matches!(self, Self::Size | Self::Keys | Self::Mean | Self::Name)
    }

    fn figure(self, usage: &Usage) -> u64 {
        match self {
            Self::Size => usage.tally.size_in_bytes,
            Self::Keys => usage.tally.keys,
            Self::Mean => mean(usage.tally),
            Self::Largest => usage.largest_bytes,
            Self::Elements => usage.elements,
            Self::NoTtl => usage.without_ttl.size_in_bytes,
            Self::Name => 0,
        }
    }
}

fn mean(tally: Tally) -> u64 {
    (tally.size_in_bytes + tally.keys / 2).checked_div(tally.keys).unwrap_or(0)
}

/// Empty if there is no whole.
pub fn share(part: u64, whole: u64) -> Value {
    (part as f64 / whole as f64).into()
}

/// Takes off what follows the first `top` rows.
pub fn cut<T>(rows: &mut Vec<T>, top: Option<u64>) -> Vec<T> {
    rows.split_off(top.map_or(rows.len(), |top| top.min(rows.len() as u64) as usize))
}

/// The name of the row that stands for `count` others.
pub fn remainder(count: usize) -> String {
    format!("({} more)", human::count(count as u64))
}

/// What `top` cuts goes into one last row, so that the rows add up to all keys.
pub fn table(profile: &Profile, by: By, sort: SortBy, top: Option<u64>) -> Table {
    let (name, mut rows) = match by {
        By::Pattern => return patterns(profile, sort, top),
        By::Type => ("type", labelled(profile.by_type())),
        By::Database => ("database", labelled(profile.by_database())),
        By::Ttl => ("time_left", labelled(profile.expiry.bands())),
        By::Encoding => {
            let groups = profile.groups.iter().map(|group| (group.encoding.to_vec(), group.tally));
            ("encoding", Vec::from_iter(tally_by(groups)))
        }
        By::Shard => {
            let shards = profile.shards.iter().map(|shard| (shard.source.to_vec(), shard.tally));
            ("source", shards.collect())
        }
    };
    rows.retain(|(_, tally)| tally.keys > 0 || by == By::Shard);
    rows.sort_by_key(|&(_, tally)| Reverse(sort.figure(&Usage { tally, ..Usage::default() })));
    let rest = cut(&mut rows, top);
    if !rest.is_empty() {
        rows.push((remainder(rest.len()).into(), rest.iter().map(|row| row.1).sum()));
    }
    let kind = if matches!(by, By::Encoding | By::Shard) { Kind::Name } else { Kind::Text };
    tallies(Column::new(name, kind), rows, profile.tally())
}

fn labelled<L: ToString>(rows: impl IntoIterator<Item = (L, Tally)>) -> Vec<(Vec<u8>, Tally)> {
    rows.into_iter().map(|(label, tally)| (label.to_string().into(), tally)).collect()
}

/// Rows of keys, bytes and share of `all`.
pub fn tallies<L: Into<Value>>(
    label: Column,
    rows: impl IntoIterator<Item = (L, Tally)>,
    all: Tally,
) -> Table {
    let row = |(label, Tally { keys, size_in_bytes }): (L, _)| {
        [label.into(), keys.into(), size_in_bytes.into(), share(size_in_bytes, all.size_in_bytes)]
    };
    Table::new([label, KEYS, SIZE, SHARE], rows.into_iter().map(row))
}

fn patterns(profile: &Profile, sort: SortBy, top: Option<u64>) -> Table {
    let mut rows = profile.patterns.rows();
    match sort {
        SortBy::Name => rows.sort_by(|a, b| a.pattern.cmp(&b.pattern)),
        _ => rows.sort_by_key(|row| Reverse(sort.figure(&row.totals))),
    }
    let rest = cut(&mut rows, top);
    if !rest.is_empty() {
        let (pattern, mut totals) = (remainder(rest.len()).into(), Usage::default());
        rest.into_iter().for_each(|row| totals.merge(row.totals));
        rows.push(Family { pattern, overlaps: false, totals });
    }
    let all = profile.tally().size_in_bytes;
    let row = |Family { pattern, overlaps, totals: usage }: Family<Usage>| {
        let has_collections =
            usage.types.iter().any(|it| !matches!(it, Type::String | Type::Module));
        [
            pattern.into(),
            usage.tally.keys.into(),
            usage.tally.size_in_bytes.into(),
            share(usage.tally.size_in_bytes, all),
            mean(usage.tally).into(),
            usage.largest_bytes.into(),
            has_collections.then_some(usage.elements).into(),
            Vec::from_iter(usage.types.iter().map(Type::name)).join(" ").into(),
            usage.without_ttl.keys.into(),
            usage.without_ttl.size_in_bytes.into(),
            overlaps.into(),
            usage.types.contains(Type::Module).into(),
            (&usage.example).into(),
        ]
    };
    let columns = [
        PATTERN,
        KEYS,
        SIZE,
        SHARE,
        Column::new("mean_bytes", Kind::Size).labelled("mean"),
        Column::new("largest_bytes", Kind::Size).labelled("largest"),
        Column::new("elements", Kind::Count),
        Column::new("types", Kind::Text),
        Column::new("keys_without_ttl", Kind::Count).labelled("no TTL"),
        Column::new("bytes_without_ttl", Kind::Size).labelled("size, no TTL"),
        Column::new("overlaps", Kind::Flag),
        ESTIMATED,
        Column::new("example", Kind::Name),
    ];
    Table::new(columns, rows.into_iter().map(row))
}
