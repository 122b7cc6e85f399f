//! Sorted sets: a packed container, or a skiplist with a table.

use super::table::Filling;
use super::{Priced, Pricer};
use crate::model::shape::Shape;
use crate::model::{Encoding, Ledger, Parts};
use crate::rdb::Type;

const ZSET: u64 = 16;
const LEVEL: u64 = 16;
/// A node is taller than this once in 16 million.
const TALLEST: u64 = 12;

impl<L: Ledger> Pricer<'_, L> {
    pub(super) fn zset(&mut self, object: u64, shape: &Shape) -> Priced {
        let (limits, presizing) = (&self.model.limits, self.release.presizing);
        let presized = match shape.value_type.packed() {
            // Only the count of a packed container is checked on load.
            Some(packed)
                if !self.model.reloads
                    || self.packs(shape, "zset-max-listpack", limits.zset_entries, u64::MAX) =>
            {
                return self.kept_container(object, packed.container, shape);
            }
            Some(_) => presizing.converted_zsets,
            None if self.packs(
                shape,
                "zset-max-listpack",
                limits.zset_entries,
                limits.zset_value,
            ) =>
            {
                return self.built_container(object, &shape.items);
            }
            None => presizing.hashes_and_zsets,
        };
        self.skiplist(object, shape, if presized { Filling::Presized } else { Filling::Grown })
    }

    fn skiplist(&mut self, object: u64, shape: &Shape, filling: Filling) -> Priced {
        let layout = self.release.skiplist;
        let mut headers =
            self.structs("zset", ZSET, 1) + self.structs("skiplist", layout.header, 1);
        if layout.head > 0 {
            headers += self.allocate("skiplist head", Parts::structure(layout.head), 1);
        }
        let mut table = self.table(Type::Zset, shape.count, filling, 0);
        if !self.release.usage.skiplist_headers {
            // Without them, the server counts only the buckets of the table.
            (headers, table.fixed) = (ZSET, table.fixed - self.release.table.header());
        }
        let node = Parts::structure(layout.node);
        let mut sum = table.entries;
        for (member, count) in shape.elements.iter() {
            sum += match layout.embeds_members {
                true => self.nodes(
                    "skiplist node with member",
                    node + self.embedded_sds(member.name, 1),
                    count,
                ),
                false => self.sds("member", member.name, count),
            };
        }
        if !layout.embeds_members {
            sum += self.nodes("skiplist node", node, shape.count);
        }
        (Encoding::Skiplist, object + headers + table.fixed + sum)
    }

    /// Each level is a quarter as likely as the one below. The size class is averaged, not the height.
    fn nodes(&mut self, what: &'static str, fields: Parts, count: u64) -> u64 {
        let (mut mean, mut probability) = (0.0, 0.75);
        for height in 1..=TALLEST {
            mean += probability
                * self.model.allocator.size_class(fields.total() + LEVEL * height) as f64;
            probability /= 4.0;
        }
        let parts = fields.map(|bytes| bytes * count) + Parts::structure(LEVEL * count * 4 / 3);
        let padding = ((mean * count as f64).round() as u64).saturating_sub(parts.total());
        self.record(what, count as f64, Parts { padding, ..parts })
    }
}
