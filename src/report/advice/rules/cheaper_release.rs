//! `cheaper-release`: the same keys take much less in the newest Redis or Valkey.

use crate::model::ReleaseName;
use crate::rdb::Product;
use crate::report::advice::finding::{Change, Scope};
use crate::report::advice::keyspace::Keyspace;
use crate::report::advice::{FIRST_RELEASE, Finding};
use crate::report::human;
use crate::scan::{Dump, Key};

const PRODUCTS: [Product; 2] = [Product::Redis, Product::Valkey];

pub fn releases() -> [ReleaseName; 2] {
    PRODUCTS.map(ReleaseName::newest)
}

/// The sum over the keys under each of the [`releases`].
#[derive(Default)]
pub struct Sizes([u64; 2]);

impl Sizes {
    #[inline(always)]
    pub fn add(&mut self, key: &Key<'_>) {
        for (sum, model) in self.0.iter_mut().zip(&key.dump.alternatives[FIRST_RELEASE..]) {
            *sum += model.cost(key.key_shape(), key.shape).size_in_bytes;
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(ours, theirs)| *ours += theirs);
    }
}

pub fn findings(keyspace: &Keyspace<'_>) -> Vec<Finding> {
    let (overall, now) = (keyspace.overall, keyspace.total_bytes);
    // A release that cannot load the dump may lack its types, so its figure would promise too much.
    let loadable = (0..PRODUCTS.len()).filter(|&at| {
        let loads = |dump: &Dump| dump.alternatives[FIRST_RELEASE + at].caveats.is_empty();
        keyspace.dumps.iter().all(loads) && !keyspace.model.name.is_in_line(releases()[at])
    });
    let mut totals = Vec::from_iter(loadable.map(|at| {
        let tables =
            |dump: &Dump| overall.census.tables(dump, &dump.alternatives[FIRST_RELEASE + at]);
        (overall.releases.0[at] + keyspace.dumps.iter().map(tables).sum::<u64>(), releases()[at])
    }));
    totals.sort_by_key(|(bytes, _)| *bytes);
    let Some(&(least, release)) = totals.first() else { return Vec::new() };
    let bytes = now.saturating_sub(least);
    if bytes < keyspace.thresholds.min_release_saving.max(now / 10).max(1) {
        return Vec::new();
    }
    let others = totals.iter().map(|(bytes, name)| format!("{} on {name}", human::size(*bytes)));
    vec![Finding {
        rule: "cheaper-release",
        subject: b"*".into(),
        keys: keyspace.keys(),
        size_in_bytes: now,
        evidence: format!(
            "The same keys that take {} on {} take {}.",
            human::size(now),
            keyspace.model.name,
            Vec::from_iter(others).join(" and ")
        ),
        remedy: format!("Move to {release}, which can load this dump."),
        catch: "Check the licence, modules and clients first. The old release cannot load the dumps \
                of the new one.",
        change: Change { bytes, scope: Scope::Everything, ..Change::default() },
        ..Finding::default()
    }]
}
