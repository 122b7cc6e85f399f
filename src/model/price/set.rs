//! Sets: an intset, a listpack or a table.

use super::table::Filling;
use super::{Priced, Pricer};
use crate::model::shape::{Item, Shape};
use crate::model::structures::packed::{self, EMPTY_LISTPACK, listpack_entry};
use crate::model::{Encoding, Ledger, Parts};
use crate::rdb::{Container, Type};

impl<L: Ledger> Pricer<'_, L> {
    pub(super) fn set(&mut self, object: u64, shape: &Shape) -> Priced {
        let (limits, count) = (&self.model.limits, shape.count);
        if let Some(packed) = shape.value_type.packed() {
            let (setting, entries) = match packed.container {
                Container::Intset => ("set-max-intset", limits.intset_entries),
                _ => ("set-max-listpack", limits.set_entries),
            };
            if !self.model.reloads || self.packs(shape, setting, entries, u64::MAX) {
                return self.kept_container(object, packed.container, shape);
            }
            return self.set_table(object, shape, Filling::Presized);
        }

        let may_be_intset = count <= limits.intset_entries;
        if may_be_intset
            && self.model.reloads
            && let Some(len) = packed::intset(&shape.items)
        {
            self.ledger.reason(format_args!(
                "the dump has a table, but of few enough integers, so the loader packs it"
            ));
            return self.container(object, Encoding::Intset, len);
        }
        // The loader starts every small set as an intset, and converts it at the first text.
        let integers =
            shape.items.iter().take_while(|item| may_be_intset && matches!(item, Item::Integer(_)));
        let integers = &shape.items[..integers.count()];
        if !self.release.small_listpacks {
            let entries = limits.intset_entries;
            self.ledger.reason(format_args!(
                "it has text, or has had more integers than set-max-intset-entries ({entries})"
            ));
            let converted = Filling::Converted {
                packed: integers.len() as u64,
                misfit_first: false,
                requested: Some(count),
            };
            return self.set_table(
                object,
                shape,
                if may_be_intset { converted } else { Filling::Presized },
            );
        }
        if !self.packs(shape, "set-max-listpack", limits.set_entries, limits.set_value) {
            return self.set_table(object, shape, Filling::Presized);
        }
        let priced = self.built_container(object, &shape.items);
        (priced.0, priced.1 + self.unused_reserve(integers, &shape.items))
    }

    /// Converting the intset reserves its widest entry for each integer, and never gives it back.
    fn unused_reserve(&mut self, integers: &[Item], all: &[Item]) -> u64 {
        let scores = self.release.score_text;
        let widest = integers.iter().map(|item| listpack_entry(*item, scores)).max().unwrap_or(0);
        let class = |bytes| self.model.allocator.size_class(bytes);
        let padding = class(EMPTY_LISTPACK + widest * integers.len() as u64)
            .saturating_sub(class(packed::listpack(all, scores)));
        if padding > 0 {
            self.record("unused reserve of the container", 0.0, Parts { padding, ..Parts::NONE });
        }
        if self.release.usage.rounds_containers { padding } else { 0 }
    }

    fn set_table(&mut self, object: u64, shape: &Shape, filling: Filling) -> Priced {
        let table = self.table(Type::Set, shape.count, filling, 0);
        let members: u64 = shape
            .elements
            .iter()
            .map(|(member, count)| self.sds("member", member.name, count))
            .sum();
        (
            Encoding::Hashtable,
            self.averaged(object + table.fixed, table.entries + members, shape.count),
        )
    }
}
