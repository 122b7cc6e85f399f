//! The patterns as a tree of their common starts.

use std::collections::BinaryHeap;

use crate::rdb::Type;
use crate::report::families::{Family, Totals, segments};
use crate::report::patterns::{ESTIMATED, KEYS, PATTERN, SHARE, SIZE, share};
use crate::report::profile::{Profile, Usage};
use crate::report::{Column, Kind, Table};

const MOST_GROUPS: usize = 2000;

/// A pattern's segments, and its family.
type Member<'a> = (Vec<&'a [u8]>, &'a Family<Usage>);

/// Biggest first, so that a group follows its parent and any tail can be cut. `parent` is the
/// place of a row; the first row, for all keys, has none.
pub fn table(profile: &Profile) -> Table {
    let (families, all) = (profile.patterns.rows(), profile.tally().size_in_bytes);
    let mut members = Vec::from_iter(families.iter().map(|it| (segments(&it.pattern), it)));
    members.sort_by(|a, b| a.0.cmp(&b.0));

    let mut waiting = BinaryHeap::from_iter((all > 0).then_some((all, None, 0, members.len())));
    let mut rows = Vec::new();
    while rows.len() < MOST_GROUPS
        && let Some((_, parent, start, end)) = waiting.pop()
    {
        let group = &members[start..end];
        let depth = shared_segments(group);
        let is_pattern = parent.is_some() && group.len() == 1;
        let name = match parent {
            None => b"all keys".to_vec(),
            Some(_) if is_pattern => group[0].1.pattern.clone(),
            Some(_) => [&group[0].0[..depth].concat(), "…".as_bytes()].concat(),
        };
        let mut at = start;
        for child in group.chunk_by(|a, b| a.0.get(depth) == b.0.get(depth)).filter(|_| !is_pattern)
        {
            waiting.push((sum(child).tally.size_in_bytes, Some(rows.len()), at, at + child.len()));
            at += child.len();
        }
        let usage = sum(group);
        let types = Vec::from_iter(usage.types.iter().map(Type::name));
        rows.push([
            name.into(),
            parent.into(),
            usage.tally.keys.into(),
            usage.tally.size_in_bytes.into(),
            share(usage.tally.size_in_bytes, all),
            usage.without_ttl.keys.into(),
            if let [only] = types[..] { only } else { "mixed" }.into(),
            usage.types.contains(Type::Module).into(),
        ]);
    }
    let (parent, key_type) = (Column::new("parent", Kind::Id), Column::new("type", Kind::Text));
    let without_ttl = Column::new("keys_without_ttl", Kind::Count);
    Table::new([PATTERN, parent, KEYS, SIZE, SHARE, without_ttl, key_type, ESTIMATED], rows)
}

/// The members are in order, so the first and the last differ soonest.
fn shared_segments(members: &[Member<'_>]) -> usize {
    let [first, .., last] = members else { return 0 };
    first.0.iter().zip(&last.0).take_while(|(a, b)| a == b).count()
}

fn sum(members: &[Member<'_>]) -> Usage {
    let mut sum = Usage::default();
    members.iter().for_each(|(_, family)| sum.merge(family.totals.clone()));
    sum
}
