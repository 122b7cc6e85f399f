//! Intset: integers of one width, in rising order.

use nom::Parser;
use nom::number::streaming::le_u32;

use super::{Entries, wrong_size};
use crate::rdb::error::Result;
use crate::rdb::source::Source;
use crate::rdb::text::Form;

pub struct Intset {
    width: u32,
    left: u32,
}

impl Entries for Intset {
    #[inline(always)]
    fn open(source: &mut impl Source, len: u64) -> Result<(Self, Option<u64>)> {
        let (width, count) = source.parse(|input| (le_u32, le_u32).parse(input), "")?;
        if !matches!(width, 2 | 4 | 8) || 8 + u64::from(width) * u64::from(count) != len {
            return Err(wrong_size());
        }
        Ok((Self { width, left: count }, Some(count.into())))
    }

    #[inline(always)]
    fn begin(&mut self, source: &mut impl Source) -> Result<Option<Form>> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        Ok(Some(Form::Integer(match self.width {
            2 => i16::from_le_bytes(source.array()?).into(),
            4 => i32::from_le_bytes(source.array()?).into(),
            _ => i64::from_le_bytes(source.array()?),
        })))
    }
}
