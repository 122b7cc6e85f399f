//! Valkey's hash table: buckets of one cache line with seven slots, and more chained on overflow.

pub const BUCKET: u64 = 64;
const SLOTS: u64 = 7;

#[derive(Clone, Copy)]
pub struct Hashtable {
    pub buckets: u64,
    entries: u64,
    /// The buckets of the table that an unfinished rehash still holds.
    pub old_buckets: Option<u64>,
}

impl Hashtable {
    pub fn presized(entries: u64) -> Self {
        Self::grown(entries, entries)
    }

    /// A table that was sized for `expected` entries, and doubled whenever its slots were full.
    pub fn grown(expected: u64, entries: u64) -> Self {
        let first = (5 * expected).div_ceil(32).next_power_of_two();
        let buckets = first.max(entries.div_ceil(SLOTS).next_power_of_two());
        // Each insert moves one bucket.
        let unfinished = buckets > first && entries <= (SLOTS + 1) * (buckets / 2);
        Self { buckets, entries, old_buckets: unfinished.then_some(buckets / 2) }
    }

    /// The expected number of chained buckets.
    pub fn overflow_buckets(&self) -> f64 {
        let settled = overflow(self.entries, self.buckets);
        self.old_buckets.map_or(settled, |old| {
            let unmoved = ((SLOTS + 1) * old + 1 - self.entries) as f64 / old as f64;
            unmoved * overflow(SLOTS * old, old) + (1.0 - unmoved) * settled
        })
    }
}

/// A bucket's load is binomial, and each chained bucket gives up one slot for the link.
fn overflow(entries: u64, buckets: u64) -> f64 {
    let chained = |load: u64| (load.saturating_sub(2) / (SLOTS - 1)) as f64;
    if buckets == 1 {
        return chained(entries);
    }
    let odds = 1.0 / (buckets - 1) as f64;
    let mut probability = (entries as f64 * (-1.0 / buckets as f64).ln_1p()).exp();
    let mut mean = 0.0;
    // No table is loaded above 7 a bucket, where 32 has a probability of 1 in 10^11.
    for load in 1..=entries.min(32) {
        probability *= odds * (entries - load + 1) as f64 / load as f64;
        mean += probability * chained(load);
    }
    mean * buckets as f64
}
