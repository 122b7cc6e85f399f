//! What is in a deployment: a screen for people, and the same figures in full for programs.

mod notes;
mod tables;

use super::patterns::{self, By, KEYS, SIZE, SortBy, share};
use super::profile::{Name, Profile, Shard};
use super::{Body, Column, Document, Facts, Kind, Table, Value};

pub use self::tables::parts;

/// The rows of each ranking for programs, and on the screen.
const LONG: usize = 20;
const SHORT: usize = 5;
const ROWS_ON_SCREEN: usize = 7;

fn ranked(profile: &Profile, by: By, top: Option<usize>) -> Table {
    patterns::table(profile, by, SortBy::Size, top.map(|top| top as u64))
}

/// Every figure, with no table cut but the rankings.
pub fn document(profile: &Profile) -> Document {
    let (expiry, busiest) = (&profile.expiry, profile.busiest_second());
    let size = |name| Column::new(name, Kind::Size);
    let count = |name| Column::new(name, Kind::Count);
    let mut facts = totals(profile)
        .with(SIZE, profile.tally().size_in_bytes)
        .with(size("tables_bytes"), profile.tables_bytes())
        .with(size("name_bytes"), profile.name_bytes)
        .with(size("estimated_bytes"), profile.estimated().size_in_bytes)
        .with(count("keys_without_ttl"), expiry.none.keys)
        .with(size("bytes_without_ttl"), expiry.none.size_in_bytes)
        .with(count("expired_keys"), expiry.expired.keys)
        .with(size("expired_bytes"), expiry.expired.size_in_bytes)
        .with(Column::new("busiest_expiry_second", Kind::Time), busiest.map(|second| second.at))
        .with(count("busiest_expiry_keys"), busiest.map(|second| second.keys));
    facts.0.extend(origin(profile).0);
    let models = distinct(profile, |shard| Some(shard.model.as_bytes()));
    let facts = facts.with(Column::new("model", Kind::Name), models);

    let mut document = Document::default();
    document.add("", "", Body::Facts(facts));
    for (id, title, table) in [
        ("shards", "Shards", tables::shards(profile)),
        ("before_and_after", "Before and after", tables::before_and_after(profile)),
        ("parts", "Payload and overhead", parts(profile)),
        ("types", "Types", ranked(profile, By::Type, None)),
        ("encodings", "Encodings", tables::encodings(profile)),
        ("databases", "Databases", tables::databases(profile)),
        ("spread", "Spread", tables::spread(profile, false)),
        ("time_left", "Time left", tables::time_left(profile)),
        ("idle", "Idle time", tables::idle(profile)),
        ("lfu", "LFU counters", tables::lfu(profile)),
        ("hottest_keys", "Hottest keys", tables::keys(profile, &profile.hottest, LONG)),
        ("patterns", "Largest patterns", ranked(profile, By::Pattern, Some(LONG))),
        ("largest_keys", "Largest keys", tables::keys(profile, &profile.largest, LONG)),
        ("extensions", "Functions and modules", tables::extensions(profile)),
    ] {
        document.add(id, title, Body::Table(table));
    }
    document.add("notes", "Notes", Body::Lines(notes::all(profile)));
    document
}

/// About one screen of 100 columns.
pub fn screen(profile: &Profile) -> Document {
    let mut document = Document::default();
    document.add_pair(Body::Facts(origin(profile)), Body::Facts(totals(profile)));
    let mut pair = |left, right| document.add_pair(Body::Table(left), Body::Table(right));
    if profile.shards.len() > 1 {
        pair(tables::shards_in_short(profile, 2 * ROWS_ON_SCREEN), Table::default());
    }
    pair(tables::before_and_after(profile), Table::default());
    if profile.tally().keys > 0 {
        let plain = |by, top| ranked(profile, by, Some(top)).without_bars();
        pair(ranked(profile, By::Type, None), plain(By::Encoding, ROWS_ON_SCREEN));
        pair(tables::time_left(profile).keeping(tables::has_keys), parts(profile));
        pair(tables::spread(profile, true), plain(By::Database, 3));
        let clocks = [tables::idle(profile), tables::lfu(profile)];
        let clock = clocks.into_iter().find(|table| !table.rows.is_empty()).unwrap_or_default();
        let hottest = tables::keys(profile, &profile.hottest, SHORT);
        let hottest = hottest.only(&["key", "idle_seconds", "lfu_counter", "size_in_bytes"]);
        pair(clock.keeping(tables::has_keys), hottest.headed("hottest key"));
        let columns = [
            "pattern",
            "keys",
            "size_in_bytes",
            "share",
            "keys_without_ttl",
            "overlaps",
            "estimated",
        ];
        pair(ranked(profile, By::Pattern, Some(SHORT)).only(&columns), Table::default());
        let columns = ["key", "type", "encoding", "num_elements", "size_in_bytes", "estimated"];
        let largest = tables::keys(profile, &profile.largest, SHORT).only(&columns);
        pair(largest.headed("largest key"), Table::default());
    }
    document.add_pair(Body::Lines(notes::all(profile)), Body::Lines(Vec::new()));
    document
}

/// The different values that the shards have, in one text.
fn distinct<'a>(profile: &'a Profile, text: impl Fn(&'a Shard) -> Option<&'a [u8]>) -> Value {
    const MOST: usize = 3;
    let texts = std::collections::BTreeSet::from_iter(profile.shards.iter().filter_map(text));
    let more = (texts.len() > MOST).then_some("...".as_bytes());
    let texts = Vec::from_iter(texts.into_iter().take(MOST).chain(more));
    (!texts.is_empty()).then(|| texts.join(&b"; "[..])).into()
}

fn origin(profile: &Profile) -> Facts {
    let text = |name| Column::new(name, Kind::Name);
    let selection = Some(&profile.basis.selection[..]).filter(|flags| !flags.is_empty());
    Facts::default()
        .with(text("writer"), distinct(profile, |shard| shard.writer.as_ref().map(Name::as_bytes)))
        .with(text("format"), distinct(profile, |shard| Some(shard.format.as_bytes())))
        .with(Column::new("saved_at", Kind::Time).labelled("saved"), profile.saved_at())
        .with(text("checksum"), distinct(profile, |shard| Some(shard.checksum.as_bytes())))
        .with(Column::new("selection", Kind::Text).labelled("only keys of"), selection)
}

fn totals(profile: &Profile) -> Facts {
    let (all, total, maxmemory) = (profile.tally(), profile.total_bytes(), profile.maxmemory());
    let size = |name| Column::new(name, Kind::Size);
    let used = notes::used_memory(profile);
    let limit_share = maxmemory.map_or(Value::EMPTY, |limit| share(total, limit));
    Facts::default()
        .with(KEYS, all.keys)
        .with(size("total_bytes").labelled("memory"), total)
        .with(size("file_size"), profile.file_size())
        .with(size("used_memory").labelled("used_memory"), used)
        .with(
            Column::new("ttl_share", Kind::Share).labelled("keys with a TTL"),
            share(all.keys - profile.expiry.none.keys, all.keys),
        )
        .with(size("maxmemory"), maxmemory)
        .with(Column::new("maxmemory_share", Kind::Bar).labelled("of maxmemory"), limit_share)
        .with(Column::new("skew", Kind::Number).labelled("largest shard / mean"), profile.skew())
}
