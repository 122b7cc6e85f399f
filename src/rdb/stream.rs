//! The grammar of a stream: nodes, state, consumer groups and idempotent producers.

use std::fmt;

use super::error::{Fault, Result};
use super::source::Source;
use super::text::Text;
use super::types::{Container, Layout, Packed, ValueType};
use super::value::repeat;
use super::visitor::Visitor;

/// The id of a stream entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StreamId {
    /// The part before the dash.
    pub milliseconds: u64,
    /// The part after the dash.
    pub sequence: u64,
}

impl StreamId {
    #[inline(never)]
    fn read_raw(source: &mut impl Source) -> Result<Self> {
        source.array().map(Self::from_bytes)
    }

    fn read(source: &mut impl Source) -> Result<Self> {
        Ok(Self { milliseconds: number(source)?, sequence: number(source)? })
    }

    fn from_bytes(bytes: [u8; 16]) -> Self {
        let both = u128::from_be_bytes(bytes);
        Self { milliseconds: (both >> 64) as u64, sequence: both as u64 }
    }

    /// The id as a key of the server's radix trees.
    pub(crate) fn to_bytes(self) -> [u8; 16] {
        (u128::from(self.milliseconds) << 64 | u128::from(self.sequence)).to_be_bytes()
    }
}

impl fmt::Display for StreamId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.milliseconds, self.sequence)
    }
}

/// What a stream knows beside its entries.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct StreamState {
    /// What `XLEN` answers.
    pub length: u64,
    /// The highest id that was ever added.
    pub last_id: StreamId,
    /// The highest deleted id and the entries ever added, from Redis 7.0.
    pub history: Option<(StreamId, u64)>,
}

/// The parts of a stream, in the order of the dump. Times are Unix milliseconds.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum StreamPart<'a> {
    /// An entry that has not been deleted.
    Entry {
        /// Its id.
        id: StreamId,
        /// How many fields follow, each with its value.
        pairs: u64,
    },
    /// Follows the last entry.
    State(StreamState),
    /// A consumer group.
    Group {
        /// Its name.
        name: &'a [u8],
        /// The last entry that it was given.
        last_delivered: StreamId,
        /// How many entries it has read, if the server knew.
        entries_read: Option<u64>,
    },
    /// A pending entry of the last group.
    Pending {
        /// The id of the entry.
        id: StreamId,
        /// When it was last delivered.
        delivered_at: i64,
        /// How often it has been.
        deliveries: u64,
    },
    /// A consumer of the last group.
    Consumer {
        /// Its name.
        name: &'a [u8],
        /// When it last tried to read or claim.
        seen_at: i64,
        /// When it last succeeded, from Redis 7.2.
        active_at: Option<i64>,
    },
    /// A pending entry that the last consumer owns.
    Owned(StreamId),
    /// A pending entry of the last group that `XNACK` released.
    Released(StreamId),
    /// The settings for idempotent producers.
    Idempotency {
        /// The seconds for which an id is kept.
        window: u64,
        /// The most ids kept per producer.
        most_ids: u64,
    },
    /// An idempotent producer.
    Producer {
        /// Its name.
        name: &'a [u8],
    },
    /// A message of the last producer.
    IdempotentId {
        /// The id that the producer gave it.
        name: &'a [u8],
        /// The entry that it became.
        id: StreamId,
    },
}

pub(super) fn value<S: Source, V: Visitor>(
    value_type: ValueType,
    source: &mut S,
    visitor: &mut V,
) -> Result<()> {
    let version = match value_type {
        ValueType::Stream1 => 1,
        ValueType::Stream2 => 2,
        ValueType::Stream3 => 3,
        ValueType::Stream4 => 4,
        _ => 5,
    };
    repeat(source, visitor, node)?;
    visitor.stream(StreamPart::State(state(source, version)?))?;
    let mut name = Vec::new();
    for _ in 0..number(source)? {
        group(source, visitor, version, &mut name)?;
    }
    if version >= 4 { producers(source, visitor, &mut name) } else { Ok(()) }
}

