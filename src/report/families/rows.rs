//! Gathers the tree's leaves into the rows that a person would draw up.
//!
//! The whole keyspace is known by now, so these rules may weigh key counts and look at both sides
//! of a word, which the tree could not do without depending on the order of the keys.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::ids::has_random_case;
use super::pattern::gaps;
use super::template::{
    ANY, ID, RAW, REST, TOKEN, has_wildcard, is_letter, is_wildcard, joins, mark_len, word_len,
};
use super::vocabulary::is_common;

/// A row of no more keys than this is no evidence of a family.
const FEW_KEYS: u64 = 2;
/// So many such rows that differ in one place are a family.
const LONE_VALUES: usize = 16;
/// So many rows of any size are.
const MANY_VALUES: usize = 65;
/// Past this many rows, the smaller half is grouped by prefix.
const MOST_ROWS: usize = 2000;

#[derive(Debug)]
pub struct Row {
    pub template: Vec<u8>,
    keys: u64,
    /// The indices of its leaves.
    pub leaves: Vec<usize>,
}

/// Groups leaves, each given as its template and its number of keys.
pub fn gather<'a>(leaves: impl Iterator<Item = (&'a [u8], u64)>) -> Vec<Row> {
    let rows = leaves.enumerate().map(|(index, (template, keys))| Row {
        template: template.to_vec(),
        keys,
        leaves: vec![index],
    });
    let mut rows = adopt_strays(unite(rows.collect()));
    // From the left, so that `user:NAME:FIELD` loses its names and thereby keeps its fields.
    let most = |counts: &mut dyn Iterator<Item = usize>| counts.max().unwrap_or(0);
    for segment in 0..most(&mut rows.iter().map(|row| row.template.split(is_colon).count())) {
        let count = most(&mut rows.iter().map(|row| words(&row.template, segment).len()));
        let single = (0..count).map(|word| Span { segment, word, to_end: false });
        let tails = (0..count).rev().map(|word| Span { segment, word, to_end: true });
        for span in single.chain(tails) {
            if fold_by_count(&mut rows, span) {
                rows = unite(rows);
            }
        }
    }
    limit(adopt_strays(rows))
}

fn is_colon(byte: &u8) -> bool {
    *byte == b':'
}

/// `text` with all its wildcards alike, as they are in a glob.
fn blur(text: &[u8]) -> Vec<u8> {
    text.iter().map(|&byte| if is_wildcard(byte) { ID } else { byte }).collect()
}

/// Makes one wildcard of `*-*` and the like, and one row of those that then read the same.
fn unite(rows: Vec<Row>) -> Vec<Row> {
    let mut united = BTreeMap::<Vec<u8>, Row>::new();
    for mut row in rows {
        row.template = join_wildcards(&row.template);
        let glob = blur(&row.template);
        if let Some(kept) = united.get_mut(&glob) {
            kept.template.iter_mut().zip(row.template).for_each(|(a, b)| *a = b.max(*a));
            kept.keys = kept.keys.saturating_add(row.keys);
            kept.leaves.append(&mut row.leaves);
        } else {
            united.insert(glob, row);
        }
    }
    united.into_values().collect()
}

fn join_wildcards(template: &[u8]) -> Vec<u8> {
    let mut joined: Vec<u8> = Vec::with_capacity(template.len());
    for &byte in template {
        let before = is_wildcard(byte).then(|| joined.iter().rposition(|&byte| !joins(byte)));
        match before.flatten().filter(|&at| is_wildcard(joined[at])) {
            Some(at) => {
                joined.truncate(at + 1);
                joined[at] = joined[at].max(byte);
            }
            None => joined.push(byte),
        }
    }
    joined
}

/// The words and wildcards in one of the segments between colons.
fn words(template: &[u8], segment: usize) -> Vec<Range<usize>> {
    let mut at = template.split(is_colon).take(segment).map(|text| text.len() + 1).sum();
    let mut words = Vec::new();
    while let Some(rest @ [first, ..]) = template.get(at..)
        && *first != b':'
    {
        let word = word_len(rest);
        let len = if word > 0 { word } else { mark_len(rest) };
        if word > 0 || is_wildcard(*first) {
            words.push(at..at + len);
        }
        at += len;
    }
    words
}

/// A word of a segment, or all from that word to the segment's last.
#[derive(Clone, Copy)]
struct Span {
    segment: usize,
    word: usize,
    to_end: bool,
}

impl Span {
    fn of(self, template: &[u8]) -> Option<Range<usize>> {
        let words = words(template, self.segment);
        let word = words.get(self.word)?;
        Some(word.start..if self.to_end { words.last()?.end } else { word.end })
    }
}

/// What one row has in a place where rows differ.
struct Value<'a> {
    row: usize,
    span: Range<usize>,
    text: &'a [u8],
    keys: u64,
    /// Whether more segments follow.
    inner: bool,
}

impl Value<'_> {
    fn is_lone(&self) -> bool {
        self.keys <= FEW_KEYS
    }

    fn is_counted(&self) -> bool {
        matches!(self.text, [ANY | REST])
    }

    /// Whether it could be somebody's name. What starts a key is taken for a namespace.
    fn is_name(&self) -> bool {
        let first = &self.text[..word_len(self.text)];
        self.span.start > 0 && !is_common(first) && (!has_wildcard(self.text) || self.is_numbered())
    }

    /// Whether it is like `bob*` or, between colons, `bob_*`.
    fn is_numbered(&self) -> bool {
        match self.text {
            [.., last, wildcard] if is_wildcard(*wildcard) => self.inner || is_letter(*last),
            _ => false,
        }
    }

    /// Whether it is a small offshoot of `keys` varying names, not a family with ids of its own.
    fn is_offshoot(&self, keys: u64) -> bool {
        let by_count = self.text.iter().any(|&byte| byte >= ANY);
        self.keys <= keys / 10 && (by_count || (self.span.start > 0 && !has_wildcard(self.text)))
    }
}

