//! The figures of a deployment at one time: what every report that does not list keys is made from.
//!
//! [`Profiling`] makes one in a pass over dumps. It is the same whether it was just made, read
//! from a file or merged from shards, so reports on a saved profile agree with those on its dumps.
//! The field names are those of the file, which docs/profiles.md describes.

mod busiest;
mod distribution;
mod file;
mod fold;
mod leaders;
mod name;
mod shard;
mod timeline;
mod usage;
mod validate;

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::{Add, AddAssign};

use serde::{Deserialize, Serialize};

pub use self::distribution::Distribution;
pub use self::file::{ProfileError, starts_like_profile};
pub use self::fold::Profiling;
pub use self::leaders::KeyRecord;
pub use self::name::Name;
pub use self::shard::{Second, Shard};
pub use self::timeline::Timeline;
pub use self::usage::{Patterns, Usage, collection_len};
use crate::model::Parts;
use crate::rdb::Type;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Profile {
    pub basis: Basis,
    /// Whether it has only the keys before some damage.
    pub partial: bool,
    pub shards: Vec<Shard>,
    /// They add up to the keys' `size_in_bytes`.
    pub parts: Parts,
    /// The lengths of all names.
    pub name_bytes: u64,
    /// In the order of database, type and encoding.
    pub groups: Vec<Group>,
    pub key_lengths: Distribution,
    pub sizes: Distribution,
    /// Of collections only.
    pub elements: Distribution,
    pub expiry: Expiry,
    /// Empty unless the writer had an LRU policy.
    pub idle: Timeline,
    /// Keys by their LFU counter. Empty unless the writer had an LFU policy.
    pub lfu: BTreeMap<u8, Tally>,
    pub patterns: Patterns,
    /// Biggest first.
    pub largest: Vec<KeyRecord>,
    /// By falling LFU counter, or by rising idle time.
    pub hottest: Vec<KeyRecord>,
}

/// The flags that a profile was made with, in a fixed spelling. Empty where there were none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Basis {
    pub selection: String,
    pub model: String,
}

/// Some keys, and the sum of their sizes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub keys: u64,
    pub size_in_bytes: u64,
}

impl Add for Tally {
    type Output = Self;

    /// Saturates, so that a forged profile fails its checks in place of overflowing.
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            keys: self.keys.saturating_add(other.keys),
            size_in_bytes: self.size_in_bytes.saturating_add(other.size_in_bytes),
        }
    }
}

impl AddAssign for Tally {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), Add::add)
    }
}

/// Adds up the tallies that have the same label.
pub fn tally_by<K: Ord>(tallies: impl IntoIterator<Item = (K, Tally)>) -> BTreeMap<K, Tally> {
    let mut sums = BTreeMap::<K, Tally>::new();
    tallies.into_iter().for_each(|(label, tally)| *sums.entry(label).or_default() += tally);
    sums
}

/// The keys of one database, type and encoding.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Group {
    pub database: u32,
    #[serde(rename = "type")]
    pub key_type: Type,
    pub encoding: Name,
    #[serde(flatten)]
    pub tally: Tally,
}

/// Every key is in one of these.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Expiry {
    pub none: Tally,
    /// Past their time when the dump was saved, but still held.
    pub expired: Tally,
    /// With an expiry, in a dump that does not say when it was saved.
    pub unknown: Tally,
    pub time_left: Timeline,
}

impl Expiry {
    /// Labelled bands, from expired to no TTL, that add up to all keys.
    pub fn bands(&self) -> Vec<(&'static str, Tally)> {
        let unknown = (self.unknown.keys > 0).then_some(("unknown", self.unknown));
        let bands = [("expired", self.expired)].into_iter().chain(self.time_left.bands());
        bands.chain(unknown).chain([("no TTL", self.none)]).collect()
    }

    fn merge(&mut self, other: Self) {
        self.none += other.none;
        self.expired += other.expired;
        self.unknown += other.unknown;
        self.time_left.merge(other.time_left);
    }
}

impl Profile {
    /// All keys, without the keyspace tables.
    pub fn tally(&self) -> Tally {
        self.shards.iter().map(|shard| shard.tally).sum()
    }

