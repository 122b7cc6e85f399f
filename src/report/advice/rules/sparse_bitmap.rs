//! `sparse-bitmap`: a long string of zeros with a few bits set.

use crate::model::Shape;
use crate::model::shape::Item;
use crate::rdb::{self, Source, Text, ValueType, Visitor};
use crate::report::advice::finding::Growth;
use crate::report::advice::keyspace::Keyspace;
use crate::report::advice::notes::{Lot, Notes};
use crate::report::advice::{Finding, command};
use crate::scan::Key;

/// With more than one bit in this many bytes, a set is no smaller.
const BYTES_FOR_A_BIT: u64 = 64;

/// Returns whether the string is one.
pub fn note(
    key: &Key<'_>,
    notes: &mut Notes,
    (buffer, set): &mut (Vec<u8>, Shape),
) -> rdb::Result<bool> {
    let (len, model) = (key.shape.count, &key.dump.model);
    // Zeros compress far better than this, which spares opening other strings.
    if key.shape.container.compressed.is_some_and(|compressed| compressed > len / 6) {
        return Ok(false);
    }
    set.restart(ValueType::Set);
    let (most, in_order_up_to) = (len / BYTES_FOR_A_BIT, model.needs().in_order_up_to);
    key.visit(&mut Offsets { buffer, set, most, in_order_up_to })?;
    if !(1..=most).contains(&set.count) {
        return Ok(false);
    }
    let after = model.reloading().cost(key.key_shape(), set).size_in_bytes;
    let is_sparse = after <= key.cost.size_in_bytes / 2;
    if is_sparse {
        notes[Lot::Sparse].add_shrinking(key, after);
    }
    Ok(is_sparse)
}

/// Puts the offset of each bit that is set into `set`, until there are more than `most`.
struct Offsets<'a> {
    buffer: &'a mut Vec<u8>,
    set: &'a mut Shape,
    most: u64,
    in_order_up_to: u64,
}

impl Visitor for Offsets<'_> {
    fn string<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        // Text has no zero bytes, and most long strings are text.
        if !text.prefix::<32>()?.contains(&0) {
            return Ok(());
        }
        let (set, mut start) = (&mut *self.set, 0);
        text.pieces(self.buffer, |piece| {
            let bytes = (start..).zip(piece).filter(|(_, byte)| **byte != 0);
            for (at, byte) in bytes {
                if set.count > self.most {
                    break;
                }
                for bit in (0..8).filter(|bit| byte & (0x80 >> bit) != 0) {
                    set.push(Item::Integer(8 * at + bit), None, self.in_order_up_to);
                }
            }
            start += piece.len() as i64;
            Ok(())
        })
    }
}

pub fn findings(keyspace: &Keyspace<'_>) -> Vec<Finding> {
    let lots = keyspace.lots(Lot::Sparse).filter(|(_, group)| keyspace.matters(group.saving));
    lots.map(|(family, group)| Finding {
        rule: "sparse-bitmap",
        evidence: format!(
            "{} of nearly nothing but zeros. A bitmap is as long as its highest offset, however \
             few bits are set.",
            group.counted("bitmap")
        ),
        remedy: "Keep the offsets in a set, with SADD, SISMEMBER and SCARD for SETBIT, GETBIT and \
                 BITCOUNT."
            .into(),
        catch: "A set grows with each member, so a bitmap that is still filling may be the smaller \
                in the end.",
        commands: command::on_example(group, "BITCOUNT", ""),
        ..keyspace.changing(family, group, group.saving, Growth::default())
    })
    .collect()
}
