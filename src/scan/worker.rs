//! Measures the keys of a batch, and folds the selected ones into a report.

use super::cutter::{Batch, Cut, Streamed, name_at};
use super::key::Value;
use super::overlap::NameSample;
use super::{Dump, Fold, FoldError, Key, ScanError, Selection};
use crate::model::{KeyShape, Meter, PriceList};
use crate::rdb::{Error, KeyHead, Text};

/// What every worker on one dump shares.
pub struct Context<'a> {
    pub dump: &'a Dump,
    /// `None` if it admits every key.
    pub selection: Option<&'a Selection>,
    pub sample_names: bool,
}

pub struct Worker<F> {
    pub fold: F,
    pub meter: Meter,
    pub names: NameSample,
    pub prices: PriceList,
}

impl<F: Fold> Worker<F> {
    pub fn batch(
        &mut self,
        context: &Context<'_>,
        number: u64,
        batch: &Batch,
    ) -> Result<(), ScanError> {
        let (bytes, mut decoded_name) = (&batch.bytes[..], Vec::new());
        self.as_batch(number, |worker| {
            for (index, cut) in batch.cuts.iter().enumerate() {
                if let Err(error) = worker.cut(context, bytes, batch.offset, cut, &mut decoded_name)
                {
                    let previous =
                        index.checked_sub(1).map(|index| name_at(bytes, &batch.cuts[index]));
                    let previous = previous.as_deref().or(batch.previous_key.as_deref());
                    let offset = batch.offset + u64::from(cut.name);
                    return Err(placed(error, context, offset, &name_at(bytes, cut), previous));
                }
            }
            Ok(())
        })
    }

    /// Folds the key that this worker's meter measured last.
    pub fn streamed(
        &mut self,
        context: &Context<'_>,
        number: u64,
        key: &Streamed,
    ) -> Result<(), ScanError> {
        let value = key
            .recording
            .as_ref()
            .map_or(Value::Gone, |(recording, len)| Value::Recorded(recording, *len));
        self.as_batch(number, |worker| {
            if !worker.admits(context, &key.head, &key.name) {
                return Ok(());
            }
            let added = worker.add(context, &key.head, &key.name, key.bytes.clone(), value);
            added.map_err(|error| {
                placed(error, context, key.bytes.start, &key.name, key.previous_key.as_deref())
            })
        })
    }

    fn as_batch(
        &mut self,
        number: u64,
        work: impl FnOnce(&mut Self) -> Result<(), ScanError>,
    ) -> Result<(), ScanError> {
        self.fold.begin_batch(number);
        let outcome = work(self);
        outcome.and(self.fold.end_batch().map_err(ScanError::Write))
    }

    #[inline(always)]
    fn cut(
        &mut self,
        context: &Context<'_>,
        bytes: &[u8],
        offset: u64,
        cut: &Cut,
        decoded: &mut Vec<u8>,
    ) -> Result<(), FoldError> {
        let name = match cut.plain_name {
            Some(len) => &bytes[cut.value as usize - usize::from(len)..cut.value as usize],
            None => {
                Text::read(&mut &bytes[cut.name as usize..], |text| text.copy_to(decoded))?;
                decoded
            }
        };
        let (value, value_type) = (&bytes[cut.value as usize..], cut.head.value_type);
        let admitted = self.admits(context, &cut.head, name);
        if admitted || self.meter.needs.verify {
            self.meter.measure(value_type, &mut { value })?;
        }
        if !admitted {
            return Ok(());
        }
        let place = offset + u64::from(cut.name)..offset + u64::from(cut.end);
        self.add(
            context,
            &cut.head,
            name,
            place,
            Value::InBatch(value, (cut.end - cut.value) as usize),
        )
    }

    #[inline(always)]
    fn admits(&mut self, context: &Context<'_>, head: &KeyHead, name: &[u8]) -> bool {
        if context.sample_names {
            self.names.add(head.db, name);
        }
        context.selection.is_none_or(|selection| {
            selection.admits_head(head, name, context.dump.metadata.saved_at)
        })
    }

    #[inline(always)]
    fn add(
        &mut self,
        context: &Context<'_>,
        head: &KeyHead,
        name: &[u8],
        place: std::ops::Range<u64>,
        value: Value<'_>,
    ) -> Result<(), FoldError> {
        let (dump, shape) = (context.dump, self.meter.shape());
        if shape.is_dropped_on_load() {
            return Ok(());
        }
        let cost = self.prices.cost(&dump.model, KeyShape::of(head, name), shape);
        let rdb_bytes = u64::from(head.stored_len) + (place.end - place.start);
        let key = Key { dump, head, name, shape, cost, offset: place.start, rdb_bytes, value };
        if context.selection.is_none_or(|selection| selection.admits_value(&key)) {
            self.fold.add(&key)
        } else {
            Ok(())
        }
    }
}

#[cold]
fn placed(
    error: FoldError,
    context: &Context<'_>,
    offset: u64,
    name: &[u8],
    previous: Option<&[u8]>,
) -> ScanError {
    match error {
        FoldError::Write(error) => ScanError::Write(error),
        FoldError::Dump(fault) => {
            let cause = Box::new(Error::new(*fault, offset, previous).in_key(name));
            ScanError::Dump { dump: context.dump.name.clone(), cause }
        }
    }
}
