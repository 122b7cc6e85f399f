//! A HyperLogLog is a string that only the server's own commands can use, and is never over 12 KiB.
//! No advice on strings applies to it.

use crate::rdb::{self, Source, Text, Type, Visitor};
use crate::scan::Key;

const MAGIC: [u8; 4] = *b"HYLL";
/// The lengths of an empty one, and of a dense one.
const LENGTHS: std::ops::RangeInclusive<u64> = 18..=12_304;

#[inline(always)]
pub fn is_one(key: &Key<'_>) -> rdb::Result<bool> {
    let mut start = Start([0; 4]);
    if key.key_type() == Type::String && LENGTHS.contains(&key.shape.count) {
        key.visit(&mut start)?;
    }
    Ok(start.0 == MAGIC)
}

struct Start([u8; 4]);

impl Visitor for Start {
    #[inline(always)]
    fn string<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.0 = text.prefix()?;
        Ok(())
    }
}
