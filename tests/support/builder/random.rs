//! Seeded dumps of every type, with what a reader must find in them.

use std::collections::HashSet;

use fastrand::Rng;

use super::{Dump, Kind};
use crate::support::answers::hex;
use crate::support::workload::{any_magnitude, expiry, pick, several};

/// A key as the columns of `keys` describe it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Listed {
    pub database: i64,
    pub key_hex: String,
    pub type_name: String,
    pub num_elements: Option<i64>,
    pub len_largest_element: Option<i64>,
    pub expiry_ms: Option<i64>,
}

/// Adds one key of each of `kinds`, with up to `most` elements, and returns them sorted.
pub fn keys(mut dump: Dump, rng: &mut Rng, kinds: &[Kind], most: usize) -> (Dump, Vec<Listed>) {
    let (mut database, mut listed) = (0, Vec::new());
    for (at, &kind) in kinds.iter().enumerate() {
        if rng.u8(..8) == 0 {
            database = rng.i64(0..16);
            dump = dump.select(database as u64);
        }
        let expiry_ms = rng.bool().then(|| expiry(rng));
        if let Some(time) = expiry_ms {
            dump = dump.expiry(time);
        }
        dump = match rng.u8(..8) {
            0 => dump.idle(rng.u64(..100_000)),
            1 => dump.frequency(rng.u8(..)),
            2 => dump.aux("between-keys", text(rng, 40)),
            _ => dump,
        };
        let name = [format!("{at}:").into(), text(rng, 80)].concat();
        let count = any_magnitude(rng, most);
        let elements = elements(rng, kind, count);
        dump = dump.compressed(rng.bool()).key(kind, &name, &elements);
        listed.push(Listed { database, expiry_ms, ..describe(kind, &name, &elements) });
    }
    listed.sort();
    (dump, listed)
}

/// A key with no expiry in database 0.
pub fn describe(kind: Kind, name: &[u8], elements: &[Vec<u8>]) -> Listed {
    let longest = elements.iter().map(|element| element.len() as i64).max();
    let count = elements.len() as i64;
    let (num_elements, len_largest_element) = match kind {
        Kind::Module => (None, None),
        Kind::String => (longest, longest),
        _ if kind.is_paired() => (Some(count / 2), longest),
        _ => (Some(count), longest),
    };
    let (key_hex, type_name) = (hex(name), kind.type_name().to_owned());
    Listed { database: 0, key_hex, type_name, num_elements, len_largest_element, expiry_ms: None }
}

/// `count` members or pairs, all distinct.
pub fn elements(rng: &mut Rng, kind: Kind, count: usize) -> Vec<Vec<u8>> {
    if kind == Kind::String {
        return vec![text(rng, 40 * count)];
    }
    let longest = pick(rng, &[12, 70, 300, if count < 20 { 20_000 } else { 30 }]);
    let candidates = std::iter::repeat_with(|| match kind == Kind::Intset || rng.u8(..4) == 0 {
        true => (rng.i64(..) >> rng.u8(..64)).to_string().into_bytes(),
        false => text(rng, longest),
    });
    let mut seen = HashSet::new();
    let distinct = candidates.filter(|element| seen.insert(element.clone()));
    distinct.take(if kind.is_paired() { 2 * count } else { count }).collect()
}

/// Any bytes, or none. Long ones repeat, so that they compress.
fn text(rng: &mut Rng, longest: usize) -> Vec<u8> {
    let length = any_magnitude(rng, longest + 1) - 1;
    let motif = several(rng.usize(1..24), || rng.u8(..));
    let mut text = motif.repeat(length / motif.len() + 1);
    text.truncate(length);
    text
}
