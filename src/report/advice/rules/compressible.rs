//! `compressible-values`: long strings that the dump's own LZF shrank to two thirds or less.

use crate::model::shape::Item;
use crate::report::advice::Finding;
use crate::report::advice::finding::Growth;
use crate::report::advice::keyspace::Keyspace;
use crate::report::advice::notes::{Lot, Notes};
use crate::report::human;
use crate::scan::Key;

pub fn note(key: &Key<'_>, notes: &mut Notes) {
    let compressed = key.shape.container.compressed;
    if let Some(len) = compressed.filter(|len| *len <= key.shape.count / 3 * 2) {
        let after = key.dump.model.size_of_string(key.key_shape(), Item::Text(len));
        notes[Lot::Compressible].add_shrinking(key, after);
    }
}

pub fn findings(keyspace: &Keyspace<'_>) -> Vec<Finding> {
    let lots = keyspace.lots(Lot::Compressible).filter(|(_, group)| keyspace.matters(group.saving));
    lots.map(|(family, group)| Finding {
        rule: "compressible-values",
        evidence: format!(
            "{} that would take {} if compressed as in the dump. The server holds them uncompressed.",
            group.counted("long string"),
            human::size(group.bytes - group.saving)
        ),
        remedy: format!(
            "Compress values of {} or more in the client, where that takes off a third. The saving \
             is for LZF; zstd or gzip usually do better.",
            human::size(keyspace.thresholds.compress_from)
        ),
        catch: "It takes CPU time in the clients, and APPEND, GETRANGE, the bit commands and \
                scripts can no longer work on the value.",
        ..keyspace.changing(family, group, group.saving, Growth::default())
    })
    .collect()
}
