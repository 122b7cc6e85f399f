//! Makes a profile in one pass.

use std::collections::BTreeMap;
use std::io;
use std::sync::Mutex;

use super::busiest::Seconds;
use super::leaders::{HOTTEST, LARGEST};
use super::usage::collection_len;
use super::{Basis, Group, Name, Patterns, Profile, Shard, Tally};
use crate::model::{Assumptions, Encoding};
use crate::rdb::Type;
use crate::report::census::Census;
use crate::report::families::Grouping;
use crate::scan::{Dump, Fold, FoldError, Key, Wants, lock};

type ByEncoding = [Option<(Encoding, Tally)>; Encoding::BUILT_IN];

/// What the threads of one scan share.
pub struct Profiling {
    grouping: Grouping,
    basis: Basis,
    /// The writer, if the scan's model is another server.
    before: Option<Assumptions>,
    maxmemory: Option<u64>,
    seconds: Mutex<Seconds>,
}

impl Profiling {
    /// `assumptions` are the scan's.
    pub fn new(grouping: Grouping, basis: Basis, assumptions: &Assumptions) -> Self {
        let Assumptions { release, allocator, settings } = assumptions;
        let writer = Assumptions { allocator: *allocator, ..Assumptions::default() };
        Self {
            grouping,
            basis,
            before: (release.is_some() || settings.is_some()).then_some(writer),
            maxmemory: settings.as_ref().and_then(|it| it.maxmemory).filter(|limit| *limit > 0),
            seconds: Mutex::default(),
        }
    }

    /// Adds its own needs to those of other folds, whose alternatives keep their places.
    pub fn wants(&self, mut others: Wants) -> Wants {
        others.alternatives.extend(self.before.clone());
        Wants { name_sample: true, ..others }
    }

    pub fn profiler(&self) -> Profiler<'_> {
        Profiler {
            shared: self,
            profile: Profile { patterns: Patterns::new(&self.grouping), ..Profile::default() },
            census: Census::default(),
            database: 0,
            current: Box::new([[None; Encoding::BUILT_IN]; Type::ALL.len()]),
            groups: BTreeMap::new(),
            lfu: Box::new([Tally::default(); 256]),
            before: BTreeMap::new(),
            expiries: (0, Vec::new()),
        }
    }
}

pub struct Profiler<'a> {
    shared: &'a Profiling,
    /// The figures that need no faster form during the scan.
    profile: Profile,
    census: Census,
    /// The groups of this database are held apart from the others, for speed.
    database: u32,
    current: Box<[ByEncoding; Type::ALL.len()]>,
    groups: BTreeMap<(u32, Type, Encoding), Tally>,
    lfu: Box<[Tally; 256]>,
    /// By dump and type.
    before: BTreeMap<usize, [Tally; Type::ALL.len()]>,
    /// The dump of this batch, and the seconds in which its keys expire.
    expiries: (usize, Vec<u64>),
}

impl Fold for Profiler<'_> {
    #[inline(always)]
    fn add(&mut self, key: &Key<'_>) -> Result<(), FoldError> {
        let one = Tally { keys: 1, size_in_bytes: key.cost.size_in_bytes };
        self.add_to_group(key, one);
        self.add_expiry(key, one);
        let profile = &mut self.profile;
        profile.parts += key.cost.parts;
        profile.name_bytes += key.name.len() as u64;
        profile.key_lengths.add(key.name.len() as u64, 1);
        profile.sizes.add(one.size_in_bytes, 1);
        if let Some(elements) = collection_len(key) {
            profile.elements.add(elements, 1);
        }
        profile.patterns.families.entry(key.name).add(key);
        LARGEST.offer(&mut profile.largest, key);
        if key.head.lfu_counter.is_some() || key.head.idle_seconds().is_some() {
            self.add_heat(key, one);
        }
        if self.shared.before.is_some() {
            self.add_before(key);
        }
        self.census.add(key)
    }

    fn end_batch(&mut self) -> io::Result<()> {
        let (dump, seconds) = &mut self.expiries;
        if !seconds.is_empty() {
            lock(&self.shared.seconds).add(*dump, seconds);
            seconds.clear();
        }
        Ok(())
    }

    fn merge(&mut self, mut other: Self) {
        other.put_away();
        for (group, tally) in other.groups {
            *self.groups.entry(group).or_default() += tally;
        }
        add_each(&mut *self.lfu, &*other.lfu);
        for (dump, types) in other.before {
            add_each(self.before.entry(dump).or_default(), &types);
        }
        self.census.merge(other.census);
        self.profile.add_figures(other.profile);
    }
}

