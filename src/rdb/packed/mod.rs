//! Packed containers: listpack, ziplist, intset and zipmap.
//!
//! A container is a run of entries ([`Entries`]); its [`Layout`] says what they stand for.

mod intset;
mod listpack;
mod stream_node;
mod ziplist;
mod zipmap;

use super::error::{Fault, Result};
use super::source::Source;
use super::text::{Form, Text};
use super::types::{Container, Layout, Packed};
use super::visitor::{Visitor, visit};

/// A 16-bit count with this value means that the entries have to be counted.
const UNKNOWN_COUNT: u16 = u16::MAX;
const END: u8 = 0xff;

trait Entries: Sized {
    /// Spares compiling the grammar of stream nodes for containers that never hold one.
    const HOLDS_STREAMS: bool = false;

    /// Reads the header of a container of `len` bytes, and returns the count that it states.
    fn open(source: &mut impl Source, len: u64) -> Result<(Self, Option<u64>)>;

    /// Reads up to the bytes of the next entry. `None` after the last.
    fn begin(&mut self, source: &mut impl Source) -> Result<Option<Form>>;

    /// Reads what follows the bytes of an entry.
    fn end(&mut self, _: &mut impl Source) -> Result<()> {
        Ok(())
    }
}

struct Reader<'s, S, E> {
    source: &'s mut S,
    entries: E,
    read: u64,
}

impl<S: Source, E: Entries> Reader<'_, S, E> {
    #[inline(always)]
    fn next<T>(&mut self, visit: impl FnOnce(&mut Text<'_, S>) -> Result<T>) -> Result<Option<T>> {
        let Some(form) = self.entries.begin(self.source)? else { return Ok(None) };
        let value = Text::lend(self.source, form, visit)?;
        self.entries.end(self.source)?;
        self.read += 1;
        Ok(Some(value))
    }

    #[inline(always)]
    fn expect<T>(&mut self, visit: impl FnOnce(&mut Text<'_, S>) -> Result<T>) -> Result<T> {
        self.next(visit)?.ok_or_else(ends_early)
    }

    /// Out of line, it is compiled once and not for every visitor.
    #[inline(never)]
    fn next_integer(&mut self) -> Result<Option<i64>> {
        let not_an_integer =
            || Fault::damaged("a packed container has text where a number belongs");
        self.next(|text| text.integer()?.ok_or_else(not_an_integer))
    }

    #[inline(always)]
    fn integer(&mut self) -> Result<i64> {
        self.next_integer()?.ok_or_else(ends_early)
    }
}

fn ends_early() -> Box<Fault> {
    Fault::damaged("a packed container ends inside an element")
}

fn wrong_size() -> Box<Fault> {
    Fault::damaged("a packed container does not have its stated size")
}

fn wrong_count() -> Box<Fault> {
    Fault::damaged("a packed container has a wrong number of entries")
}

/// The number of elements, if the header tells. It decompresses no more than the header.
#[inline(always)]
pub fn packed_count<S: Source>(packed: Packed, text: &mut Text<'_, S>) -> Result<Option<u64>> {
    let len = text.len();
    let entries = match packed.container {
        Container::Listpack => listpack::Listpack::open(&mut &text.prefix::<6>()?[..], len)?.1,
        Container::Ziplist => ziplist::Ziplist::open(&mut &text.prefix::<10>()?[..], len)?.1,
        Container::Intset => intset::Intset::open(&mut &text.prefix::<8>()?[..], len)?.1,
        Container::Zipmap => None,
    };
    let each = match packed.layout {
        Layout::Members => 1,
        Layout::MembersAndScores | Layout::FieldsAndValues => 2,
        Layout::FieldsValuesAndExpiries => 3,
        Layout::StreamNode(_) => return Ok(None),
    };
    match entries {
        Some(entries) if entries > len || entries % each != 0 => Err(wrong_count()),
        _ => Ok(entries.map(|entries| entries / each)),
    }
}

/// Reports a container's elements to `visitor`, checks its structure, and returns their number.
/// `scratch` is only room to decompress in.
pub fn unpack<S: Source, V: Visitor>(
    packed: Packed,
    text: &mut Text<'_, S>,
    scratch: &mut Vec<u8>,
    visitor: &mut V,
) -> Result<u64> {
    let len = text.len();
    if !text.is_short() {
        return container(packed, &mut text.contents(), len, visitor);
    }
    text.whole(scratch, |mut bytes| {
        container(packed, &mut bytes, len, visitor).map_err(|fault| match *fault {
            Fault::Truncated => wrong_size(),
            _ => fault,
        })
    })
}

fn container<S: Source, V: Visitor>(
    packed: Packed,
    source: &mut S,
    len: u64,
    visitor: &mut V,
) -> Result<u64> {
    source.aside(
        #[inline(always)]
        |source| match packed.container {
            Container::Listpack => {
                elements::<S, V, listpack::Listpack>(packed.layout, source, len, visitor)
            }
            Container::Ziplist => {
                elements::<S, V, ziplist::Ziplist>(packed.layout, source, len, visitor)
            }
            Container::Intset => {
                elements::<S, V, intset::Intset>(Layout::Members, source, len, visitor)
            }
            Container::Zipmap => {
                elements::<S, V, zipmap::Zipmap>(Layout::FieldsAndValues, source, len, visitor)
            }
        },
    )
}

#[inline(always)]
fn elements<S: Source, V: Visitor, E: Entries>(
    layout: Layout,
    source: &mut S,
    len: u64,
    visitor: &mut V,
) -> Result<u64> {
    let (entries, stated) = E::open(source, len)?;
    let mut reader = Reader { source, entries, read: 0 };
    let mut count = 0;
    match layout {
        Layout::Members => {
            while reader.next(visit!(visitor.member))?.is_some() {
                count += 1;
            }
        }
        Layout::MembersAndScores => {
            while reader.next(visit!(visitor.member))?.is_some() {
                reader.expect(visit!(visitor.score_text))?;
                count += 1;
            }
        }
        Layout::FieldsAndValues | Layout::FieldsValuesAndExpiries => {
            while reader.next(visit!(visitor.field))?.is_some() {
                reader.expect(visit!(visitor.value))?;
                let expiry =
                    if layout == Layout::FieldsAndValues { 0 } else { reader.integer()? };
                visitor.end_field((expiry != 0).then_some(expiry))?;
                count += 1;
            }
        }
        Layout::StreamNode(first) => {
            if E::HOLDS_STREAMS {
                count = stream_node::entries(first, &mut reader, visitor)?;
            }
        }
    }
    if stated.is_some_and(|stated| stated != reader.read) {
        return Err(wrong_count());
    }
    if !source.ready().is_empty() || source.refill()? {
        return Err(wrong_size());
    }
    Ok(count)
}
