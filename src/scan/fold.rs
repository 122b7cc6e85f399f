//! What a report has to do to ride a scan.

use std::io;

use super::{FoldError, Key};

/// Takes keys in no fixed order, so the result must not depend on their order or on how they are
/// split over threads. A pair of folds is a fold, and so is an optional one.
pub trait Fold: Send + Sized {
    fn add(&mut self, key: &Key<'_>) -> Result<(), FoldError>;

    fn merge(&mut self, other: Self);

    /// Batches are numbered from 0 in the order of the dumps, and have their keys in that order.
    fn begin_batch(&mut self, _number: u64) {}

    /// Follows every `begin_batch`, even if the batch failed or had no selected key.
    fn end_batch(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<A: Fold, B: Fold> Fold for (A, B) {
    #[inline(always)]
    fn add(&mut self, key: &Key<'_>) -> Result<(), FoldError> {
        self.0.add(key)?;
        self.1.add(key)
    }

    fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
        self.1.merge(other.1);
    }

    fn begin_batch(&mut self, number: u64) {
        self.0.begin_batch(number);
        self.1.begin_batch(number);
    }

    fn end_batch(&mut self) -> io::Result<()> {
        self.0.end_batch().and(self.1.end_batch())
    }
}

impl<F: Fold> Fold for Option<F> {
    #[inline(always)]
    fn add(&mut self, key: &Key<'_>) -> Result<(), FoldError> {
        self.as_mut().map_or(Ok(()), |fold| fold.add(key))
    }

    fn merge(&mut self, other: Self) {
        if let (Some(fold), Some(other)) = (self, other) {
            fold.merge(other);
        }
    }

    fn begin_batch(&mut self, number: u64) {
        self.iter_mut().for_each(|fold| fold.begin_batch(number));
    }

    fn end_batch(&mut self) -> io::Result<()> {
        self.as_mut().map_or(Ok(()), F::end_batch)
    }
}
