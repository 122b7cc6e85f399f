//! Counts equal things, so that a key of millions of elements is priced once for each length.

use std::hash::Hash;

use foldhash::HashMap;

use super::{Element, Node};

pub trait Counted: Copy + Eq + Hash {
    /// A place below [`COMMON`] for the most frequent values, which spares them a hash look-up.
    fn common_index(self) -> Option<usize>;
}

const COMMON: usize = 128 * 512;
/// Up to this many uncommon values are only listed, as most values have a single node.
const FEW: usize = 16;

impl Counted for Element {
    #[inline(always)]
    fn common_index(self) -> Option<usize> {
        (self.name < 128 && self.value < 512 && !self.expires)
            .then(|| (self.value * 128 + self.name) as usize)
    }
}

impl Counted for Node {
    fn common_index(self) -> Option<usize> {
        None
    }
}

/// In order of first appearance, so that sums in floating point come out the same on every run.
#[derive(Default)]
pub struct Tally<T> {
    counts: Vec<(T, u64)>,
    /// One more than each common value's place in `counts`.
    common: Vec<u32>,
    others: HashMap<T, usize>,
}

impl<T: Counted> Tally<T> {
    #[inline(always)]
    pub fn add(&mut self, value: T, times: u64) {
        let place = value.common_index().and_then(|index| self.common.get(index));
        match place.and_then(|place| self.counts.get_mut((*place as usize).wrapping_sub(1))) {
            Some((_, count)) => *count += times,
            None => self.add_unseen(value, times),
        }
    }

    #[inline(never)]
    fn add_unseen(&mut self, value: T, times: u64) {
        let next = self.counts.len();
        match value.common_index() {
            Some(index) => {
                if self.common.is_empty() {
                    self.common = vec![0; COMMON];
                }
                self.common[index] = next as u32 + 1;
            }
            None if next < FEW => {}
            None => {
                let place = *self.others.entry(value).or_insert(next);
                if place < next {
                    self.counts[place].1 += times;
                    return;
                }
            }
        }
        self.counts.push((value, times));
    }

    #[inline]
    pub fn clear(&mut self) {
        for (value, _) in self.counts.drain(..) {
            if let Some(index) = value.common_index() {
                self.common[index] = 0;
            }
        }
        // Clearing takes as long as the map is large, so one giant key must not leave it large.
        if !self.others.is_empty() {
            self.others.clear();
            self.others.shrink_to(1024);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (T, u64)> + '_ {
        self.counts.iter().copied()
    }

    pub fn total(&self) -> u64 {
        self.counts.iter().map(|(_, count)| count).sum()
    }
}
