//! Keys and bytes by cluster slot, and what makes a slot heavy.

mod rows;
mod tags;

use std::cmp::Reverse;
use std::collections::BTreeMap;

pub use self::rows::{By, SortBy};
use self::tags::TagSample;
use super::profile::{Name, Tally};
use crate::scan::slot::{SLOTS, hash_tag, slot};
use crate::scan::{Fold, FoldError, Key};

pub struct Slots {
    loads: Vec<Load>,
    /// The name of each slot's largest key. Apart from `loads`, which every key touches.
    names: Vec<Name>,
    tags: TagSample,
    /// The tally of the dump in use is held apart from the others, for speed.
    current: (usize, Tally),
    dumps: BTreeMap<usize, Tally>,
    /// Whether a slot has a key whose size is an estimate.
    estimated: Vec<bool>,
}

#[derive(Clone, Copy, Default)]
struct Load {
    tally: Tally,
    largest: Largest,
}

/// The size and the place of a key. Of equal keys, the first is the greatest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Largest {
    size: u64,
    dump_and_offset: Reverse<(usize, u64)>,
}

impl Default for Slots {
    fn default() -> Self {
        Self {
            loads: vec![Load::default(); SLOTS],
            names: vec![Name::default(); SLOTS],
            tags: TagSample::default(),
            current: Default::default(),
            dumps: BTreeMap::new(),
            estimated: vec![false; SLOTS],
        }
    }
}

impl Slots {
    fn put_away(&mut self) {
        *self.dumps.entry(self.current.0).or_default() += std::mem::take(&mut self.current.1);
    }
}

impl Fold for Slots {
    #[inline(always)]
    fn add(&mut self, key: &Key<'_>) -> Result<(), FoldError> {
        let (slot, size) = (slot(key.name), key.cost.size_in_bytes);
        let (index, one) = (usize::from(slot), Tally { keys: 1, size_in_bytes: size });
        let load = &mut self.loads[index];
        load.tally += one;
        let candidate = Largest { size, dump_and_offset: Reverse((key.dump.index, key.offset)) };
        if candidate > load.largest {
            load.largest = candidate;
            Name::kept(key.name).clone_into(&mut self.names[index].0);
        }
        if let Some(tag) = hash_tag(key.name) {
            self.tags.add(key.name, tag, slot, size);
        }
        if key.cost.is_estimate() {
            self.estimated[index] = true;
        }
        if self.current.0 != key.dump.index {
            self.put_away();
            self.current.0 = key.dump.index;
        }
        self.current.1 += one;
        Ok(())
    }

    fn merge(&mut self, mut other: Self) {
        other.put_away();
        self.put_away();
        for (index, (load, name)) in other.loads.into_iter().zip(other.names).enumerate() {
            self.loads[index].tally += load.tally;
            self.estimated[index] |= other.estimated[index];
            if load.largest > self.loads[index].largest {
                (self.loads[index].largest, self.names[index]) = (load.largest, name);
            }
        }
        for (dump, tally) in other.dumps {
            *self.dumps.entry(dump).or_default() += tally;
        }
        self.tags.merge(other.tags);
    }
}
