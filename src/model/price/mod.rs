//! Prices a shape, one file per type. Each allocation is recorded once, in the running total of
//! what is real; what `MEMORY USAGE` makes of it is returned alongside.

mod array;
mod hash;
mod key;
mod list;
mod module;
mod price_list;
mod set;
mod stream;
mod table;
mod zset;

pub use price_list::PriceList;

use super::release::{Release, SdsUsage};
use super::shape::{Item, Shape};
use super::structures::packed;
use super::structures::rax::Rax;
use super::{Cost, Encoding, Ledger, Model, Parts};
use crate::rdb::{Container, KeyHead, Type};

/// What the size of a key depends on, apart from its value.
#[derive(Clone, Copy, Debug, Default)]
pub struct KeyShape {
    pub name_len: u64,
    pub expires: bool,
    pub metadata_classes: u8,
}

impl KeyShape {
    #[inline(always)]
    pub fn of(head: &KeyHead, name: &[u8]) -> Self {
        Self {
            name_len: name.len() as u64,
            expires: head.expiry().is_some(),
            metadata_classes: head.metadata_classes,
        }
    }
}

impl Model {
    /// The shape has to come from a meter with at least this model's [`needs`](Self::needs).
    #[inline(always)]
    pub fn cost(&self, key: KeyShape, shape: &Shape) -> Cost {
        self.itemize(key, shape, &mut ())
    }

    #[inline(always)]
    pub fn itemize(&self, key: KeyShape, shape: &Shape, ledger: &mut impl Ledger) -> Cost {
        match shape.value_type.key_type() {
            Type::String => {
                Pricer::new(self, ledger).price(|pricer| pricer.string(key, shape.string))
            }
            _ => self.collection(key, shape, ledger),
        }
    }

    /// Apart from strings, so that their running total can stay in registers.
    #[inline(never)]
    fn collection(&self, key: KeyShape, shape: &Shape, ledger: &mut impl Ledger) -> Cost {
        Pricer::new(self, ledger).price(|pricer| {
            let entry = pricer.key_entry(key);
            let object = pricer.object(key);
            let (encoding, usage) = match shape.value_type.key_type() {
                Type::List => pricer.list(object, shape),
                Type::Set => pricer.set(object, shape),
                Type::Zset => pricer.zset(object, shape),
                Type::Hash => pricer.hash(object, shape),
                Type::Stream => (Encoding::Stream, pricer.stream(object, key, shape)),
                Type::Array => (Encoding::SlicedArray, object + pricer.array(shape)),
                _ => (Encoding::Module(shape.module.id), object + pricer.module(&shape.module)),
            };
            (encoding, entry + usage)
        })
    }
}

/// A value's encoding, and what `MEMORY USAGE` counts for it with its object.
type Priced = (Encoding, u64);

struct Pricer<'a, L> {
    model: &'a Model,
    release: &'a Release,
    ledger: &'a mut L,
    parts: Parts,
}

impl<'a, L: Ledger> Pricer<'a, L> {
    #[inline(always)]
    fn new(model: &'a Model, ledger: &'a mut L) -> Self {
        Self { model, release: model.release, ledger, parts: Parts::NONE }
    }

    #[inline(always)]
    fn price(mut self, key: impl FnOnce(&mut Self) -> Priced) -> Cost {
        let (encoding, memory_usage) = key(&mut self);
        Cost { encoding, size_in_bytes: self.parts.total(), memory_usage, parts: self.parts }
    }

    /// Records `count` allocations of `fields` each, and returns what they really take.
    #[inline(always)]
    fn allocate(&mut self, what: &'static str, fields: Parts, count: u64) -> u64 {
        let each = self.padded(fields);
        self.record(what, count as f64, each.map(|bytes| bytes * count))
    }

    /// The same for a number of allocations that is random, by its expected value.
    fn expect(&mut self, what: &'static str, fields: Parts, count: f64) -> u64 {
        let each = self.padded(fields);
        self.record(what, count, each.map(|bytes| (bytes as f64 * count).round() as u64))
    }

    #[inline(always)]
    fn padded(&self, fields: Parts) -> Parts {
        let requested = fields.total();
        Parts { padding: self.model.allocator.size_class(requested) - requested, ..fields }
    }

    #[inline(always)]
    fn record(&mut self, what: &'static str, count: f64, parts: Parts) -> u64 {
        self.ledger.record(what, count, parts);
        self.parts += parts;
        parts.total()
    }

    /// Records structs, which `MEMORY USAGE` counts by their `sizeof`.
    #[inline(always)]
    fn structs(&mut self, what: &'static str, size: u64, count: u64) -> u64 {
        self.allocate(what, Parts::structure(size), count);
        size * count
    }

