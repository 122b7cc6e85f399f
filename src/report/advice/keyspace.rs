//! What the rules get to read, once all keys are in.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::finding::{Change, Finding, Growth, Scope};
use super::notes::{Group, Lot, Notes};
use super::{Overall, Thresholds};
use crate::model::{Model, TableCounts};
use crate::report::budget::limit::share;
use crate::report::families::Family;
use crate::scan::Dump;
use crate::scan::glob::Glob;

/// Less than this is never worth a finding, however small the keyspace.
const LEAST_BYTES: u64 = 16 << 10;
/// Sampled keys are traced back to this many families, those with the most keys.
const MOST_TRACED: usize = 256;

pub struct Keyspace<'a> {
    pub families: &'a [Family<Notes>],
    pub overall: &'a Overall,
    pub dumps: &'a [Dump],
    pub thresholds: &'a Thresholds,
    /// Prices the keys that a remedy would make.
    pub model: Model,
    pub total_bytes: u64,
    tables: u64,
    /// The most specific first.
    globs: Vec<(Glob, usize)>,
}

impl<'a> Keyspace<'a> {
    /// A scan has one dump at least.
    pub fn new(
        families: &'a [Family<Notes>],
        overall: &'a Overall,
        dumps: &'a [Dump],
        thresholds: &'a Thresholds,
    ) -> Self {
        let mut traced = Vec::from_iter(0..families.len());
        traced.sort_by_key(|&index| Reverse(families[index].totals[Lot::All].keys));
        traced.truncate(MOST_TRACED);
        traced.sort_by_key(|&index| Reverse(families[index].pattern.len()));
        let glob = |index: usize| (Glob::new(&families[index].pattern), index);
        Self {
            families,
            overall,
            dumps,
            thresholds,
            model: dumps[0].model.reloading(),
            total_bytes: dumps.iter().map(|dump| overall.census.total_bytes(dump)).sum(),
            tables: dumps.iter().map(|dump| overall.census.tables(dump, &dump.model)).sum(),
            globs: traced.into_iter().map(glob).collect(),
        }
    }

    /// Each family that has keys in `lot`, by its index.
    pub fn lots(&self, lot: Lot) -> impl Iterator<Item = (usize, &'a Group)> + use<'a> {
        let groups = self.families.iter().map(move |family| &family.totals[lot]);
        groups.enumerate().filter(|(_, group)| group.keys > 0)
    }

    pub fn notes(&self, family: usize) -> &'a Notes {
        &self.families[family].totals
    }

    pub fn pattern(&self, family: usize) -> &'a [u8] {
        &self.families[family].pattern
    }

    pub fn family_of(&self, name: &[u8]) -> Option<usize> {
        self.globs.iter().find(|(glob, _)| glob.matches(name)).map(|(_, index)| *index)
    }

    /// Whether so many bytes are worth somebody's attention.
    pub fn matters(&self, bytes: u64) -> bool {
        let Thresholds { min_saving, min_saving_share, .. } = *self.thresholds;
        let is_large_share = share(bytes, self.total_bytes) >= Some(min_saving_share);
        bytes > 0 && (bytes >= min_saving || bytes >= LEAST_BYTES && is_large_share)
    }

    /// Whether a change to keys of `bytes` pays for itself.
    pub fn pays(&self, saving: u64, bytes: u64) -> bool {
        self.matters(saving) && saving >= bytes / 10
    }

    /// The start of a finding on a group: about its key if it has only one, else about its family.
    pub fn about(&self, family: usize, group: &Group) -> Finding {
        let lone = group.worst.as_ref().filter(|_| group.keys == 1).and_then(|key| key.name());
        Finding {
            subject: lone.unwrap_or(self.pattern(family)).to_vec(),
            keys: group.keys,
            size_in_bytes: group.bytes,
            ..Finding::default()
        }
    }

    /// The same, for a remedy that saves `bytes` on the group's keys.
    pub fn changing(&self, family: usize, group: &Group, bytes: u64, growth: Growth) -> Finding {
        let change = Change { bytes, growth, scope: Scope::Lot(vec![family]) };
        Finding { change, ..self.about(family, group) }
    }

    /// The start of a finding on a whole dump.
    pub fn about_dump(&self, dump: &Dump) -> Finding {
        Finding {
            subject: dump.name.clone().into(),
            keys: self.keys_in(dump),
            size_in_bytes: self.overall.census.total_bytes(dump),
            ..Finding::default()
        }
    }

    pub fn keys_in(&self, dump: &Dump) -> u64 {
        self.overall.census.shard(dump).map_or(0, |shard| shard.keys)
    }

    pub fn keys(&self) -> u64 {
        self.dumps.iter().map(|dump| self.keys_in(dump)).sum()
    }

    /// What the changes save together, with the keyspace tables resized for them all.
    pub fn saving(&self, changes: &[&Change]) -> u64 {
        let bytes: u64 = changes.iter().map(|change| change.bytes).sum();
        let growths = changes.iter().map(|change| change.growth);
        let growths = Vec::from_iter(growths.filter(|growth| growth.keys != 0));
        if growths.is_empty() {
            return bytes;
        }
        (bytes + self.tables).saturating_sub(self.tables_after(&growths))
    }

    /// Spreads each growth over the tables of its databases, in proportion to their keys.
    fn tables_after(&self, growths: &[Growth]) -> u64 {
        let census = &self.overall.census;
        let mut databases = BTreeMap::<u32, (TableCounts, [f64; 2])>::new();
        for (db, counts) in census.table_counts() {
            let sum = &mut databases.entry(db).or_insert((TableCounts::default(), [1.0; 2])).0;
            *sum = *sum + counts;
        }
        for growth in growths {
            let ours = databases.iter_mut().filter(|(db, _)| growth.databases.contains(**db));
            let ours = Vec::from_iter(ours.map(|(_, entry)| entry));
            let sum = ours.iter().fold(TableCounts::default(), |sum, entry| sum + entry.0);
            for (_, factors) in ours {
                factors[0] += growth.keys as f64 / sum.keys.max(1) as f64;
                factors[1] += growth.expiring as f64 / sum.expiring.max(1) as f64;
            }
        }
        // The table of a slot has few keys, so what rounding leaves goes to the next.
        let mut carried = [0.0; 2];
        let mut scale = |db: u32, which: usize, count: u64| {
            let exact = count as f64 * databases[&db].1[which].max(0.0) + carried[which];
            let rounded = if count == 0 { 0.0 } else { exact.round().max(0.0) };
            carried[which] = exact - rounded;
            rounded as u64
        };
        let mut change = |db, counts: TableCounts| TableCounts {
            keys: scale(db, 0, counts.keys),
            expiring: scale(db, 1, counts.expiring),
            ..counts
        };
        self.dumps.iter().map(|dump| census.tables_if(dump, &mut change)).sum()
    }
}
