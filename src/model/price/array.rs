//! The sparse arrays of Redis 8.8, for which `MEMORY USAGE` is exact.

use super::Pricer;
use crate::model::shape::{ArrayShape, Shape};
use crate::model::structures::dict::buckets_for;
use crate::model::{Ledger, Parts};

impl<L: Ledger> Pricer<'_, L> {
    pub(super) fn array(&mut self, shape: &Shape) -> u64 {
        self.ledger.reason(format_args!("arrays have one encoding"));
        let array = &shape.array;
        let mut usage = self.allocate("array", Parts::structure(80), 1);
        if array.highest_slice < ArrayShape::FLAT_SLICES {
            usage += self.allocate(
                "directory",
                Parts::structure(8 * (array.highest_slice + 1).next_power_of_two()),
                1,
            );
        } else {
            usage += self.allocate(
                "directory",
                Parts::structure(8 * ArrayShape::FLAT_SLICES),
                array.blocks,
            );
            usage += self.allocate(
                "directory of directories",
                Parts::structure(24 * buckets_for(array.blocks)),
                1,
            );
        }
        for (slice, count) in array.slices.iter() {
            usage += self.allocate("slice", Parts::structure(slice.len), count);
        }
        for (element, count) in shape.elements.iter() {
            let header = if element.name <= 32_767 { 2 } else { 8 };
            usage += self.allocate(
                "value",
                Parts { data: element.name, sds: header, ..Parts::NONE },
                count,
            );
        }
        usage
    }
}
