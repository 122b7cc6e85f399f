//! What is added up for each family of keys.

use std::cmp::Reverse;
use std::ops::{Index, IndexMut};
use std::sync::LazyLock;

use super::finding::Growth;
use super::rules::{big_key, lost_encoding, small_strings};
use crate::report::families::Totals;
use crate::report::human;
use crate::scan::Key;

/// A longer name is no use in a message, and would take memory in every family.
pub const LONGEST_NAME: usize = 512;

/// The keys of a family that have something in common.
#[derive(Clone, Copy)]
pub enum Lot {
    All,
    WithoutTtl,
    LongTtl,
    SmallStrings,
    /// Those of the small strings that could go into a compact hash with no TTL.
    Bucketable,
    Expired,
    TimestampTtl,
    Cold,
    Hot,
    Placeholders,
    Compressible,
    Sparse,
    Untrimmed,
    Pending,
}

/// Most families have keys in the first lots only, and there can be very many families.
const COMMON: usize = Lot::Expired as usize;
const RARE: usize = Lot::Pending as usize + 1 - COMMON;

#[derive(Default)]
pub struct Notes {
    common: [Group; COMMON],
    rare: Option<Box<[Group; RARE]>>,
    pub big: big_key::BigKeys,
    pub near_misses: lost_encoding::NearMisses,
    pub small: small_strings::Sums,
}

impl Index<Lot> for Notes {
    type Output = Group;

    #[inline(always)]
    fn index(&self, lot: Lot) -> &Group {
        static EMPTY: LazyLock<Group> = LazyLock::new(Group::default);
        match (lot as usize).checked_sub(COMMON) {
            None => &self.common[lot as usize],
            Some(at) => self.rare.as_ref().map_or(&EMPTY, |rare| &rare[at]),
        }
    }
}

impl IndexMut<Lot> for Notes {
    #[inline(always)]
    fn index_mut(&mut self, lot: Lot) -> &mut Group {
        match (lot as usize).checked_sub(COMMON) {
            None => &mut self.common[lot as usize],
            Some(at) => &mut self.rare.get_or_insert_default()[at],
        }
    }
}

impl Totals for Notes {
    fn merge(&mut self, other: Self) {
        self.common.iter_mut().zip(other.common).for_each(|(ours, theirs)| ours.merge(theirs));
        if let Some(rare) = other.rare {
            let ours = self.rare.get_or_insert_default().iter_mut();
            ours.zip(*rare).for_each(|(ours, theirs)| ours.merge(theirs));
        }
        self.big.merge(other.big);
        self.near_misses.merge(other.near_misses);
        self.small.merge(&other.small);
    }
}

#[derive(Clone, Default)]
pub struct Group {
    pub keys: u64,
    pub expiring: u64,
    /// One bit for each type: of the keys that last, and of those that expire.
    pub types: [u8; 2],
    pub bytes: u64,
    /// What the keys would take less after the remedy.
    pub saving: u64,
    pub databases: Databases,
    pub worst: Option<Box<Example>>,
}

/// The key that ranks highest by a rule's own figure. Ties go by name, never by order.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Example {
    pub figure: u64,
    /// One byte past [`LONGEST_NAME`] at most.
    name: Reverse<Vec<u8>>,
    pub db: u32,
}

impl Example {
    pub fn name(&self) -> Option<&[u8]> {
        Some(&self.name.0[..]).filter(|name| name.len() <= LONGEST_NAME)
    }
}

impl Group {
    #[inline(always)]
    pub fn count(&mut self, key: &Key<'_>) {
        self.keys += 1;
        self.expiring += u64::from(key.head.expiry().is_some());
        self.types[usize::from(key.head.expiry().is_some())] |= 1 << key.key_type() as u8;
        self.bytes += key.cost.size_in_bytes;
        self.databases.0 |= Databases::bit(key.head.db);
    }

    /// Counts the key, and keeps it as the example if it has the highest `figure`.
    #[inline(always)]
    pub fn add(&mut self, key: &Key<'_>, figure: u64) {
        self.count(key);
        let (name, db) = (&key.name[..key.name.len().min(LONGEST_NAME + 1)], key.head.db);
        let is_worse = |worst: &Example| {
            (figure, Reverse(name), db) > (worst.figure, Reverse(&worst.name.0[..]), worst.db)
        };
        if self.worst.as_deref().is_none_or(is_worse) {
            self.worst = Some(Box::new(Example { figure, name: Reverse(name.to_vec()), db }));
        }
    }

    /// Adds a key that would take `after` bytes.
    pub fn add_shrinking(&mut self, key: &Key<'_>, after: u64) {
        self.add(key, key.cost.size_in_bytes);
        self.saving += key.cost.size_in_bytes.saturating_sub(after);
    }

    pub fn merge(&mut self, other: Self) {
        self.keys += other.keys;
        self.expiring += other.expiring;
        self.types = [0, 1].map(|index| self.types[index] | other.types[index]);
        self.bytes += other.bytes;
        self.saving += other.saving;
        self.databases.0 |= other.databases.0;
        self.worst = self.worst.take().max(other.worst);
    }

    /// The highest figure of any key.
    pub fn figure(&self) -> u64 {
        self.worst.as_ref().map_or(0, |worst| worst.figure)
    }

    /// What the tables see if `keys` others, of which some are `expiring`, replace these.
    pub fn replaced_by(&self, keys: u64, expiring: u64) -> Growth {
        Growth {
            databases: self.databases,
            keys: keys as i64 - self.keys as i64,
            expiring: expiring as i64 - self.expiring as i64,
        }
    }

    /// `1,200 keys (3.4 MiB)`
    pub fn counted(&self, noun: &str) -> String {
        format!("{} ({})", plural(self.keys, noun), human::size(self.bytes))
    }
}

impl<'a> std::iter::Sum<&'a Group> for Group {
    fn sum<I: Iterator<Item = &'a Group>>(groups: I) -> Self {
        let mut sum = Self::default();
        groups.for_each(|group| sum.merge(group.clone()));
        sum
    }
}

pub fn plural(count: u64, noun: &str) -> String {
    let ending = if noun.ends_with("sh") { "es" } else { "s" };
    format!("{} {noun}{}", human::count(count), if count == 1 { "" } else { ending })
}

/// A set of databases. Those from 63 up, which are rare, count as one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Databases(u64);

impl Databases {
    #[inline(always)]
    fn bit(db: u32) -> u64 {
        1 << db.min(63)
    }

    pub fn contains(self, db: u32) -> bool {
        self.0 & Self::bit(db) != 0
    }

    pub fn count(self) -> u64 {
        self.0.count_ones().into()
    }
}
