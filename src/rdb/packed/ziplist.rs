//! Ziplist, the listpack's forerunner: each entry opens with the length of the one before.

use nom::Parser;
use nom::number::streaming::{be_u32, le_i8, le_i16, le_i24, le_i32, le_i64, le_u16, le_u32};

use super::{END, Entries, UNKNOWN_COUNT, wrong_size};
use crate::rdb::error::Result;
use crate::rdb::source::{Parsed, Source, byte};
use crate::rdb::text::Form;

pub struct Ziplist;

impl Entries for Ziplist {
    #[inline(always)]
    fn open(source: &mut impl Source, len: u64) -> Result<(Self, Option<u64>)> {
        let (size, _tail, count) =
            source.parse(|input| (le_u32, le_u32, le_u16).parse(input), "")?;
        if u64::from(size) != len || len < 11 {
            return Err(wrong_size());
        }
        Ok((Self, (count != UNKNOWN_COUNT).then_some(count.into())))
    }

    #[inline(always)]
    fn begin(&mut self, source: &mut impl Source) -> Result<Option<Form>> {
        source.parse(entry, "a ziplist entry has an invalid encoding")
    }
}

#[inline(always)]
fn entry(input: &[u8]) -> Parsed<'_, Option<Form>> {
    let input = match byte(input)? {
        (rest, END) => return Ok((rest, None)),
        (rest, 0xfe) => le_u32(rest)?.0,
        (rest, _) => rest,
    };
    let (input, first) = byte(input)?;
    let (input, form) = match first {
        0x00..=0x3f => (input, Form::Raw(first.into())),
        0x40..=0x7f => byte
            .map(|low| Form::Raw(u16::from_be_bytes([first & 0x3f, low]).into()))
            .parse(input)?,
        0x80 => be_u32.map(u64::from).map(Form::Raw).parse(input)?,
        0xf1..=0xfd => (input, Form::Integer(i64::from(first & 0x0f) - 1)),
        0xfe => le_i8.map(i64::from).map(Form::Integer).parse(input)?,
        0xc0 => le_i16.map(i64::from).map(Form::Integer).parse(input)?,
        0xf0 => le_i24.map(i64::from).map(Form::Integer).parse(input)?,
        0xd0 => le_i32.map(i64::from).map(Form::Integer).parse(input)?,
        0xe0 => le_i64.map(Form::Integer).parse(input)?,
        _ => return Err(nom::Err::Error(())),
    };
    Ok((input, Some(form)))
}
