//! JSON strings. Cached JSON has a quote every few bytes, which makes the usual escaper, with a
//! branch for each byte, the slowest part of an export.

use crate::output::name;

const BLOCK: usize = 32;

/// Each byte's spelling, with the length in the last place.
const SPELLINGS: [[u8; 8]; 256] = {
    let hex = b"0123456789abcdef";
    let (mut table, mut byte) = ([[0; 8]; 256], 0);
    while byte < table.len() {
        table[byte] = match byte as u8 {
            b'"' => *b"\\\"     \x02",
            b'\\' => *b"\\\\     \x02",
            0x08 => *b"\\b     \x02",
            0x0c => *b"\\f     \x02",
            b'\n' => *b"\\n     \x02",
            b'\r' => *b"\\r     \x02",
            b'\t' => *b"\\t     \x02",
            ..0x20 => [b'\\', b'u', b'0', b'0', hex[byte >> 4], hex[byte & 15], 0, 6],
            plain => [plain, 0, 0, 0, 0, 0, 0, 1],
        };
        byte += 1;
    }
    table
};

/// Whether it is ASCII that needs no escape.
#[inline(always)]
fn is_plain(text: &[u8]) -> bool {
    let is_odd = |byte: &u8| ((*byte as i8) < 0x20) | (*byte == b'"') | (*byte == b'\\');
    let all_plain = |part: &[u8]| !part.iter().fold(false, |odd, byte| odd | is_odd(byte));
    // Fixed widths compile to a few vector instructions, so the last one overlaps the others.
    if let Some(last) = text.last_chunk::<16>() {
        return text.as_chunks::<16>().0.iter().all(|part| all_plain(part)) && all_plain(last);
    }
    match text.first_chunk::<8>().zip(text.last_chunk::<8>()) {
        Some((first, last)) => all_plain([*first, *last].as_flattened()),
        None => all_plain(text),
    }
}

/// Writes what goes between the quotes. `text` is UTF-8, and may be cut inside a character.
pub fn escape(text: &[u8], out: &mut Vec<u8>) {
    let mut spelled = [0; 256 + 8];
    for block in text.chunks(BLOCK) {
        if is_plain(block) {
            out.extend_from_slice(block);
            continue;
        }
        // A block takes at most 192 bytes, and an index of one byte needs no bounds check.
        let mut len = 0u8;
        for byte in block {
            let spelling = &SPELLINGS[usize::from(*byte)];
            spelled[len.into()..][..8].copy_from_slice(spelling);
            len += spelling[7];
        }
        out.extend_from_slice(&spelled[..len.into()]);
    }
}

/// Writes `text` as a string, if it is UTF-8.
#[inline(always)]
pub fn try_write(text: &[u8], out: &mut Vec<u8>) -> bool {
    let is_plain = is_plain(text);
    if !is_plain && simdutf8::basic::from_utf8(text).is_err() {
        return false;
    }
    out.push(b'"');
    if is_plain {
        out.extend_from_slice(text)
    } else {
        escape(text, out)
    }
    out.push(b'"');
    true
}

/// Spells a name as every other JSON output does.
#[inline(always)]
pub fn write_name(text: &[u8], out: &mut Vec<u8>) {
    if text.starts_with(b"\"") || !try_write(text, out) {
        try_write(name::typed(text).as_bytes(), out);
    }
}

#[cfg(test)]
mod tests {
    proptest::proptest! {
        #[test]
        fn it_agrees_with_serde(text in "[a-z]{0,40}([\0-\x7f]|.){0,3}[a-z]{0,40}\0{0,70}") {
            let mut written = Vec::new();
            assert!(super::try_write(text.as_bytes(), &mut written));
            assert_eq!(written, serde_json::to_vec(&text).unwrap());
        }
    }
}
