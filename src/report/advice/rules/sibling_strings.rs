//! `sibling-strings`: `user:*:name`, `user:*:city` and so on, which could be one hash for each id.

use std::collections::BTreeMap;

use crate::model::Shape;
use crate::model::shape::Item;
use crate::rdb::ValueType;
use crate::rdb::quoting::Shown;
use crate::report::advice::Finding;
use crate::report::advice::finding::{Change, Scope};
use crate::report::advice::keyspace::Keyspace;
use crate::report::advice::notes::{Group, Lot};
use crate::report::advice::sample::{Sample, Sampled};
use crate::report::human;
use crate::scan::Key;

/// Expiries this close together, in milliseconds, are taken for one lifetime, unless that is
/// over a tenth of the time left: a lock of 10 seconds does not belong with a code of 60.
const SAME_LIFETIME: u64 = 60_000;
const MOST_FIELDS_NAMED: usize = 5;

/// Where the last part of a name begins. Other separators count only in a name with no colon.
#[inline(always)]
fn field_start(name: &[u8]) -> Option<usize> {
    let last = |separator: &u8| memchr::memrchr(*separator, name);
    Some(b":/|._-".iter().find_map(last)? + 1)
}

#[inline(always)]
pub fn note(key: &Key<'_>, sample: &mut Sample) {
    if let Some(start) = field_start(key.name)
        && key.name.get(start).is_some_and(|first| !first.is_ascii_digit())
    {
        sample.add(&key.name[..start], key);
    }
}

/// Families with the same pattern up to their last part, and what their sampled ids come to.
#[derive(Default)]
struct Siblings {
    families: Vec<usize>,
    keys: u64,
    ids: u64,
    expiring_ids: u64,
    ids_with_several_lifetimes: u64,
    before: u64,
    after: u64,
    largest: u64,
}

pub fn findings(keyspace: &Keyspace<'_>) -> Vec<Finding> {
    let kinds = Vec::from_iter((0..keyspace.families.len()).map(|family| kind(keyspace, family)));
    let mut all = BTreeMap::<Kind<'_>, Siblings>::new();
    for (family, kind) in kinds.iter().enumerate() {
        kind.iter().for_each(|kind| all.entry(*kind).or_default().families.push(family));
    }
    all.retain(|_, siblings| siblings.families.len() > 1);
    if all.is_empty() {
        return Vec::new();
    }
    let mut shape = Shape::default();
    for id in keyspace.overall.siblings.ids() {
        let with_kind = id.iter().map(|key| Some((kinds[keyspace.family_of(&key.name)?]?, key)));
        let mut keys = Vec::from_iter(with_kind.flatten());
        keys.sort_by_key(|(kind, key)| (*kind, &key.name, key.bytes, key.expiry));
        for keys in keys.chunk_by(|a, b| a.0 == b.0) {
            if let Some(siblings) = all.get_mut(&keys[0].0) {
                siblings.add(keyspace, &Vec::from_iter(keys.iter().map(|key| key.1)), &mut shape);
            }
        }
    }
    all.iter().filter_map(|((stem, _), siblings)| finding(keyspace, stem, siblings)).collect()
}

/// A pattern up to its last part, and whether its keys expire.
type Kind<'a> = (&'a [u8], bool);

/// The last part has to be a fixed word, as only that bounds the fields of every id.
fn kind<'a>(keyspace: &Keyspace<'a>, family: usize) -> Option<Kind<'a>> {
    let (pattern, notes) = (keyspace.pattern(family), keyspace.notes(family));
    let (stem, field) = pattern.split_at(field_start(pattern)?);
    let strings = &notes[Lot::SmallStrings];
    let is_word = !field.iter().any(|byte| b"*?[".contains(byte));
    let mostly_short = 4 * notes.small.short >= 3 * notes[Lot::All].keys;
    (stem.contains(&b'*') && is_word && mostly_short)
        .then_some((stem, 2 * strings.expiring > strings.keys))
}

