//! `long-names`: a long prefix, where a short one would reach a smaller size class.

use std::collections::BTreeMap;

use crate::rdb::quoting::Shown;
use crate::report::advice::Finding;
use crate::report::advice::finding::{Change, Scope};
use crate::report::advice::keyspace::Keyspace;
use crate::report::advice::notes::Lot;
use crate::report::advice::sample::Sampled;
use crate::report::families::fixed_ends;
use crate::report::human;

/// The length of the prefix that is proposed, with its separator.
const SHORT: usize = 4;

pub fn findings(keyspace: &Keyspace<'_>) -> Vec<Finding> {
    let least = keyspace.thresholds.long_prefix_from.max(SHORT as u64 + 1);
    let long_prefix = |(family, _)| {
        let (prefix, _) = fixed_ends(keyspace.pattern(family))?;
        (prefix.len() as u64 >= least).then_some((family, (prefix, 0, 0)))
    };
    let mut long = BTreeMap::from_iter(keyspace.lots(Lot::All).filter_map(long_prefix));
    if long.is_empty() {
        return Vec::new();
    }
    for key in keyspace.overall.keys.keys() {
        let family = keyspace.family_of(&key.name);
        if let Some((prefix, sampled, saved)) = family.and_then(|family| long.get_mut(&family)) {
            let shorter = key.name.len().saturating_sub(prefix.len()) + SHORT;
            *sampled += 1;
            *saved += size(keyspace, key, key.name.len()) - size(keyspace, key, shorter);
        }
    }
    long.retain(|_, (_, sampled, _)| keyspace.overall.keys.suffices(*sampled));
    let found = long.iter().map(|(family, (prefix, sampled, saved))| {
        finding(keyspace, *family, prefix, *saved as f64 / *sampled as f64)
    });
    found.flatten().collect()
}

/// A name can share an allocation with a string, but with no other value, so any will stand in.
fn size(keyspace: &Keyspace<'_>, key: &Sampled, name_len: usize) -> i64 {
    let (model, shape) = (&keyspace.model, key.renamed(name_len));
    let of_string = |string| model.size_of_string(shape, string);
    key.string.map_or_else(|| model.size_of_packed(shape, 0), of_string) as i64
}

fn finding(keyspace: &Keyspace<'_>, family: usize, prefix: &[u8], each: f64) -> Option<Finding> {
    let group = &keyspace.notes(family)[Lot::All];
    let bytes = (each * group.keys as f64) as u64;
    keyspace.pays(bytes, group.bytes).then(|| Finding {
        rule: "long-names",
        evidence: format!(
            "The names of {} start with the same {} bytes, {}.",
            group.counted("key"),
            prefix.len(),
            Shown(prefix)
        ),
        remedy: format!(
            "Use a prefix of {SHORT} bytes. That reaches smaller size classes, by {} a key.",
            human::size(each.round() as u64)
        ),
        catch: "Names get harder to read, and every client, ACL and script has to follow.",
        change: Change { bytes, scope: Scope::Family(family), ..Change::default() },
        ..keyspace.about(family, group)
    })
}
