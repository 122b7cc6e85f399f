//! Which keys differ between two dumps.
//!
//! The keys of both sides are sorted together, each with a digest of its content, so that a key's
//! two sides come out next to each other. Those that differ are sorted again, by bytes changed.

mod digest;
mod facts;

use std::{io, iter};

use xxhash_rust::xxh3::xxh3_64;

use self::digest::Digester;
use self::facts::{Facts, Stored};
use super::sorter::{Sorted, Sorter};
use super::{Cell, Column, Kind, Rows};
use crate::scan::{Fold, FoldError, Key, Wants};

const FACTS: usize = size_of::<Stored>();
const ROWS_PER_PAGE: usize = 1024;

const COLUMNS: [Column; 11] = [
    Column::new("change", Kind::Text),
    Column::new("database", Kind::Id).labelled("db"),
    Column::new("type", Kind::Text),
    Column::new("key", Kind::Name),
    Column::new("bytes_change", Kind::SizeChange).labelled("bytes"),
    Column::new("old_size_in_bytes", Kind::Size).labelled("old size"),
    Column::new("new_size_in_bytes", Kind::Size).labelled("new size"),
    Column::new("old_num_elements", Kind::Count).labelled("old elements"),
    Column::new("new_num_elements", Kind::Count).labelled("new elements"),
    Column::new("old_expiry", Kind::Time),
    Column::new("new_expiry", Kind::Time),
];

/// In the order of [`KeyDiff::counts`].
pub const CHANGES: [&str; 5] = ["added", "removed", "resized", "changed", "expiry"];

/// The index in [`CHANGES`] of the first that applies.
fn change(old: Option<Facts>, new: Option<Facts>) -> Option<usize> {
    let (Some(old), Some(new)) = (old, new) else { return Some(old.is_some().into()) };
    match old.key_type == new.key_type {
        true if old.elements != new.elements => Some(2),
        true if old.digest == new.digest => (old.expiry != new.expiry).then_some(4),
        _ => Some(3),
    }
}

fn bytes_change(old: Option<Facts>, new: Option<Facts>) -> i64 {
    let size = |facts: Option<Facts>| facts.map_or(0, |facts| facts.size_in_bytes);
    size(new).saturating_sub(size(old))
}

#[derive(Clone, Copy)]
pub enum Side {
    Old,
    New,
}

/// The keys of one side. A record is the key's identity, the side, and the facts.
pub struct Inventory {
    side: Side,
    digester: Digester,
    sorter: Sorter,
    merged: Vec<Sorter>,
}

impl Inventory {
    pub fn wants() -> Wants {
        Wants { values: true, ..Wants::default() }
    }

    /// The fold for one of `threads` workers.
    pub fn new(side: Side, threads: usize) -> Self {
        let sorter = Sorter::new(KeyDiff::SORT_MEMORY / threads);
        Self { side, digester: Digester::default(), sorter, merged: Vec::new() }
    }

    fn into_sorters(self) -> impl Iterator<Item = Sorter> {
        self.merged.into_iter().chain([self.sorter])
    }
}

impl Fold for Inventory {
    #[inline]
    fn add(&mut self, key: &Key<'_>) -> Result<(), FoldError> {
        let facts = Facts::store(Some(Facts::of(key, self.digester.digest(key)?)));
        // Names share long prefixes, so a hash in front makes them quick to sort.
        let (hash, len) = (xxh3_64(key.name).to_be_bytes(), (key.name.len() as u32).to_be_bytes());
        let (database, side) = (key.head.db.to_be_bytes(), [self.side as u8]);
        Ok(self.sorter.push(&[&hash, &len, &database, key.name, &side, &facts])?)
    }

    fn merge(&mut self, other: Self) {
        self.merged.extend(other.into_sorters());
    }
}

/// The database and name, the side, and the facts of a record of an [`Inventory`].
fn split(record: &[u8]) -> (&[u8], u8, Option<Facts>) {
    let (identity, rest) = record[8 + 4..].split_at(record.len() - 8 - 4 - 1 - FACTS);
    (identity, rest[0], Facts::load(&rest[1..]))
}