impl Siblings {
    fn add(&mut self, keyspace: &Keyspace<'_>, keys: &[&Sampled], shape: &mut Shape) {
        let start = field_start(&keys[0].name).unwrap_or(1);
        shape.restart(ValueType::Hash);
        for key in keys {
            shape.push(Item::Text((key.name.len() - start) as u64), key.string, u64::MAX);
        }
        let expiries = keys.iter().map(|key| key.expiry);
        let shared = match (expiries.clone().min().flatten(), expiries.max().flatten()) {
            (Some(first), Some(last)) => {
                let saved_at =
                    keyspace.dumps.iter().filter_map(|dump| dump.metadata.saved_at).min();
                let left = saved_at.map_or(u64::MAX, |now| last.abs_diff(now));
                first.abs_diff(last) <= SAME_LIFETIME.min(left / 10)
            }
            (first, last) => first == last,
        };
        let after = keyspace.model.cost(keys[0].renamed(start - 1), shape).size_in_bytes;
        self.keys += keys.len() as u64;
        self.ids += 1;
        self.expiring_ids += u64::from(keys[0].expiry.is_some());
        self.ids_with_several_lifetimes += u64::from(!shared);
        self.before += keys.iter().map(|key| key.bytes).sum::<u64>();
        self.after += after;
        self.largest = self.largest.max(after);
    }

    fn should_merge(&self, keyspace: &Keyspace<'_>) -> bool {
        let thresholds = keyspace.thresholds;
        keyspace.overall.siblings.suffices(self.ids)
            && 2 * self.keys >= 3 * self.ids
            && self.ids_with_several_lifetimes <= self.ids / 50
            && self.families.len() as u64 <= thresholds.sibling_fields.min(thresholds.big_elements)
            && self.largest <= thresholds.big_size
    }
}

fn finding(keyspace: &Keyspace<'_>, stem: &[u8], siblings: &Siblings) -> Option<Finding> {
    if !siblings.should_merge(keyspace) {
        return None;
    }
    let families = &siblings.families;
    let group: Group = families.iter().map(|&at| &keyspace.notes(at)[Lot::SmallStrings]).sum();
    let scaled = |figure: u64, of: u64, to: u64| (figure as f64 * to as f64 / of as f64) as u64;
    let bytes = group.bytes.checked_sub(scaled(siblings.after, siblings.before, group.bytes))?;
    let [hashes, expiring] =
        [siblings.ids, siblings.expiring_ids].map(|ids| scaled(ids, siblings.keys, group.keys));

    let named = families.iter().take(MOST_FIELDS_NAMED);
    let mut fields = Vec::from_iter(
        named.map(|&family| Shown(&keyspace.pattern(family)[stem.len()..]).to_string()),
    );
    if families.len() > fields.len() {
        fields.push(format!("and {} more", families.len() - fields.len()));
    }
    let hash = &stem[..stem.len() - 1];
    let is_taken = keyspace.families.iter().any(|family| family.pattern == hash);
    keyspace.pays(bytes, group.bytes).then(|| Finding {
        rule: "sibling-strings",
        subject: [stem, b"*"].concat(),
        keys: group.keys,
        size_in_bytes: group.bytes,
        evidence: format!(
            "{} are the fields of about {} ids: {}. Each pays for a key of its own.",
            group.counted("string"),
            human::count(hashes),
            fields.join(", ")
        ),
        remedy: format!(
            "Keep one hash for each id, {} {}, with HSET and HGET for SET and GET.",
            if is_taken { "under a name as short as the existing" } else { "named" },
            Shown(hash)
        ),
        catch: "The fields of an id then share one TTL, and are evicted together.",
        change: Change {
            bytes,
            growth: group.replaced_by(hashes, expiring),
            scope: Scope::Lot(families.clone()),
        },
        ..Finding::default()
    })
}
