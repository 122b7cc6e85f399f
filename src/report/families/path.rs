//! A path places a template in a tree: it is a list of cells, each closed by [`END`].
//!
//! The first cell is the template's outline. Then each word takes two: one that says whether the
//! word may fold and which separator follows it, and the word itself. So words are only counted
//! together when all before them, the outline and the separator after them agree.

use memchr::memmem;

use super::Prefixes;
use super::template::{ANY, ID, REST, TOKEN, is_wildcard, mark_len, word_len};
use super::vocabulary::is_common;

/// Starts the cell before a word that may fold.
pub const OPEN: u8 = 0xFB;
/// Starts the cell before a word that may not.
const FIXED: u8 = 0xFC;
/// A last cell that stands for everything below its place.
pub const CUT: u8 = 0xFD;
pub const END: u8 = 0xFF;
/// The depth of a name's first word.
pub const FIRST_WORD: usize = 2;

/// A path stops short of this many bytes, give or take its last cells.
const LONGEST: usize = 320;

/// The cells of `path`, each with its [`END`].
pub fn cells(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split_inclusive(|&byte| byte == END)
}

/// The cell that starts at `at`, which is empty at the end of the path.
pub fn cell(path: &[u8], at: usize) -> &[u8] {
    cells(&path[at..]).next().unwrap_or_default()
}

/// Replaces the contents of `path` by the path of `template`.
pub fn of_template(template: &[u8], path: &mut Vec<u8>) {
    path.clear();
    path.extend([outline(template), END]);
    let last_colon = memchr::memrchr(b':', template).unwrap_or(0);
    let mut at = 0;
    while at < template.len() {
        let rest = &template[at..];
        // A token may open with small letters by chance, which must not join the word before it.
        let has_token = || rest.iter().take_while(|&&byte| byte != b':').any(|&byte| byte == TOKEN);
        let len = if at < last_colon && !has_token() {
            phrase_len(rest, at == 0)
        } else {
            word_len(rest)
        };
        let (word, rest) = rest.split_at(if len == 0 { mark_len(rest) } else { len });
        let separator =
            rest.first().filter(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
        if path.len() + word.len() > LONGEST {
            return path.extend([FIXED, END, REST, END]);
        }
        path.push(if len == 0 || is_common(word) { FIXED } else { OPEN });
        path.extend(separator);
        path.push(END);
        path.extend_from_slice(word);
        path.push(END);
        at += word.len() + usize::from(separator.is_some());
    }
}

/// How many segments there are, and which of the first few are ids.
fn outline(template: &[u8]) -> u8 {
    let (mut count, mut ids) = (0, 0);
    for segment in template.split(|&byte| byte == b':').take(8) {
        if count < 4 && matches!(segment, [only] if is_wildcard(*only)) {
            ids |= 1 << count;
        }
        count += 1;
    }
    (count - 1) << 4 | ids
}

/// Before the last colon, `john.doe` is one value: folding it word by word would leave no room
/// in the tree for the fields after it. So is `bob99`, unless it starts the name.
fn phrase_len(text: &[u8], first: bool) -> usize {
    let mut len = word_len(text);
    if len == 0 || (text.get(len) == Some(&b'_') && is_common(&text[..len])) {
        return len;
    }
    let numbered = !first && !is_common(&text[..len]);
    loop {
        len += match &text[len..] {
            [b'.' | b'-' | b'_' | b' ' | b'\'', rest @ ..] if word_len(rest) > 0 => {
                1 + word_len(rest)
            }
            rest @ [b'0'..=b'9', ..] if numbered => word_len(rest),
            _ => return len,
        };
    }
}

/// The template of an automatic path.
pub fn to_template(path: &[u8]) -> Vec<u8> {
    let mut template = Vec::new();
    let mut separator: &[u8] = &[];
    for cell in cells(path).skip(1) {
        match cell {
            [CUT, ..] => template.push(REST),
            [OPEN | FIXED, mark @ .., END] => separator = mark,
            [word @ .., _] => template.extend(word.iter().chain(separator)),
            [] => {}
        }
    }
    if path == [CUT, END] { vec![REST] } else { template }
}

/// The start of `name` up to its last separator within the depth, if that is short and fits a path.
pub fn prefix<'a>(name: &'a [u8], prefixes: &Prefixes) -> &'a [u8] {
    let usable = name.iter().take(LONGEST / 2).take_while(|&&byte| byte < ID).count();
    let ends = piece_ends(&name[..usable], &prefixes.separator);
    &name[..ends.take(prefixes.depth).last().unwrap_or(0)]
}

/// Replaces the contents of `path` by a cell for each piece of `prefix`. None of them may fold.
pub fn of_prefix(prefix: &[u8], separator: &[u8], path: &mut Vec<u8>) {
    path.clear();
    let mut start = 0;
    for end in piece_ends(prefix, separator) {
        path.extend_from_slice(&prefix[start..end]);
        path.push(END);
        start = end;
    }
}

fn piece_ends(text: &[u8], separator: &[u8]) -> impl Iterator<Item = usize> {
    let single = if let [byte] = separator { Some(memchr::memchr_iter(*byte, text)) } else { None };
    // Building a searcher for every key would cost more than the search.
    let longer = single.is_none().then(|| memmem::find_iter(text, separator));
    single.into_iter().flatten().chain(longer.into_iter().flatten()).map(|at| at + separator.len())
}

/// The text of a path whose cells are plain pieces, short of any cut.
pub fn to_prefix(path: &[u8]) -> Vec<u8> {
    path.iter().copied().filter(|&byte| byte != END && byte != CUT).collect()
}

/// Makes `seen` cover `other` too: a word on which they differ becomes [`ANY`].
pub fn join(seen: &mut Vec<u8>, other: &[u8]) {
    let covers = |(own, other): (&[u8], &[u8])| own == other || own == [ANY, END];
    if !cells(seen).zip(cells(other)).all(covers) {
        let pairs = cells(seen).zip(cells(other));
        *seen = pairs.flat_map(|(a, b)| if a == b { a } else { &[ANY, END] }).copied().collect();
    }
}

/// Cuts `path` after `depth` cells.
pub fn cut(path: &mut Vec<u8>, depth: usize) {
    path.truncate(cells(path).take(depth).map(<[u8]>::len).sum());
    path.extend([CUT, END]);
}
