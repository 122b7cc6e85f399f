//! The first bytes: which format this is or, if it is none, what the file seems to be.

use std::fmt;

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_while, take_while_m_n};
use nom::character::complete::crlf;

use super::error::{Fault, Result};
use super::source::Parsed;
use crate::input::Window;

/// The server that a format, or a memory model, belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Product {
    /// Redis.
    Redis,
    /// Valkey.
    Valkey,
}

/// The header of a dump. Valkey wrote Redis's format until 9.0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// Whose magic word it starts with.
    pub product: Product,
    /// The RDB version.
    pub version: u16,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.product {
            Product::Redis => write!(f, "RDB {}", self.version),
            Product::Valkey => write!(f, "Valkey RDB {}", self.version),
        }
    }
}

const LEN: usize = 9;

pub(super) fn read(window: &mut Window, checksum: bool) -> Result<Format> {
    // Enough to tell a tar archive. A failure matters only if it leaves no header.
    let filled = window.fill(512).map(drop);
    if let Ok((rest, _)) = replication_preamble(window.ready()) {
        window.consume(window.ready().len() - rest.len());
    }
    let Ok((_, format)) = header(window.ready()) else {
        filled?;
        return Err(Box::new(identify(window.ready())));
    };
    match (format.product, format.version) {
        // Ids are never reused, so a newer file reads until it holds a record that we lack.
        (Product::Redis, 1..=17) | (Product::Valkey, 80..=81) => {}
        (Product::Redis, 1002 | 1006) => {
            return Err(unsupported(format, "private to Redis Enterprise"));
        }
        _ => return Err(unsupported(format, "which no known release writes")),
    }
    if checksum {
        window.start_checksum();
    }
    window.consume(LEN);
    Ok(format)
}

fn unsupported(format: Format, why: &str) -> Box<Fault> {
    Box::new(Fault::Unsupported(format!("format version {format}, {why}")))
}

fn header(input: &[u8]) -> Parsed<'_, Format> {
    let digits = |count| take_while_m_n(count, count, |byte: u8| byte.is_ascii_digit());
    alt((
        (tag(&b"REDIS"[..]).map(|_| Product::Redis), digits(4)),
        (tag(&b"VALKEY"[..]).map(|_| Product::Valkey), digits(3)),
    ))
    .map(|(product, digits): (_, &[u8])| {
        let version = digits.iter().fold(0, |sum, digit| sum * 10 + u16::from(digit - b'0'));
        Format { product, version }
    })
    .parse(input)
}

/// What a primary sends before a dump: `$SIZE` or `$EOF:MARK`, after newlines that keep the link up.
fn replication_preamble(input: &[u8]) -> Parsed<'_, ()> {
    let size_or_mark = take_while(|byte: u8| byte.is_ascii_alphanumeric() || byte == b':');
    (take_while(|byte| byte == b'\n'), tag(&b"$"[..]), size_or_mark, crlf).map(drop).parse(input)
}

fn identify(start: &[u8]) -> Fault {
    let cut = |magic: &[u8]| start.len() < LEN && start.iter().zip(magic).all(|(a, b)| a == b);
    let text = start.strip_prefix(b"\xef\xbb\xbf").unwrap_or(start).trim_ascii_start();
    Fault::NotRdb(match text {
        _ if start.is_empty() => "it is empty",
        _ if cut(b"REDIS") || cut(b"VALKEY") => return Fault::Truncated,
        [b'V', b'C', b'S', ..] => {
            let what = "the compressed envelope of Valkey 9.2; save with `rdbcompression yes`";
            return Fault::Unsupported(what.into());
        }
        _ if start.get(257..262) == Some(b"ustar") => "it is a tar archive; extract the dump first",
        [b'P', b'K', 3, 4, ..] => "it is a zip archive; extract the dump first",
        [b'7', b'z', 0xbc, 0xaf, ..] => "it is a 7z archive; extract the dump first",
        [b'B', b'Z', b'h', ..] => "it is bzip2 data; pipe it through `bzip2 -dc`",
        [0x1f, 0x8b, ..] => "it is compressed twice; pipe it through `gzip -dc`",
        [b'*', b'0'..=b'9', ..] | [b'#', b'T', b'S', b':', ..] => {
            "it is an AOF of commands, with no snapshot; make one with BGSAVE"
        }
        [b'<', ..] => "it is an HTML or XML page, perhaps the error page of a failed download",
        [b'{', ..] => "it is JSON, perhaps a saved profile or the error of a failed download",
        _ if text.starts_with(b"file ") => "it is an AOF manifest; pass its folder instead",
        _ if is_encrypted(start) => "it is encrypted; decrypt it first",
        _ => "it starts with neither REDIS nor VALKEY and a version",
    })
}

/// OpenSSL, age and OpenPGP, in their binary and armoured forms.
fn is_encrypted(start: &[u8]) -> bool {
    let marks = ["Salted__", "U2FsdGVkX1", "age-encryption", "-----BEGIN AGE", "-----BEGIN PGP"];
    marks.iter().any(|mark| start.starts_with(mark.as_bytes()))
        || matches!(start, [0x8c, _, 4, ..] | [0x84, _, 3, ..] | [0x85, _, _, 3, ..])
}
