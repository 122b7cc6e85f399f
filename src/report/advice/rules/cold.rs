//! `cold-keys`: keys that nobody has used for long. Only an LRU policy saves idle times.

use crate::report::advice::keyspace::Keyspace;
use crate::report::advice::notes::{Lot, Notes};
use crate::report::advice::{Finding, Thresholds, command};
use crate::report::human;
use crate::scan::Key;

#[inline(always)]
pub fn note(key: &Key<'_>, notes: &mut Notes, thresholds: &Thresholds) {
    if let Some(idle) = key.head.idle_seconds().filter(|idle| *idle > thresholds.cold_after) {
        notes[Lot::Cold].add(key, idle);
    }
}

pub fn findings(keyspace: &Keyspace<'_>) -> Vec<Finding> {
    let lots = keyspace.lots(Lot::Cold).filter(|(_, group)| keyspace.matters(group.bytes));
    lots.map(|(family, group)| Finding {
        rule: "cold-keys",
        evidence: format!(
            "{} neither read nor written for over {}, and for up to {}.",
            group.counted("key"),
            human::duration(keyspace.thresholds.cold_after),
            human::duration(group.figure())
        ),
        remedy: "Give them a TTL that each use renews, or move them to a store on disk.".into(),
        catch: "If the dump is a replica's, it knows nothing of the reads on the primary.",
        commands: command::on_example(group, "OBJECT IDLETIME", ""),
        ..keyspace.about(family, group)
    })
    .collect()
}
