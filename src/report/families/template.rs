//! A template is a name with wildcards in place of its varying parts. A wildcard is one byte that
//! UTF-8 never uses, and tells what it stands for.

use crate::scan::glob::escape;

/// Numbers and hex or random words, with the punctuation between them. Never holds a colon.
pub const ID: u8 = 0xF5;
/// Base64 or the like: holds a capital, and no colon.
pub const TOKEN: u8 = 0xF6;
/// An e-mail address, a hash tag, or a mix of the above: anything but a colon.
pub const TEXT: u8 = 0xF7;
/// Binary data, or an address with colons in it.
pub const RAW: u8 = 0xF8;
/// Words that proved variable by their count. Never holds a colon.
pub const ANY: u8 = 0xF9;
/// The rest of the name, which may be empty.
pub const REST: u8 = 0xFA;

/// The full-width colon, which separates words in Chinese and Japanese names.
const WIDE_COLON: &[u8] = "：".as_bytes();

pub fn is_wildcard(byte: u8) -> bool {
    (ID..=REST).contains(&byte)
}

pub fn has_wildcard(text: &[u8]) -> bool {
    text.iter().copied().any(is_wildcard)
}

/// Whether `byte` is an ASCII letter or part of a character beyond ASCII.
pub fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || (0x80..ID).contains(&byte)
}

/// Whether two wildcards with only `byte` between them read better as one.
pub fn joins(byte: u8) -> bool {
    matches!(byte, b'-' | b'_' | b'.' | b'/' | b'|' | b'+' | b',' | b' ' | b'=')
}

/// The length of the word that `text` starts with, or 0. Digits at its end are a word of their
/// own, so that `worker1`, `worker2`, ... can become `worker*`.
pub fn word_len(text: &[u8]) -> usize {
    let ends = |at: usize| {
        !(is_letter(text[at]) || text[at].is_ascii_digit()) || text[at..].starts_with(WIDE_COLON)
    };
    let len = (0..text.len()).find(|&at| ends(at)).unwrap_or(text.len());
    text[..len].iter().rposition(|byte| !byte.is_ascii_digit()).map_or(len, |last| last + 1)
}

/// The length of the wildcard or separator that `text` starts with, where no word starts.
pub fn mark_len(text: &[u8]) -> usize {
    if text.starts_with(WIDE_COLON) { WIDE_COLON.len() } else { text.len().min(1) }
}

pub fn to_glob(template: &[u8]) -> Vec<u8> {
    let mut glob = Vec::with_capacity(template.len());
    for (index, literal) in template.split(|&byte| is_wildcard(byte)).enumerate() {
        if index > 0 {
            glob.push(b'*');
        }
        escape(literal, &mut glob);
    }
    glob
}
