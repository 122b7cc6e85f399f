//! A bounded sample that keeps all the keys of an id, or none.
//!
//! It holds the ids with the lowest hashes, as many as fit. More keys never make room, so an id
//! that was dropped early would be dropped in the end too, and the order of keys does not matter.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::notes::LONGEST_NAME;
use crate::model::KeyShape;
use crate::model::shape::Item;
use crate::rdb::Type;
use crate::scan::Key;

const MOST_KEYS: usize = 1 << 14;
/// An id with this many keys keeps none of them, but weighs as much as before.
const CROWD: usize = 256;

pub struct Sampled {
    pub name: Box<[u8]>,
    pub expiry: Option<i64>,
    pub bytes: u64,
    /// `None` unless it is a string.
    pub string: Option<Item>,
}

impl Sampled {
    /// The shape of this key under a name of another length.
    pub fn renamed(&self, name_len: usize) -> KeyShape {
        KeyShape { name_len: name_len as u64, expires: self.expiry.is_some(), metadata_classes: 0 }
    }
}

#[derive(Default)]
struct Id {
    weight: usize,
    keys: Vec<Sampled>,
}

pub struct Sample {
    ids: BTreeMap<u64, Id>,
    weight: usize,
    /// The lowest hash that was dropped.
    ceiling: u64,
}

impl Default for Sample {
    fn default() -> Self {
        Self { ids: BTreeMap::new(), weight: 0, ceiling: u64::MAX }
    }
}

impl Sample {
    #[inline(always)]
    pub fn add(&mut self, id: &[u8], key: &Key<'_>) {
        let hash = FixedState::with_seed(key.head.db.into()).hash_one(id);
        if hash < self.ceiling && key.name.len() <= LONGEST_NAME {
            self.take(hash, key);
        }
    }

    #[inline(never)]
    fn take(&mut self, hash: u64, key: &Key<'_>) {
        let sampled = Sampled {
            name: key.name.into(),
            expiry: key.head.expiry(),
            bytes: key.cost.size_in_bytes,
            string: (key.key_type() == Type::String).then_some(key.shape.string),
        };
        self.insert(hash, 1, [sampled]);
    }

    fn insert(&mut self, hash: u64, weight: usize, keys: impl IntoIterator<Item = Sampled>) {
        let id = self.ids.entry(hash).or_default();
        let weight = weight.min(CROWD - id.weight);
        id.weight += weight;
        self.weight += weight;
        if id.weight < CROWD {
            id.keys.extend(keys)
        } else {
            id.keys = Vec::new()
        }
        self.trim();
    }

    fn trim(&mut self) {
        while let Some(last) = self.ids.last_entry()
            && (self.weight > MOST_KEYS || *last.key() >= self.ceiling)
        {
            self.ceiling = self.ceiling.min(*last.key());
            self.weight -= last.remove().weight;
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.ceiling = self.ceiling.min(other.ceiling);
        self.trim();
        other.ids.into_iter().for_each(|(hash, id)| self.insert(hash, id.weight, id.keys));
    }

    /// The keys of each id, in no fixed order.
    pub fn ids(&self) -> impl Iterator<Item = &[Sampled]> {
        self.ids.values().map(|id| &id.keys[..])
    }

    pub fn keys(&self) -> impl Iterator<Item = &Sampled> {
        self.ids().flatten()
    }

    /// Whether `count` of its ids are enough to price the rest by.
    pub fn suffices(&self, count: u64) -> bool {
        count >= if self.ceiling == u64::MAX { 1 } else { 100 }
    }
}
