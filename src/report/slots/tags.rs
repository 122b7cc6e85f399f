//! The heaviest hash tag of each slot, in bounded memory and whatever the order of the keys.
//!
//! Every tagged key is kept until they outgrow the budget. From then on a key is kept with the
//! chance `size / 2^level`, decided by the hash of its name, and stands for `2^level` bytes. The
//! level ends as the lowest at which the kept keys fit, which no order can change.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::xxh3_64;

use crate::report::profile::Name;

const BUDGET: usize = 8 << 20;
/// An estimate is shown if it is at least this many times its standard error.
const CONFIDENCE: f64 = 5.0;

#[derive(Default)]
pub struct TagSample {
    level: u32,
    keys: Vec<Kept>,
    bytes: usize,
}

struct Kept {
    tag: Box<[u8]>,
    size: u64,
    lot: u32,
    slot: u16,
}

#[derive(Clone, Default)]
pub struct Tag {
    pub name: Name,
    pub size_in_bytes: u64,
    pub sampled: bool,
}

#[inline(always)]
fn is_kept(size: u64, lot: u32, level: u32) -> bool {
    u128::from(size) << 32 >= (u128::from(lot) + 1) << level
}

impl Kept {
    fn weight(&self) -> usize {
        size_of::<Self>() + 16 + self.tag.len()
    }
}

impl TagSample {
    #[inline]
    pub fn add(&mut self, name: &[u8], tag: &[u8], slot: u16, size: u64) {
        let lot = xxh3_64(name) as u32;
        if is_kept(size, lot, self.level) {
            self.keep(Kept { tag: Name::kept(tag).into(), size, lot, slot });
        }
    }

    fn keep(&mut self, key: Kept) {
        self.bytes += key.weight();
        self.keys.push(key);
        while self.bytes > BUDGET {
            self.thin_out(self.level + 1);
        }
    }

    fn thin_out(&mut self, level: u32) {
        self.level = level;
        self.keys.retain(|key| is_kept(key.size, key.lot, level));
        self.bytes = self.keys.iter().map(Kept::weight).sum();
    }

    pub fn merge(&mut self, other: Self) {
        self.thin_out(self.level.max(other.level));
        for key in other.keys {
            if is_kept(key.size, key.lot, self.level) {
                self.keep(key);
            }
        }
    }

    /// By slot. A tag is left out if the sample says too little about it.
    pub fn heaviest(&self) -> BTreeMap<u16, Tag> {
        let unit = 1u64.checked_shl(self.level).unwrap_or(u64::MAX);
        let mut tags = BTreeMap::<(u16, &[u8]), (u64, u64)>::new();
        for key in &self.keys {
            let (bytes, by_chance) = tags.entry((key.slot, &key.tag)).or_default();
            *bytes = bytes.saturating_add(key.size.max(unit));
            *by_chance += u64::from(key.size < unit);
        }
        let mut heaviest = BTreeMap::<u16, Tag>::new();
        for ((slot, name), (size_in_bytes, by_chance)) in tags {
            let error = (by_chance as f64).sqrt() * unit as f64;
            let is_heavier =
                heaviest.get(&slot).is_none_or(|tag| tag.size_in_bytes < size_in_bytes);
            if is_heavier && size_in_bytes as f64 >= CONFIDENCE * error {
                let tag = Tag { name: name.into(), size_in_bytes, sampled: self.level > 0 };
                heaviest.insert(slot, tag);
            }
        }
        heaviest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heavy_tag_is_found_among_more_than_fit_in_any_order() {
        let long = "x".repeat(900);
        let sample = |keys: &mut dyn Iterator<Item = u32>| {
            let mut sample = TagSample::default();
            for key in keys {
                let tag = if key % 4 == 0 { "hot".to_owned() } else { format!("{long}{key}") };
                sample.add(&key.to_le_bytes(), tag.as_bytes(), (key % 2) as u16, 100);
            }
            sample
        };
        let whole = sample(&mut (0..40_000)).heaviest();
        let mut halves = sample(&mut (30_000..40_000).rev());
        halves.merge(sample(&mut (0..30_000)));
        let halves = halves.heaviest();

        assert_eq!(Vec::from_iter(whole.keys()), [&0], "slot 1 has no tag that stands out");
        assert_eq!((&whole[&0].name[..], whole[&0].sampled), (&b"hot"[..], true));
        assert!(whole[&0].size_in_bytes.abs_diff(10_000 * 100) < 100_000);
        assert_eq!(whole[&0].size_in_bytes, halves[&0].size_in_bytes);
    }
}
