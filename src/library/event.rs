//! A value as a run of events, whatever its encoding in the dump.

use std::{io, mem};

use crate::rdb::{self, ModuleId, Packed, Result, Source, StreamPart, Text, Visitor};

/// A part of a value.
///
/// | Type | Events |
/// |---|---|
/// | string | `String` |
/// | list, set | `Member` for each element |
/// | sorted set | `Member` and `Score` for each element |
/// | hash | `Field`, `Value` and perhaps `FieldExpiry` for each field |
/// | array | `Index` and `Member` for each element |
/// | stream | For each entry `Stream`, then `Field` and `Value` for each of its pairs; then `Stream` for the state and the groups |
/// | module | `Module` |
///
/// An event that has a [`Piece`] is repeated until the last piece of its text.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The value of a string key.
    String(Piece<'a>),
    /// An element of a list, set, sorted set or array.
    Member(Piece<'a>),
    /// The score of the last member.
    Score(f64),
    /// The name of a field.
    Field(Piece<'a>),
    /// The value of the last field.
    Value(Piece<'a>),
    /// When the last field expires, in Unix milliseconds.
    FieldExpiry(i64),
    /// The index of the next member in its array.
    Index(u64),
    /// The start of a stream entry, or a part of the stream's state.
    Stream(StreamPart<'a>),
    /// A value that only this module can interpret. Its contents are skipped.
    Module(ModuleId),
}

/// A text, or a part of one that is longer than 256 KiB. An integer comes as its digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece<'a> {
    /// The bytes, decompressed.
    pub bytes: &'a [u8],
    /// Whether the text ends here.
    pub last: bool,
}

type Listener<'l> = &'l mut dyn FnMut(Event<'_>) -> io::Result<()>;

pub(super) struct Events<'l> {
    listener: Listener<'l>,
    scratch: Vec<u8>,
}

impl<'l> Events<'l> {
    pub fn new(listener: Listener<'l>) -> Self {
        Self { listener, scratch: Vec::new() }
    }

    fn send(&mut self, event: Event<'_>) -> Result<()> {
        Ok((self.listener)(event)?)
    }

    fn text<S: Source>(
        &mut self,
        text: &mut Text<'_, S>,
        event: fn(Piece<'_>) -> Event<'_>,
    ) -> Result<()> {
        let mut left = text.len();
        text.pieces(&mut self.scratch, |bytes| {
            left -= bytes.len() as u64;
            Ok((self.listener)(event(Piece { bytes, last: left == 0 }))?)
        })
    }
}

#[expect(clippy::redundant_closure, reason = "a variant is no function for every lifetime")]
impl Visitor for Events<'_> {
    fn string<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        self.text(text, |piece| Event::String(piece))
    }

    fn packed<S: Source>(&mut self, packed: Packed, text: &mut Text<'_, S>) -> Result<()> {
        let mut scratch = mem::take(&mut self.scratch);
        rdb::unpack(packed, text, &mut scratch, self).map(|_| self.scratch = scratch)
    }

    fn member<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        self.text(text, |piece| Event::Member(piece))
    }

    fn score(&mut self, score: f64) -> Result<()> {
        self.send(Event::Score(score))
    }

    fn score_text<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        self.score(text.float()?)
    }

    fn field<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        self.text(text, |piece| Event::Field(piece))
    }

    fn value<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        self.text(text, |piece| Event::Value(piece))
    }

    fn end_field(&mut self, expiry: Option<i64>) -> Result<()> {
        expiry.map_or(Ok(()), |time| self.send(Event::FieldExpiry(time)))
    }

    fn stream(&mut self, part: StreamPart<'_>) -> Result<()> {
        self.send(Event::Stream(part))
    }

    fn array_index(&mut self, index: u64, _: bool) -> Result<()> {
        self.send(Event::Index(index))
    }

    fn module(&mut self, id: ModuleId) -> Result<()> {
        self.send(Event::Module(id))
    }
}
