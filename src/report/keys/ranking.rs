//! Gathers the runs of all workers within a memory budget, and gives them out as rows.

use std::cmp::Reverse;
use std::sync::Mutex;
use std::{io, iter, mem};

use super::columns::{self, KeyColumn};
use super::record;
use super::runs::{Merge, Place, Run, Segment};
use crate::model::shape::Longest;
use crate::report::{Cell, Column, Rows};
use crate::scan::{Dump, Fold, FoldError, Key, Wants, lock};

/// Each spilled run holds a file open, and some systems allow only 256.
const MOST_FILES: usize = 200;
/// The records in one page of output.
const PAGE: usize = 128 << 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum SortBy {
    /// Biggest first
    #[default]
    #[value(alias = "size_in_bytes")]
    Size,
    /// Most elements first
    #[value(alias = "num_elements")]
    Elements,
    /// Longest element first
    #[value(alias = "largest-element", alias = "len_largest_element")]
    Largest,
    /// Longest idle first
    #[value(alias = "idle-time", alias = "idle_seconds")]
    Idle,
    /// Highest LFU counter first
    #[value(alias = "lfu-counter", alias = "lfu_counter", alias = "freq")]
    Lfu,
    /// Soonest to expire first
    #[value(alias = "ttl")]
    Expiry,
    /// In the order of the dump
    None,
}

/// What the workers of one ranking share.
pub struct Ranking {
    sort: SortBy,
    limit: u64,
    columns: Vec<KeyColumn>,
    /// The bytes of records to hold before they are spilled.
    budget: usize,
    store: Mutex<Store>,
}

#[derive(Default)]
struct Store {
    held: Vec<Run>,
    held_bytes: usize,
    held_records: u64,
    spilled: Vec<Run>,
    /// Once `limit` records are known to come before it, the place that a key has to beat.
    floor: Option<Place>,
    keys: u64,
}

impl Ranking {
    /// With the mapped window and the pages of output, this keeps the process under 512 MiB.
    pub const BUDGET: usize = 384 << 20;

    pub fn new(sort: SortBy, top: Option<u64>, columns: Vec<KeyColumn>, budget: usize) -> Self {
        Self { sort, limit: top.unwrap_or(u64::MAX), columns, budget, store: Mutex::default() }
    }

    pub fn wants(&self) -> Wants {
        Wants {
            largest: self.sort == SortBy::Largest
                || self.columns.contains(&KeyColumn::LenLargestElement),
            ..Wants::default()
        }
    }

    /// The fold for one worker.
    pub fn ranker(&self) -> Ranker<'_> {
        Ranker {
            ranking: self,
            with_largest: self.wants().largest,
            batch: 0,
            least_rank: 0,
            keys: 0,
            records: Vec::new(),
            index: Vec::new(),
            longest: Longest::default(),
        }
    }

    /// Call it once the scan has ended.
    pub fn finish(&self, dumps: &[Dump]) -> Ranked {
        let mut store = mem::take(&mut *lock(&self.store));
        store.held.append(&mut store.spilled);
        Ranked {
            keys: store.keys,
            limit: self.limit,
            runs: store.held,
            header: self.columns.iter().map(|column| column.header()).collect(),
            columns: self.columns.clone(),
            dumps: dumps.to_vec(),
        }
    }

    /// The lock is held while runs are merged, so that no worker piles up more meanwhile.
    fn deposit(&self, run: Vec<u8>, records: u64, keys: u64) -> io::Result<()> {
        let store = &mut *lock(&self.store);
        store.keys += keys;
        if records == 0 {
            return Ok(());
        }
        store.held_bytes += run.capacity() + size_of::<Run>();
        store.held_records += records;
        store.held.push(Run::Memory(run));
        let spill = store.held_bytes > self.budget;
        let trim = store.held_records / 2 >= self.limit && store.held_bytes < self.budget / 4;
        if !spill && !trim {
            return Ok(());
        }
        let (merged, floor) = Run::merged(&mem::take(&mut store.held), self.limit, spill)?;
        store.floor = store.floor.max(floor);
        (store.held_bytes, store.held_records) = match &merged {
            Run::Memory(bytes) => (bytes.capacity(), self.limit),
            Run::Spilled(_) => (0, 0),
        };
        if spill { &mut store.spilled } else { &mut store.held }.push(merged);
        if store.spilled.len() > MOST_FILES {
            store.spilled = vec![Run::merged(&store.spilled, self.limit, true)?.0];
        }
        Ok(())
    }
}

