//! Remembers the cost of strings, as millions of them share a few hundred pairs of lengths.

use super::KeyShape;
use super::key::SHARED_INTEGERS;
use crate::model::shape::{Item, Shape};
use crate::model::{Cost, Encoding, Model, Parts};
use crate::rdb::ValueType;

const BITS: u32 = 11;
/// The tag of an empty place, and of a key that is not remembered.
const NO_TAG: u64 = 0;

/// Holds for one model only.
pub struct PriceList {
    /// The place after the last is for whatever has no tag.
    places: Box<[(u64, Cost); (1 << BITS) + 1]>,
}

impl Default for PriceList {
    fn default() -> Self {
        let unset =
            Cost { encoding: Encoding::Raw, size_in_bytes: 0, memory_usage: 0, parts: Parts::NONE };
        Self { places: Box::new([(NO_TAG, unset); _]) }
    }
}

impl PriceList {
    #[inline(always)]
    pub fn cost(&mut self, model: &Model, key: KeyShape, shape: &Shape) -> &Cost {
        let tag = tag(key, shape);
        let index = if tag == NO_TAG {
            1 << BITS
        } else {
            tag.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - BITS)
        };
        let place = &mut self.places[index as usize];
        if place.0 != tag || tag == NO_TAG {
            *place = (tag, priced(model, key, shape));
        }
        &place.1
    }
}

#[inline(never)]
fn priced(model: &Model, key: KeyShape, shape: &Shape) -> Cost {
    model.cost(key, shape)
}

/// Everything that the cost of a string depends on.
#[inline(always)]
fn tag(key: KeyShape, shape: &Shape) -> u64 {
    if shape.value_type != ValueType::String || (key.name_len | shape.count) >> 24 > 0 {
        return NO_TAG;
    }
    let class = match shape.string {
        Item::Integer(number) => {
            2 + u64::from(SHARED_INTEGERS.contains(&number))
                + 2 * u64::from(i32::try_from(number).is_err())
        }
        _ => 1,
    };
    key.name_len << 40
        | shape.count << 16
        | u64::from(key.metadata_classes) << 8
        | class << 1
        | u64::from(key.expires)
}
