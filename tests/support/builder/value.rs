//! The layout of each type of value.

use super::Dump;
use super::packed::{self, intset, listpack, ziplist, zipmap};
use crate::support::workload::FAR_FUTURE_MS;

/// A value type of the format, with its id.
///
/// The elements of a hash are fields and values in turn; those of a stream too, one pair to an
/// entry. Scores, field TTLs, stream ids and array indexes are made up from positions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    String = 0,
    List = 1,
    Set = 2,
    ZsetTextScores = 3,
    Hash = 4,
    Zset = 5,
    Module = 7,
    HashZipmap = 9,
    ListZiplist = 10,
    Intset = 11,
    ZsetZiplist = 12,
    HashZiplist = 13,
    QuicklistOfZiplists = 14,
    Stream1 = 15,
    HashListpack = 16,
    ZsetListpack = 17,
    Quicklist = 18,
    Stream2 = 19,
    SetListpack = 20,
    Stream3 = 21,
    /// Only under a `VALKEY` header.
    ValkeyHashWithTtls = 22,
    HashWithTtls = 24,
    HashListpackWithTtls = 25,
    Stream4 = 26,
    Stream5 = 27,
    Array = 28,
}

/// Entries in a node of a list or a stream.
const NODE: usize = 100;

impl Kind {
    /// Those that Redis 8.8 loads without a module.
    #[rustfmt::skip]
    pub const REDIS: [Self; 24] = [
        Self::String, Self::List, Self::Set, Self::ZsetTextScores, Self::Hash, Self::Zset,
        Self::HashZipmap, Self::ListZiplist, Self::Intset, Self::ZsetZiplist, Self::HashZiplist,
        Self::QuicklistOfZiplists, Self::Stream1, Self::HashListpack, Self::ZsetListpack,
        Self::Quicklist, Self::Stream2, Self::SetListpack, Self::Stream3, Self::HashWithTtls,
        Self::HashListpackWithTtls, Self::Stream4, Self::Stream5, Self::Array,
    ];

    pub fn id(self) -> u8 {
        self as u8
    }

    /// As `TYPE` spells it.
    pub fn type_name(self) -> &'static str {
        match self.id() {
            0 => "string",
            1 | 10 | 14 | 18 => "list",
            2 | 11 | 20 => "set",
            3 | 5 | 12 | 17 => "zset",
            4 | 9 | 13 | 16 | 22 | 24 | 25 => "hash",
            15 | 19 | 21 | 26 | 27 => "stream",
            28 => "array",
            _ => "module",
        }
    }

    /// Whether two of the builder's elements make one of the server's.
    pub fn is_paired(self) -> bool {
        matches!(self.type_name(), "hash" | "stream")
    }
}

impl Dump {
    pub(super) fn value(self, kind: Kind, elements: &[&[u8]]) -> Self {
        let pairs = elements.chunks(2);
        match kind {
            Kind::String => self.text(elements[0]),
            Kind::List | Kind::Set => self.each(elements.iter(), |dump, _, e| dump.text(e)),
            Kind::Hash => self.each(pairs, |dump, _, pair| dump.text(pair[0]).text(pair[1])),
            Kind::Zset => self.each(elements.iter(), |dump, at, member| {
                dump.text(member).raw(score(at).to_le_bytes())
            }),
            Kind::ZsetTextScores => self.each(elements.iter(), |dump, at, member| {
                let score = score(at).to_string();
                dump.text(member).raw([score.len() as u8]).raw(score)
            }),
            Kind::HashZipmap => self.text(zipmap(elements)),
            Kind::Intset => self.text(intset(elements)),
            Kind::ListZiplist | Kind::HashZiplist => self.text(ziplist(elements)),
            Kind::SetListpack | Kind::HashListpack => self.text(listpack(elements)),
            Kind::ZsetZiplist => self.text(ziplist(&followed(elements, 1, score))),
            Kind::ZsetListpack => self.text(listpack(&followed(elements, 1, score))),
            Kind::QuicklistOfZiplists => {
                self.each(elements.chunks(NODE), |dump, _, node| dump.text(ziplist(node)))
            }
            Kind::Quicklist => self.each(elements.chunks(NODE), |dump, _, node| match node {
                [plain] if plain.len() > 8192 => dump.length(1).text(plain),
                _ => dump.length(2).text(listpack(node)),
            }),
            Kind::ValkeyHashWithTtls => self.each(pairs, |dump, at, pair| {
                dump.text(pair[0]).text(pair[1]).raw(field_expiry(at).to_le_bytes())
            }),
            Kind::HashWithTtls => {
                self.raw(field_expiry(0).to_le_bytes()).each(pairs, |dump, at, pair| {
                    dump.length(at as u64 + 1).text(pair[0]).text(pair[1])
                })
            }
            Kind::HashListpackWithTtls => self
                .raw(field_expiry(0).to_le_bytes())
                .text(listpack(&followed(elements, 2, field_expiry))),
            Kind::Stream1 | Kind::Stream2 | Kind::Stream3 | Kind::Stream4 | Kind::Stream5 => {
                self.stream(kind.id(), elements)
            }
            Kind::Array => self.array(elements),
            Kind::Module => self.module(elements),
        }
    }

