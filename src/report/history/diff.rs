//! What changed from the first day of a history to the last.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{BLAMED_PART, By, History, Measure, Series, change};
use crate::report::patterns::remainder;
use crate::report::profile::{KeyRecord, Profile, Tally};
use crate::report::{Body, Column, Document, Facts, Kind, Table, Value};

/// A single key that moved by less is not worth naming.
const LEAST_MOVE: u64 = 10 << 10;

const KEYS_CHANGE: Column = Column::new("keys_change", Kind::CountChange);
const BYTES_CHANGE: Column = Column::new("bytes_change", Kind::SizeChange).labelled("change");
const OLD_BYTES: Column = Column::new("old_size_in_bytes", Kind::Size).labelled("old size");
const NEW_BYTES: Column = Column::new("new_size_in_bytes", Kind::Size).labelled("new size");

/// Which rows to give. The others are added up in a last row, if any of them changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Show {
    All,
    Changed,
    /// Not those that only moved as churn does.
    Notable,
}

pub struct Diff<'a>(pub &'a History);

impl Diff<'_> {
    fn ends(&self, series: &Series) -> (Tally, Tally) {
        (series.tallies[0], series.tallies[self.0.whole().to])
    }

    fn profiles(&self) -> [&Profile; 2] {
        [0, self.0.whole().to].map(|day| &self.0.days[day].profile)
    }

    /// A move that is small beside the deployment, or beside the largest of `all`.
    fn slight_move(&self, all: &[Series]) -> u64 {
        let moves = all.iter().map(|series| series.change(Measure::Bytes, self.0.whole()));
        let largest = moves.map(i64::unsigned_abs).max().unwrap_or(0);
        (self.profiles()[0].total_bytes() / 100).max(largest / BLAMED_PART)
    }

    pub fn rows(&self, by: By, show: Show, top: usize) -> Table {
        let row = |label: Value, status: &str, (old, new): (Tally, Tally)| {
            [
                label,
                change(old.keys, new.keys).into(),
                change(old.size_in_bytes, new.size_in_bytes).into(),
                status.into(),
                old.keys.into(),
                new.keys.into(),
                old.size_in_bytes.into(),
                new.size_in_bytes.into(),
            ]
        };
        let (mut rows, mut others) = (Vec::new(), Vec::new());
        let all = self.0.series(by);
        let slight_move = self.slight_move(&all);
        for series in all {
            let (old, new) = self.ends(&series);
            let status = status(old, new, slight_move);
            let wanted = match show {
                Show::All => true,
                Show::Changed => old != new,
                Show::Notable => status != "steady",
            };
            if wanted && rows.len() < top {
                rows.push(row(series.label, status, (old, new)));
            } else if show == Show::All || old != new {
                others.push((old, new));
            }
        }
        let sum = |end: fn(&(Tally, Tally)) -> Tally| others.iter().map(end).sum();
        let label = if by == By::Database { Value::EMPTY } else { remainder(others.len()).into() };
        if !others.is_empty() {
            rows.push(row(label, "others", (sum(|ends| ends.0), sum(|ends| ends.1))));
        }
        let columns = [
            by.column(),
            KEYS_CHANGE,
            BYTES_CHANGE,
            Column::new("status", Kind::Text),
            Column::new("old_keys", Kind::Count),
            Column::new("new_keys", Kind::Count),
            OLD_BYTES,
            NEW_BYTES,
        ];
        Table::new(columns, rows)
    }

    /// A profile lists only its largest keys. A key that one side does not list was at most as
    /// big as the last that it does, so its change is a bound.
    pub fn big_keys(&self, top: usize) -> Table {
        let profiles = self.profiles();
        let ceilings = profiles.map(|profile| match profile.largest.last() {
            Some(last) if profile.tally().keys > profile.largest.len() as u64 => last.size_in_bytes,
            _ => 0,
        });
        let mut keys = BTreeMap::<_, (&KeyRecord, [Option<u64>; 2])>::new();
        for (side, profile) in profiles.into_iter().enumerate() {
            for key in &profile.largest {
                let entry = keys.entry((key.database, &key.key)).or_insert((key, [None; 2]));
                entry.0 = key;
                *entry.1[side].get_or_insert(0) += key.size_in_bytes;
            }
        }
        let mut moves = Vec::new();
        for (key, listed) in keys.into_values() {
            let known = [0, 1].map(|side| listed[side].or((ceilings[side] == 0).then_some(0)));
            let moved = match known {
                [Some(old), Some(new)] => change(old, new),
                [None, new] => change(ceilings[0], new.unwrap_or(0)).max(0),
                [Some(old), None] => change(old, ceilings[1]).min(0),
            };
            moves.extend((moved.unsigned_abs() >= LEAST_MOVE).then_some((key, known, moved)));
        }
        moves.sort_by_key(|(.., moved)| Reverse(moved.unsigned_abs()));
        let columns = [
            Column::new("key", Kind::Name),
            Column::new("database", Kind::Id).labelled("db"),
            Column::new("type", Kind::Text),
            BYTES_CHANGE,
            Column::new("at_least", Kind::Flag),
            OLD_BYTES,
            NEW_BYTES,
        ];
        let row = |(key, [old, new], moved): (&KeyRecord, [Option<u64>; 2], i64)| {
            let (name, key_type) = ((&key.key).into(), key.key_type.name().into());
            let at_least = old.and(new).is_none().into();
            [name, key.database.into(), key_type, moved.into(), at_least, old.into(), new.into()]
        };
        Table::new(columns, moves.into_iter().take(top).map(row))
    }

    /// All of it, with at most `top` rows of each kind.
    pub fn document(&self, show: Show, top: usize) -> Document {
        let days = [0, self.0.whole().to].map(|day| &self.0.days[day]);
        let columns = [
            Column::new("source", Kind::Name),
            Column::new("saved_at", Kind::Time).labelled("saved"),
            Column::new("keys", Kind::Count),
            Column::new("total_bytes", Kind::Size).labelled("memory"),
        ];
        let sides = days.map(|day| {
            let (name, total) = (day.name.as_str().into(), day.total());
            [name, day.profile.saved_at().into(), total.keys.into(), total.size_in_bytes.into()]
        });
        let [old, new] = days.map(|day| day.total());
        let bytes = change(old.size_in_bytes, new.size_in_bytes);
        let [old_tables, new_tables] = self.profiles().map(Profile::tables_bytes);
        let totals = Facts::default()
            .with(KEYS_CHANGE.labelled("keys"), change(old.keys, new.keys))
            .with(BYTES_CHANGE.labelled("memory"), bytes)
            .with(Column::new("growth", Kind::Share), bytes as f64 / old.size_in_bytes as f64)
            .with(
                Column::new("tables_change", Kind::SizeChange).labelled("in keyspace tables"),
                Some(change(old_tables, new_tables)).filter(|bytes| *bytes != 0),
            );
        let mut document = Document::default();
        document.add("sides", "", Body::Table(Table::new(columns, sides)));
        document.add("", "Change", Body::Facts(totals));
        for (id, title, by) in [
            ("patterns", "By pattern", By::Pattern),
            ("types", "By type", By::Type),
            ("databases", "By database", By::Database),
        ] {
            document.add(id, title, Body::Table(self.rows(by, show, top)));
        }
        document.add("big_keys", "Big keys that moved most", Body::Table(self.big_keys(top)));
        document
    }
}

/// Churn moves a family by a few percent of its own size.
fn status(old: Tally, new: Tally, slight_move: u64) -> &'static str {
    let moved = old.size_in_bytes.abs_diff(new.size_in_bytes);
    match (old.keys, new.keys) {
        (0, _) => "new",
        (_, 0) => "vanished",
        _ if moved <= slight_move.min(old.size_in_bytes / 20) => "steady",
        _ if new.size_in_bytes > old.size_in_bytes => "grew",
        _ => "shrank",
    }
}
