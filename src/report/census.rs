//! Counts keys and bytes for each dump, and prices the keyspace tables that hold them.

use std::collections::{BTreeMap, BinaryHeap};

use crate::model::{Model, RaxBuilder, TableCounts};
use crate::scan::slot::{SLOTS, slot};
use crate::scan::{Dump, Fold, FoldError, Key};

/// The index of hashes with field TTLs is replayed for this many, and scaled up from them.
const MOST_HASHES: usize = 1 << 17;
/// The radix tree of an old cluster node is replayed for as many slots as fit these bytes.
const MOST_NAME_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Census {
    shards: Vec<Shard>,
}

#[derive(Default)]
pub struct Shard {
    pub keys: u64,
    /// The sum over the keys.
    pub size_in_bytes: u64,
    /// For each database, one entry or one for each slot. The one in use is held apart, for speed.
    databases: BTreeMap<u32, Vec<TableCounts>>,
    current: (u32, Vec<TableCounts>),
    /// Offset and earliest field expiry of the first hashes that have one.
    hashes: BinaryHeap<(u64, i64)>,
    slot_names: Option<SlotNames>,
}

impl Census {
    /// The keys of one dump.
    pub fn shard(&self, dump: &Dump) -> Option<&Shard> {
        self.shards.get(dump.index)
    }

    /// The keyspace tables of one dump under its own model, or one of its alternatives.
    pub fn tables(&self, dump: &Dump, model: &Model) -> u64 {
        self.shard(dump).map_or(0, |shard| shard.tables(model, |_, counts| counts))
    }

    /// The same under the dump's own model, if `change` altered each table of each database.
    pub fn tables_if(
        &self,
        dump: &Dump,
        change: impl FnMut(u32, TableCounts) -> TableCounts,
    ) -> u64 {
        self.shard(dump).map_or(0, |shard| shard.tables(&dump.model, change))
    }

    /// The counts of each table of every dump, with its database.
    pub fn table_counts(&self) -> impl Iterator<Item = (u32, TableCounts)> {
        let databases = self.shards.iter().flat_map(|shard| &shard.databases);
        databases.flat_map(|(db, slots)| slots.iter().map(|counts| (*db, *counts)))
    }

    /// What is comparable with a server's memory: all keys, and the keyspace tables.
    pub fn total_bytes(&self, dump: &Dump) -> u64 {
        self.shard(dump).map_or(0, |shard| shard.size_in_bytes) + self.tables(dump, &dump.model)
    }

    #[cold]
    fn reach(&mut self, index: usize) {
        self.shards.resize_with(self.shards.len().max(index + 1), Shard::default);
    }
}

impl Fold for Census {
    #[inline(always)]
    fn add(&mut self, key: &Key<'_>) -> Result<(), FoldError> {
        if key.dump.index >= self.shards.len() {
            self.reach(key.dump.index);
        }
        self.shards[key.dump.index].add(key);
        Ok(())
    }

    fn merge(&mut self, other: Self) {
        for (index, shard) in other.shards.into_iter().enumerate() {
            self.reach(index);
            self.shards[index].merge(shard);
        }
    }
}

impl Shard {
    #[inline(always)]
    fn add(&mut self, key: &Key<'_>) {
        self.keys += 1;
        self.size_in_bytes += key.cost.size_in_bytes;
        if self.current.0 != key.head.db || self.current.1.is_empty() {
            self.select(key.head.db, key.dump);
        }
        let slot = if self.current.1.len() == SLOTS { slot(key.name) } else { 0 };
        let counts = &mut self.current.1[usize::from(slot)];
        counts.keys += 1;
        counts.expiring += u64::from(key.head.expiry().is_some());
        if let Some(time) = key.shape.first_field_expiry() {
            counts.expiring_hashes += 1;
            self.sample_hash((key.offset, time));
        }
        if let Some(names) = &mut self.slot_names {
            names.add(slot, key.name);
        }
    }

