//! The hash table under a set, hash or sorted set.

use super::Pricer;
use crate::model::release::Table;
use crate::model::structures::dict::{self, Dict};
use crate::model::structures::hashtable::{self, Hashtable};
use crate::model::{Ledger, Parts};
use crate::rdb::Type;

/// How a table got its elements, which decides how many buckets it ends with.
#[derive(Clone, Copy)]
pub(super) enum Filling {
    Presized,
    Grown,
    /// The first `packed` elements went into a compact encoding, until the next did not fit.
    /// That one came before or after the request to grow, which was for `requested` elements.
    Converted {
        packed: u64,
        misfit_first: bool,
        requested: Option<u64>,
    },
}

/// What `MEMORY USAGE` counts for a table, apart from the elements and for them.
pub(super) struct TableUsage {
    pub fixed: u64,
    pub entries: u64,
}

impl<L: Ledger> Pricer<'_, L> {
    /// `expiry_metadata` is extra header that `MEMORY USAGE` does not count.
    pub(super) fn table(
        &mut self,
        owner: Type,
        count: u64,
        filling: Filling,
        expiry_metadata: u64,
    ) -> TableUsage {
        match self.release.table {
            Table::Dict { header, metadata, bare_sets, all_bare } => {
                let metadata = if owner == Type::Zset { 0 } else { metadata } + expiry_metadata;
                self.allocate("dict", Parts::structure(header + metadata), 1);
                let dict = self.replay(count, filling);
                let buckets = self.buckets(dict::BUCKET, dict.buckets, dict.old_buckets());
                let real = match all_bare || bare_sets && owner == Type::Set {
                    true => self.expect(
                        "chained dictEntry",
                        Parts::dict_entry(dict::BARE_ENTRY),
                        dict.chained_entries(),
                    ),
                    false => {
                        self.allocate("element dictEntry", Parts::dict_entry(dict::ENTRY), count)
                    }
                };
                let as_real = self.release.usage.real_set_entries && owner == Type::Set;
                TableUsage {
                    fixed: header + buckets,
                    entries: if as_real { real } else { dict::ENTRY * count },
                }
            }
            Table::Hashtable { header, hash_metadata } => {
                let header = self.structs(
                    "hashtable",
                    header + if owner == Type::Hash { hash_metadata } else { 0 },
                    1,
                );
                let table = match filling {
                    Filling::Converted { packed, requested, .. } => {
                        Hashtable::grown(packed.max(requested.unwrap_or(0)), count)
                    }
                    _ => Hashtable::presized(count),
                };
                let buckets = self.buckets(hashtable::BUCKET, table.buckets, table.old_buckets);
                let overflow = self.expect(
                    "overflow bucket",
                    Parts::dict_entry(hashtable::BUCKET),
                    table.overflow_buckets(),
                );
                TableUsage { fixed: header + buckets + overflow, entries: 0 }
            }
        }
    }

    fn buckets(&mut self, size: u64, count: u64, old: Option<u64>) -> u64 {
        self.allocate("buckets", Parts::dict_entry(size * count), 1);
        if let Some(old) = old {
            self.allocate("buckets of an unfinished rehash", Parts::dict_entry(size * old), 1);
        }
        size * (count + old.unwrap_or(0))
    }

    fn replay(&self, count: u64, filling: Filling) -> Dict {
        match filling {
            Filling::Presized => Dict::presized(count),
            Filling::Grown => Dict::grown(count),
            Filling::Converted { packed, misfit_first, requested } => {
                // Only sets ask to grow first in the releases that do not presize a converted hash.
                let presized = self.release.presizing.converted_hashes || !misfit_first;
                let dict = if presized { Dict::presized(packed) } else { Dict::grown(packed) };
                let dict = dict.insert(misfit_first.into());
                requested
                    .map_or(dict, |size| dict.expand(size))
                    .insert(count - packed - u64::from(misfit_first))
            }
        }
    }
}
