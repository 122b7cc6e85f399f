//! Zipmap, the small hash of Redis 2.4: fields and values, each value with slack after it.

use super::{END, Entries};
use crate::rdb::error::Result;
use crate::rdb::source::Source;
use crate::rdb::text::Form;

#[derive(Default)]
pub struct Zipmap {
    at_value: bool,
    slack: u8,
}

impl Entries for Zipmap {
    fn open(source: &mut impl Source, _: u64) -> Result<(Self, Option<u64>)> {
        let [pairs] = source.array()?;
        Ok((Self::default(), (pairs < 254).then_some(2 * u64::from(pairs))))
    }

    fn begin(&mut self, source: &mut impl Source) -> Result<Option<Form>> {
        let len = match source.array()? {
            [END] => return Ok(None),
            [254] => u32::from_le_bytes(source.array()?),
            [len] => len.into(),
        };
        [self.slack] = if self.at_value { source.array()? } else { [0] };
        self.at_value = !self.at_value;
        Ok(Some(Form::Raw(len.into())))
    }

    fn end(&mut self, source: &mut impl Source) -> Result<()> {
        source.skip(self.slack.into())
    }
}