fn add_each(sums: &mut [Tally], others: &[Tally]) {
    sums.iter_mut().zip(others).for_each(|(sum, other)| *sum += *other);
}

impl Profiler<'_> {
    #[inline(always)]
    fn add_to_group(&mut self, key: &Key<'_>, one: Tally) {
        if self.database != key.head.db {
            self.put_away();
            self.database = key.head.db;
        }
        let (key_type, encoding) = (key.key_type(), key.cost.encoding);
        match self.current[key_type as usize].get_mut(encoding.code() as usize) {
            Some(group) => group.get_or_insert((encoding, Tally::default())).1 += one,
            None => *self.groups.entry((self.database, key_type, encoding)).or_default() += one,
        }
    }

    #[cold]
    fn put_away(&mut self) {
        for (key_type, groups) in Type::ALL.into_iter().zip(&mut *self.current) {
            for (encoding, tally) in groups.iter_mut().filter_map(Option::take) {
                *self.groups.entry((self.database, key_type, encoding)).or_default() += tally;
            }
        }
    }

    #[inline(always)]
    fn add_expiry(&mut self, key: &Key<'_>, one: Tally) {
        let expiry = &mut self.profile.expiry;
        let Some(time) = key.head.expiry() else { return expiry.none += one };
        match key.time_left() {
            Some(..0) => return expiry.expired += one,
            Some(left) => expiry.time_left.add(left as u64 / 1000, one),
            None => expiry.unknown += one,
        }
        self.expiries.0 = key.dump.index;
        self.expiries.1.push(time.max(0) as u64 / 1000);
    }

    fn add_heat(&mut self, key: &Key<'_>, one: Tally) {
        if let Some(counter) = key.head.lfu_counter {
            self.lfu[usize::from(counter)] += one;
        }
        if let Some(seconds) = key.head.idle_seconds() {
            self.profile.idle.add(seconds, one);
        }
        HOTTEST.offer(&mut self.profile.hottest, key);
    }

    #[inline(never)]
    fn add_before(&mut self, key: &Key<'_>) {
        if let Some(writer) = key.dump.alternatives.last() {
            let size_in_bytes = writer.cost(key.key_shape(), key.shape).size_in_bytes;
            let types = self.before.entry(key.dump.index).or_default();
            types[key.key_type() as usize] += Tally { keys: 1, size_in_bytes };
        }
    }

    pub fn finish(mut self, dumps: &[Dump]) -> Profile {
        self.put_away();
        let shared = self.shared;
        let busiest = lock(&shared.seconds).of_dumps(dumps.len()).to_vec();
        let shard = |(dump, busiest_second): (&Dump, _)| {
            let before = self.before.get(&dump.index).copied().unwrap_or_default();
            let mut shard = Shard::new(dump, &self.census, shared.before.as_ref().map(|_| before));
            (shard.busiest_second, shard.maxmemory) = (busiest_second, shared.maxmemory);
            shard
        };
        let named = |((database, key_type, encoding), tally): ((_, _, Encoding), _)| {
            ((database, key_type, Name(encoding.to_string().into())), tally)
        };
        Profile {
            basis: shared.basis.clone(),
            shards: dumps.iter().zip(busiest).map(shard).collect(),
            groups: Group::list(self.groups.into_iter().map(named)),
            lfu: (0..=u8::MAX).zip(*self.lfu).filter(|(_, tally)| tally.keys > 0).collect(),
            ..self.profile
        }
    }
}
