//! A measured key, as a report sees it.

use std::io;

use super::overlap::NameSample;
use crate::input::Recording;
use crate::model::shape::Longest;
use crate::model::{Cost, KeyShape, Model, Shape};
use crate::rdb::{self, KeyHead, Metadata, Source, Type, Visitor};

#[derive(Clone, Debug)]
pub struct Dump {
    /// Its place among the dumps of the scan.
    pub index: usize,
    /// The path as the user gave it.
    pub name: String,
    /// During the scan, only what precedes the first key.
    pub metadata: Metadata,
    pub model: Model,
    /// One model for each of [`Wants::alternatives`](super::Wants::alternatives).
    pub alternatives: Vec<Model>,
    /// The bytes read, before any decompression. Known once the scan has ended.
    pub file_size: u64,
    /// Known once the scan has ended, if it compared dumps or was asked for it.
    pub names: NameSample,
}

/// Where a value's bytes can be read again.
#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    /// The rest of the batch, which lets LZF read in wide strides, and the value's length in it.
    InBatch(&'a [u8], usize),
    Recorded(&'a Recording, u64),
    Gone,
}

pub struct Key<'a> {
    pub dump: &'a Dump,
    pub head: &'a KeyHead,
    pub name: &'a [u8],
    pub shape: &'a Shape,
    /// Under the dump's model.
    pub cost: &'a Cost,
    /// Where its name starts in the dump.
    pub offset: u64,
    /// The length of its records in the dump.
    pub rdb_bytes: u64,
    pub(super) value: Value<'a>,
}

impl Key<'_> {
    #[inline(always)]
    pub fn key_type(&self) -> Type {
        self.head.value_type.key_type()
    }

    /// What `STRLEN`, `LLEN` and the like answer. Unknown for a module value.
    #[inline(always)]
    pub fn elements(&self) -> Option<u64> {
        (self.key_type() != Type::Module).then_some(self.shape.count)
    }

    /// Milliseconds to live when the dump was saved; negative if the key had expired by then.
    #[inline(always)]
    pub fn time_left(&self) -> Option<i64> {
        time_left(self.head, self.dump.metadata.saved_at)
    }

    #[inline(always)]
    pub fn key_shape(&self) -> KeyShape {
        KeyShape::of(self.head, self.name)
    }

    /// The longest element. It may have to decompress the value, so ask only for keys that need it,
    /// and with [`Wants::largest`](super::Wants::largest). `finder` is only kept for its buffer.
    #[inline(always)]
    pub fn largest(&self, finder: &mut Longest) -> rdb::Result<Option<u64>> {
        if self.shape.largest.is_some() || self.key_type() == Type::Module {
            return Ok(self.shape.largest);
        }
        finder.len = 0;
        self.visit(finder)?;
        Ok(Some(finder.len))
    }

    /// Walks the value again. Needs [`Wants::values`](super::Wants::values).
    pub fn visit(&self, visitor: &mut impl Visitor) -> rdb::Result<()> {
        match self.value {
            Value::InBatch(mut bytes, _) => rdb::walk(self.head.value_type, &mut bytes, visitor),
            Value::Recorded(recording, _) => {
                rdb::walk(self.head.value_type, &mut recording.replay()?, visitor)
            }
            Value::Gone => Err(not_kept()),
        }
    }

    pub fn renamed<'n>(&'n self, name: &'n [u8]) -> Key<'n> {
        Key { name, ..*self }
    }

    /// The length of the value in the dump. Needs [`Wants::values`](super::Wants::values).
    pub fn stored_len(&self) -> u64 {
        match self.value {
            Value::InBatch(_, len) => len as u64,
            Value::Recorded(_, len) => len,
            Value::Gone => 0,
        }
    }

    /// Lends the value as the dump has it, in pieces. Needs [`Wants::values`](super::Wants::values).
    pub fn stored(&self, mut visit: impl FnMut(&[u8]) -> rdb::Result<()>) -> rdb::Result<()> {
        let (mut window, mut left) = match self.value {
            Value::InBatch(bytes, len) => return visit(&bytes[..len]),
            Value::Recorded(recording, len) => (recording.replay()?, len),
            Value::Gone => return Err(not_kept()),
        };
        while left > 0 {
            let count = left.min(window.peek(1)?.len() as u64);
            visit(window.consume(count as usize))?;
            left -= count;
        }
        Ok(())
    }
}

#[inline(always)]
pub(super) fn time_left(head: &KeyHead, saved_at: Option<i64>) -> Option<i64> {
    Some(head.expiry()?.saturating_sub(saved_at?))
}

fn not_kept() -> Box<rdb::Fault> {
    io::Error::other("the scan was not asked to keep values").into()
}
