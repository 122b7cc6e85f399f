//! The entries inside one stream node. Deleted ones keep their bytes, but are not reported.

use super::{Entries, Reader};
use crate::rdb::error::Result;
use crate::rdb::source::Source;
use crate::rdb::stream::{StreamId, StreamPart};
use crate::rdb::text::lend_bytes;
use crate::rdb::visitor::{Skip, Visitor};

const DELETED: i64 = 1;
const SAME_FIELDS: i64 = 2;

pub(super) fn entries<S: Source, E: Entries, V: Visitor>(
    first: StreamId,
    reader: &mut Reader<'_, S, E>,
    visitor: &mut V,
) -> Result<u64> {
    let (_live, _deleted) = (reader.integer()?, reader.integer()?);
    let mut shared = Vec::new();
    for _ in 0..reader.integer()? {
        let mut name = Vec::new();
        reader.expect(|text| text.copy_to(&mut name))?;
        shared.push(name);
    }
    let _terminator = reader.integer()?;

    let mut live = 0;
    while let Some(flags) = reader.next_integer()? {
        let id = StreamId {
            milliseconds: first.milliseconds.wrapping_add_signed(reader.integer()?),
            sequence: first.sequence.wrapping_add_signed(reader.integer()?),
        };
        let names = (flags & SAME_FIELDS != 0).then_some(&shared[..]);
        if flags & DELETED == 0 {
            body(id, names, reader, visitor)?;
            live += 1;
        } else {
            body(id, names, reader, &mut Skip)?;
        }
        let _entries_used = reader.integer()?;
    }
    Ok(live)
}

#[inline(always)]
fn body<S: Source, E: Entries, V: Visitor>(
    id: StreamId,
    shared: Option<&[Vec<u8>]>,
    reader: &mut Reader<'_, S, E>,
    visitor: &mut V,
) -> Result<()> {
    let pairs = match shared {
        Some(names) => names.len() as u64,
        None => reader.integer()? as u64,
    };
    visitor.stream(StreamPart::Entry { id, pairs })?;
    for index in 0..pairs {
        match shared {
            Some(names) => lend_bytes(&names[index as usize], |text| visitor.field(text))?,
            None => reader.expect(|text| visitor.field(text))?,
        }
        reader.expect(|text| visitor.value(text))?;
    }
    Ok(())
}
