//! `lost-encoding`: collections that are tables, but just past a limit of the compact encoding, or
//! back within it.

use std::collections::BTreeMap;

use crate::model::{Assumptions, Encoding, Limits};
use crate::rdb::Type;
use crate::report::advice::finding::Growth;
use crate::report::advice::keyspace::Keyspace;
use crate::report::advice::notes::Group;
use crate::report::advice::{Finding, RAISED_LIMITS, command};
use crate::report::human;
use crate::scan::Key;

/// A limit is doubled this often at most. Beyond that, the compact encoding gets slow.
const DOUBLINGS: u32 = 2;

/// The scan's own server with every limit as high as this rule would set it.
pub fn raised(assumptions: &Assumptions) -> Assumptions {
    let mut settings = assumptions.settings.clone().unwrap_or_default();
    let limits = &mut settings.limits;
    for limit in [
        &mut limits.hash_entries,
        &mut limits.hash_value,
        &mut limits.zset_entries,
        &mut limits.zset_value,
        &mut limits.set_entries,
        &mut limits.set_value,
        &mut limits.intset_entries,
    ] {
        *limit = doubled(*limit, DOUBLINGS);
    }
    Assumptions { settings: Some(settings), ..assumptions.clone() }
}

fn doubled(limit: u64, times: u32) -> u64 {
    limit.saturating_mul(1 << times)
}

/// A type and its compact encoding, which together name a pair of settings.
type Setting = (&'static str, Encoding);
/// How often the limits on entries and on values have to be doubled.
type Steps = [u32; 2];

fn limits_of((key_type, encoding): Setting, limits: &Limits) -> [u64; 2] {
    match (key_type, encoding) {
        (_, Encoding::Intset) => [limits.intset_entries, u64::MAX],
        ("hash", _) => [limits.hash_entries, limits.hash_value],
        ("zset", _) => [limits.zset_entries, limits.zset_value],
        _ => [limits.set_entries, limits.set_value],
    }
}

#[derive(Default)]
pub struct NearMisses(BTreeMap<(Setting, Steps), Group>);

impl NearMisses {
    #[inline(always)]
    pub fn add(&mut self, key: &Key<'_>) {
        if is_table(key.cost.encoding) {
            self.add_table(key);
        }
    }

    fn add_table(&mut self, key: &Key<'_>) {
        let after = key.dump.alternatives[RAISED_LIMITS].cost(key.key_shape(), key.shape);
        if is_table(after.encoding) {
            return;
        }
        let encoding = if after.encoding == Encoding::ListpackEx {
            Encoding::Listpack
        } else {
            after.encoding
        };
        let setting = (Type::name(key.key_type()), encoding);
        let [entries, value] = limits_of(setting, &key.dump.model.limits);
        let step = |figure: u64, limit: u64| {
            (0..DOUBLINGS).find(|times| figure <= doubled(limit, *times)).unwrap_or(DOUBLINGS)
        };
        let steps = [step(key.shape.count, entries), step(key.shape.largest.unwrap_or(0), value)];
        self.0.entry((setting, steps)).or_default().add_shrinking(key, after.size_in_bytes);
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(at, group)| self.0.entry(at).or_default().merge(group));
    }

    /// The keys that become compact after `steps`.
    fn within(&self, setting: Setting, [entries, value]: Steps) -> Group {
        let fits = |(ours, steps): &(Setting, Steps)| {
            *ours == setting && steps[0] <= entries && steps[1] <= value
        };
        self.0.iter().filter(|(at, _)| fits(at)).map(|(_, group)| group).sum()
    }
}

fn is_table(encoding: Encoding) -> bool {
    matches!(encoding, Encoding::Hashtable | Encoding::Skiplist)
}

/// A setting holds for the whole server, so all families get the same: the lowest that brings nine
/// tenths of what the highest would.
pub fn findings(keyspace: &Keyspace<'_>) -> Vec<Finding> {
    let mut all = NearMisses::default();
    for family in keyspace.families {
        all.merge(NearMisses(family.totals.near_misses.0.clone()));
    }
    let mut settings = Vec::from_iter(all.0.keys().map(|(setting, _)| *setting));
    settings.dedup();
    let mut findings = Vec::new();
    for setting in settings {
        let saving = |steps: Steps| all.within(setting, steps).saving;
        let most = saving([DOUBLINGS; 2]);
        let choices = (0..=DOUBLINGS).flat_map(|a| (0..=DOUBLINGS).map(move |b| [a, b]));
        let enough = choices.filter(|steps| saving(*steps) >= most - most / 10);
        let steps = enough.min_by_key(|[entries, value]| entries + value).unwrap_or_default();
        let (families, in_all) = (0..keyspace.families.len(), saving(steps));
        findings.extend(families.filter_map(|at| finding(keyspace, at, setting, steps, in_all)));
    }
    findings
}

fn finding(
    keyspace: &Keyspace<'_>,
    family: usize,
    setting: Setting,
    steps: Steps,
    in_all: u64,
) -> Option<Finding> {
    let misses = &keyspace.notes(family).near_misses;
    let group = misses.within(setting, steps);
    if !keyspace.pays(group.saving, group.bytes) {
        return None;
    }
    let (key_type, encoding) = setting;
    let limits = limits_of(setting, &keyspace.model.limits);
    // Only the limits that keys of this family are past.
    let raised = [("entries", [0, steps[1]]), ("value", [steps[0], 0])].into_iter().enumerate();
    let raised =
        raised.filter(|(_, (_, without))| misses.within(setting, *without).keys < group.keys);
    let raised = Vec::from_iter(raised.map(|(at, (name, _))| {
        (format!("{key_type}-max-{encoding}-{name}"), limits[at], doubled(limits[at], steps[at]))
    }));
    let start = Finding {
        rule: "lost-encoding",
        ..keyspace.changing(family, &group, group.saving, Growth::default())
    };
    let tables = group.counted(key_type);
    if raised.is_empty() {
        return Some(Finding {
            evidence: format!(
                "{tables} within the limits of the compact encoding, but held as tables. A key \
                 that was once past a limit does not turn back."
            ),
            remedy:
                "Restart the server, or fail over to a replica after a full sync: loading packs \
                     them again. DUMP and RESTORE with REPLACE do the same for one key."
                    .into(),
            catch: "If the server's limits are below the defaults, nothing changes until they are \
                    raised; --server-config tells them.",
            commands: command::on_example(&group, "OBJECT ENCODING", ""),
            ..start
        });
    }
    let list = |text: fn(&(String, u64, u64)) -> String, joint: &str| {
        Vec::from_iter(raised.iter().map(text)).join(joint)
    };
    let elsewhere = match in_all - group.saving {
        0 => String::new(),
        bytes => format!(" Raised limits save another {} in other families.", human::size(bytes)),
    };
    Some(Finding {
        evidence: format!(
            "{tables} held as tables, being just past {}.",
            list(|(name, old, _)| format!("{name} ({old})"), " or ")
        ),
        remedy: format!(
            "Raise {}, in the configuration file too. Existing keys are packed when they are next \
             loaded, as by a restart.{elsewhere}",
            list(|(name, _, new)| format!("{name} to {new}"), " and ")
        ),
        catch: "A compact collection is searched and rewritten as a whole, so the CPU time of a \
                command on it grows with its length, by up to the factor of the limit.",
        commands: Vec::from_iter(
            raised.iter().map(|(name, _, new)| format!("redis-cli CONFIG SET {name} {new}")),
        ),
        ..start
    })
}
