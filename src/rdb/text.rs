//! A string of the dump whose length is known, and whose bytes are read only on request.

use nom::Parser;
use nom::number::streaming::{le_i8, le_i16, le_i32};

use super::error::{Fault, Result};
use super::lzf;
use super::source::{Parsed, Source, byte, length};

/// The longest string that is ever held whole: a server's limit for one argument.
const LONGEST_HELD: u64 = 512 << 20;
/// Longer strings are read in pieces wherever their reader can take that.
const PIECE: usize = 256 << 10;
/// The longest string that [is short](Text::is_short).
pub const LONGEST_SHORT: u64 = PIECE as u64;
/// The length of `i64::MIN` as text.
const LONGEST_INTEGER: u64 = 20;

#[derive(Clone, Copy)]
pub(super) enum Form {
    Raw(u64),
    Integer(i64),
    Lzf { stored: u64, len: u64 },
}

#[inline(always)]
fn form(input: &[u8]) -> Parsed<'_, Form> {
    let (rest, first) = byte(input)?;
    match first {
        0xc0 => le_i8.map(|number| Form::Integer(number.into())).parse(rest),
        0xc1 => le_i16.map(|number| Form::Integer(number.into())).parse(rest),
        0xc2 => le_i32.map(|number| Form::Integer(number.into())).parse(rest),
        0xc3 => {
            let (rest, stored) = length(rest)?;
            let (rest, len) = length(rest)?;
            if len / lzf::MAX_RATIO > stored || len > 1 << 48 {
                return Err(nom::Err::Error(()));
            }
            Ok((rest, Form::Lzf { stored, len }))
        }
        _ => length(input).map(|(rest, len)| (rest, Form::Raw(len))),
    }
}

/// What a string takes in the dump, where its first byte tells; else 0.
static STORED_LENS: [u8; 256] = {
    let (mut lens, mut first) = ([0; 256], 0);
    while first < 0x40 {
        lens[first] = first as u8 + 1;
        first += 1;
    }
    (lens[0xc0], lens[0xc1], lens[0xc2]) = (2, 3, 5);
    lens
};

pub struct Text<'s, S> {
    source: &'s mut S,
    form: Form,
    /// Bytes of the source that still belong to this string.
    unread: u64,
}

impl<'s, S: Source> Text<'s, S> {
    /// Reads a string's header, lends the string to `visit`, and skips what that left unread.
    #[inline(always)]
    pub fn read<T>(source: &'s mut S, visit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        // Most strings have a one-byte length.
        let form = match source.ready().first() {
            Some(&len @ ..0x40) => {
                source.consume(1);
                Form::Raw(len.into())
            }
            _ => source.parse(form, "a string has an invalid header")?,
        };
        Self::lend(source, form, visit)
    }

    /// Passes over a string. Short texts and integers alternate at random, so they share a branch.
    #[inline(always)]
    pub(super) fn skip(source: &'s mut S) -> Result<()> {
        match source.ready().first().map_or(0, |first| STORED_LENS[usize::from(*first)]) {
            0 => Self::read(source, |_| Ok(())),
            len => source.skip(len.into()),
        }
    }

    #[inline(always)]
    pub(super) fn lend<T>(
        source: &'s mut S,
        form: Form,
        visit: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let unread = match form {
            Form::Raw(stored) | Form::Lzf { stored, .. } => stored,
            Form::Integer(_) => 0,
        };
        let mut text = Self { source, form, unread };
        let value = visit(&mut text)?;
        text.source.skip(text.unread)?;
        Ok(value)
    }

    /// The length that the dump claims for the decoded text.
    #[inline(always)]
    pub fn len(&self) -> u64 {
        match self.form {
            Form::Raw(len) | Form::Lzf { len, .. } => len,
            Form::Integer(number) => decimal_len(number),
        }
    }

    /// The length, if the dump has the bytes as they are.
    #[inline(always)]
    pub fn plain_len(&self) -> Option<u64> {
        if let Form::Raw(len) = self.form { Some(len) } else { None }
    }

    /// The length in the dump, if the string is LZF-compressed there.
    #[inline(always)]
    pub fn compressed_len(&self) -> Option<u64> {
        match self.form {
            Form::Lzf { stored, .. } => Some(stored),
            _ => None,
        }
    }

    /// The value, if the text is what a server takes for an integer. Nothing is consumed.
    #[inline(always)]
    pub fn integer(&mut self) -> Result<Option<i64>> {
        match self.form {
            Form::Integer(number) => Ok(Some(number)),
            Form::Raw(len @ 1..=LONGEST_INTEGER) => {
                Ok(canonical_integer(&self.source.peek(len as usize)?[..len as usize]))
            }
            Form::Lzf { len: 1..=LONGEST_INTEGER, .. } => {
                self.aside(|text| text.compressed_integer())
            }
            _ => Ok(None),
        }
    }

