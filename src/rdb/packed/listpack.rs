//! Listpack: each entry is an encoding, its data, and its own length written backwards.

use nom::Parser;
use nom::number::streaming::{le_i16, le_i24, le_i32, le_i64, le_u16, le_u32};

use super::{END, Entries, UNKNOWN_COUNT, wrong_size};
use crate::rdb::error::{Fault, Result};
use crate::rdb::source::{Parsed, Source, byte};
use crate::rdb::text::Form;

pub struct Listpack {
    entry_start: u64,
}

impl Entries for Listpack {
    const HOLDS_STREAMS: bool = true;

    #[inline(always)]
    fn open(source: &mut impl Source, len: u64) -> Result<(Self, Option<u64>)> {
        let (size, count) = source.parse(|input| (le_u32, le_u16).parse(input), "")?;
        if u64::from(size) != len || len < 7 {
            return Err(wrong_size());
        }
        Ok((Self { entry_start: 0 }, (count != UNKNOWN_COUNT).then_some(count.into())))
    }

    #[inline(always)]
    fn begin(&mut self, source: &mut impl Source) -> Result<Option<Form>> {
        self.entry_start = source.position();
        source.parse(encoding, "a listpack entry has an invalid encoding")
    }

    #[inline(always)]
    fn end(&mut self, source: &mut impl Source) -> Result<()> {
        let len = source.position() - self.entry_start;
        if len < 128 && u64::from(source.peek(1)?[0]) == len {
            source.consume(1);
            return Ok(());
        }
        source.aside(|source| long_back_length(source, len))
    }
}

/// Seven bits a byte, highest first. Servers before Redis 8.8 and Valkey 9.1 put a zero byte in
/// front at three lengths, so the bytes decide the width and not the length.
#[inline(never)]
fn long_back_length(source: &mut impl Source, len: u64) -> Result<()> {
    let mut stated = 0;
    for _ in 0..5 {
        let [group] = source.array()?;
        stated = stated << 7 | u64::from(group & 127);
        if stated == len {
            return Ok(());
        }
    }
    Err(Fault::damaged("a listpack entry has a wrong back-length"))
}

#[inline(always)]
fn encoding(input: &[u8]) -> Parsed<'_, Option<Form>> {
    let (input, first) = byte(input)?;
    let text = |len: u32| Some(Form::Raw(len.into()));
    let integer = |number: i64| Some(Form::Integer(number));
    match first {
        0x80..=0xbf => Ok((input, text(u32::from(first & 0x3f)))),
        0x00..=0x7f => Ok((input, integer(first.into()))),
        // The shifts extend the sign of 13 bits.
        0xc0..=0xdf => byte
            .map(|low| integer((i16::from_be_bytes([first, low]) << 3 >> 3).into()))
            .parse(input),
        0xe0..=0xef => {
            byte.map(|low| text(u16::from_be_bytes([first & 0x0f, low]).into())).parse(input)
        }
        0xf0 => le_u32.map(text).parse(input),
        0xf1 => le_i16.map(i64::from).map(integer).parse(input),
        0xf2 => le_i24.map(i64::from).map(integer).parse(input),
        0xf3 => le_i32.map(i64::from).map(integer).parse(input),
        0xf4 => le_i64.map(integer).parse(input),
        END => Ok((input, None)),
        _ => Err(nom::Err::Error(())),
    }
}
