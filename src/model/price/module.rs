//! Module values. Only the module knows their size, so these are estimates.

use super::Pricer;
use crate::model::shape::{ModuleShape, VectorSet};
use crate::model::{Ledger, Parts};

const MODULE_VALUE: u64 = 16;
const NODE: u64 = 312;
const LEVEL: u64 = 24;
// These four are fitted to Redis 8.8. The tree takes about 26 bytes for names that count up, and
// 60 for random ones.
const INDEX: u64 = 1760;
const INDEX_EXTRAS: u64 = 192;
const NAME_TREE_PER_ELEMENT: u64 = 40;
const COUNTED_PER_ELEMENT: u64 = 34;

impl<L: Ledger> Pricer<'_, L> {
    pub(super) fn module(&mut self, module: &ModuleShape) -> u64 {
        self.structs("module value", MODULE_VALUE, 1);
        let Some(set) = &module.vector_set else {
            self.ledger.reason(format_args!(
                "its module decides; the size is only that of the serialized value"
            ));
            return self.record("serialized value (estimate)", 1.0, Parts::data(module.serialized));
        };
        self.ledger.reason(format_args!(
            "a vector set is a graph; the size is estimated from its nodes and links"
        ));
        self.vector_set(set)
    }

    fn vector_set(&mut self, set: &VectorSet) -> u64 {
        let count = set.names.total();
        let mut usage =
            self.structs("vector index", INDEX, 1) + set.projection + set.vector * count;
        self.structs("vector index", INDEX_EXTRAS, 1);
        if set.projection > 0 {
            self.allocate("projection matrix", Parts::data(set.projection), 1);
        }
        self.allocate("vector", Parts::data(set.vector), count);
        for (levels, count) in set.levels.iter() {
            usage += self.structs("graph node", NODE + LEVEL * levels.len, count)
                + self.structs("links", 2 * 8 * set.links, count)
                + self.structs("links", 8 * set.links, (levels.len - 1) * count);
        }
        usage += self.structs("element", 16, count) + COUNTED_PER_ELEMENT * count;
        self.record(
            "radix tree of names (estimate)",
            1.0,
            Parts::structure(NAME_TREE_PER_ELEMENT * count),
        );
        for (element, count) in set.names.iter() {
            for (what, len) in [("element name", element.name), ("attributes", element.value)] {
                if len > 0 {
                    self.allocate(what, Parts::robj(16), count);
                    self.sds(what, len, count);
                    usage += len * count;
                }
            }
        }
        usage
    }
}