    /// A count, then each item, which is given with its position.
    fn each<T>(
        self,
        items: impl ExactSizeIterator<Item = T>,
        write: impl Fn(Self, usize, T) -> Self,
    ) -> Self {
        let dump = self.length(items.len() as u64);
        items.enumerate().fold(dump, |dump, (at, item)| write(dump, at, item))
    }

    fn lengths(self, numbers: &[u64]) -> Self {
        numbers.iter().fold(self, |dump, &number| dump.length(number))
    }

    /// Entries `1-0`, `2-0`, ..., and one group whose one consumer has the first entry pending.
    fn stream(self, id: u8, elements: &[&[u8]]) -> Self {
        let raw_id = |ms: usize| ((ms as u128) << 64).to_be_bytes();
        let time = FAR_FUTURE_MS.to_le_bytes();
        let since = |first: u8, dump: Self, more: &dyn Fn(Self) -> Self| {
            if id >= first { more(dump) } else { dump }
        };
        let count = elements.len() as u64 / 2;
        let mut dump = self.each(elements.chunks(2 * NODE), |dump, at, node| {
            dump.text(raw_id(at * NODE + 1)).text(stream_node(node))
        });
        dump = dump.lengths(&[count, count, 0]);
        dump = since(19, dump, &|dump| dump.lengths(&[1, 0, 0, 0, count]));
        dump = dump.length(1).text("group").lengths(&[1, 0]);
        dump = since(19, dump, &|dump| dump.length(1));
        dump = dump.length(1).raw(raw_id(1)).raw(time).length(1);
        dump = dump.length(1).text("consumer").raw(time);
        dump = since(21, dump, &|dump| dump.raw(time));
        dump = dump.length(1).raw(raw_id(1));
        dump = since(27, dump, &|dump| dump.length(0));
        since(26, dump, &|dump| dump.lengths(&[100, 100, 0, 0, 0]))
    }

    fn array(self, elements: &[&[u8]]) -> Self {
        let dump = self.lengths(&[elements.len() as u64, 0]);
        elements.iter().enumerate().fold(dump, |dump, (at, element)| {
            let dump = dump.length(3 * at as u64);
            match packed::as_integer(element) {
                Some(number) if packed::fits(number, 61) => {
                    dump.length(1).raw(number.to_le_bytes())
                }
                _ => dump.length(if element.len() < 8 { 3 } else { 0 }).text(element),
            }
        })
    }

    /// A value of the type `vectorset`: one item of each numeric kind, then the elements.
    fn module(self, elements: &[&[u8]]) -> Self {
        let dump = self.length(0xbde7_2da2_bb1e_b400).lengths(&[2, u64::MAX]);
        let dump = dump.length(3).raw(1.5f32.to_le_bytes()).length(4).raw(2.5f64.to_le_bytes());
        elements.iter().fold(dump, |dump, element| dump.length(5).text(element)).length(0)
    }
}

fn score(position: usize) -> f64 {
    position as f64 / 2.0
}

fn field_expiry(position: usize) -> i64 {
    FAR_FUTURE_MS + position as i64
}

/// The elements, with one more entry after each group of `size`.
fn followed<T: ToString>(elements: &[&[u8]], size: usize, extra: fn(usize) -> T) -> Vec<Vec<u8>> {
    let mut entries = Vec::new();
    for (at, group) in elements.chunks(size).enumerate() {
        entries.extend(group.iter().map(|element| element.to_vec()));
        entries.push(extra(at).to_string().into());
    }
    entries
}

/// The node shares the field of its first entry.
fn stream_node(elements: &[&[u8]]) -> Vec<u8> {
    let number = |n: usize| n.to_string().into_bytes();
    let shared = elements[0];
    let mut entries =
        vec![number(elements.len() / 2), number(0), number(1), shared.into(), number(0)];
    for (at, pair) in elements.chunks(2).enumerate() {
        let (flags, body) = match pair[0] == shared {
            true => (2, vec![pair[1].into()]),
            false => (0, vec![number(1), pair[0].into(), pair[1].into()]),
        };
        let size = 3 + body.len();
        entries.extend([number(flags), number(at), number(0)]);
        entries.extend(body);
        entries.push(number(size));
    }
    listpack(&entries)
}
