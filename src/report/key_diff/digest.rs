//! A value's content as 128 bits, whatever its encoding and the order that a server kept it in.

use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use crate::rdb::{
    self, ModuleId, ModuleItem, Source, StreamId, StreamPart, Text, Type, Visitor, unpacking,
};
use crate::scan::Key;

/// The parts of one element are chained, and the elements are added up, so their order does not
/// count. In a list, stream, array or module value it does, so the whole is one chain.
#[derive(Default)]
pub struct Digester {
    chain: u128,
    sum: u128,
    is_set: bool,
    scratch: Vec<u8>,
}

impl Digester {
    #[inline]
    pub fn digest(&mut self, key: &Key<'_>) -> rdb::Result<u128> {
        (self.chain, self.sum, self.is_set) = (0, 0, key.key_type() == Type::Set);
        key.visit(self)?;
        Ok(self.sum.wrapping_add(self.chain))
    }

    #[inline(always)]
    fn link(&mut self, part: u128) {
        self.chain = xxh3_128([self.chain, part].map(u128::to_le_bytes).as_flattened());
    }

    #[inline(always)]
    fn text<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        let digest = if text.is_short() {
            text.whole(&mut self.scratch, |bytes| Ok(xxh3_128(bytes)))?
        } else {
            long_digest(text)?
        };
        self.link(digest);
        Ok(())
    }

    #[inline(always)]
    fn end_element(&mut self) {
        self.sum = self.sum.wrapping_add(std::mem::take(&mut self.chain));
    }
}

#[cold]
fn long_digest<S: Source>(text: &mut Text<'_, S>) -> rdb::Result<u128> {
    let mut hasher = Xxh3Default::new();
    text.pieces(&mut Vec::new(), |piece| {
        hasher.update(piece);
        Ok(())
    })?;
    Ok(hasher.digest128())
}

impl Visitor for Digester {
    unpacking!(scratch);

    fn string<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.text(text)
    }

    fn member<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.text(text)?;
        if self.is_set {
            self.end_element();
        }
        Ok(())
    }

    fn score(&mut self, score: f64) -> rdb::Result<()> {
        // Adding zero turns -0 into 0, as some releases do when they pack a sorted set.
        self.link((score + 0.0).to_bits().into());
        self.end_element();
        Ok(())
    }

    fn field<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.text(text)
    }

    fn value<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.text(text)
    }

    fn end_field(&mut self, expiry: Option<i64>) -> rdb::Result<()> {
        expiry.into_iter().for_each(|expiry| self.link(expiry as u128));
        self.end_element();
        Ok(())
    }

    /// Leaves out what a faithful copy need not have: times, and counters that old formats lack.
    fn stream(&mut self, part: StreamPart<'_>) -> rdb::Result<()> {
        let none = StreamId::default();
        let (kind, id, number, name): (u8, _, _, &[u8]) = match part {
            StreamPart::Entry { id, .. } => (0, id, 0, b""),
            StreamPart::State(state) => (1, state.last_id, 0, b""),
            StreamPart::Group { name, last_delivered, .. } => (2, last_delivered, 0, name),
            StreamPart::Pending { id, deliveries, .. } => (3, id, deliveries, b""),
            StreamPart::Consumer { name, .. } => (4, none, 0, name),
            StreamPart::Owned(id) => (5, id, 0, b""),
            _ => return Ok(()),
        };
        self.link(u128::from_be_bytes(id.to_bytes()));
        self.link(xxh3_128(name) ^ (u128::from(kind) << 64 | u128::from(number)));
        Ok(())
    }

    fn array_cursor(&mut self, cursor: Option<u64>) -> rdb::Result<()> {
        self.link(cursor.map_or(u128::MAX, u128::from));
        Ok(())
    }

    fn array_index(&mut self, index: u64, _: bool) -> rdb::Result<()> {
        self.link(index.into());
        Ok(())
    }

    fn module(&mut self, id: ModuleId) -> rdb::Result<()> {
        self.link(xxh3_128(&id.name()));
        Ok(())
    }

    fn module_item(&mut self, item: ModuleItem) {
        let (ModuleItem::Integer(bits) | ModuleItem::Float(bits)) = item;
        self.link(bits.into());
    }

    fn module_text<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.text(text)
    }
}
