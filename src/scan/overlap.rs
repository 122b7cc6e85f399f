//! Tells shards from copies of one server: shards share no keys, and a server's backups share many.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::{Dump, ScanError};

const SAMPLE: usize = 1024;
const HALF_A_DAY: u64 = 12 * 3_600_000;

/// The names with the lowest hashes, which are the same names in any dump that has them.
#[derive(Clone)]
pub struct NameSample {
    hashes: BTreeSet<u64>,
    ceiling: u64,
}

impl Default for NameSample {
    fn default() -> Self {
        Self { hashes: BTreeSet::new(), ceiling: u64::MAX }
    }
}

impl NameSample {
    #[inline]
    pub fn add(&mut self, db: u32, name: &[u8]) {
        self.insert(FixedState::with_seed(db.into()).hash_one(name));
    }

    #[inline]
    fn insert(&mut self, hash: u64) {
        if hash < self.ceiling && self.hashes.insert(hash) && self.hashes.len() > SAMPLE {
            self.ceiling = self.hashes.pop_last().unwrap_or(u64::MAX);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        other.hashes.iter().chain([&other.ceiling]).for_each(|hash| self.insert(*hash));
    }

    /// The part of the larger dump's keys that the other has too.
    fn shared(&self, other: &Self) -> f64 {
        let known = ..self.ceiling.min(other.ceiling);
        let larger = self.hashes.range(known).count().max(other.hashes.range(known).count());
        self.hashes.intersection(&other.hashes).count() as f64 / larger.max(1) as f64
    }
}

pub fn refuse_copies(dumps: &[Dump], samples: &[NameSample]) -> Result<(), ScanError> {
    for (later, (second, second_sample)) in dumps.iter().zip(samples).enumerate() {
        for (first, first_sample) in dumps.iter().zip(samples).take(later) {
            let (a, b) = (&first.metadata, &second.metadata);
            let shared = first_sample.shared(second_sample);
            // Independent servers may have a few keys alike, but shards are saved at about one time.
            let apart =
                a.saved_at.zip(b.saved_at).is_some_and(|(a, b)| a.abs_diff(b) >= HALF_A_DAY);
            let evidence = if shared >= if apart { 0.001 } else { 0.1 } {
                format!("about {:.0}% of their keys are the same", (100.0 * shared).max(1.0))
            } else if a.replication_id.is_some() && a.replication_id == b.replication_id {
                "they have the same replication id".to_owned()
            } else {
                continue;
            };
            return Err(ScanError::SameServer {
                first: first.name.clone(),
                second: second.name.clone(),
                evidence,
            });
        }
    }
    Ok(())
}
