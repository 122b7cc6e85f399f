//! The modes of `-e`, and the way that Python spells strings and floats.

use std::borrow::Cow;
use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::rdb::quoting::is_control;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Escape {
    /// The bytes as they are
    Raw,
    /// \xNN for all but printable ASCII
    Print,
    /// \xNN for what is not UTF-8
    Utf8,
    /// Every value, and each name that is not printable ASCII
    Base64,
    /// As `Utf8`, and control characters too.
    #[value(skip)]
    Terminal,
}

fn is_printable(text: &[u8]) -> bool {
    text.iter().fold(true, |all, byte| all & (b' '..=b'~').contains(byte))
}

impl Escape {
    /// For a key, a hash field or a member of a sorted set.
    #[inline]
    pub fn name(self, text: &[u8]) -> Cow<'_, [u8]> {
        if self == Self::Base64 && is_printable(text) { text.into() } else { self.value(text) }
    }

    #[inline]
    pub fn value(self, text: &[u8]) -> Cow<'_, [u8]> {
        match self {
            Self::Raw => text.into(),
            Self::Base64 => BASE64_STANDARD.encode(text).into_bytes().into(),
            _ if is_printable(text) => text.into(),
            Self::Print => keeping(text, |character| (' '..='~').contains(&character)).into(),
            Self::Utf8 => keeping(text, |_| true).into(),
            Self::Terminal => keeping(text, |character| !is_control(character)).into(),
        }
    }
}

/// Every byte becomes `\xNN`, but those of the characters to keep.
fn keeping(text: &[u8], keep: impl Fn(char) -> bool) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    let hex = |bytes: &[u8], out: &mut Vec<u8>| {
        bytes.iter().for_each(|byte| _ = write!(out, "\\x{byte:02X}"));
    };
    for chunk in text.utf8_chunks() {
        for (at, character) in chunk.valid().char_indices() {
            let bytes = &chunk.valid().as_bytes()[at..][..character.len_utf8()];
            if keep(character) { out.extend_from_slice(bytes) } else { hex(bytes, &mut out) }
        }
        hex(chunk.invalid(), &mut out);
    }
    out
}

/// A JSON string in ASCII. With `Raw`, each byte stands for the code point of its number.
pub fn json_string(text: &[u8], escape: Escape, out: &mut Vec<u8>) {
    let is_ascii = |byte: &u8| *byte < 0x7f;
    out.push(b'"');
    for run in text.chunk_by(|a, b| is_ascii(a) == is_ascii(b)) {
        let mut unit = |unit: u16| _ = write!(out, "\\u{unit:04x}");
        match escape {
            _ if is_ascii(&run[0]) => crate::output::export::escape_json(run, out),
            Escape::Raw => run.iter().for_each(|byte| unit((*byte).into())),
            _ => String::from_utf8_lossy(run).encode_utf16().for_each(unit),
        }
    }
    out.push(b'"');
}

/// Python's `repr`. A packed container has a whole score as an integer, which prints as one.
pub fn score(score: f64, is_packed: bool) -> String {
    if is_packed && score.abs() < 1e17 && (score as i64 as f64).to_bits() == score.to_bits() {
        return (score as i64).to_string();
    }
    let text = format!("{score:?}");
    match text
        .split_once('e')
        .and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?)))
    {
        Some((digits, power)) => format!("{digits}e{power:+03}"),
        None => text,
    }
}
