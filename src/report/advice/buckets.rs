//! Prices elements that a hash function spreads over many small, compact collections.

use crate::model::{KeyShape, Model};
use crate::rdb::decimal_len;

/// Past this, a bucket is slower to search and hardly any smaller.
const MOST_IN_A_BUCKET: u64 = 100;
/// With fewer, the buckets' own keys eat the saving.
const FEWEST_IN_A_BUCKET: u64 = 16;

/// The elements to spread, by what each adds to a packed container.
#[derive(Clone, Copy)]
pub struct Spread {
    pub elements: u64,
    pub mean_len: f64,
    pub variance: f64,
    /// The length of an empty container.
    pub header: u64,
    /// The most elements with which a bucket stays compact.
    pub limit: u64,
}

impl Spread {
    /// Half full on average, so that chance takes none past the limit.
    pub fn buckets(&self) -> Option<u64> {
        let load = (self.limit / 2).min(MOST_IN_A_BUCKET);
        (load >= FEWEST_IN_A_BUCKET).then(|| self.elements.div_ceil(load).max(1))
    }

    /// What the buckets take, each named as `stem` with its number added.
    ///
    /// A bucket's length is a sum of a Poisson number of elements, which is close to normal. It is
    /// the size class that is averaged over that curve, as classes are up to a quarter apart.
    pub fn size(&self, model: &Model, stem: KeyShape, buckets: u64) -> u64 {
        let load = self.elements as f64 / buckets as f64;
        let mean = self.header as f64 + load * self.mean_len;
        let deviation = (load * (self.variance + self.mean_len.powi(2))).sqrt();
        let key = KeyShape { name_len: stem.name_len + decimal_len(buckets as i64 / 2), ..stem };
        let (mut sum, mut weights) = (0.0, 0.0);
        for z in (-24..=24).map(|step| f64::from(step) / 8.0) {
            let weight = (-z * z / 2.0).exp();
            sum += weight * model.size_of_packed(key, (mean + z * deviation) as u64) as f64;
            weights += weight;
        }
        (sum / weights * buckets as f64) as u64
    }
}
