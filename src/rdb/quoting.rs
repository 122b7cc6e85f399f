//! Redis's own quoting, as redis-cli prints and reads it and as `redis.conf` uses it.

use std::borrow::Cow;
use std::fmt;

/// Appends `text` in double quotes, with everything but printable ASCII escaped.
pub fn quote(text: &[u8], out: &mut Vec<u8>) {
    const HEX: &[u8; 16] = b"0123456789abcdef";
    out.push(b'"');
    for &byte in text {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            b'\n' => out.extend(b"\\n"),
            b'\r' => out.extend(b"\\r"),
            b'\t' => out.extend(b"\\t"),
            0x07 => out.extend(b"\\a"),
            0x08 => out.extend(b"\\b"),
            b' '..=b'~' => out.push(byte),
            _ => {
                out.extend([b'\\', b'x', HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 15)]])
            }
        }
    }
    out.push(b'"');
}

/// For a format whose text is typed as text.
pub fn typed(name: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(name) {
        Ok(text) if !text.starts_with('"') => text.into(),
        _ => String::from_utf8_lossy(&quoted(name)).into_owned().into(),
    }
}

/// The name that a plain or quoted text stands for.
pub fn parse(text: &[u8]) -> Option<Vec<u8>> {
    if !text.starts_with(b"\"") {
        return Some(text.to_vec());
    }
    <[Vec<u8>; 1]>::try_from(split_arguments(text)?).ok().map(|[name]| name)
}

/// `name` in double quotes, as [`quote`] writes it.
pub fn quoted(name: &[u8]) -> Vec<u8> {
    let mut quoted = Vec::with_capacity(name.len() + 2);
    quote(name, &mut quoted);
    quoted
}

/// Whether a character would move the cursor, end a line, reorder text or hide on a terminal.
pub fn is_control(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(character, '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Text from a dump inside a message: in quotes, harmless on a terminal, and cut to a line or two.
pub struct Shown<'a>(pub &'a [u8]);

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LONGEST: usize = 200;
        let start = &self.0[..self.0.len().min(LONGEST)];
        match std::str::from_utf8(start) {
            Ok(text) if !text.chars().any(|c| is_control(c) || c == '"' || c == '\\') => {
                write!(f, "\"{text}\"")?;
            }
            _ => {
                let mut quoted = Vec::new();
                quote(start, &mut quoted);
                f.write_str(&String::from_utf8_lossy(&quoted))?;
            }
        }
        if self.0.len() > LONGEST { write!(f, "... ({} bytes)", self.0.len()) } else { Ok(()) }
    }
}

/// Splits a line into its arguments. `None` if a quote is unbalanced or text follows it.
pub fn split_arguments(mut line: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut arguments = Vec::new();
    loop {
        line = line.trim_ascii_start();
        if line.is_empty() {
            return Some(arguments);
        }
        let bare = line.iter().take_while(|b| !b.is_ascii_whitespace() && !b"\"'".contains(b));
        let mut argument: Vec<u8> = bare.copied().collect();
        line = &line[argument.len()..];
        if let [mark @ (b'"' | b'\''), rest @ ..] = line {
            line = unquote(rest, *mark, &mut argument)?;
        }
        if line.first().is_some_and(|next| !next.is_ascii_whitespace()) {
            return None;
        }
        arguments.push(argument);
    }
}

/// Reads up to the closing `mark`, and returns what follows it.
fn unquote<'a>(mut text: &'a [u8], mark: u8, out: &mut Vec<u8>) -> Option<&'a [u8]> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16).map(|digit| digit as u8);
    loop {
        let (byte, width) = match (mark, text) {
            (b'"', [b'\\', b'x', high, low, ..]) if digit(high).and(digit(low)).is_some() => {
                (digit(high)? << 4 | digit(low)?, 4)
            }
            (b'"', [b'\\', b'n', ..]) => (b'\n', 2),
            (b'"', [b'\\', b'r', ..]) => (b'\r', 2),
            (b'"', [b'\\', b't', ..]) => (b'\t', 2),
            (b'"', [b'\\', b'a', ..]) => (0x07, 2),
            (b'"', [b'\\', b'b', ..]) => (0x08, 2),
            (b'"', [b'\\', other, ..]) | (_, [b'\\', other @ b'\'', ..]) => (*other, 2),
            (_, [byte, rest @ ..]) if *byte == mark => return Some(rest),
            (_, [byte, ..]) => (*byte, 1),
            (_, []) => return None,
        };
        out.push(byte);
        text = &text[width..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_as_redis_cli_does() {
        let mut quoted = Vec::new();
        quote(b"\xff\x00a \"b\"\\\n", &mut quoted);
        assert_eq!(quoted, br#""\xff\x00a \"b\"\\\n""#);
    }

    #[test]
    fn splits_bare_and_quoted_arguments() {
        let arguments = split_arguments(br#" save ""  'it\'s' "\x41\q" "#).unwrap();
        assert_eq!(arguments, [&b"save"[..], b"", b"it's", b"Aq"]);
        assert_eq!(split_arguments(b"\"open"), None);
        assert_eq!(split_arguments(b"\"a\"b"), None);
    }

    proptest::proptest! {
        #[test]
        fn quoting_can_be_reversed(text: Vec<u8>) {
            let mut quoted = Vec::new();
            quote(&text, &mut quoted);
            assert_eq!(split_arguments(&quoted), Some(vec![text]));
        }
    }
}
