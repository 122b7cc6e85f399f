//! The spread of a figure, in a form that merges without loss.

use serde::{Deserialize, Serialize};

/// Values below `2 << PRECISION` have a bucket each, and larger ones are within `2^-PRECISION`.
const PRECISION: u32 = 6;

/// Stored as the largest value and the count of each bucket that has any.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<(u64, u64)>", into = "Vec<(u64, u64)>")]
pub struct Distribution(Vec<(u64, u64)>);

impl Distribution {
    #[inline(always)]
    pub(super) fn add(&mut self, value: u64, count: u64) {
        let shift = (value | 1 << PRECISION).ilog2() - PRECISION;
        let index = ((shift as usize) << PRECISION) + (value >> shift) as usize;
        if index >= self.0.len() {
            self.0.resize(index + 1, (0, 0));
        }
        let bucket = &mut self.0[index];
        *bucket = (bucket.0.max(value), bucket.1.saturating_add(count));
    }

    pub(super) fn merge(&mut self, other: &Self) {
        other.buckets().for_each(|(value, count)| self.add(value, count));
    }

    /// The largest value and the count of each bucket, in rising order.
    pub fn buckets(&self) -> impl Iterator<Item = (u64, u64)> {
        self.0.iter().copied().filter(|(_, count)| *count > 0)
    }

    pub fn count(&self) -> u64 {
        self.buckets().fold(0, |sum, (_, count)| sum.saturating_add(count))
    }

    /// A value that occurs, and is at most 1.6% above the true percentile. 100 gives the maximum.
    pub fn percentile(&self, percent: u64) -> Option<u64> {
        let (rank, mut seen) = ((self.count() * percent).div_ceil(100), 0);
        self.buckets().find_map(|(value, count)| {
            seen += count;
            (seen >= rank).then_some(value)
        })
    }
}

impl From<Vec<(u64, u64)>> for Distribution {
    fn from(buckets: Vec<(u64, u64)>) -> Self {
        let mut distribution = Self::default();
        buckets.into_iter().for_each(|(value, count)| distribution.add(value, count));
        distribution
    }
}

impl From<Distribution> for Vec<(u64, u64)> {
    fn from(distribution: Distribution) -> Self {
        distribution.buckets().collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn percentiles_are_close_to_those_of_the_sorted_values(
            mut values in prop::collection::vec((any::<u64>(), 0..64).prop_map(|(n, by)| n >> by), 1..300),
        ) {
            let distribution = Distribution::from(Vec::from_iter(values.iter().map(|value| (*value, 1))));
            values.sort_unstable();
            for percent in [50, 90, 99, 100] {
                let exact = values[(values.len() * percent).div_ceil(100) - 1];
                let given = distribution.percentile(percent as u64).unwrap();
                assert!(values.contains(&given));
                assert!((exact..=exact.saturating_add(exact / 64)).contains(&given));
            }
        }
    }
}
