//! `skewed-shards` and `skewed-slot`: memory that a cluster does not spread evenly.

use crate::report::advice::keyspace::Keyspace;
use crate::report::advice::notes::plural;
use crate::report::advice::{Finding, Severity};
use crate::report::budget::limit::share;
use crate::report::human;
use crate::scan::Key;
use crate::scan::glob::escape;
use crate::scan::slot::{SLOTS, hash_tag, slot};

/// A slot is too heavy with this share of a mean shard.
const HEAVY_SLOT: f64 = 0.1;

/// The keys and bytes of each slot, if the dumps may be those of a cluster.
pub struct Slots {
    sharded: bool,
    counts: Vec<(u64, u64)>,
}

impl Slots {
    pub fn new(sharded: bool) -> Self {
        Self { sharded, counts: vec![(0, 0); SLOTS] }
    }

    #[inline(always)]
    pub fn add(&mut self, key: &Key<'_>) {
        if self.sharded || key.dump.model.cluster {
            let (keys, bytes) = &mut self.counts[usize::from(slot(key.name))];
            *keys += 1;
            *bytes += key.cost.size_in_bytes;
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (ours, theirs) in self.counts.iter_mut().zip(other.counts) {
            *ours = (ours.0 + theirs.0, ours.1 + theirs.1);
        }
    }
}

pub fn findings(keyspace: &Keyspace<'_>) -> Vec<Finding> {
    let mean = keyspace.total_bytes / keyspace.dumps.len() as u64;
    shards(keyspace, mean).chain(slots(keyspace, mean)).collect()
}

fn shards(keyspace: &Keyspace<'_>, mean: u64) -> impl Iterator<Item = Finding> {
    keyspace.dumps.iter().filter_map(move |dump| {
        let start = keyspace.about_dump(dump);
        let excess = start.size_in_bytes.checked_sub(mean)?;
        let (skew, thresholds) = (share(excess, mean)?, keyspace.thresholds);
        (skew > thresholds.shard_skew && excess >= thresholds.min_saving).then(|| Finding {
            rule: "skewed-shards",
            severity: Severity::Warning,
            evidence: format!(
                "This shard takes {}, which is {} over the mean of {}. It will be full first.",
                human::size(start.size_in_bytes),
                human::percent(excess as f64 / mean as f64),
                human::size(mean)
            ),
            remedy: format!(
                "Move {} to the other shards. `rdbprof slots` shows which slots hold it.",
                human::size(excess)
            ),
            catch: "Moving a big key blocks both shards, so split those first.",
            ..start
        })
    })
}

/// A slot that is heavy by one key alone is left to the rule on big keys.
fn slots(keyspace: &Keyspace<'_>, mean: u64) -> impl Iterator<Item = Finding> {
    let least = keyspace.thresholds.min_saving.max((HEAVY_SLOT * mean as f64) as u64);
    let slots = (0..).zip(&keyspace.overall.slots.counts);
    slots.filter(move |(_, (_, bytes))| *bytes >= least).filter_map(move |(number, &(keys, bytes))| {
        let sampled = keyspace.overall.keys.keys().filter(|key| slot(&key.name) == number);
        let mut tags = Vec::from_iter(sampled.map(|key| hash_tag(&key.name)));
        tags.sort_unstable();
        let commonest = tags.chunk_by(|a, b| a == b).max_by_key(|run| run.len());
        let mut subject = b"*{".to_vec();
        escape(commonest.filter(|run| run.len() > 1)?[0]?, &mut subject);
        subject.extend(b"}*");
        Some(Finding {
            rule: "skewed-slot",
            severity: Severity::Warning,
            subject,
            keys,
            size_in_bytes: bytes,
            evidence: format!(
                "Slot {number} has {} of {}, which is {} of a mean shard, as they share a hash tag. \
                 No resharding can divide a slot.",
                plural(keys, "key"),
                human::size(bytes),
                human::percent(bytes as f64 / mean as f64)
            ),
            remedy: "Use a finer hash tag, shared only by keys that one command needs together."
                .into(),
            catch: "A transaction or script can no longer span all of them.",
            commands: vec![format!("redis-cli CLUSTER COUNTKEYSINSLOT {number}")],
            ..Finding::default()
        })
    })
}
