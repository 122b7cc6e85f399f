//! `skewed-shards` and `skewed-slot`: memory that a cluster does not spread evenly.

use crate::report::advice::keyspace::Keyspace;
use crate::report::advice::notes::Group;
use crate::report::advice::{Finding, Severity};
use crate::report::budget::limit::share;
use crate::report::human;
use crate::scan::Key;
use crate::scan::glob::escape;
use crate::scan::slot::{SLOTS, hash_tag, slot};

/// A slot is too heavy if this many like it would fill a mean shard.
const HEAVY_SLOT: u64 = 10;

/// The keys of each slot, if the dumps may be those of a cluster.
pub struct Slots {
    sharded: bool,
    groups: Vec<Group>,
}

impl Slots {
    pub fn new(sharded: bool) -> Self {
        Self { sharded, groups: vec![Group::default(); SLOTS] }
    }

    #[inline(always)]
    pub fn add(&mut self, key: &Key<'_>) {
        if self.sharded || key.dump.model.cluster {
            self.groups[usize::from(slot(key.name))].add(key, key.cost.size_in_bytes);
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.groups.iter_mut().zip(other.groups).for_each(|(ours, theirs)| ours.merge(theirs));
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

/// A slot that is heavy by its largest key alone is left to the rule on big keys.
fn slots(keyspace: &Keyspace<'_>, mean: u64) -> impl Iterator<Item = Finding> {
    let least = keyspace.thresholds.min_saving.max(mean / HEAVY_SLOT).max(1);
    let slots = keyspace.overall.slots.groups.iter().enumerate();
    let heavy = slots.filter(move |(_, group)| group.bytes - group.figure() >= least);
    heavy.map(move |(number, group)| Finding {
        rule: "skewed-slot",
        severity: Severity::Warning,
        subject: tagged_alike(group).unwrap_or_else(|| format!("slot {number}").into()),
        keys: group.keys,
        size_in_bytes: group.bytes,
        evidence: format!(
            "Slot {number} has {}, which is {} of a mean shard. No resharding can divide a slot.",
            group.counted("key"),
            human::percent(group.bytes as f64 / mean as f64)
        ),
        remedy: "Use a finer hash tag, shared only by keys that one command needs together.".into(),
        catch: "A transaction or script can no longer span all of them.",
        commands: vec![format!("redis-cli CLUSTER COUNTKEYSINSLOT {number}")],
        ..Finding::default()
    })
}

/// A pattern for the hash tag of the group's largest key.
fn tagged_alike(group: &Group) -> Option<Vec<u8>> {
    let mut pattern = b"*{".to_vec();
    escape(hash_tag(group.worst.as_ref()?.name()?)?, &mut pattern);
    pattern.extend(b"}*");
    Some(pattern)
}