    pub fn tables_bytes(&self) -> u64 {
        self.shards.iter().map(|shard| shard.tables_bytes).sum()
    }

    /// What is comparable with the servers' memory.
    pub fn total_bytes(&self) -> u64 {
        self.shards.iter().map(Shard::total_bytes).sum()
    }

    pub fn file_size(&self) -> u64 {
        self.shards.iter().map(|shard| shard.file_size).sum()
    }

    /// When the last shard was saved, in Unix milliseconds.
    pub fn saved_at(&self) -> Option<i64> {
        self.shards.iter().filter_map(|shard| shard.saved_at).max()
    }

    /// The sum over the shards, if each has a limit.
    pub fn maxmemory(&self) -> Option<u64> {
        self.shards.iter().try_fold(0u64, |sum, shard| Some(sum.saturating_add(shard.maxmemory?)))
    }

    /// The largest shard's `total_bytes` over the mean: 1 when they are even.
    pub fn skew(&self) -> Option<f64> {
        let largest = self.shards.iter().map(Shard::total_bytes).max()? as f64;
        (self.shards.len() > 1 && largest > 0.0)
            .then(|| largest * self.shards.len() as f64 / self.total_bytes() as f64)
    }

    /// The second in which most keys expire on any one server.
    pub fn busiest_second(&self) -> Option<Second> {
        let seconds = self.shards.iter().filter_map(|shard| shard.busiest_second);
        seconds.max_by_key(|second| (second.keys, std::cmp::Reverse(second.at)))
    }

    pub fn by_database(&self) -> BTreeMap<u32, Tally> {
        tally_by(self.groups.iter().map(|group| (group.database, group.tally)))
    }

    pub fn by_type(&self) -> BTreeMap<Type, Tally> {
        tally_by(self.groups.iter().map(|group| (group.key_type, group.tally)))
    }

    pub fn by_encoding(&self) -> BTreeMap<(Type, &Name), Tally> {
        tally_by(self.groups.iter().map(|group| ((group.key_type, &group.encoding), group.tally)))
    }

    /// The keys whose sizes are estimates.
    pub fn estimated(&self) -> Tally {
        self.by_type().remove(&Type::Module).unwrap_or_default()
    }

    /// Adds other shards. Whether they are copies of these is for [`Shard::identity`] to tell.
    pub fn merge(&mut self, mut other: Self) -> Result<(), ProfileError> {
        if self.basis.selection != other.basis.selection {
            return Err(ProfileError::Unlike("select keys differently"));
        }
        if !self.patterns.is_grouped_by(&other.patterns.grouping) {
            return Err(ProfileError::Unlike("group names differently"));
        }
        if self.basis.model != other.basis.model {
            self.basis.model = "flags that differ by shard".into();
        }
        self.partial |= other.partial;
        let moved = other.largest.iter_mut().chain(&mut other.hottest);
        moved.for_each(|key| key.shard += self.shards.len());
        self.shards.append(&mut other.shards);
        let groups = self.groups.drain(..).chain(other.groups.drain(..));
        self.groups = Group::list(
            groups.map(|group| ((group.database, group.key_type, group.encoding), group.tally)),
        );
        self.lfu = tally_by(self.lfu.iter().chain(&other.lfu).map(|(at, tally)| (*at, *tally)));
        self.add_figures(other);
        validate::size(self)
    }

    /// The part of merging that threads and shards have in common.
    fn add_figures(&mut self, other: Self) {
        self.parts += other.parts;
        self.name_bytes += other.name_bytes;
        self.key_lengths.merge(&other.key_lengths);
        self.sizes.merge(&other.sizes);
        self.elements.merge(&other.elements);
        self.expiry.merge(other.expiry);
        self.idle.merge(other.idle);
        self.patterns.families.merge(other.patterns.families);
        leaders::LARGEST.merge(&mut self.largest, other.largest);
        leaders::HOTTEST.merge(&mut self.hottest, other.hottest);
    }
}

impl Group {
    fn list(tallies: impl Iterator<Item = ((u32, Type, Name), Tally)>) -> Vec<Self> {
        let group =
            |((database, key_type, encoding), tally)| Self { database, key_type, encoding, tally };
        tally_by(tallies).into_iter().map(group).collect()
    }
}