pub struct Ranker<'a> {
    ranking: &'a Ranking,
    with_largest: bool,
    batch: u64,
    least_rank: u128,
    keys: u64,
    records: Vec<u8>,
    /// The rank, start and end of each record.
    index: Vec<(u64, u32, u32)>,
    longest: Longest,
}

impl Ranker<'_> {
    /// What is not known ranks last.
    #[inline(always)]
    fn rank(&mut self, key: &Key<'_>) -> Result<u64, FoldError> {
        let known = match self.ranking.sort {
            SortBy::Size => return Ok(key.cost.size_in_bytes),
            SortBy::Elements => key.elements(),
            SortBy::Largest => key.largest(&mut self.longest)?,
            SortBy::Idle => key.head.idle_seconds(),
            SortBy::Lfu => key.head.lfu_counter.map(u64::from),
            SortBy::Expiry => key.head.expiry().map(|time| i64::MAX.abs_diff(time)),
            SortBy::None => None,
        };
        Ok(known.map_or(0, |rank| rank.saturating_add(1)))
    }

    #[inline(always)]
    fn keep(&mut self, key: &Key<'_>, rank: u64) -> Result<(), FoldError> {
        let largest = match self.ranking.sort {
            SortBy::Largest => rank.checked_sub(1),
            _ if self.with_largest => key.largest(&mut self.longest)?,
            _ => None,
        };
        let start = self.records.len() as u32;
        record::write(key, largest, &mut self.records);
        self.index.push((rank, start, self.records.len() as u32));
        Ok(())
    }

    fn sorted_run(&mut self) -> Vec<u8> {
        self.index.sort_by_key(|(rank, ..)| Reverse(*rank));
        let segments = self.index.chunk_by(|a, b| a.0 == b.0);
        let mut run =
            Vec::with_capacity(self.records.len() + Segment::HEADER * segments.clone().count());
        for records in segments {
            let place = Place { rank: records[0].0, batch: Reverse(self.batch) };
            let len = records.iter().map(|(_, start, end)| end - start).sum();
            run.extend(Segment { place, records: records.len() as u32, len }.header());
            for &(_, start, end) in records {
                run.extend_from_slice(&self.records[start as usize..end as usize]);
            }
        }
        run
    }
}

impl Fold for Ranker<'_> {
    #[inline(always)]
    fn add(&mut self, key: &Key<'_>) -> Result<(), FoldError> {
        self.keys += 1;
        let rank = self.rank(key)?;
        if u128::from(rank) >= self.least_rank { self.keep(key, rank) } else { Ok(()) }
    }

    /// Every batch has gone to the shared store.
    fn merge(&mut self, _: Self) {}

    fn begin_batch(&mut self, number: u64) {
        let floor = lock(&self.ranking.store).floor;
        self.batch = number;
        self.least_rank =
            floor.map_or(0, |floor| u128::from(floor.rank) + u128::from(number > floor.batch.0));
    }

    fn end_batch(&mut self) -> io::Result<()> {
        let (run, records) = (self.sorted_run(), self.index.len() as u64);
        self.records.clear();
        self.index.clear();
        self.ranking.deposit(run, records, mem::take(&mut self.keys))
    }
}

/// The finished ranking.
pub struct Ranked {
    /// How many keys were selected, before `--top` cut them.
    pub keys: u64,
    limit: u64,
    runs: Vec<Run>,
    header: Vec<Column>,
    columns: Vec<KeyColumn>,
    dumps: Vec<Dump>,
}

impl Rows for Ranked {
    type Page = Vec<u8>;

    fn columns(&self) -> &[Column] {
        &self.header
    }

    fn count(&self) -> u64 {
        self.keys.min(self.limit)
    }

    fn uncut_count(&self) -> u64 {
        self.keys
    }

    fn pages(&self) -> impl Iterator<Item = io::Result<Vec<u8>>> + Send {
        let mut merge = None;
        let mut next_page = move || {
            let merge = match &mut merge {
                Some(merge) => merge,
                None => merge.insert(Merge::new(&self.runs, self.limit)?),
            };
            let mut page = Vec::new();
            while page.len() < PAGE && merge.next_into(&mut page)?.is_some() {}
            Ok((!page.is_empty()).then_some(page))
        };
        iter::from_fn(move || next_page().transpose())
    }

    fn bytes_in(page: &Vec<u8>) -> usize {
        page.len()
    }

    #[inline]
    fn each_in(
        &self,
        page: &Vec<u8>,
        visit: impl FnMut(&[Cell<'_>]) -> io::Result<()>,
    ) -> io::Result<()> {
        columns::each_row(page, &self.columns, &self.dumps, visit)
    }
}
