//! Redis's index of expiry times: buckets of 16 in a radix tree, replayed in the order of loading.

use std::collections::BTreeMap;

use super::rax::RaxBuilder;
use crate::model::Allocator;

pub const SEGMENT: usize = 16;

/// The bytes that the index takes beside its items.
pub fn size(times: &[i64], allocator: Allocator, rax_header: u64) -> u64 {
    // Up to one segment is a plain list through the items themselves.
    if times.len() <= SEGMENT {
        return 0;
    }
    let mut first = times[..SEGMENT].to_vec();
    first.sort_unstable();
    let mut buckets = BTreeMap::from([(first[0], first)]);
    for &time in &times[SEGMENT..] {
        insert(&mut buckets, time);
    }
    let mut tree = RaxBuilder::new(allocator);
    let mut bytes = allocator.size_class(rax_header + 8);
    for (start, items) in &buckets {
        tree.insert(&start.to_be_bytes()[2..]);
        bytes += allocator.size_class(16)
            + allocator.size_class(24) * ((items.len() - 1) / SEGMENT) as u64;
    }
    bytes + tree.finish().allocated
}

fn insert(buckets: &mut BTreeMap<i64, Vec<i64>>, time: i64) {
    let Some((&start, items)) = buckets.range_mut(..=time).next_back() else {
        buckets.insert(time, vec![time]);
        return;
    };
    if items.len() < SEGMENT {
        return items.insert(items.partition_point(|item| *item <= time), time);
    }
    let only = items[0];
    if only != items[items.len() - 1] {
        let cuts = (1..SEGMENT).filter(|&at| items[at - 1] != items[at]);
        let middle = cuts.min_by_key(|&at| if at <= 8 { 9 - at } else { at - 8 });
        let upper = items.split_off(middle.unwrap_or(SEGMENT / 2));
        buckets.insert(upper[0], upper);
        return insert(buckets, time);
    }
    if time == only {
        items.push(time);
    }
    // A full bucket of one time moves up to that time, and leaves earlier ones to a new bucket.
    if time <= only
        && start != only
        && let Some(items) = buckets.remove(&start)
    {
        buckets.insert(only, items);
    }
    if time != only {
        buckets.insert(time, vec![time]);
    }
}