    /// No server compresses so short a string.
    #[cold]
    fn compressed_integer(&mut self) -> Result<Option<i64>> {
        let start = self.prefix::<{ LONGEST_INTEGER as usize }>()?;
        Ok(canonical_integer(&start[..self.len() as usize]))
    }

    /// Like [`Source::aside`], for a rare path beside a hot one.
    #[inline(always)]
    pub fn aside<T>(&mut self, read: impl FnOnce(&mut Text<'_, S>) -> T) -> T {
        let (form, unread) = (self.form, &mut self.unread);
        self.source.aside(|source| {
            let mut copy = Text { source, form, unread: *unread };
            let value = read(&mut copy);
            *unread = copy.unread;
            value
        })
    }

    /// The text as a sorted set's score.
    pub fn float(&mut self) -> Result<f64> {
        if let Form::Integer(number) = self.form {
            return Ok(number as f64);
        }
        let parse = |text: &[u8]| Ok(str::from_utf8(text).ok().and_then(|text| text.parse().ok()));
        let score = self.whole(&mut Vec::new(), parse)?;
        as_score(score.unwrap_or(f64::NAN))
    }

    /// The first `N` bytes (32 at most), padded with zeros. Nothing is consumed.
    #[inline(always)]
    pub fn prefix<const N: usize>(&mut self) -> Result<[u8; N]> {
        let ready = self.source.ready();
        let at_hand = match self.form {
            Form::Raw(_) => ready.first_chunk().copied(),
            Form::Lzf { .. } => lzf::opening_literal(ready),
            Form::Integer(_) => None,
        };
        match at_hand.filter(|_| self.unread > N as u64) {
            Some(start) => Ok(start),
            None => self.decoded_prefix(),
        }
    }

    #[inline(always)]
    fn decoded_prefix<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut start = [0; N];
        let count = self.len().min(N as u64) as usize;
        match self.form {
            Form::Raw(_) => start[..count].copy_from_slice(&self.source.peek(count)?[..count]),
            Form::Integer(number) => {
                start[..count]
                    .copy_from_slice(&itoa::Buffer::new().format(number).as_bytes()[..count]);
            }
            Form::Lzf { stored, .. } => {
                // A literal costs at most two bytes per byte.
                let enough = stored.min((2 * N + lzf::LONGEST_INSTRUCTION) as u64) as usize;
                let (mut out, mut at) = ([0; 32 + lzf::SLACK], 0);
                lzf::expand(self.source.peek(enough)?, enough, &mut out, &mut at, count)?;
                if at < count {
                    return Err(wrong_lzf_length());
                }
                start[..count].copy_from_slice(&out[..count]);
            }
        }
        Ok(start)
    }

    /// Whether [`whole`](Self::whole) needs little memory.
    #[inline(always)]
    pub fn is_short(&self) -> bool {
        self.len().max(self.unread) <= LONGEST_SHORT
    }

    /// Lends all the bytes at once. `scratch` is only room to decompress in.
    #[inline(always)]
    pub fn whole<T>(
        &mut self,
        scratch: &mut Vec<u8>,
        visit: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Result<T> {
        match self.form {
            Form::Integer(number) => visit(itoa::Buffer::new().format(number).as_bytes()),
            _ if !self.is_short() => visit(self.aside(|text| text.gather(scratch))?),
            Form::Raw(len) => {
                self.source.peek(len as usize)?;
                self.unread = 0;
                visit(self.source.consume(len as usize))
            }
            Form::Lzf { stored, len } => {
                expand_whole(
                    self.source.peek(stored as usize)?,
                    stored as usize,
                    len as usize,
                    scratch,
                )?;
                visit(&scratch[..len as usize])
            }
        }
    }

    /// Grows with the bytes that are really there, never by the claimed length.
    #[cold]
    fn gather<'a>(&mut self, out: &'a mut Vec<u8>) -> Result<&'a [u8]> {
        if self.len() > LONGEST_HELD {
            return Err(Box::new(Fault::TooLarge("a name is longer than 512 MiB")));
        }
        out.clear();
        self.contents().drain(&mut |piece| {
            out.try_reserve(piece.len()).map_err(std::io::Error::from)?;
            out.extend_from_slice(piece);
            Ok(())
        })?;
        Ok(out)
    }

    /// Replaces `out` with the bytes.
    pub fn copy_to(&mut self, out: &mut Vec<u8>) -> Result<()> {
        if !self.is_short() {
            return self.gather(out).map(drop);
        }
        if let Form::Lzf { stored, len } = self.form {
            expand_whole(self.source.peek(stored as usize)?, stored as usize, len as usize, out)?;
            out.truncate(len as usize);
            return Ok(());
        }
        self.whole(&mut Vec::new(), |bytes| {
            bytes.clone_into(out);
            Ok(())
        })
    }

    /// Lends the bytes in pieces of bounded size; a [short](Self::is_short) string in exactly one.
    #[inline(always)]
    pub fn pieces(
        &mut self,
        scratch: &mut Vec<u8>,
        mut visit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        if self.is_short() {
            self.whole(scratch, visit)
        } else {
            self.aside(|text| text.contents().drain(&mut visit))
        }
    }

    /// The decoded bytes of a string that is not short, as a source of their own.
    pub(super) fn contents(&mut self) -> Contents<'_> {
        Contents {
            compressed: self.compressed_len().is_some(),
            missing: self.len(),
            outer: self.source,
            unread: &mut self.unread,
            buffer: Vec::new(),
            start: 0,
            position: 0,
        }
    }
}

