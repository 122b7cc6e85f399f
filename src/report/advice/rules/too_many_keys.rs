//! `too-many-keys`: one server with more keys than it forks, loads and rehashes in good time.

use crate::report::advice::keyspace::Keyspace;
use crate::report::advice::{Finding, Severity};
use crate::report::human;

pub fn findings(keyspace: &Keyspace<'_>) -> Vec<Finding> {
    let most = keyspace.thresholds.shard_keys;
    let crowded = keyspace.dumps.iter().filter(|dump| keyspace.keys_in(dump) > most);
    crowded
        .map(|dump| Finding {
            rule: "too-many-keys",
            severity: Severity::Warning,
            evidence: format!(
                "{} keys on one server, over {}. Restarts, full syncs and SCAN take long, and the \
                 keyspace table doubles in one allocation.",
                human::count(keyspace.keys_in(dump)),
                human::count(most)
            ),
            remedy: format!(
                "Gather small keys into hashes, or spread them over {} shards or more.",
                human::count(keyspace.keys_in(dump).div_ceil(most.max(1)))
            ),
            catch: "Across shards, a command or script can only use keys with one hash tag.",
            ..keyspace.about_dump(dump)
        })
        .collect()
}
