//! The tables of a summary.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::rdb::Type;
use crate::report::patterns::{ESTIMATED, KEYS, SHARE, SIZE, cut, remainder, share, tallies};
use crate::report::profile::{Distribution, KeyRecord, Profile, Shard, Tally, tally_by};
use crate::report::{Column, Kind, Table, Value, human};

const SOURCE: Column = Column::new("source", Kind::Name);
const TYPE: Column = Column::new("type", Kind::Text);
const ENCODING: Column = Column::new("encoding", Kind::Name);
const DATABASE: Column = Column::new("database", Kind::Id);
const TOTAL: Column = Column::new("total_bytes", Kind::Size).labelled("memory");
const SAVED_AT: Column = Column::new("saved_at", Kind::Time).labelled("saved");
const OF_MAXMEMORY: Column = Column::new("maxmemory_share", Kind::Share).labelled("of maxmemory");
const TABLES: &str = "keyspace tables";

/// For the rows of [`tallies`].
pub fn has_keys(row: &[Value]) -> bool {
    row[1] != 0u64.into()
}

/// They add up to `total_bytes`.
pub fn parts(profile: &Profile) -> Table {
    let parts = profile.parts;
    // A server keeps no copy of a name apart from the key's own, so names are part of the data.
    let names = profile.name_bytes.min(parts.data);
    let rows = [
        ("values", parts.data - names),
        ("key names", names),
        ("dictEntry", parts.dict_entry),
        ("robj", parts.robj),
        ("SDS", parts.sds),
        ("structures", parts.structure),
        ("padding", parts.padding),
        (TABLES, profile.tables_bytes()),
    ];
    let row = |(part, bytes): (&str, u64)| {
        [part.into(), bytes.into(), share(bytes, profile.total_bytes())]
    };
    Table::new([Column::new("part", Kind::Text).labelled("spent on"), SIZE, SHARE], rows.map(row))
}

pub fn databases(profile: &Profile) -> Table {
    tallies(DATABASE, profile.by_database(), profile.tally())
}

pub fn encodings(profile: &Profile) -> Table {
    let row = |((key_type, encoding), tally): ((Type, &_), Tally)| {
        let estimated = key_type == Type::Module;
        let (keys, size) = (tally.keys.into(), tally.size_in_bytes.into());
        [key_type.name().into(), Value::from(encoding), keys, size, estimated.into()]
    };
    let rows = profile.by_encoding().into_iter();
    Table::new([TYPE, ENCODING, KEYS, SIZE, ESTIMATED], rows.map(row))
}

pub fn time_left(profile: &Profile) -> Table {
    tallies(Column::new("time_left", Kind::Text), profile.expiry.bands(), profile.tally())
}

pub fn idle(profile: &Profile) -> Table {
    let bands = profile.idle.bands().into_iter().filter(|_| profile.idle.tally().keys > 0);
    tallies(Column::new("idle", Kind::Text), bands, profile.tally())
}

/// A new key starts at 5. At the default `lfu-log-factor`, 10 takes about 100 hits and 18 about 1,000.
pub fn lfu(profile: &Profile) -> Table {
    const BANDS: [(&str, u8); 6] = [
        ("0 to 4", 4),
        ("5", 5),
        ("6 to 10", 10),
        ("11 to 18", 18),
        ("19 to 100", 100),
        ("over 100", u8::MAX),
    ];
    let band = |counter: &u8| BANDS.partition_point(|(_, last)| last < counter);
    let bands = tally_by(profile.lfu.iter().map(|(counter, tally)| (band(counter), *tally)));
    let rows = bands.into_iter().map(|(band, tally)| (BANDS[band].0, tally));
    tallies(Column::new("lfu_counter", Kind::Text).labelled("LFU counter"), rows, profile.tally())
}

/// Each row has a unit of its own, so people get the figures as text.
pub fn spread(profile: &Profile, for_people: bool) -> Table {
    let row = |name: &str, values: &Distribution, form: fn(u64) -> String| {
        let [p50, p90, p99, max] =
            [50, 90, 99, 100].map(|percent| match values.percentile(percent) {
                Some(value) if for_people => form(value).into(),
                value => value.into(),
            });
        (values.count() > 0).then(|| [name.into(), p50, p90, p99, max])
    };
    let rows = [
        row("key length", &profile.key_lengths, human::size),
        row("size", &profile.sizes, human::size),
        row("elements", &profile.elements, human::count),
    ];
    let [p50, p90, p99, max] = ["p50", "p90", "p99", "max"].map(|it| Column::new(it, Kind::Count));
    let figure = Column::new("figure", Kind::Text).labelled("per key");
    Table::new([figure, p50, p90, p99, max], rows.into_iter().flatten())
}

pub fn keys(profile: &Profile, keys: &[KeyRecord], top: usize) -> Table {
    let columns = [
        Column::new("key", Kind::Name),
        DATABASE,
        TYPE,
        ENCODING,
        Column::new("num_elements", Kind::Count).labelled("elements"),
        SIZE,
        Column::new("expiry", Kind::Time),
        Column::new("idle_seconds", Kind::Duration).labelled("idle"),
        Column::new("lfu_counter", Kind::Count).labelled("LFU"),
        ESTIMATED,
        SOURCE,
    ];
    let row = |key: &KeyRecord| {
        [
            (&key.key).into(),
            key.database.into(),
            key.key_type.name().into(),
            (&key.encoding).into(),
            key.num_elements.into(),
            key.size_in_bytes.into(),
            key.expiry_ms.into(),
            key.idle_seconds.into(),
            key.lfu_counter.into(),
            (key.key_type == Type::Module).into(),
            (&profile.shards[key.shard].source).into(),
        ]
    };
    Table::new(columns, keys.iter().take(top).map(row))
}

