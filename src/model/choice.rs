//! Chooses the server to model, from what a dump says and what the user knows.

use std::fmt;

use super::allocator::Allocator;
use super::release::{FieldExpiry, Release, SlotIndex};
use super::settings::{Limits, Settings};
use super::shape::Needs;
use super::version::{ReleaseName, parse_version};
use crate::rdb::{KeyHead, Metadata, Product};

/// What a dump cannot tell. The default is its writer, built with the bundled jemalloc.
#[derive(Clone, Debug, Default)]
pub struct Assumptions {
    /// Models a fresh load by this release, with the loader's conversions.
    pub release: Option<ReleaseName>,
    /// The allocator that the server is built with.
    pub allocator: Allocator,
    /// Models a fresh load under these settings, with the loader's conversions.
    pub settings: Option<Settings>,
}

/// A release with its allocator and settings.
#[derive(Clone, Debug)]
pub struct Model {
    pub(super) release: &'static Release,
    /// The release that was asked for or, if that has no model of its own, the one that stands in.
    pub name: ReleaseName,
    pub allocator: Allocator,
    pub limits: Limits,
    /// Whether encodings are chosen anew, as a loader does, or kept as the dump shows them.
    pub reloads: bool,
    pub cluster: bool,
    pub(super) shares_integers: bool,
    /// One line each on why the figures may be less than exact.
    pub caveats: Vec<String>,
}

impl Model {
    pub fn new(
        assumptions: &Assumptions,
        metadata: &Metadata,
        first_key: Option<&KeyHead>,
    ) -> Self {
        let settings = assumptions.settings.clone().unwrap_or_default();
        // Only a server with an LRU or LFU policy saves these.
        let keeps_clocks =
            first_key.is_some_and(|key| key.idle_seconds().is_some() || key.lfu_counter.is_some());
        let evicts_by_clock =
            settings.evicts_by_clock.unwrap_or(keeps_clocks) && settings.maxmemory != Some(0);

        let (release, name, caveat) = match assumptions.release {
            Some(name) => by_name(name),
            None => by_dump(metadata),
        };
        let mut caveats = Vec::from_iter(caveat);
        if assumptions.release.is_none() && metadata.bits == Some(32) {
            caveats.push(format!(
                "written by a 32-bit server, which takes less; sized as 64-bit {name}"
            ));
        }
        if assumptions.release.is_some() && !release.can_load(metadata.format) {
            caveats.push(format!(
                "{name} cannot load this dump ({}); the sizes are for the same data copied by commands",
                metadata.format
            ));
        }
        Self {
            release,
            name,
            allocator: assumptions.allocator,
            limits: settings.limits,
            reloads: assumptions.release.is_some() || assumptions.settings.is_some(),
            cluster: settings.cluster.unwrap_or(metadata.cluster),
            shares_integers: release.shares_integers && !evicts_by_clock,
            caveats,
        }
    }

    /// What a [`Meter`](super::Meter) has to gather for this model.
    pub fn needs(&self) -> Needs {
        let limits = &self.limits;
        let compact =
            [limits.hash_entries, limits.zset_entries, limits.set_entries, limits.intset_entries];
        Needs {
            allocator: self.allocator,
            in_order_up_to: compact.into_iter().max().unwrap_or(0),
            unpack_over: self.reloads.then_some(*limits),
            relist_ziplists: self.reloads && self.release.listpacks,
            list_compress_depth: limits.list_compress_depth,
            field_expiries: self.release.field_expiry != FieldExpiry::Unsupported,
            distinct_pending_ids: self.release.stream.pending_references,
            largest: false,
            verify: false,
        }
    }

    /// Whether the keyspace has tables for each cluster slot.
    pub fn has_slot_tables(&self) -> bool {
        self.cluster && self.release.keyspace.per_slot
    }

    /// Whether the server keeps every key's slot and name in a radix tree.
    pub fn has_slot_tree(&self) -> bool {
        self.cluster && self.release.keyspace.slot_index == SlotIndex::RadixTree
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.name, self.allocator)?;
        if self.cluster {
            f.write_str(", cluster mode")?;
        }
        if self.reloads { f.write_str(", after a fresh load") } else { Ok(()) }
    }
}

type Choice = (&'static Release, ReleaseName, Option<String>);

fn by_name(name: ReleaseName) -> Choice {
    let release = Release::nearest(name);
    let line = release.since.line();
    if !name.is_in_line(line) {
        return (
            release,
            line,
            Some(format!("there is no model of {name}; sized as {line}, the nearest")),
        );
    }
    let unmeasured =
        || format!("the model of {line} follows its source, and was not measured on a server");
    (release, name, (!release.measured).then(unmeasured))
}

fn by_dump(metadata: &Metadata) -> Choice {
    let (product, text) = match (&metadata.valkey_version, &metadata.redis_version) {
        (Some(text), _) => (Product::Valkey, Some(text)),
        (None, text) => (metadata.format.product, text.as_ref()),
    };
    let version = text.and_then(|text| parse_version(str::from_utf8(text).ok()?));
    let why = match (metadata.fork, version) {
        (Some(fork), _) => format!("written by {fork}, which has no model"),
        (None, None) => "the dump does not name the release that wrote it".to_owned(),
        // Development builds are 255.255.255, and release candidates look like 7.3.240.
        (None, Some([(255..), ..] | [_, _, (200..)])) => {
            "written by a development build".to_owned()
        }
        (None, Some(version)) => return by_name(ReleaseName { product, version }),
    };
    let release = Release::writing(product, metadata.format);
    let line = release.since.line();
    (release, line, Some(format!("{why}; sized as {line}, the nearest by format")))
}