/// No server loads a NaN.
#[inline(always)]
pub(super) fn as_score(number: f64) -> Result<f64> {
    if number.is_nan() { Err(Fault::damaged("a score is not a number")) } else { Ok(number) }
}

/// Lends bytes that are already in memory as a [`Text`].
pub fn lend_bytes<T>(
    mut bytes: &[u8],
    visit: impl FnOnce(&mut Text<'_, &[u8]>) -> Result<T>,
) -> Result<T> {
    let form = Form::Raw(bytes.len() as u64);
    Text::lend(&mut bytes, form, visit)
}

fn expand_whole(input: &[u8], stored: usize, len: usize, out: &mut Vec<u8>) -> Result<()> {
    if out.len() < len + lzf::SLACK {
        out.resize(len + lzf::SLACK, 0);
    }
    let mut at = 0;
    let read = lzf::expand(input, stored, out, &mut at, len)?;
    if (read, at) == (stored, len) { Ok(()) } else { Err(wrong_lzf_length()) }
}

fn wrong_lzf_length() -> Box<Fault> {
    Fault::damaged("an LZF string does not have its stated length")
}

pub(super) struct Contents<'t> {
    outer: &'t mut dyn Source,
    unread: &'t mut u64,
    compressed: bool,
    /// Decoded bytes still to come.
    missing: u64,
    buffer: Vec<u8>,
    start: usize,
    position: u64,
}

impl Contents<'_> {
    fn drain(mut self, visit: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        while self.refill()? {
            visit(self.consume(self.ready().len()))?;
        }
        Ok(())
    }
}

impl Source for Contents<'_> {
    fn ready(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    fn consume(&mut self, count: usize) -> &[u8] {
        self.start += count;
        self.position += count as u64;
        &self.buffer[self.start - count..self.start]
    }

    fn refill(&mut self) -> Result<bool> {
        if *self.unread == 0 {
            return if self.missing == 0 { Ok(false) } else { Err(wrong_lzf_length()) };
        }
        let spent = self.start.saturating_sub(lzf::HISTORY);
        self.buffer.drain(..spent);
        self.start -= spent;

        let input = self.outer.peek((*self.unread).min(lzf::LONGEST_INSTRUCTION as u64) as usize)?;
        let mut read = (*self.unread).min(input.len().min(PIECE) as u64) as usize;
        let before = self.buffer.len();
        if self.compressed {
            let mut at = before;
            self.buffer.resize(before + PIECE + lzf::SLACK, 0);
            read = lzf::expand(input, read, &mut self.buffer, &mut at, before + PIECE)?;
            self.buffer.truncate(at);
        } else {
            self.buffer.extend_from_slice(&input[..read]);
        }
        self.outer.consume(read);
        *self.unread -= read as u64;
        let decoded = (self.buffer.len() - before) as u64;
        if decoded == 0 || decoded > self.missing {
            return Err(wrong_lzf_length());
        }
        self.missing -= decoded;
        Ok(true)
    }

    fn position(&self) -> u64 {
        self.position
    }
}

#[inline(always)]
pub fn decimal_len(number: i64) -> u64 {
    u64::from(number.unsigned_abs().checked_ilog10().unwrap_or(0)) + 1 + u64::from(number < 0)
}

/// Only text that prints back the same counts: not `+1`, `007` or `-0`.
#[inline(always)]
fn canonical_integer(text: &[u8]) -> Option<i64> {
    match text {
        [b'0'] => Some(0),
        [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] => str::from_utf8(text).ok()?.parse().ok(),
        _ => None,
    }
}
