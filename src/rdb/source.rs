//! The small vocabulary that the grammar reads with.

use nom::number::streaming::{be_u32, be_u64};
use nom::{IResult, Parser};

use super::error::{Fault, Result};
use crate::input::Window;

/// The result of a nom parser. Its caller knows the cause and the place, so the error is empty.
pub type Parsed<'a, T> = IResult<&'a [u8], T, ()>;

/// Bytes that are read once, from the front: a slice in memory, or a window that is refilled.
pub trait Source {
    /// The unread bytes that are at hand.
    fn ready(&self) -> &[u8];

    /// Moves past `count` ready bytes and returns them.
    fn consume(&mut self, count: usize) -> &[u8];

    /// Adds to the ready bytes. False at the end.
    fn refill(&mut self) -> Result<bool>;

    /// Grows by one with each byte read. Only differences mean anything.
    fn position(&self) -> u64;

    /// Calls code that is not inlined. A slice passes a copy, so that it can itself stay in registers.
    #[inline(always)]
    fn aside<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T
    where
        Self: Sized,
    {
        read(self)
    }

    /// At least `count` bytes, which stay unread.
    #[inline(always)]
    fn peek(&mut self, count: usize) -> Result<&[u8]> {
        while self.ready().len() < count {
            if !self.refill()? {
                return Err(Fault::truncated());
            }
        }
        Ok(self.ready())
    }

    #[inline(always)]
    fn array<const N: usize>(&mut self) -> Result<[u8; N]>
    where
        Self: Sized,
    {
        self.peek(N)?;
        let mut bytes = [0; N];
        bytes.copy_from_slice(self.consume(N));
        Ok(bytes)
    }

    #[inline(always)]
    fn skip(&mut self, mut count: u64) -> Result<()> {
        while count > self.ready().len() as u64 {
            count -= self.consume(self.ready().len()).len() as u64;
            self.peek(1)?;
        }
        self.consume(count as usize);
        Ok(())
    }

    /// Runs a streaming parser, refilling until it has enough. A refusal consumes nothing.
    #[inline(always)]
    fn parse<T>(&mut self, parser: fn(&[u8]) -> Parsed<T>, cause: &'static str) -> Result<T>
    where
        Self: Sized,
    {
        loop {
            let ready = self.ready().len();
            match parser(self.ready()) {
                Ok((rest, value)) => {
                    self.consume(ready - rest.len());
                    return Ok(value);
                }
                Err(nom::Err::Incomplete(_)) => self.peek(ready + 1)?,
                Err(_) => return Err(Fault::damaged(cause)),
            };
        }
    }

    /// The format's variable-length unsigned number.
    #[inline(always)]
    fn length(&mut self) -> Result<u64>
    where
        Self: Sized,
    {
        self.parse(length, "a length starts with an invalid byte")
    }

    /// A time in Unix milliseconds.
    #[inline(always)]
    fn milliseconds(&mut self) -> Result<i64>
    where
        Self: Sized,
    {
        self.array().map(i64::from_le_bytes)
    }
}

/// nom's own `u8` is not inlined, which doubled the time to find key boundaries.
#[inline(always)]
pub fn byte(input: &[u8]) -> Parsed<'_, u8> {
    match input {
        [first, rest @ ..] => Ok((rest, *first)),
        [] => Err(nom::Err::Incomplete(nom::Needed::Unknown)),
    }
}

#[inline(always)]
pub fn length(input: &[u8]) -> Parsed<'_, u64> {
    let (input, first) = byte(input)?;
    match first {
        0x00..=0x3f => Ok((input, first.into())),
        0x40..=0x7f => {
            byte(input).map(|(rest, low)| (rest, u64::from(first & 0x3f) << 8 | u64::from(low)))
        }
        0x80 => be_u32.map(u64::from).parse(input),
        0x81 => be_u64(input),
        _ => Err(nom::Err::Error(())),
    }
}

impl Source for &[u8] {
    #[inline(always)]
    fn ready(&self) -> &[u8] {
        self
    }

    #[inline(always)]
    fn consume(&mut self, count: usize) -> &[u8] {
        let taken;
        (taken, *self) = self.split_at(count);
        taken
    }

    #[inline(always)]
    fn refill(&mut self) -> Result<bool> {
        Ok(false)
    }

    #[inline(always)]
    fn position(&self) -> u64 {
        self.as_ptr().addr() as u64
    }

    #[inline(always)]
    fn aside<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let mut copy = *self;
        let value = read(&mut copy);
        *self = copy;
        value
    }
}

impl Source for Window {
    #[inline(always)]
    fn ready(&self) -> &[u8] {
        self.ready()
    }

    #[inline(always)]
    fn consume(&mut self, count: usize) -> &[u8] {
        self.consume(count)
    }

    fn refill(&mut self) -> Result<bool> {
        Ok(self.refill()?)
    }

    #[inline(always)]
    fn position(&self) -> u64 {
        self.offset()
    }
}
