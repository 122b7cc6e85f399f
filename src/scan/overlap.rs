//! Tells shards from copies of one server: shards share no keys, and a server's backups share many.

use std::collections::BTreeSet;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Dump, ScanError};

const SAMPLE: usize = 1024;
const SAVED: usize = 256;
const HALF_A_DAY: u64 = 12 * 3_600_000;

/// The names with the lowest hashes, which are the same names in any dump that has them.
#[derive(Clone, Debug)]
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
    /// Profiles store these hashes, so the function is fixed, and they fit any JSON reader.
    #[inline]
    pub fn add(&mut self, db: u32, name: &[u8]) {
        self.insert(xxh3_64_with_seed(name, db.into()) >> 16);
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

    /// The part of the sample that a profile keeps.
    pub fn save(&self) -> Vec<u64> {
        self.hashes.iter().copied().take(SAVED).collect()
    }

    pub fn restore(saved: &[u64]) -> Self {
        let mut hashes: BTreeSet<u64> = saved.iter().copied().collect();
        let ceiling = (hashes.len() >= SAVED).then(|| hashes.pop_last()).flatten();
        Self { hashes, ceiling: ceiling.unwrap_or(u64::MAX) }
    }

    /// The part of the larger dump's keys that the other has too.
    fn shared(&self, other: &Self) -> f64 {
        let known = ..self.ceiling.min(other.ceiling);
        let larger = self.hashes.range(known).count().max(other.hashes.range(known).count());
        self.hashes.intersection(&other.hashes).count() as f64 / larger.max(1) as f64
    }
}

/// What tells the dump of one server from that of another.
pub struct Identity {
    pub name: String,
    pub writer: Option<Vec<u8>>,
    pub saved_at: Option<i64>,
    pub replication_id: Option<Vec<u8>>,
    pub names: NameSample,
}

impl From<&Dump> for Identity {
    fn from(dump: &Dump) -> Self {
        Self {
            name: dump.name.clone(),
            writer: dump.metadata.writer(),
            saved_at: dump.metadata.saved_at,
            replication_id: dump.metadata.replication_id.clone(),
            names: dump.names.clone(),
        }
    }
}

/// Fails if `second` looks like one of the `earlier` dumps at another time.
pub fn refuse_copy(earlier: &[Identity], second: &Identity) -> Result<(), ScanError> {
    for first in earlier {
        let shared = first.names.shared(&second.names);
        // Independent servers may have a few keys alike, but shards are saved at about one time.
        let apart =
            first.saved_at.zip(second.saved_at).is_some_and(|(a, b)| a.abs_diff(b) >= HALF_A_DAY);
        let evidence = if shared >= if apart { 0.001 } else { 0.1 } {
            format!("about {:.0}% of their keys are the same", (100.0 * shared).max(1.0))
        } else if first.replication_id.is_some() && first.replication_id == second.replication_id {
            "they have the same replication id".to_owned()
        } else if apart && first.writer == second.writer {
            // A store of sessions has no key left from the day before.
            "one release saved them, 12 hours or more apart".to_owned()
        } else {
            continue;
        };
        return Err(ScanError::SameServer {
            first: first.name.clone(),
            second: second.name.clone(),
            evidence,
        });
    }
    Ok(())
}
