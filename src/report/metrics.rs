//! A profile as gauges, with a bounded number of series.

use super::patterns::{self, By, SortBy};
use super::profile::{Profile, Shard, Tally};
use super::{Cell, Table, Value, summary};

const MOST_PATTERNS: u64 = 50;
const MOST_DATABASES: u64 = 16;
const MOST_SHARDS: usize = 128;

pub type Labels = Vec<(&'static str, Vec<u8>)>;

pub struct Gauge {
    /// Without the program's prefix.
    pub name: String,
    pub help: String,
    /// An empty value has no series.
    pub samples: Vec<(Labels, Value)>,
}

pub fn gauges(profile: &Profile) -> Vec<Gauge> {
    let mut gauges = totals(profile);
    let by = |by, top| patterns::table(profile, by, SortBy::Size, top);
    let tally = [("keys", "keys", "Keys"), ("size_in_bytes", "bytes", "Memory of the keys")];
    let no_ttl = [
        ("keys_without_ttl", "keys_without_ttl", "Keys with no expiry"),
        ("bytes_without_ttl", "without_ttl_bytes", "Memory of the keys with no expiry"),
    ];
    gauges.extend(breakdown(
        &summary::parts(profile),
        None,
        &[("size_in_bytes", "bytes", "Memory")],
    ));
    for grouping in [By::Type, By::Ttl] {
        gauges.extend(breakdown(&by(grouping, None), None, &tally));
    }
    let (databases, patterns) = (Some(MOST_DATABASES), Some(MOST_PATTERNS));
    gauges.extend(breakdown(&by(By::Database, databases), databases, &tally));
    gauges.extend(breakdown(&by(By::Pattern, patterns), patterns, &[tally, no_ttl].concat()));
    if profile.shards.len() > 1 {
        gauges.push(per_shard(profile, "keys", "Keys", |shard| shard.tally.keys));
        gauges.push(per_shard(profile, "bytes", "Memory", Shard::total_bytes));
    }
    gauges
}

fn totals(profile: &Profile) -> Vec<Gauge> {
    let Tally { keys, size_in_bytes } = profile.tally();
    // A deployment's backup is as stale as its oldest shard.
    let oldest = profile.shards.iter().map(|shard| shard.saved_at).min().flatten();
    let gauges: [(&str, &str, Value); 14] = [
        ("keys", "Keys in the dump", keys.into()),
        ("memory_bytes", "Memory of the keys and keyspace tables", profile.total_bytes().into()),
        ("keys_bytes", "Memory of the keys alone", size_in_bytes.into()),
        ("file_bytes", "Size of the dump files", profile.file_size().into()),
        (
            "saved_timestamp_seconds",
            "When the oldest dump was saved",
            oldest.map(|at| at / 1000).into(),
        ),
        ("maxmemory_bytes", "The limit in the server's configuration", profile.maxmemory().into()),
        ("keys_without_ttl", "Keys with no expiry", profile.expiry.none.keys.into()),
        ("expired_keys", "Keys held past their expiry", profile.expiry.expired.keys.into()),
        (
            "busiest_expiry_keys",
            "Most keys that expire in one second on one server",
            profile.busiest_second().map_or(0, |second| second.keys).into(),
        ),
        ("largest_key_bytes", "Memory of the largest key", profile.sizes.percentile(100).into()),
        ("estimated_bytes", "Memory of module values", profile.estimated().size_in_bytes.into()),
        ("shards", "Dumps that were added up", profile.shards.len().into()),
        ("shard_skew_ratio", "Memory of the largest shard over the mean", profile.skew().into()),
        ("partial", "1 if only the keys before some damage are counted", profile.partial.into()),
    ];
    let gauge = |(name, help, value): (&str, &str, _)| Gauge {
        name: name.into(),
        help: help.into(),
        samples: vec![(Labels::new(), value)],
    };
    gauges.map(gauge).into()
}

/// A gauge for each of `figures` (column, name, help), labelled by the table's first column.
fn breakdown(table: &Table, top: Option<u64>, figures: &[(&str, &str, &str)]) -> Vec<Gauge> {
    let label = table.columns[0].name;
    let gauge = |(column, name, help): &(&str, &str, &str)| {
        let sample = |(place, row): (u64, &Vec<Value>)| {
            let labels = match row[0].cell() {
                // Its count would make a new series every day, and a key could have any name.
                Cell::Text(text) if Some(place) != top => vec![(label, text.to_vec())],
                _ => vec![(label, b"(other)".to_vec()), ("remainder", b"true".to_vec())],
            };
            (labels, row[1].clone())
        };
        Gauge {
            name: format!("{label}_{name}"),
            help: format!("{help}, by {}", label.replace('_', " ")),
            samples: (0..).zip(&table.only(&[label, column]).rows).map(sample).collect(),
        }
    };
    figures.iter().map(gauge).collect()
}

/// The shards of merged profiles may all be named `dump.rdb`, so each has its number as well.
fn per_shard(profile: &Profile, name: &str, help: &str, figure: fn(&Shard) -> u64) -> Gauge {
    let sample = |(index, shard): (usize, &Shard)| {
        let labels = vec![("shard", index.to_string().into()), ("source", shard.source.to_vec())];
        (labels, figure(shard).into())
    };
    Gauge {
        name: format!("shard_{name}"),
        help: format!("{help}, by shard"),
        samples: profile.shards.iter().take(MOST_SHARDS).enumerate().map(sample).collect(),
    }
}
