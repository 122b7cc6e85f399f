//! Families at rest: storing them in a profile, and lining up those of several days.

use std::fmt;

use super::path::{END, cells};
use super::tree::{Leaf, Tree};
use super::{Families, Family, Totals};

const GIVEN: u8 = b'g';
const PREFIX: u8 = b'p';
const AUTOMATIC: u8 = b'a';
/// Parts a leaf's path from what it has seen, where they differ.
const SEEN: u8 = 0xFE;
/// No path is longer, which bounds the recursion over a forged one.
const LONGEST_PATH: usize = 512;

/// A part of a family, as a profile stores it.
///
/// Most families are one part. One that only folds by its count, and has few members here, is
/// stored member by member: the other shards decide whether it is a family at all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part<T> {
    /// Says which keys belong to it. Opaque, and not text.
    pub shape: Vec<u8>,
    /// How many keys it has.
    pub keys: u64,
    /// What was added up for them.
    pub totals: T,
}

/// A stored part is damaged, or was saved under another [`Grouping`](super::Grouping).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ForeignPart;

impl fmt::Display for ForeignPart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a saved key pattern is damaged, or was grouped with other settings")
    }
}

impl std::error::Error for ForeignPart {}

impl<T: Totals> Families<T> {
    /// All that [`restore`](Self::restore) needs, in an order that depends only on the keys.
    pub fn save(self) -> Vec<Part<T>> {
        let tag = self.tag();
        let given = self.given.into_iter().filter(|given| given.keys > 0).map(|given| Part {
            shape: [&[GIVEN], given.glob.as_bytes()].concat(),
            keys: given.keys,
            totals: given.totals,
        });
        let leaves = self.tree.into_leaves().into_iter().map(|leaf| {
            let mut shape = [&[tag], &leaf.path[..]].concat();
            if leaf.seen != leaf.path {
                shape.push(SEEN);
                shape.extend(leaf.seen);
            }
            Part { shape, keys: leaf.keys, totals: *leaf.totals }
        });
        given.chain(leaves).collect()
    }

    /// Adds a saved part, with the same result as adding its keys.
    pub fn restore(&mut self, part: Part<T>) -> Result<(), ForeignPart> {
        let Part { shape, keys, totals } = part;
        let (&tag, body) = shape.split_first().ok_or(ForeignPart)?;
        if tag == GIVEN {
            let given = self.given.iter_mut().find(|given| given.glob.as_bytes() == body);
            given.ok_or(ForeignPart)?.add(keys, totals);
            return Ok(());
        }
        let mut halves = body.splitn(2, |&byte| byte == SEEN);
        let path = halves.next().unwrap_or_default();
        let seen = halves.next().unwrap_or(path);
        let whole = |path: &[u8]| path.len() <= LONGEST_PATH && matches!(path, [] | [.., END]);
        let alike = cells(path).count() == cells(seen).count();
        if !(tag == self.tag() && whole(path) && whole(seen) && alike) {
            return Err(ForeignPart);
        }
        self.add(Leaf { path: path.into(), seen: seen.into(), keys, totals: Box::new(totals) });
        Ok(())
    }

    fn tag(&self) -> u8 {
        if self.prefixes.is_some() { PREFIX } else { AUTOMATIC }
    }
}

/// The totals and key counts of one row, by day.
struct Days<T>(Vec<(usize, u64, T)>);

impl<T> Default for Days<T> {
    fn default() -> Self {
        Days(Vec::new())
    }
}

impl<T: Totals> Totals for Days<T> {
    fn merge(&mut self, other: Self) {
        for (day, keys, totals) in other.0 {
            match self.0.iter_mut().find(|own| own.0 == day) {
                Some(own) => {
                    own.1 = own.1.saturating_add(keys);
                    own.2.merge(totals);
                }
                None => self.0.push((day, keys, totals)),
            }
        }
    }
}

/// Groups the keys of several days, all under the same [`Grouping`](super::Grouping), by common
/// patterns. A row's totals have one item for each day: `None` when it had no keys then.
pub fn align<T: Totals>(days: Vec<Families<T>>) -> Vec<Family<Vec<Option<T>>>> {
    let Some(first) = days.first() else { return Vec::new() };
    let mut all = Families::<Days<T>>::new(&first.grouping());
    all.tree = Tree::new(first.tree.limits());
    let count = days.len();
    for (day, families) in days.into_iter().enumerate() {
        for (own, given) in all.given.iter_mut().zip(families.given) {
            if given.keys > 0 {
                own.add(given.keys, Days(vec![(day, given.keys, given.totals)]));
            }
        }
        for Leaf { path, seen, keys, totals } in families.tree.into_leaves() {
            all.add(Leaf { path, seen, keys, totals: Box::new(Days(vec![(day, keys, *totals)])) });
        }
    }
    // A key that is there all week is still one key.
    let rows = all.finish_by(|leaf| leaf.totals.0.iter().map(|day| day.1).max().unwrap_or(0));
    let by_day = |Family { pattern, overlaps, totals: Days(days) }| {
        let mut totals: Vec<_> = (0..count).map(|_| None).collect();
        days.into_iter().for_each(|(day, _, own)| totals[day] = Some(own));
        Family { pattern, overlaps, totals }
    };
    rows.into_iter().map(by_day).collect()
}