    #[cold]
    fn select(&mut self, db: u32, dump: &Dump) {
        self.put_away();
        // Only Valkey's clusters have more than one database, and 16 at most by default.
        let by_slot = dump.model.cluster && db < 64;
        let fresh = || vec![TableCounts::default(); if by_slot { SLOTS } else { 1 }];
        self.current = (db, self.databases.remove(&db).unwrap_or_else(fresh));
        if [&dump.model].into_iter().chain(&dump.alternatives).any(Model::has_slot_tree) {
            self.slot_names.get_or_insert_default();
        }
    }

    fn put_away(&mut self) {
        let (db, counts) = std::mem::take(&mut self.current);
        if !counts.is_empty() {
            self.databases.insert(db, counts);
        }
    }

    fn sample_hash(&mut self, hash: (u64, i64)) {
        self.hashes.push(hash);
        if self.hashes.len() > MOST_HASHES {
            self.hashes.pop();
        }
    }

    fn merge(&mut self, mut other: Self) {
        self.put_away();
        other.put_away();
        self.keys += other.keys;
        self.size_in_bytes += other.size_in_bytes;
        for (db, tables) in other.databases {
            let ours = self
                .databases
                .entry(db)
                .or_insert_with(|| vec![TableCounts::default(); tables.len()]);
            ours.iter_mut().zip(tables).for_each(|(ours, theirs)| *ours = *ours + theirs);
        }
        other.hashes.into_iter().for_each(|hash| self.sample_hash(hash));
        if let Some(names) = other.slot_names {
            self.slot_names.get_or_insert_default().merge(names);
        }
    }

    fn tables(
        &self,
        model: &Model,
        mut change: impl FnMut(u32, TableCounts) -> TableCounts,
    ) -> u64 {
        let times: Vec<i64> =
            self.hashes.clone().into_sorted_vec().into_iter().map(|(_, time)| time).collect();
        let databases = self.databases.iter().map(|(db, slots)| {
            let slots = slots.iter().map(|counts| change(*db, *counts));
            let tables = match model.has_slot_tables() {
                true => model.keyspace_tables(slots, &times),
                false => model.keyspace_tables(slots.reduce(|a, b| a + b).into_iter(), &times),
            };
            model.database(*db) + tables
        });
        let slot_tree = self.slot_names.as_ref().filter(|_| model.has_slot_tree());
        databases.sum::<u64>() + slot_tree.map_or(0, |names| names.tree(model, self.keys))
    }
}

/// Slot and name of every key in each `2^sparseness`-th slot.
#[derive(Default)]
struct SlotNames {
    sparseness: u32,
    names: Vec<Vec<u8>>,
    bytes: usize,
}

impl SlotNames {
    fn add(&mut self, slot: u16, name: &[u8]) {
        if slot.trailing_zeros() < self.sparseness {
            return;
        }
        self.names.push([&slot.to_be_bytes(), name].concat());
        self.bytes += Self::weight(name.len() + 2);
        while self.bytes > MOST_NAME_BYTES {
            self.thin_out(self.sparseness + 1);
        }
    }

    fn weight(len: usize) -> usize {
        len + size_of::<Vec<u8>>()
    }

    fn slot_of(entry: &[u8]) -> u16 {
        u16::from_be_bytes([entry[0], entry[1]])
    }

    fn thin_out(&mut self, sparseness: u32) {
        self.sparseness = sparseness;
        self.names.retain(|entry| Self::slot_of(entry).trailing_zeros() >= sparseness);
        self.bytes = self.names.iter().map(|entry| Self::weight(entry.len())).sum();
    }

    fn merge(&mut self, other: Self) {
        self.thin_out(self.sparseness.max(other.sparseness));
        other.names.iter().for_each(|entry| self.add(Self::slot_of(entry), &entry[2..]));
    }

    fn tree(&self, model: &Model, keys: u64) -> u64 {
        /// What a key takes where no slot is small enough to replay: a run, a leaf and a branch.
        const USUAL_KEY: u64 = 64;
        let mut sorted: Vec<&Vec<u8>> = self.names.iter().collect();
        sorted.sort_unstable();
        let mut tree = RaxBuilder::without_values(model.allocator);
        sorted.iter().for_each(|entry| tree.insert(entry));
        let sampled = u128::from(tree.finish().allocated) * u128::from(keys);
        sampled.checked_div(sorted.len() as u128).map_or(USUAL_KEY * keys, |bytes| bytes as u64)
    }
}
