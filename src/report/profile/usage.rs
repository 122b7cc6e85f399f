//! The families of keys in a profile, and what is added up for each.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::{Name, Tally};
use crate::rdb::Type;
use crate::report::families::{Families, Family, Grouping, Part, Prefixes, Totals};
use crate::scan::Key;
use crate::scan::glob::Glob;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    #[serde(flatten)]
    pub tally: Tally,
    pub without_ttl: Tally,
    /// Of collections only: a string's length is not elements.
    pub elements: u64,
    pub types: Types,
    /// The size of the largest key.
    pub largest_bytes: u64,
    /// That key, or the first by name of several.
    pub example: Name,
}

impl Usage {
    #[inline(always)]
    pub fn add(&mut self, key: &Key<'_>) {
        let one = Tally { keys: 1, size_in_bytes: key.cost.size_in_bytes };
        self.tally += one;
        self.without_ttl += if key.head.expiry().is_none() { one } else { Tally::default() };
        self.elements = self.elements.saturating_add(collection_len(key).unwrap_or(0));
        self.types.0 |= 1 << key.key_type() as u8;
        self.offer(one.size_in_bytes, Name::kept(key.name));
    }

    #[inline(always)]
    fn offer(&mut self, size: u64, name: &[u8]) {
        if (size, Reverse(name)) > (self.largest_bytes, Reverse(&self.example)) {
            self.largest_bytes = size;
            name.clone_into(&mut self.example.0);
        }
    }
}

#[inline(always)]
pub fn collection_len(key: &Key<'_>) -> Option<u64> {
    key.elements().filter(|_| key.key_type() != Type::String)
}

impl Totals for Usage {
    fn merge(&mut self, other: Self) {
        self.tally += other.tally;
        self.without_ttl += other.without_ttl;
        self.elements = self.elements.saturating_add(other.elements);
        self.types.0 |= other.types.0;
        self.offer(other.largest_bytes, &other.example);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<Type>", into = "Vec<Type>")]
pub struct Types(u8);

impl Types {
    pub fn contains(self, key_type: Type) -> bool {
        self.0 >> key_type as u8 & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = Type> {
        Type::ALL.into_iter().filter(move |key_type| self.contains(*key_type))
    }
}

impl From<Vec<Type>> for Types {
    fn from(types: Vec<Type>) -> Self {
        Self(types.into_iter().fold(0, |set, key_type| set | 1 << key_type as u8))
    }
}

impl From<Types> for Vec<Type> {
    fn from(types: Types) -> Self {
        types.iter().collect()
    }
}

/// The families before their final grouping, so that shards and days can still be grouped alike.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Patterns {
    pub grouping: Grouping,
    pub families: Families<Usage>,
}

impl Patterns {
    /// Each of the user's own patterns is compared with every other.
    pub const MOST_GIVEN: usize = 2000;

    pub(super) fn new(grouping: &Grouping) -> Self {
        Self { grouping: grouping.clone(), families: Families::new(grouping) }
    }

    /// The rows, biggest first.
    pub fn rows(&self) -> Vec<Family<Usage>> {
        let mut rows = self.families.clone().finish();
        rows.sort_by_key(|row| Reverse(row.totals.tally.size_in_bytes));
        rows
    }

    pub fn is_grouped_by(&self, grouping: &Grouping) -> bool {
        let (own, other) = (self.grouping.patterns.iter(), grouping.patterns.iter());
        self.grouping.prefixes == grouping.prefixes
            && own.map(Glob::as_bytes).eq(other.map(Glob::as_bytes))
    }
}

impl Default for Patterns {
    fn default() -> Self {
        Self::new(&Grouping::default())
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    given: Vec<Name>,
    /// Depth and separator.
    prefixes: Option<(usize, Name)>,
    parts: Vec<StoredPart>,
}

#[derive(Serialize, Deserialize)]
struct StoredPart {
    shape: Name,
    #[serde(flatten)]
    usage: Usage,
}

impl From<Patterns> for Stored {
    fn from(Patterns { grouping, families }: Patterns) -> Self {
        let stored = |part: Part<Usage>| StoredPart { shape: Name(part.shape), usage: part.totals };
        Self {
            given: grouping.patterns.iter().map(|glob| glob.as_bytes().into()).collect(),
            prefixes: grouping.prefixes.map(|prefixes| (prefixes.depth, Name(prefixes.separator))),
            parts: families.save().into_iter().map(stored).collect(),
        }
    }
}

impl TryFrom<Stored> for Patterns {
    type Error = String;

    fn try_from(stored: Stored) -> Result<Self, String> {
        if stored.prefixes.as_ref().is_some_and(|(depth, by)| *depth == 0 || by.is_empty()) {
            return Err("its prefixes have no depth or no separator".into());
        }
        if stored.given.len() > Self::MOST_GIVEN {
            return Err("it has too many patterns of the user's own".into());
        }
        let mut patterns = Self::new(&Grouping {
            patterns: stored.given.iter().map(|glob| Glob::new(glob)).collect(),
            prefixes: stored.prefixes.map(|(depth, by)| Prefixes { depth, separator: by.0 }),
        });
        for StoredPart { shape, usage } in stored.parts {
            let Usage { tally, without_ttl, largest_bytes, .. } = usage;
            if !(1..super::validate::MOST).contains(&tally.keys)
                || without_ttl.keys > tally.keys
                || without_ttl.size_in_bytes.max(largest_bytes) > tally.size_in_bytes
            {
                return Err("the figures of a pattern contradict each other".into());
            }
            let part = Part { shape: shape.0, keys: tally.keys, totals: usage };
            patterns.families.restore(part).map_err(|error| error.to_string())?;
        }
        Ok(patterns)
    }
}