fn maxmemory_share(shard: &Shard) -> Value {
    shard.maxmemory.map_or(Value::EMPTY, |limit| share(shard.total_bytes(), limit))
}

pub fn shards(profile: &Profile) -> Table {
    let text = |name| Column::new(name, Kind::Name);
    let columns = [
        SOURCE,
        KEYS,
        SIZE,
        TOTAL,
        SHARE,
        Column::new("file_size", Kind::Size),
        Column::new("used_memory", Kind::Size),
        OF_MAXMEMORY,
        SAVED_AT,
        text("writer"),
        text("format"),
        text("checksum"),
        text("model"),
    ];
    let row = |shard: &Shard| {
        [
            (&shard.source).into(),
            shard.tally.keys.into(),
            shard.tally.size_in_bytes.into(),
            shard.total_bytes().into(),
            share(shard.total_bytes(), profile.total_bytes()),
            shard.file_size.into(),
            shard.used_memory.into(),
            maxmemory_share(shard),
            shard.saved_at.into(),
            shard.writer.as_ref().into(),
            shard.format.as_str().into(),
            shard.checksum.as_str().into(),
            shard.model.as_str().into(),
        ]
    };
    Table::new(columns, profile.shards.iter().map(row))
}

/// The `top` largest, and a row for the others.
pub fn shards_in_short(profile: &Profile, top: usize) -> Table {
    let mut shards = Vec::from_iter(&profile.shards);
    shards.sort_by_key(|shard| Reverse(shard.total_bytes()));
    let rest = cut(&mut shards, Some(top as u64));
    let row = |name: Value, shards: &[&Shard]| {
        let keys: u64 = shards.iter().map(|shard| shard.tally.keys).sum();
        let bytes: u64 = shards.iter().map(|shard| shard.total_bytes()).sum();
        let (limit, saved_at) = match shards {
            [shard] => (maxmemory_share(shard), shard.saved_at),
            _ => (Value::EMPTY, None),
        };
        [
            name,
            keys.into(),
            bytes.into(),
            share(bytes, profile.total_bytes()),
            limit,
            saved_at.into(),
        ]
    };
    let rest = (!rest.is_empty()).then(|| row(remainder(rest.len()).into(), &rest));
    let rows = shards.iter().map(|shard| row((&shard.source).into(), &[shard])).chain(rest);
    Table::new([SOURCE.labelled("shard"), KEYS, TOTAL, SHARE, OF_MAXMEMORY, SAVED_AT], rows)
}

/// By type, and then the keyspace tables and the total. Empty if the model is the writer.
pub fn before_and_after(profile: &Profile) -> Table {
    let befores: Option<Vec<_>> = profile.shards.iter().map(|it| it.before.as_ref()).collect();
    let Some(befores) = befores else { return Table::default() };
    let types = befores.iter().flat_map(|before| &before.types);
    let types = tally_by(types.map(|(key_type, tally)| (*key_type, *tally)));
    let after = profile.by_type();
    let rows = types.iter().map(|(key_type, before)| {
        let after = after.get(key_type).map_or(0, |tally| tally.size_in_bytes);
        (key_type.name(), before.size_in_bytes, after)
    });
    let rows = rows.chain([
        (TABLES, befores.iter().map(|before| before.tables_bytes).sum(), profile.tables_bytes()),
        ("total", profile.shards.iter().map(Shard::written_bytes).sum(), profile.total_bytes()),
    ]);
    let row = |(name, before, after): (&str, u64, u64)| {
        let change = after as i64 - before as i64;
        let relative = change as f64 / before as f64;
        [name.into(), before.into(), after.into(), change.into(), relative.into()]
    };
    let columns = [
        TYPE,
        Column::new("before_bytes", Kind::Size).labelled("as written"),
        Column::new("after_bytes", Kind::Size).labelled("after the load"),
        Column::new("bytes_change", Kind::SizeChange).labelled("change"),
        Column::new("relative_change", Kind::Share).labelled("by"),
    ];
    Table::new(columns, rows.map(row))
}

pub fn libraries(profile: &Profile) -> BTreeSet<&[u8]> {
    profile.shards.iter().flat_map(|shard| &shard.functions).map(|name| name.as_bytes()).collect()
}

/// Those with values, and those that only saved data of their own.
pub fn modules(profile: &Profile) -> BTreeSet<&[u8]> {
    let groups = profile.groups.iter().filter(|group| group.key_type == Type::Module);
    let others = profile.shards.iter().flat_map(|shard| &shard.modules);
    groups.map(|group| &group.encoding).chain(others).map(|name| name.as_bytes()).collect()
}

pub fn extensions(profile: &Profile) -> Table {
    let rows = [("function library", libraries(profile)), ("module type", modules(profile))]
        .into_iter()
        .flat_map(|(kind, names)| names.into_iter().map(move |name| [kind.into(), name.into()]));
    Table::new([Column::new("kind", Kind::Text), Column::new("name", Kind::Name)], rows)
}
