//! `untrimmed-stream` and `pending-entries`: streams that only grow.

use crate::rdb::{self, StreamPart, Visitor};
use crate::report::advice::keyspace::Keyspace;
use crate::report::advice::notes::{Lot, Notes};
use crate::report::advice::{Finding, Severity, Thresholds, command};
use crate::report::human;
use crate::scan::Key;

pub fn note(key: &Key<'_>, notes: &mut Notes, thresholds: &Thresholds) -> rdb::Result<()> {
    let pending = key.shape.stream.groups.iter().map(|group| group.pending.keys).max();
    if let Some(pending) = pending.filter(|pending| *pending > thresholds.pending_entries) {
        notes[Lot::Pending].add(key, pending);
    }
    if key.shape.count > thresholds.stream_entries {
        let mut added = EntriesAdded(None);
        key.visit(&mut added)?;
        if added.0 == Some(key.shape.count) {
            notes[Lot::Untrimmed].add(key, key.shape.count);
        }
    }
    Ok(())
}

/// How many entries a stream has ever had, which dumps tell from Redis 7.0.
struct EntriesAdded(Option<u64>);

impl Visitor for EntriesAdded {
    fn stream(&mut self, part: StreamPart<'_>) -> rdb::Result<()> {
        if let StreamPart::State(state) = part {
            self.0 = state.history.map(|(_, added)| added);
        }
        Ok(())
    }
}

pub fn findings(keyspace: &Keyspace<'_>) -> Vec<Finding> {
    let untrimmed = keyspace.lots(Lot::Untrimmed).map(|(family, group)| Finding {
        rule: "untrimmed-stream",
        severity: Severity::Warning,
        evidence: format!(
            "{} with every entry ever added, up to {}. XACK removes none.",
            group.counted("stream"),
            human::count(group.figure())
        ),
        remedy: "Add MAXLEN ~ or MINID ~ to each XADD, and run XTRIM once.".into(),
        catch: "Trimming also drops entries that a group has not read yet.",
        commands: command::on_example(group, "XINFO STREAM", ""),
        ..keyspace.about(family, group)
    });
    let pending = keyspace.lots(Lot::Pending).map(|(family, group)| Finding {
        rule: "pending-entries",
        severity: Severity::Warning,
        evidence: format!(
            "{} with a group that has up to {} entries delivered and not acknowledged.",
            group.counted("stream"),
            human::count(group.figure())
        ),
        remedy:
            "Have consumers XACK what they finish, and take over the entries of dead ones with \
                 XAUTOCLAIM. Read with NOACK if a lost entry does no harm."
                .into(),
        catch: "An entry that is claimed may be processed twice.",
        commands: command::on_example(group, "XINFO GROUPS", ""),
        ..keyspace.about(family, group)
    });
    untrimmed.chain(pending).collect()
}
