//! Valkey's index of field expiries: a vector, or windows of time in a radix tree.

use std::collections::BTreeMap;
use std::ops::Bound;

use super::hashtable::{BUCKET, Hashtable};
use super::rax::RaxBuilder;
use crate::model::Allocator;

const FULL_VECTOR: usize = 127;
const NARROW: i64 = 16;
const WIDE: i64 = 8192;

/// The end of the window of this width that holds `time`.
fn window_end(time: i64, width: i64) -> i64 {
    (time | (width - 1)).saturating_add(1)
}

/// What the index really takes, and what `MEMORY USAGE` counts of it.
pub fn size(times: &[i64], allocator: Allocator, rax_header: u64, table_header: u64) -> (f64, f64) {
    let window = |fields: usize| match fields as u64 {
        0 | 1 => (0.0, 0.0),
        count if fields <= FULL_VECTOR => {
            let vector = allocator.size_class(8 + 8 * count) as f64;
            (vector, vector)
        }
        count => {
            let table = Hashtable::grown(1, count);
            let buckets =
                (table.buckets + table.old_buckets.unwrap_or(0)) as f64 + table.overflow_buckets();
            let buckets = buckets * BUCKET as f64;
            (allocator.size_class(table_header) as f64 + buckets, table_header as f64 + buckets)
        }
    };
    if times.len() <= FULL_VECTOR {
        return window(times.len());
    }
    let mut tree = RaxBuilder::new(allocator);
    let (mut real, mut counted) = (0.0, 0.0);
    for (end, fields) in windows(times) {
        tree.insert(&end.to_be_bytes());
        let sizes = window(fields.len());
        (real, counted) = (real + sizes.0, counted + sizes.1);
    }
    let tree = (allocator.size_class(rax_header) + tree.finish().allocated) as f64;
    (real + tree, counted + tree)
}

fn windows(times: &[i64]) -> BTreeMap<i64, Vec<i64>> {
    let (first, rest) = times.split_at(FULL_VECTOR);
    let mut first = first.to_vec();
    first.sort_unstable();
    let mut windows = BTreeMap::new();
    let end = window_end(first[0], WIDE);
    if end == window_end(first[FULL_VECTOR - 1], WIDE) {
        windows.insert(end, first);
    } else {
        first.into_iter().for_each(|time| insert(&mut windows, time));
    }
    rest.iter().for_each(|time| insert(&mut windows, *time));
    windows
}

fn insert(windows: &mut BTreeMap<i64, Vec<i64>>, time: i64) {
    let widest = window_end(time, WIDE);
    let next = windows.range_mut((Bound::Excluded(time), Bound::Unbounded)).next();
    let Some((&end, fields)) = next.filter(|(end, _)| **end <= widest) else {
        return windows.entry(widest).or_default().push(time);
    };
    // A longer one has become a table, which takes any number.
    if fields.len() != FULL_VECTOR {
        return fields.push(time);
    }
    fields.sort_unstable();
    let narrow = |at: usize| window_end(fields[at], NARROW);
    let cut = if narrow(FULL_VECTOR - 1) < end {
        Some(FULL_VECTOR)
    } else {
        (1..FULL_VECTOR)
            .filter(|&at| narrow(at - 1) != narrow(at))
            .min_by_key(|at| at.abs_diff(FULL_VECTOR / 2))
    };
    let Some(cut) = cut else { return fields.push(time) };
    let lower_end = narrow(cut - 1);
    let lower: Vec<i64> = fields.drain(..cut).collect();
    if fields.is_empty() {
        windows.remove(&end);
    }
    windows.entry(lower_end).or_default().extend(lower);
    insert(windows, time);
}
