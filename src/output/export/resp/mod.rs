//! Commands that rebuild each key, for `redis-cli --pipe`.

mod collection;
mod stream;
pub mod wire;

use self::collection::{Collection, Room};
use super::{Buffer, Syntax, lookups};
use crate::rdb::{self, Source, Text, Type, Visitor};
use crate::scan::Key;

/// A longer string is sent in parts of this length.
const STRING_PART: u64 = 1 << 20;

#[derive(Clone, Default)]
pub struct Resp {
    room: Room,
}

impl Resp {
    /// Replaces the key with its value, with no expiry of any kind.
    #[inline(always)]
    pub fn value(&mut self, key: &Key<'_>, out: &mut Buffer<'_>) -> rdb::Result<()> {
        let scratch = &mut self.room.scratch;
        match key.key_type() {
            Type::String => key.visit(&mut StringValue { name: key.name, scratch, out }),
            Type::Module => restore(key, out),
            key_type => {
                wire::command([b"DEL", key.name], out);
                match key_type {
                    Type::Stream => stream::write(key, out),
                    _ => Collection::write(key, &mut self.room, out),
                }
            }
        }
    }

    pub fn expire_field(
        name: &[u8],
        field: &[u8],
        expiry: i64,
        out: &mut Buffer<'_>,
    ) -> rdb::Result<()> {
        // The command refuses a negative time.
        let mut digits = itoa::Buffer::new();
        let time = digits.format(expiry.max(1)).as_bytes();
        wire::command([b"HPEXPIREAT", name, time, b"FIELDS", b"1", field], out);
        out.relieve()
    }
}

impl Syntax for Resp {
    #[inline]
    fn key(&mut self, key: &Key<'_>, out: &mut Buffer<'_>) -> rdb::Result<()> {
        self.value(key, out)?;
        lookups::expiring_fields(key, |field, expiry| {
            Self::expire_field(key.name, field, expiry, out)
        })?;
        if let Some(expiry) = key.head.expiry() {
            wire::begin([b"PEXPIREAT", key.name], 1, out);
            wire::integer(expiry, out);
        }
        Ok(())
    }

    fn database(&self, number: u32, _: bool) -> Vec<u8> {
        let mut out = Vec::new();
        wire::command([b"SELECT", number.to_string().as_bytes()], &mut out);
        out
    }

    fn is_protocol(&self) -> bool {
        true
    }
}

fn restore(key: &Key<'_>, out: &mut Buffer<'_>) -> rdb::Result<()> {
    wire::begin([b"RESTORE", key.name, b"0"], 2, out);
    wire::begin_bulk(lookups::payload_len(key), out);
    lookups::write_payload(key, out)?;
    out.put(wire::END);
    wire::bulk(b"REPLACE", out);
    Ok(())
}

struct StringValue<'v, 'a> {
    name: &'v [u8],
    scratch: &'v mut Vec<u8>,
    out: &'v mut Buffer<'a>,
}

impl Visitor for StringValue<'_, '_> {
    #[inline(always)]
    fn string<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        let (name, out, len) = (self.name, &mut *self.out, text.len());
        wire::begin([b"SET", name], 1, out);
        if len <= STRING_PART {
            return wire::text(text, self.scratch, out);
        }
        let mut sent = 0;
        wire::begin_bulk(STRING_PART, out);
        text.pieces(self.scratch, |mut piece| {
            while !piece.is_empty() {
                if sent > 0 && sent % STRING_PART == 0 {
                    out.put(wire::END);
                    out.relieve()?;
                    wire::begin([b"APPEND", name], 1, out);
                    wire::begin_bulk(STRING_PART.min(len - sent), out);
                }
                let count = piece.len().min((STRING_PART - sent % STRING_PART) as usize);
                out.put(&piece[..count]);
                (piece, sent) = (&piece[count..], sent + count as u64);
            }
            Ok(())
        })?;
        out.put(wire::END);
        Ok(())
    }
}
