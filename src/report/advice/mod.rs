//! What to change, and what it would save.
//!
//! An [`Advisor`] rides the scan and takes `notes` on each family of keys. Each of the `rules` then
//! reads the finished `keyspace`, and `total` ranks their findings and adds up the savings.

mod buckets;
mod command;
mod document;
mod finding;
mod hyperloglog;
mod keyspace;
mod notes;
mod rules;
mod sample;
mod thresholds;
mod total;

pub use finding::{Finding, Severity};
pub use thresholds::Thresholds;

use self::keyspace::Keyspace;
use self::notes::{Lot, Notes};
use self::rules::{
    big_key, cheaper_release, cold, compressible, doubtful_ttl, expiry_storm, hot_big_key,
    lost_encoding, placeholders, sibling_strings, skew, small_strings, sparse_bitmap, streams,
};
use self::sample::Sample;
use super::census::Census;
use super::families::{Families, Grouping};
use crate::model::{Assumptions, Shape};
use crate::rdb::{self, Type};
use crate::scan::{Dump, Fold, FoldError, Key, Scan, Wants};

/// The findings, the most pressing first.
#[derive(Clone, Debug)]
pub struct Advice {
    pub findings: Vec<Finding>,
    /// What the findings that are `in_total` save together.
    pub saving_bytes: u64,
    pub keys: u64,
    /// All keys and the keyspace tables, as they are.
    pub total_bytes: u64,
    /// The server that the figures are for.
    pub model: String,
}

/// The fold. Its scan must have [`Advisor::wants`].
pub struct Advisor {
    thresholds: Thresholds,
    families: Families<Notes>,
    overall: Overall,
    /// Room to decompress a value in, and to build its replacement.
    scratch: (Vec<u8>, Shape),
}

/// What is noted of all keys together.
struct Overall {
    census: Census,
    /// Keys chosen by their names.
    keys: Sample,
    /// Strings chosen by the id in their names.
    siblings: Sample,
    seconds: expiry_storm::Seconds,
    slots: skew::Slots,
    releases: cheaper_release::Sizes,
}

/// The places of our models among the scan's alternatives.
const RAISED_LIMITS: usize = 0;
const FIRST_RELEASE: usize = 1;

impl Advisor {
    /// Another fold in the same pass may add to these, with its alternatives last.
    pub fn wants(scan: &Scan) -> Wants {
        let raised = lost_encoding::raised(&scan.assumptions);
        let releases = cheaper_release::releases()
            .map(|release| Assumptions { release: Some(release), ..scan.assumptions.clone() });
        let alternatives = [raised].into_iter().chain(releases).collect();
        Wants { values: true, alternatives, ..Wants::default() }
    }

    pub fn new(scan: &Scan, grouping: &Grouping, thresholds: &Thresholds) -> Self {
        let overall = Overall {
            census: Census::default(),
            keys: Sample::default(),
            siblings: Sample::default(),
            seconds: expiry_storm::Seconds::default(),
            slots: skew::Slots::new(scan.dumps.len() > 1),
            releases: cheaper_release::Sizes::default(),
        };
        let (thresholds, families) = (thresholds.clone(), Families::new(grouping));
        Self { thresholds, families, overall, scratch: Default::default() }
    }

    pub fn finish(self, dumps: &[Dump]) -> Advice {
        let families = self.families.finish();
        let keyspace = Keyspace::new(&families, &self.overall, dumps, &self.thresholds);
        total::settle(rules::findings(&keyspace), &keyspace)
    }

    /// A key goes into one lot with a saving at most, so that the savings of lots add up.
    #[inline(always)]
    fn note(&mut self, key: &Key<'_>) -> rdb::Result<()> {
        let Self { thresholds, overall, scratch, .. } = self;
        let notes = self.families.entry(key.name);
        notes[Lot::All].count(key);
        if key.time_left().is_some_and(|left| left < 0) {
            notes[Lot::Expired].add(key, key.cost.size_in_bytes);
            return Ok(());
        }
        let is_hyperloglog = hyperloglog::is_one(key)?;
        let big = big_key::severity(key, thresholds).filter(|_| !is_hyperloglog);
        doubtful_ttl::note(key, notes, thresholds);
        cold::note(key, notes, thresholds);
        overall.seconds.add(key, big.is_some());
        if let Some(severity) = big {
            hot_big_key::note(key, notes, thresholds);
            notes.big.add(key, severity)?;
        }
        match key.key_type() {
            Type::String if is_hyperloglog => {}
            Type::String if key.shape.count >= thresholds.compress_from => {
                let is_sparse = sparse_bitmap::note(key, notes, scratch)?;
                if !is_sparse {
                    compressible::note(key, notes);
                }
            }
            Type::String => {
                let is_placeholder = placeholders::note(key, notes)?;
                if !is_placeholder {
                    small_strings::note(key, notes);
                    sibling_strings::note(key, &mut overall.siblings);
                }
            }
            Type::Hash | Type::Set | Type::Zset if big.is_none() => notes.near_misses.add(key),
            Type::Stream => streams::note(key, notes, thresholds)?,
            _ => {}
        }
        Ok(())
    }
}

impl Fold for Advisor {
    #[inline]
    fn add(&mut self, key: &Key<'_>) -> Result<(), FoldError> {
        self.overall.census.add(key)?;
        self.overall.keys.add(key.name, key);
        self.overall.slots.add(key);
        self.overall.releases.add(key);
        Ok(self.note(key)?)
    }

    fn merge(&mut self, other: Self) {
        self.families.merge(other.families);
        let (ours, theirs) = (&mut self.overall, other.overall);
        ours.census.merge(theirs.census);
        ours.keys.merge(theirs.keys);
        ours.siblings.merge(theirs.siblings);
        ours.seconds.merge(theirs.seconds);
        ours.slots.merge(theirs.slots);
        ours.releases.merge(theirs.releases);
    }
}