fn node<S: Source, V: Visitor>(source: &mut S, visitor: &mut V) -> Result<()> {
    let first = node_key(source)?;
    let packed = Packed { container: Container::Listpack, layout: Layout::StreamNode(first) };
    Text::read(source, |text| visitor.packed(packed, text))
}

// These are few in any dump. Out of line, they are compiled once and not for every visitor.

#[inline(never)]
fn number(source: &mut impl Source) -> Result<u64> {
    source.length()
}

#[inline(never)]
fn time(source: &mut impl Source) -> Result<i64> {
    source.milliseconds()
}

#[inline(never)]
fn read_name(source: &mut impl Source, name: &mut Vec<u8>) -> Result<()> {
    Text::read(source, |text| text.copy_to(name))
}

#[inline(never)]
fn node_key(source: &mut impl Source) -> Result<StreamId> {
    Text::read(source, |text| match text.len() {
        16 => text.prefix().map(StreamId::from_bytes),
        _ => Err(Fault::damaged("the key of a stream node is not 16 bytes long")),
    })
}

fn state(source: &mut impl Source, version: u8) -> Result<StreamState> {
    // No node is opened to confirm this count, so it is bounded before anything adds it up.
    let length = number(source)?;
    if length > 1 << 40 {
        return Err(Box::new(Fault::TooLarge("a stream has more than 2^40 entries")));
    }
    let last_id = StreamId::read(source)?;
    let mut history = None;
    if version >= 2 {
        let _first_id = StreamId::read(source)?;
        history = Some((StreamId::read(source)?, number(source)?));
    }
    Ok(StreamState { length, last_id, history })
}

fn group<S: Source, V: Visitor>(
    source: &mut S,
    visitor: &mut V,
    version: u8,
    name: &mut Vec<u8>,
) -> Result<()> {
    read_name(source, name)?;
    let last_delivered = StreamId::read(source)?;
    let entries_read = if version >= 2 { Some(number(source)?) } else { None };
    let entries_read = entries_read.filter(|count| *count != u64::MAX);
    visitor.stream(StreamPart::Group { name, last_delivered, entries_read })?;
    for _ in 0..number(source)? {
        let id = StreamId::read_raw(source)?;
        let (delivered_at, deliveries) = (time(source)?, number(source)?);
        visitor.stream(StreamPart::Pending { id, delivered_at, deliveries })?;
    }
    for _ in 0..number(source)? {
        read_name(source, name)?;
        let seen_at = time(source)?;
        let active_at = if version >= 3 { time(source)? } else { seen_at };
        let active_at = (active_at != -1).then_some(active_at);
        visitor.stream(StreamPart::Consumer { name, seen_at, active_at })?;
        ids(source, |id| visitor.stream(StreamPart::Owned(id)))?;
    }
    if version >= 5 { ids(source, |id| visitor.stream(StreamPart::Released(id))) } else { Ok(()) }
}

fn ids(source: &mut impl Source, mut visit: impl FnMut(StreamId) -> Result<()>) -> Result<()> {
    (0..number(source)?).try_for_each(|_| visit(StreamId::read_raw(source)?))
}

fn producers<S: Source, V: Visitor>(
    source: &mut S,
    visitor: &mut V,
    name: &mut Vec<u8>,
) -> Result<()> {
    let (window, most_ids) = (number(source)?, number(source)?);
    visitor.stream(StreamPart::Idempotency { window, most_ids })?;
    for _ in 0..number(source)? {
        read_name(source, name)?;
        visitor.stream(StreamPart::Producer { name })?;
        for _ in 0..number(source)? {
            read_name(source, name)?;
            visitor.stream(StreamPart::IdempotentId { name, id: StreamId::read(source)? })?;
        }
    }
    let (_ids_added, _duplicates_seen) = (number(source)?, number(source)?);
    Ok(())
}
