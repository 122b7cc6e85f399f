//! The chained hash table of Redis, replayed by its counts alone.
//!
//! Each insert moves one occupied bucket of a running rehash, and nothing else does while a key
//! lies idle. So a load can end with two tables.

pub const BUCKET: u64 = 8;
pub const ENTRY: u64 = 24;
/// An entry without a value. The first of each bucket needs none at all.
pub const BARE_ENTRY: u64 = 16;

#[derive(Clone, Copy, Default)]
pub struct Dict {
    pub buckets: u64,
    entries: u64,
    rehash: Option<Rehash>,
}

#[derive(Clone, Copy)]
struct Rehash {
    old_buckets: u64,
    old_entries: u64,
    steps: u64,
    steps_left: u64,
}

pub fn buckets_for(entries: u64) -> u64 {
    entries.max(4).next_power_of_two()
}

/// The expected number of entries that find their bucket taken.
pub fn collisions(entries: u64, buckets: u64) -> f64 {
    let (entries, buckets) = (entries as f64, buckets as f64);
    (entries + buckets * (entries * (-1.0 / buckets).ln_1p()).exp_m1()).max(0.0)
}

impl Dict {
    /// A table that was sized for its entries, and then filled.
    pub fn presized(entries: u64) -> Self {
        Self { buckets: buckets_for(entries), entries, rehash: None }
    }

    /// A table that grew from nothing.
    pub fn grown(entries: u64) -> Self {
        Self::default().insert(entries)
    }

    /// `dictExpand`, which a busy or large enough table ignores.
    pub fn expand(mut self, entries: u64) -> Self {
        let buckets = buckets_for(entries);
        if self.rehash.is_some() || entries < self.entries || buckets == self.buckets {
            return self;
        }
        if self.entries > 0 {
            let steps =
                (self.entries as f64 - collisions(self.entries, self.buckets)).round() as u64;
            self.rehash = Some(Rehash {
                old_buckets: self.buckets,
                old_entries: self.entries,
                steps,
                steps_left: steps,
            });
        }
        Self { buckets, ..self }
    }

    pub fn insert(mut self, mut count: u64) -> Self {
        while count > 0 {
            let inserted = match &mut self.rehash {
                // The insert that ends a rehash may start the next, so it is left to the next round.
                Some(Rehash { steps_left: 0 | 1, .. }) => {
                    self.rehash = None;
                    0
                }
                Some(rehash) => {
                    let steps = count.min(rehash.steps_left - 1);
                    rehash.steps_left -= steps;
                    steps
                }
                None if self.entries >= self.buckets => {
                    self = self.expand(self.entries + 1);
                    1
                }
                None => count.min(self.buckets - self.entries),
            };
            self.entries += inserted;
            count -= inserted;
        }
        self
    }

    /// The buckets of the table that an unfinished rehash still holds.
    pub fn old_buckets(&self) -> Option<u64> {
        self.rehash.map(|rehash| rehash.old_buckets)
    }

    /// The expected number of [`BARE_ENTRY`] allocations.
    pub fn chained_entries(&self) -> f64 {
        let unmoved = self.rehash.map_or(0.0, |rehash| {
            let crowding = collisions(rehash.old_entries, rehash.old_buckets)
                - collisions(rehash.old_entries, self.buckets);
            crowding * rehash.steps_left as f64 / rehash.steps as f64
        });
        collisions(self.entries, self.buckets) + unmoved
    }
}