pub struct KeyDiff {
    /// The keys with each of [`CHANGES`].
    pub counts: [u64; CHANGES.len()],
    pub unchanged: u64,
    limit: u64,
    /// A record is its rank, the database and name, a zero, and the facts of both sides.
    changed: Sorted,
}

impl KeyDiff {
    /// For each side, and for the changes.
    const SORT_MEMORY: usize = 48 << 20;

    pub fn new(old: Inventory, new: Inventory, top: Option<u64>) -> io::Result<Self> {
        let both = Sorted::from_iter(old.into_sorters().chain(new.into_sorters()));
        let (mut records, mut record, mut partner) = (both.records()?, Vec::new(), Vec::new());
        let (mut counts, mut unchanged) = ([0; CHANGES.len()], 0);
        let mut changed = Sorter::new(Self::SORT_MEMORY);
        while records.next_into(&mut record)? {
            let (identity, side, facts) = split(&record);
            let is_partner =
                |(next, side, _): (&[u8], _, _)| next == identity && side == Side::New as u8;
            let (old, new) = match records.peek().map(split).is_some_and(is_partner) {
                _ if side == Side::New as u8 => (None, facts),
                false => (facts, None),
                true => (facts, records.next_into(&mut partner).map(|_| split(&partner).2)?),
            };
            let Some(change) = change(old, new) else {
                unchanged += 1;
                continue;
            };
            counts[change] += 1;
            let rank = (!bytes_change(old, new).unsigned_abs()).to_be_bytes();
            changed.push(&[&rank, identity, &[0], &Facts::store(old), &Facts::store(new)])?;
        }
        let (limit, changed) = (top.unwrap_or(u64::MAX), Sorted::from_iter([changed]));
        Ok(Self { counts, unchanged, limit, changed })
    }
}

impl Rows for KeyDiff {
    type Page = Vec<Vec<u8>>;

    fn columns(&self) -> &[Column] {
        &COLUMNS
    }

    fn count(&self) -> u64 {
        self.counts.iter().sum::<u64>().min(self.limit)
    }

    fn pages(&self) -> impl Iterator<Item = io::Result<Self::Page>> + Send {
        let (mut records, mut left) = (None, self.count());
        let mut next_page = move || {
            let records = match &mut records {
                Some(records) => records,
                None => records.insert(self.changed.records()?),
            };
            let mut page = vec![Vec::new(); left.min(ROWS_PER_PAGE as u64) as usize];
            left -= page.len() as u64;
            page.iter_mut().try_for_each(|record| records.next_into(record).map(drop))?;
            Ok((!page.is_empty()).then_some(page))
        };
        iter::from_fn(move || next_page().transpose())
    }

    fn each_in(
        &self,
        page: &Self::Page,
        mut visit: impl FnMut(&[Cell<'_>]) -> io::Result<()>,
    ) -> io::Result<()> {
        page.iter().try_for_each(|record| visit(&row(record)))
    }
}

fn row(record: &[u8]) -> [Cell<'_>; COLUMNS.len()] {
    let (identity, sides) = record[8..].split_at(record.len() - 8 - 1 - 2 * FACTS);
    let (old, new) = (Facts::load(&sides[1..]), Facts::load(&sides[1 + FACTS..]));
    let database = u32::from_be_bytes(std::array::from_fn(|at| identity[at]));
    let word = |word: Option<&'static str>| Cell::Text(word.unwrap_or_default().as_bytes());
    let cell = |facts: Option<Facts>, figure: fn(Facts) -> Option<i64>| {
        facts.and_then(figure).map_or(Cell::Empty, Cell::Integer)
    };
    [
        word(change(old, new).map(|change| CHANGES[change])),
        Cell::Integer(database.into()),
        word(new.or(old).map(|facts| facts.key_type.name())),
        Cell::Text(&identity[4..]),
        Cell::Integer(bytes_change(old, new)),
        cell(old, |facts| Some(facts.size_in_bytes)),
        cell(new, |facts| Some(facts.size_in_bytes)),
        cell(old, |facts| facts.elements),
        cell(new, |facts| facts.elements),
        cell(old, |facts| facts.expiry),
        cell(new, |facts| facts.expiry),
    ]
}
