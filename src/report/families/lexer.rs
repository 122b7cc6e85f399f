//! Turns a name into its template by looks alone. This runs once for every key.

use std::ops::Range;

use super::ids;
use super::template::{ID, RAW, REST, TEXT, TOKEN, is_letter, is_wildcard, joins};
use super::vocabulary::is_common;

/// Only this much of a name is read.
const LONGEST_NAME: usize = 2048;
/// Java's serialiser, the default of Spring's `RedisTemplate`, puts this and a length first.
const JAVA_STRING: &[u8] = b"\xAC\xED\x00\x05t";

const DIGIT: u8 = 1;
const SMALL_HEX: u8 = 2;
const SMALL: u8 = 4;
const CAPITAL_HEX: u8 = 8;
const CAPITAL: u8 = 16;
const ALPHANUMERIC: u8 = DIGIT | SMALL_HEX | SMALL | CAPITAL_HEX | CAPITAL;
/// Neither a letter, a digit nor a plain separator.
const SPECIAL: u8 = 32;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < classes.len() {
        classes[byte] = match byte as u8 {
            b'0'..=b'9' => DIGIT,
            b'a'..=b'f' => SMALL_HEX,
            b'g'..=b'z' => SMALL,
            b'A'..=b'F' => CAPITAL_HEX,
            b'G'..=b'Z' => CAPITAL,
            b'@' | b'}' | b'%' | ..b' ' | 0x7F.. => SPECIAL,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// Replaces the contents of `out` by the template of `name`.
#[inline]
pub fn lex(name: &[u8], out: &mut Vec<u8>) {
    out.clear();
    let read = &name[..name.len().min(LONGEST_NAME)];
    if let Err(binary) = Lexer::new(read, out).run() {
        lex_binary(read, binary, out);
    }
    if read.len() < name.len() {
        out.push(REST);
    }
}

#[cold]
fn lex_binary(name: &[u8], mut binary: Range<usize>, out: &mut Vec<u8>) {
    out.clear();
    if name.starts_with(JAVA_STRING)
        && let Some(text) = name.get(JAVA_STRING.len() + 2..)
        && ids::binary_span(text).is_none()
    {
        binary = 0..name.len() - text.len();
    }
    // What lies outside the span is text, so neither run fails.
    let _ = Lexer::new(&name[..binary.start], out).run();
    out.push(RAW);
    let _ = Lexer::new(&name[binary.end..], out).run();
}

struct Lexer<'a> {
    name: &'a [u8],
    out: &'a mut Vec<u8>,
    /// How much of the name `out` accounts for. Literal text is copied late, in one go.
    done: usize,
    known_text: bool,
}

impl<'a> Lexer<'a> {
    fn new(name: &'a [u8], out: &'a mut Vec<u8>) -> Self {
        Lexer { name, out, done: 0, known_text: false }
    }

    /// Appends the template, or fails with the span of the name that is binary.
    #[inline]
    fn run(mut self) -> Result<(), Range<usize>> {
        let name = self.name;
        let mut at = 0;
        while let Some(&byte) = name.get(at) {
            let class = CLASSES[usize::from(byte)];
            at = if class & ALPHANUMERIC != 0 {
                let (len, classes) = scan_word(&name[at..]);
                self.word(at..at + len, classes)
            } else if class == SPECIAL {
                self.special(at)?
            } else {
                at + 1
            };
        }
        self.copy_to(name.len());
        Ok(())
    }

    /// Deals with a run of letters and digits, and returns where to go on.
    #[inline]
    fn word(&mut self, word: Range<usize>, classes: u8) -> usize {
        let len = word.len();
        if classes & (SMALL | CAPITAL) != 0 {
            let plain = classes & !(SMALL | SMALL_HEX) == 0 && len <= ids::LONGEST_WORD;
            return if plain { word.end } else { self.mixed_word(word) };
        }
        let rest = &self.name[word.start..];
        if len <= 8 {
            match (len, rest.get(len)) {
                (8, Some(b'-')) if ids::starts_with_uuid(rest) => {
                    return self.fold(word.start..word.start + 36, ID);
                }
                (2 | 4, Some(b':')) => {
                    if let Some(len) = ids::address_len(rest) {
                        return self.fold(word.start..word.start + len, RAW);
                    }
                }
                _ => {}
            }
        }
        // `feed` and `ec2` are hex too.
        if len >= 8 || classes == DIGIT || (len >= 4 && classes & DIGIT != 0) {
            self.fold(word, ID)
        } else {
            word.end
        }
    }

    #[inline(never)]
    fn mixed_word(&mut self, word: Range<usize>) -> usize {
        let text = &self.name[word.clone()];
        let id = ids::id_within(text);
        if id == Some(0..text.len())
            && let label @ 1.. = ids::label_len(text)
        {
            let wildcard = if text.iter().any(u8::is_ascii_uppercase) { TOKEN } else { ID };
            return self.fold(word.start + label..word.end, wildcard);
        }
        let both_cases =
            text.iter().any(u8::is_ascii_uppercase) && text.iter().any(u8::is_ascii_lowercase);
        if both_cases && (id == Some(0..text.len()) || ids::has_random_case(text)) {
            return self.fold(ids::widen_token(self.name, word, self.done), TOKEN);
        }
        if let Some(id) = id {
            self.fold(word.start + id.start..word.start + id.end, ID);
        }
        word.end
    }

    #[inline(never)]
    fn special(&mut self, at: usize) -> Result<usize, Range<usize>> {
        Ok(match self.name[at..] {
            [b'@', ..] => self.email(at),
            [b'}', ..] => self.hash_tag(at),
            [b'%', a, b, ..] if a.is_ascii_hexdigit() && b.is_ascii_hexdigit() => {
                self.fold(at..at + 3, ID)
            }
            [b'%', ..] => at + 1,
            _ => {
                if !self.known_text {
                    ids::binary_span(self.name).map_or(Ok(()), Err)?;
                    self.known_text = true;
                }
                at + self.name[at..].iter().take_while(|byte| !byte.is_ascii()).count().max(1)
            }
        })
    }

    /// Takes back the part before the `@`, which has been written by now.
    fn email(&mut self, at: usize) -> usize {
        let Some(domain) = ids::domain_len(&self.name[at + 1..]) else { return at + 1 };
        self.copy_to(at);
        // Without colons, `_` and `-` are more likely the name's separators than the address's.
        let marks: &[u8] = if self.name.contains(&b':') { b".+_-" } else { b".+" };
        let local = self.out.iter().rev().take_while(|&&byte| {
            is_letter(byte) || byte.is_ascii_digit() || marks.contains(&byte) || is_id(byte)
        });
        let start = self.out.len() - local.count();
        // A label such as `cache_` ends the program's part of the name.
        let pieces = self.out[start..].split_inclusive(|byte| b"_-".contains(byte)).rev();
        let is_label = |piece: &[u8]| matches!(piece, [word @ .., b'_' | b'-'] if is_common(word));
        let local: usize = pieces.take_while(|piece| !is_label(piece)).map(<[u8]>::len).sum();
        self.out.truncate(self.out.len() - local);
        self.fold(at..at + 1 + domain, TEXT)
    }

    /// Takes back what stands in the braces, after any label such as `user:`.
    fn hash_tag(&mut self, at: usize) -> usize {
        self.copy_to(at);
        let brace = self.out.iter().rposition(|byte| b"{}".contains(byte));
        if let Some(open) = brace.filter(|&open| self.out[open] == b'{') {
            let label = self.out[open..].iter().rposition(|&byte| byte == b':').unwrap_or(0);
            let start = open + label + 1;
            match self.out[start..] {
                [] => {}
                [only] if is_wildcard(only) => {}
                ref content => {
                    let wildcard = if content.contains(&RAW) { RAW } else { TEXT };
                    self.out.truncate(start);
                    self.out.push(wildcard);
                }
            }
        }
        at + 1
    }

    /// Puts `wildcard` for `span`, as one with a wildcard just before, and returns the span's end.
    #[inline]
    fn fold(&mut self, span: Range<usize>, mut wildcard: u8) -> usize {
        self.copy_to(span.start);
        self.done = span.end;
        let (taken, earlier) = match self.out[..] {
            [.., b':'] => (0, wildcard),
            [.., b':', b'-' | b'+'] => (1, wildcard),
            [.., earlier] if is_wildcard(earlier) => (1, earlier),
            [.., earlier, mark] if is_wildcard(earlier) && joins(mark) => (2, earlier),
            _ => (0, wildcard),
        };
        wildcard = wildcard.max(earlier);
        self.out.truncate(self.out.len() - taken);
        self.out.push(wildcard);
        span.end
    }

    #[inline]
    fn copy_to(&mut self, end: usize) {
        self.out.extend_from_slice(&self.name[self.done..end]);
        self.done = end;
    }
}

fn is_id(byte: u8) -> bool {
    byte == ID || byte == TOKEN
}

/// The length of the letters and digits that `text` starts with, and their classes together. No
/// branch depends on which they are, since the next digit of a hex id cannot be predicted.
#[inline]
fn scan_word(text: &[u8]) -> (usize, u8) {
    let mut classes = 0;
    for (len, &byte) in text.iter().enumerate() {
        let class = CLASSES[usize::from(byte)];
        if class & ALPHANUMERIC == 0 {
            return (len, classes);
        }
        classes |= class;
    }
    (text.len(), classes)
}
