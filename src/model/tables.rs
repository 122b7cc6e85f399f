//! The keyspace tables: what a server holds for its keys together, once it has settled after a load.

use super::Model;
use super::release::{FieldExpiry, KeyLayout, Table};
use super::structures::dict::{self, buckets_for, collisions};
use super::structures::ebuckets;
use super::structures::hashtable::{self, Hashtable};

/// The keys of one database or, where a cluster has tables for each, of one slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TableCounts {
    pub keys: u64,
    pub expiring: u64,
    /// Hashes with a field that expires.
    pub expiring_hashes: u64,
}

impl std::ops::Add for TableCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            keys: self.keys + other.keys,
            expiring: self.expiring + other.expiring,
            expiring_hashes: self.expiring_hashes + other.expiring_hashes,
        }
    }
}

impl Model {
    /// `first_field_expiries` is a sample of the hashes' earliest field expiries, in dump order.
    pub fn keyspace_tables(
        &self,
        tables: impl Iterator<Item = TableCounts>,
        first_field_expiries: &[i64],
    ) -> u64 {
        let layout = self.release.keyspace;
        let mut bytes = 0.0;
        for counts in tables.filter(|counts| counts.keys > 0) {
            bytes += layout.keys_header as f64 + self.table(counts.keys);
            if counts.expiring > 0 || layout.always_expires {
                bytes += layout.expires_header as f64 + self.table(counts.expiring);
            }
            if counts.expiring_hashes > 0 {
                bytes += self.hash_index(counts.expiring_hashes, first_field_expiries);
            }
        }
        bytes.round() as u64
    }

    /// What a database takes when it is first used.
    pub fn database(&self, db: u32) -> u64 {
        if db == 0 { 0 } else { self.release.keyspace.database }
    }

    fn table(&self, count: u64) -> f64 {
        let class = |bytes| self.allocator.size_class(bytes) as f64;
        if let Table::Hashtable { .. } = self.release.table {
            return self.hashtable(Hashtable::presized(count));
        }
        // Tables that can be split by slot are made on demand, and a timer doubles a full one.
        let buckets = match self.release.keyspace.per_slot {
            true if count == 0 => return 0.0,
            true if count >= 8 => buckets_for(count + 1),
            _ => buckets_for(count),
        };
        let chained =
            if self.release.key == KeyLayout::InObject { collisions(count, buckets) } else { 0.0 };
        class(dict::BUCKET * buckets) + class(dict::BARE_ENTRY) * chained
    }

    fn hashtable(&self, table: Hashtable) -> f64 {
        let class = |bytes| self.allocator.size_class(bytes) as f64;
        class(hashtable::BUCKET * table.buckets)
            + class(hashtable::BUCKET) * table.overflow_buckets()
    }

    fn hash_index(&self, hashes: u64, sample: &[i64]) -> f64 {
        match self.release.field_expiry {
            FieldExpiry::Unsupported => 0.0,
            FieldExpiry::Vset => {
                self.release.keyspace.expires_header as f64
                    + self.hashtable(Hashtable::grown(1, hashes + 1))
            }
            FieldExpiry::Ebuckets { .. } => {
                let sample = &sample[..sample.len().min(hashes as usize)];
                let bytes = ebuckets::size(sample, self.allocator, self.release.stream.rax_header);
                bytes as f64 * hashes as f64 / sample.len().max(1) as f64
            }
        }
    }
}