/// Folds `span` among rows that agree on all else, where its values prove variable.
fn fold_by_count(rows: &mut [Row], span: Span) -> bool {
    let mut places = BTreeMap::<_, Vec<Value>>::new();
    for (row, Row { template, keys, .. }) in rows.iter().enumerate() {
        let Some(span) = span.of(template) else { continue };
        let (before, after) = (&template[..span.start], &template[span.end..]);
        let text = &template[span.clone()];
        let value = Value { row, span, text, keys: *keys, inner: after.contains(&b':') };
        places.entry((blur(before), blur(after))).or_default().push(value);
    }
    let mut folds = Vec::new();
    for ((before, after), values) in &places {
        let count = |test: fn(&Value) -> bool| values.iter().filter(|value| test(value)).count();
        // A pattern without a word in it says nothing, so it takes more to justify one.
        let anchored = before.iter().chain(after).any(|&byte| is_letter(byte));
        let enough = if anchored { LONE_VALUES } else { MANY_VALUES };
        if values.iter().any(Value::is_counted)
            || count(|value| value.is_lone() || (value.is_name() && value.is_numbered())) >= enough
            || count(|value| value.is_name()) >= MANY_VALUES
        {
            let sure = |value: &Value| value.is_lone() || value.is_name() || value.is_counted();
            let keys = values.iter().filter(|value| sure(value)).map(|value| value.keys);
            let keys = keys.fold(0, u64::saturating_add);
            let folded = values.iter().filter(|value| sure(value) || value.is_offshoot(keys));
            let folded = folded.filter(|value| !value.is_counted());
            folds.extend(folded.map(|value| (value.row, value.span.clone())));
        }
    }
    for (row, span) in &folds {
        rows[*row].template.splice(span.clone(), [ANY]);
    }
    !folds.is_empty()
}

fn sort_largest_first(rows: &mut [Row]) {
    rows.sort_by_key(|row| (Reverse(row.keys), row.template.len()));
}

/// Moves the odd id that the lexer took for words into the family that it came from.
fn adopt_strays(mut rows: Vec<Row>) -> Vec<Row> {
    sort_largest_first(&mut rows);
    let mut hosts: Vec<(usize, Vec<Vec<u8>>)> = Vec::new();
    for index in 0..rows.len() {
        let row = &rows[index];
        let host = hosts.iter().find(|(host, literals)| is_stray(row, &rows[*host], literals));
        if let Some(&(host, _)) = host {
            rows[index].template = rows[host].template.clone();
        } else if hosts.len() < MOST_ROWS / 4 && has_wildcard(&row.template) {
            let literals = row.template.split(|&byte| is_wildcard(byte));
            hosts.push((index, literals.map(<[u8]>::to_vec).collect()));
        }
    }
    unite(rows)
}

fn is_stray(row: &Row, host: &Row, literals: &[Vec<u8>]) -> bool {
    if row.keys > FEW_KEYS.max(host.keys / 500) {
        return false;
    }
    let Some(gaps) = gaps(literals, &row.template) else { return false };
    let anchored = host.template.iter().any(|&byte| is_letter(byte));
    let wildcards = host.template.iter().filter(|&&byte| is_wildcard(byte));
    gaps.into_iter().zip(wildcards).all(|(gap, &wildcard)| {
        let inner = row.template[gap.end..].contains(&b':');
        match &row.template[gap] {
            [] => false,
            [only] if is_wildcard(*only) => true,
            text if text.contains(&b':') => anchored && wildcard == RAW && text.contains(&RAW),
            text if !reads_as_words(text) => true,
            // `user:admin:name` is a user, but `bull:mail:wait` is no job.
            text if !has_wildcard(text) && inner => anchored && row.keys <= FEW_KEYS,
            text => {
                let odd =
                    |&byte: &u8| byte > ID || byte.is_ascii_uppercase() || byte.is_ascii_digit();
                anchored && wildcard >= TOKEN && text.iter().any(odd)
            }
        }
    })
}

fn reads_as_words(text: &[u8]) -> bool {
    let is_word = |word: &[u8]| {
        let digits = word.iter().filter(|byte| byte.is_ascii_digit()).count();
        let hex = word.len() >= 4 && word.iter().all(u8::is_ascii_hexdigit);
        match word {
            [] | b"feed" | b"face" | b"dead" | b"added" => true,
            [only] => is_wildcard(*only),
            _ if !word.is_ascii() => !has_wildcard(&word[1..word.len() - 1]),
            _ => word.len() < 16 && digits < 2 && !hex && !has_random_case(word),
        }
    };
    text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()).all(is_word)
}

/// Keeps the largest rows, and cuts the others to ever fewer words until they are few enough.
fn limit(mut rows: Vec<Row>) -> Vec<Row> {
    for kept in [8, 6, 4, 3, 2, 1, 0] {
        if rows.len() <= MOST_ROWS {
            break;
        }
        sort_largest_first(&mut rows);
        for row in &mut rows[MOST_ROWS / 2..] {
            let pieces = row.template.split_inclusive(|&byte| byte == b':' || joins(byte));
            let len: usize = pieces.take(kept).map(<[u8]>::len).sum();
            if len < row.template.len() {
                row.template.splice(len.., [REST]);
            }
        }
        rows = unite(rows);
    }
    rows
}
