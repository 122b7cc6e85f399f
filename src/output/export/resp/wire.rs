//! The protocol itself: a command is an array of bulk strings.

use crate::output::export::Buffer;
use crate::rdb::{self, Source, Text};

#[inline(always)]
fn header(mark: u8, number: u64, out: &mut Vec<u8>) {
    let digit = |number: u64| b'0' + number as u8;
    match number {
        0..10 => out.extend_from_slice(&[mark, digit(number), b'\r', b'\n']),
        10..100 => {
            out.extend_from_slice(&[mark, digit(number / 10), digit(number % 10), b'\r', b'\n'])
        }
        _ => {
            out.push(mark);
            out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
            out.extend_from_slice(b"\r\n");
        }
    }
}

/// Opens a bulk string, which its bytes and [`END`] complete.
#[inline(always)]
pub fn begin_bulk(len: u64, out: &mut Vec<u8>) {
    header(b'$', len, out);
}

pub const END: &[u8; 2] = b"\r\n";

#[inline(always)]
pub fn bulk(bytes: &[u8], out: &mut Vec<u8>) {
    begin_bulk(bytes.len() as u64, out);
    out.extend_from_slice(bytes);
    out.extend_from_slice(END);
}

#[inline(always)]
pub fn text<S: Source>(
    text: &mut Text<'_, S>,
    scratch: &mut Vec<u8>,
    out: &mut Buffer<'_>,
) -> rdb::Result<()> {
    begin_bulk(text.len(), out);
    text.pieces(scratch, |piece| {
        out.put(piece);
        out.relieve()
    })?;
    out.put(END);
    Ok(())
}

/// Opens a command with `words`, which `more` arguments will follow.
#[inline(always)]
pub fn begin<const N: usize>(words: [&[u8]; N], more: u64, out: &mut Vec<u8>) {
    header(b'*', more.saturating_add(N as u64), out);
    words.iter().for_each(|word| bulk(word, out));
}

#[inline(always)]
pub fn command<const N: usize>(words: [&[u8]; N], out: &mut Vec<u8>) {
    begin(words, 0, out);
}

#[inline(always)]
pub fn integer(number: impl itoa::Integer, out: &mut Vec<u8>) {
    bulk(itoa::Buffer::new().format(number).as_bytes(), out);
}
