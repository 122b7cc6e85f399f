//! `hot-big-key`: a big key in constant use. Only an LFU policy saves the counters.

use crate::report::advice::keyspace::Keyspace;
use crate::report::advice::notes::{Lot, Notes};
use crate::report::advice::{Finding, Severity, Thresholds, command};
use crate::scan::Key;

/// For a key that is known to be big.
pub fn note(key: &Key<'_>, notes: &mut Notes, thresholds: &Thresholds) {
    let counter = key.head.lfu_counter.map(u64::from);
    if let Some(counter) = counter.filter(|counter| *counter >= thresholds.hot_from) {
        notes[Lot::Hot].add(key, counter);
    }
}

pub fn findings(keyspace: &Keyspace<'_>) -> Vec<Finding> {
    let lots = keyspace.lots(Lot::Hot);
    lots.map(|(family, group)| Finding {
        rule: "hot-big-key",
        severity: Severity::Warning,
        evidence: format!(
            "{} in heavy use, with an LFU counter of up to {} out of 255.",
            group.counted("big key"),
            group.figure()
        ),
        remedy: "Deal with these before other big keys: split them, read only the part that is \
                 needed, or cache them in the client (CLIENT TRACKING)."
            .into(),
        catch: "The counter does not tell a read of one element from a read of all.",
        commands: command::on_example(group, "OBJECT FREQ", ""),
        ..keyspace.about(family, group)
    })
    .collect()
}
