//! The length of a packed container that the loader builds from elements.

use super::score;
use crate::model::release::ScoreText;
use crate::model::shape::Item;

pub const EMPTY_LISTPACK: u64 = 7;
const EMPTY_ZIPLIST: u64 = 11;

/// The bits of a two's complement number.
fn bits(number: i64) -> u32 {
    65 - (number ^ (number >> 63)).leading_zeros()
}

pub fn listpack_entry(item: Item, scores: ScoreText) -> u64 {
    match item {
        Item::Score(score) => listpack_entry(score::as_item(score, scores), scores),
        Item::Integer(0..=127) => 2,
        Item::Integer(number) => match bits(number) {
            ..=13 => 3,
            14..=16 => 4,
            17..=24 => 5,
            25..=32 => 6,
            _ => 10,
        },
        Item::Text(len) => {
            let entry = len
                + if len < 64 {
                    1
                } else if len < 4096 {
                    2
                } else {
                    5
                };
            entry + u64::from(entry.ilog2() / 7 + 1)
        }
    }
}

pub fn listpack(items: &[Item], scores: ScoreText) -> u64 {
    EMPTY_LISTPACK + items.iter().map(|item| listpack_entry(*item, scores)).sum::<u64>()
}

pub fn ziplist(items: &[Item], scores: ScoreText) -> u64 {
    let mut previous = 0;
    let entries = items.iter().map(|item| {
        previous = if previous < 254 { 1 } else { 5 } + ziplist_body(*item, scores);
        previous
    });
    EMPTY_ZIPLIST + entries.sum::<u64>()
}

fn ziplist_body(item: Item, scores: ScoreText) -> u64 {
    match item {
        Item::Score(score) => ziplist_body(score::as_item(score, scores), scores),
        Item::Integer(0..=12) => 1,
        Item::Integer(number) if bits(number) <= 32 => 1 + u64::from(bits(number).div_ceil(8)),
        Item::Integer(_) => 9,
        Item::Text(len) => {
            len + if len < 64 {
                1
            } else if len < 16_384 {
                2
            } else {
                5
            }
        }
    }
}

/// `None` unless every item is an integer.
pub fn intset(items: &[Item]) -> Option<u64> {
    let mut widest = 16;
    for item in items {
        let Item::Integer(number) = item else { return None };
        widest = widest.max(bits(*number));
    }
    Some(8 + items.len() as u64 * u64::from(widest.next_power_of_two() / 8))
}
