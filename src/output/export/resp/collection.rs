//! Lists, sets, sorted sets, hashes and arrays, many elements to a command.

use std::collections::VecDeque;
use std::mem;

use super::wire;
use crate::output::export::lookups::{self, LongText};
use crate::output::export::{Buffer, numbers};
use crate::rdb::{self, Source, Text, Type, Visitor, unpacking};
use crate::scan::Key;

/// A command ends at either of these, so that none holds up the server.
const MOST_ARGUMENTS: u64 = 1024;
const MOST_BYTES: usize = 64 << 10;

/// Buffers that are kept from key to key.
#[derive(Clone, Default)]
pub struct Room {
    pub scratch: Vec<u8>,
    /// A command starts with the number of its arguments, so they wait here.
    arguments: Vec<u8>,
    /// The dump has a member before its score, and `ZADD` has it after.
    member: Vec<u8>,
    score: Vec<u8>,
}

pub struct Collection<'v, 'a> {
    name: &'v [u8],
    key_type: Type,
    out: &'v mut Buffer<'a>,
    room: &'v mut Room,
    waiting: u64,
    long: VecDeque<LongText>,
    awaits_score: bool,
    cursor: Option<u64>,
}

impl<'v, 'a> Collection<'v, 'a> {
    pub fn write(key: &'v Key<'_>, room: &'v mut Room, out: &'v mut Buffer<'a>) -> rdb::Result<()> {
        let (name, key_type) = (key.name, key.key_type());
        let long = if key_type == Type::Zset { lookups::long_texts(key)? } else { VecDeque::new() };
        room.arguments.clear();
        let mut this =
            Self { name, key_type, out, room, waiting: 0, long, awaits_score: false, cursor: None };
        key.visit(&mut this)?;
        if this.waiting > 0 {
            this.begin_command(0);
        }
        if let Some(cursor) = this.cursor {
            wire::begin([b"ARSEEK", name], 1, this.out);
            wire::integer(cursor.saturating_add(1), this.out);
        }
        Ok(())
    }

    /// Sends the arguments that wait, which `more` will follow.
    fn begin_command(&mut self, more: u64) {
        let verb: &[u8] = match self.key_type {
            Type::List => b"RPUSH",
            Type::Set => b"SADD",
            Type::Zset => b"ZADD",
            Type::Hash => b"HSET",
            _ => b"ARMSET",
        };
        wire::begin([verb, self.name], mem::take(&mut self.waiting) + more, self.out);
        self.out.append(&mut self.room.arguments);
    }

    #[inline(always)]
    fn hold<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.waiting += 1;
        text.whole(&mut self.room.scratch, |bytes| {
            wire::bulk(bytes, &mut self.room.arguments);
            Ok(())
        })
    }

    fn hold_score(&mut self, score: f64) {
        self.waiting += 1;
        self.room.score.clear();
        numbers::write_score(score, &mut self.room.score);
        wire::bulk(&self.room.score, &mut self.room.arguments);
    }

    /// The last argument of an element. A long one also ends its command, and is never held.
    #[inline(always)]
    fn last<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        if !text.is_short() {
            self.begin_command(1);
            return wire::text(text, &mut self.room.scratch, self.out);
        }
        self.hold(text)?;
        self.end_element()
    }

    #[inline(always)]
    fn end_element(&mut self) -> rdb::Result<()> {
        if self.waiting < MOST_ARGUMENTS && self.room.arguments.len() < MOST_BYTES {
            return Ok(());
        }
        self.begin_command(0);
        self.out.relieve()
    }
}

impl Visitor for Collection<'_, '_> {
    unpacking!(room.scratch);

    #[inline]
    fn member<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        if self.key_type == Type::Zset {
            if text.is_short() {
                self.awaits_score = true;
                return text.copy_to(&mut self.room.member);
            }
            let found = self.long.pop_front();
            let found =
                found.ok_or_else(|| rdb::Fault::damaged("a string has an invalid header"))?;
            self.hold_score(found.score);
        }
        self.last(text)
    }

    #[inline]
    fn score(&mut self, score: f64) -> rdb::Result<()> {
        if !mem::take(&mut self.awaits_score) {
            return Ok(());
        }
        self.hold_score(score);
        self.waiting += 1;
        wire::bulk(&self.room.member, &mut self.room.arguments);
        self.end_element()
    }

    #[inline]
    fn field<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.hold(text)
    }

    #[inline]
    fn value<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.last(text)
    }

    fn array_cursor(&mut self, cursor: Option<u64>) -> rdb::Result<()> {
        self.cursor = cursor;
        Ok(())
    }

    fn array_index(&mut self, index: u64, _: bool) -> rdb::Result<()> {
        self.waiting += 1;
        wire::integer(index, &mut self.room.arguments);
        Ok(())
    }
}
