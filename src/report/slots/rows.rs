//! The rows of `slots`: one for each slot, or for each shard.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Load, Slots};
use crate::report::patterns::{ESTIMATED, KEYS, SHARE, SIZE, cut, remainder, share, tallies};
use crate::report::profile::Tally;
use crate::report::{Column, Kind, Table, Value};
use crate::scan::Dump;
use crate::scan::slot::SLOTS;

const OVER_MEAN: Column = Column::new("over_mean", Kind::Number).labelled("x mean");

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum By {
    Slot,
    /// Each of the N nodes of --shards, or else each dump
    #[value(alias = "node")]
    Shard,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum SortBy {
    #[default]
    #[value(alias = "size_in_bytes")]
    Size,
    Keys,
    /// The number of the slot or shard
    #[value(alias = "shard")]
    Slot,
}

/// The sum and the number of the rows that `top` cuts.
type Rest = (Tally, usize);

/// Numbered rows in order.
fn rank(
    tallies: impl Iterator<Item = (usize, Tally)>,
    sort: SortBy,
    top: Option<u64>,
) -> (Vec<(usize, Tally)>, Option<Rest>) {
    let mut rows = Vec::from_iter(tallies);
    rows.sort_by_key(|(_, tally)| match sort {
        SortBy::Size => Reverse(tally.size_in_bytes),
        SortBy::Keys => Reverse(tally.keys),
        SortBy::Slot => Reverse(0),
    });
    let rest = cut(&mut rows, top);
    (rows, (!rest.is_empty()).then(|| (rest.iter().map(|row| row.1).sum(), rest.len())))
}

/// The slots that `redis-cli --cluster create` gives to one of `count` nodes.
fn slots_of(node: usize, count: usize) -> Range<usize> {
    let start = |node: usize| (2 * node * SLOTS + count) / (2 * count);
    start(node)..start(node + 1)
}

/// A row that has only a label in column `label_at`, and the sums after the first column.
fn rest_row<const N: usize>((tally, count): Rest, all: u64, label_at: usize) -> [Value; N] {
    let mut row = [const { Value::EMPTY }; N];
    (row[1], row[2]) = (tally.keys.into(), tally.size_in_bytes.into());
    (row[3], row[label_at]) = (share(tally.size_in_bytes, all), remainder(count).into());
    row
}

impl Slots {
    fn size_in_bytes(&self) -> u64 {
        self.loads.iter().map(|load| load.tally.size_in_bytes).sum()
    }

    /// The slots that have keys. `nodes` is the number of shards of a planned cluster.
    pub fn by_slot(
        &self,
        dumps: &[Dump],
        nodes: Option<usize>,
        sort: SortBy,
        top: Option<u64>,
    ) -> Table {
        let (all, tags) = (self.size_in_bytes(), self.tags.heaviest());
        let tallies = self.loads.iter().map(|load| load.tally).enumerate();
        let (rows, rest) = rank(tallies.filter(|(_, tally)| tally.keys > 0), sort, top);
        let ends = nodes.map(|count| Vec::from_iter((0..count).map(|it| slots_of(it, count).end)));
        let row = |(slot, Tally { keys, size_in_bytes }): (usize, Tally)| {
            let (largest, tag) = (self.loads[slot].largest, tags.get(&(slot as u16)));
            [
                slot.into(),
                keys.into(),
                size_in_bytes.into(),
                share(size_in_bytes, all),
                (size_in_bytes as f64 * SLOTS as f64 / all as f64).into(),
                (&self.names[slot]).into(),
                largest.size.into(),
                tag.map(|tag| &tag.name).into(),
                tag.map(|tag| tag.size_in_bytes.min(size_in_bytes)).into(),
                tag.is_some_and(|tag| tag.sampled).into(),
                self.estimated[slot].into(),
                ends.as_ref().map(|ends| ends.partition_point(|end| *end <= slot)).into(),
                dumps.get(largest.dump_and_offset.0.0).map(|dump| dump.name.as_str()).into(),
            ]
        };
        let columns = [
            Column::new("slot", Kind::Id),
            KEYS,
            SIZE,
            Column::new("share", Kind::Share),
            OVER_MEAN,
            Column::new("largest_key", Kind::Name),
            Column::new("largest_bytes", Kind::Size).labelled("its size"),
            Column::new("heaviest_tag", Kind::Name),
            Column::new("tag_bytes", Kind::Size).labelled("its size"),
            Column::new("tag_sampled", Kind::Flag).labelled("sampled"),
            ESTIMATED,
            Column::new("shard", Kind::Id),
            Column::new("source", Kind::Name),
        ];
        Table::new(columns, rows.into_iter().map(row).chain(rest.map(|it| rest_row(it, all, 5))))
    }

    /// All slots, in ranges that are few enough to draw.
    pub fn by_range(&self) -> Table {
        const WIDTH: usize = 128;
        let tally = |loads: &[Load]| loads.iter().map(|load| load.tally).sum();
        let ranges = self.loads.chunks(WIDTH).zip((0..).step_by(WIDTH));
        let ranges = ranges
            .map(|(loads, first)| (format!("{first} to {}", first + WIDTH - 1), tally(loads)));
        tallies(Column::new("slots", Kind::Text), ranges, tally(&self.loads))
    }

    /// The nodes of a planned cluster or, without `nodes`, the dumps.
    pub fn by_shard(
        &self,
        dumps: &[Dump],
        nodes: Option<usize>,
        sort: SortBy,
        top: Option<u64>,
    ) -> Table {
        let (all, count) = (self.size_in_bytes(), nodes.unwrap_or(dumps.len()));
        // A dump's slots are taken to be those whose largest key it has.
        let holds = |shard: usize, slot: usize| {
            let load = &self.loads[slot];
            load.tally.keys > 0 && (nodes.is_some() || load.largest.dump_and_offset.0.0 == shard)
        };
        let slots = |shard| {
            let range = nodes.map_or(0..SLOTS, |count| slots_of(shard, count));
            range.filter(move |slot| holds(shard, *slot))
        };
        let tally = |shard| match nodes {
            Some(_) => slots(shard).map(|slot| self.loads[slot].tally).sum(),
            None => self.dumps.get(&shard).copied().unwrap_or_default(),
        };
        let (rows, rest) = rank((0..count).map(|shard| (shard, tally(shard))), sort, top);
        let row = |(shard, Tally { keys, size_in_bytes }): (usize, Tally)| {
            let size = |slot: usize| self.loads[slot].tally.size_in_bytes;
            let heaviest = slots(shard).min_by_key(|slot| Reverse(size(*slot)));
            let range = nodes.map(|count| slots_of(shard, count));
            [
                shard.into(),
                keys.into(),
                size_in_bytes.into(),
                share(size_in_bytes, all),
                (size_in_bytes as f64 * count as f64 / all as f64).into(),
                range.as_ref().map(|range| range.start).into(),
                range.map(|range| range.end - 1).into(),
                heaviest.into(),
                heaviest.map(size).into(),
                slots(shard).any(|slot| self.estimated[slot]).into(),
                nodes.is_none().then(|| dumps[shard].name.as_str()).into(),
            ]
        };
        let columns = [
            Column::new("shard", Kind::Id),
            KEYS,
            SIZE,
            SHARE,
            OVER_MEAN,
            Column::new("first_slot", Kind::Id),
            Column::new("last_slot", Kind::Id),
            Column::new("heaviest_slot", Kind::Id),
            Column::new("slot_bytes", Kind::Size).labelled("its size"),
            ESTIMATED,
            Column::new("source", Kind::Name),
        ];
        Table::new(columns, rows.into_iter().map(row).chain(rest.map(|it| rest_row(it, all, 10))))
    }
}