    #[inline(always)]
    fn sds_header(&self, len: u64) -> u64 {
        let (short, medium) =
            if self.release.early_sds_limits { (252, 65_530) } else { (255, 65_535) };
        1 + 2 * u64::from(len > 31)
            + 2 * u64::from(len > short)
            + 4 * u64::from(len > medium)
            + 8 * u64::from(len >> 32 > 0)
    }

    /// An SDS inside another allocation, with a header of at least `header` bytes.
    #[inline(always)]
    fn embedded_sds(&self, len: u64, header: u64) -> Parts {
        Parts { data: len, sds: self.sds_header(len).max(header) + 1, ..Parts::NONE }
    }

    /// Records SDS strings of their own, and returns what `MEMORY USAGE` counts for them.
    #[inline(always)]
    fn sds(&mut self, what: &'static str, len: u64, count: u64) -> u64 {
        // An empty string is expected to grow, so it gets a header with a capacity.
        let fields = self.embedded_sds(len, if len == 0 { 3 } else { 1 });
        let real = self.allocate(what, fields, count);
        match self.release.usage.sds {
            SdsUsage::Unrounded => fields.total() * count,
            SdsUsage::RoundedIfLong if (1..32).contains(&len) => fields.total() * count,
            _ => real,
        }
    }

    /// Records allocations that `MEMORY USAGE` counts with or without their size class.
    #[inline(always)]
    fn blob(&mut self, what: &'static str, fields: Parts, count: u64) -> u64 {
        let real = self.allocate(what, fields, count);
        if self.release.usage.rounds_containers { real } else { fields.total() * count }
    }

    #[inline(always)]
    fn container(&mut self, object: u64, encoding: Encoding, len: u64) -> Priced {
        (encoding, object + self.blob("packed container", Parts::data(len), 1))
    }

    /// A lone container as the dump has it or, if the loader would, as a listpack.
    #[inline(always)]
    fn kept_container(&mut self, object: u64, container: Container, shape: &Shape) -> Priced {
        self.ledger.reason(format_args!("it is within the limits of the compact encoding"));
        let relisted = shape.container.relisted.filter(|_| self.relists());
        let encoding = match container {
            Container::Intset => Encoding::Intset,
            Container::Ziplist if relisted.is_none() => Encoding::Ziplist,
            Container::Zipmap if relisted.is_none() => Encoding::Zipmap,
            _ => Encoding::Listpack,
        };
        self.container(object, encoding, relisted.unwrap_or(shape.container.len))
    }

    /// A listpack, or a ziplist before those, that the loader builds from elements.
    fn built_container(&mut self, object: u64, items: &[Item]) -> Priced {
        self.ledger.reason(format_args!(
            "the dump has a table, but it fits the compact encoding, so the loader packs it"
        ));
        let scores = self.release.score_text;
        match self.release.listpacks {
            true => self.container(object, Encoding::Listpack, packed::listpack(items, scores)),
            false => self.container(object, Encoding::Ziplist, packed::ziplist(items, scores)),
        }
    }

    #[inline(always)]
    fn relists(&self) -> bool {
        self.model.reloads && self.release.listpacks
    }

    /// Says why a collection is a table, and whether the loader would pack it instead.
    fn packs(&mut self, shape: &Shape, setting: &str, entries: u64, longest: u64) -> bool {
        let (count, largest) = (shape.count, shape.largest.unwrap_or(0));
        if count > entries {
            self.ledger.reason(format_args!(
                "it has {count} elements, over {setting}-entries ({entries})"
            ));
        } else if largest > longest {
            self.ledger.reason(format_args!(
                "it has an element of {largest} bytes, over {setting}-value ({longest})"
            ));
        } else if self.model.reloads {
            return true;
        } else {
            self.ledger.reason(format_args!(
                "it was once over a limit, or the writer had lower ones; a reload would pack it"
            ));
        }
        false
    }

    /// Adds the elements' sum to `fixed` the way the server does.
    fn averaged(&self, fixed: u64, sum: u64, count: u64) -> u64 {
        if !self.release.usage.averages || count == 0 {
            return fixed + sum;
        }
        (fixed as f64 + sum as f64 / count as f64 * count as f64) as u64
    }

    /// Records a radix tree, and returns what it really takes.
    fn rax(&mut self, what: &'static str, tree: Rax) -> u64 {
        let header = self.padded(Parts::structure(self.release.stream.rax_header));
        let nodes = Parts {
            structure: tree.requested,
            padding: tree.allocated - tree.requested,
            ..Parts::NONE
        };
        self.record(what, (1 + tree.nodes) as f64, header + nodes)
    }
}
