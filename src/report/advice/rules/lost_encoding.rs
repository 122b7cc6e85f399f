//! `lost-encoding`: collections that are tables, but just past a limit of the compact encoding, or
//! back within it.

use std::collections::{BTreeMap, BTreeSet};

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
type Setting = (Type, Encoding);
/// How often the limits on entries and on values have to be doubled.
type Steps = [u32; 2];

fn limits_of((key_type, encoding): Setting, limits: &Limits) -> [u64; 2] {
    match (key_type, encoding) {
        (_, Encoding::Intset) => [limits.intset_entries, u64::MAX],
        (Type::Hash, _) => [limits.hash_entries, limits.hash_value],
        (Type::Zset, _) => [limits.zset_entries, limits.zset_value],
        _ => [limits.set_entries, limits.set_value],
    }
}

/// The keys that a limit could make compact.
#[derive(Clone, Default)]
pub struct NearMisses {
    groups: BTreeMap<(Setting, Steps), Group>,
    /// Compact keys with more entries than the limit that was assumed, which prove it higher.
    proven: BTreeMap<Setting, u64>,
}

impl NearMisses {
    #[inline(always)]
    pub fn add(&mut self, key: &Key<'_>) {
        if is_table(key.cost.encoding) {
            return self.add_table(key);
        }
        let setting = setting(key, key.cost.encoding);
        if key.shape.count > limits_of(setting, &key.dump.model.limits)[0] {
            self.prove(setting, key.shape.count);
        }
    }

    fn add_table(&mut self, key: &Key<'_>) {
        let after = key.dump.alternatives[RAISED_LIMITS].cost(key.key_shape(), key.shape);
        if is_table(after.encoding) {
            return;
        }
        let setting = setting(key, after.encoding);
        let [entries, value] = limits_of(setting, &key.dump.model.limits);
        let step = |figure: u64, limit: u64| {
            (0..DOUBLINGS).find(|times| figure <= doubled(limit, *times)).unwrap_or(DOUBLINGS)
        };
        let steps = [step(key.shape.count, entries), step(key.shape.largest.unwrap_or(0), value)];
        self.groups.entry((setting, steps)).or_default().add_shrinking(key, after.size_in_bytes);
    }

    fn prove(&mut self, setting: Setting, entries: u64) {
        let most = self.proven.entry(setting).or_default();
        *most = entries.max(*most);
    }

    pub fn merge(&mut self, other: Self) {
        for (at, group) in other.groups {
            self.groups.entry(at).or_default().merge(group);
        }
        other.proven.into_iter().for_each(|(setting, entries)| self.prove(setting, entries));
    }

    /// The keys that become compact after `steps`.
    fn within(&self, setting: Setting, [entries, value]: Steps) -> Group {
        let fits = |(ours, steps): &(Setting, Steps)| {
            *ours == setting && steps[0] <= entries && steps[1] <= value
        };
        self.groups.iter().filter(|(at, _)| fits(at)).map(|(_, group)| group).sum()
    }

    /// The fewest steps that bring nine tenths of what the most would.
    fn best_steps(&self, setting: Setting) -> Steps {
        let saving = |steps: Steps| self.within(setting, steps).saving;
        let most = saving([DOUBLINGS; 2]);
        let choices = (0..=DOUBLINGS).flat_map(|a| (0..=DOUBLINGS).map(move |b| [a, b]));
        let enough = choices.filter(|steps| saving(*steps) >= most - most / 10);
        enough.min_by_key(|[entries, value]| entries + value).unwrap_or_default()
    }
}

#[inline(always)]
fn is_table(encoding: Encoding) -> bool {
    matches!(encoding, Encoding::Hashtable | Encoding::Skiplist)
}

#[inline(always)]
fn setting(key: &Key<'_>, encoding: Encoding) -> Setting {
    (key.key_type(), if encoding == Encoding::ListpackEx { Encoding::Listpack } else { encoding })
}

/// A setting holds for the whole server, so it is chosen for all families together.
pub fn findings(keyspace: &Keyspace<'_>) -> Vec<Finding> {
    let mut all = NearMisses::default();
    keyspace.families.iter().for_each(|family| all.merge(family.totals.near_misses.clone()));
    let mut findings = Vec::new();
    for setting in BTreeSet::from_iter(all.groups.keys().map(|(setting, _)| *setting)) {
        let steps = all.best_steps(setting);
        let choice = Choice {
            setting,
            steps,
            saving: all.within(setting, steps).saving,
            proven: all.proven.get(&setting).copied().unwrap_or(0),
        };
        let families = 0..keyspace.families.len();
        findings.extend(families.filter_map(|family| choice.finding(keyspace, family)));
    }
    findings
}

struct Choice {
    setting: Setting,
    steps: Steps,
    /// In all families.
    saving: u64,
    proven: u64,
}

struct Raise {
    name: String,
    from: u64,
    to: u64,
}

impl Choice {
    fn finding(&self, keyspace: &Keyspace<'_>, family: usize) -> Option<Finding> {
        let misses = &keyspace.notes(family).near_misses;
        let group = misses.within(self.setting, self.steps);
        if !keyspace.pays(group.saving, group.bytes) {
            return None;
        }
        let start = Finding {
            rule: "lost-encoding",
            ..keyspace.changing(family, &group, group.saving, Growth::default())
        };
        Some(match &self.raises(&keyspace.model.limits, misses, group.keys)[..] {
            [] => self.reloading(&group, start),
            raises => self.raising(raises, &group, start),
        })
    }

    /// Only the limits that some of the family's `keys` are past, and none that would be lowered.
    fn raises(&self, limits: &Limits, misses: &NearMisses, keys: u64) -> Vec<Raise> {
        let ((key_type, encoding), limits) = (self.setting, limits_of(self.setting, limits));
        let raise = |at: usize| {
            let mut without = self.steps;
            without[at] = 0;
            let from = limits[at].max([self.proven, 0][at]);
            let to = doubled(limits[at], self.steps[at]);
            let name = format!("{}-max-{encoding}-{}", key_type.name(), ["entries", "value"][at]);
            let is_needed = to > from && misses.within(self.setting, without).keys < keys;
            is_needed.then_some(Raise { name, from, to })
        };
        (0..2).filter_map(raise).collect()
    }

    fn reloading(&self, group: &Group, start: Finding) -> Finding {
        Finding {
            evidence: format!(
                "{} within the limits of the compact encoding, but held as tables. A key that was \
                 once past a limit does not turn back.",
                group.counted(self.setting.0.name())
            ),
            remedy:
                "Restart the server, or fail over to a replica after a full sync: loading packs \
                     them again. DUMP and RESTORE with REPLACE do the same for one key."
                    .into(),
            catch: "If the server's limits are below the defaults, nothing changes until they are \
                    raised; --server-config tells them.",
            commands: command::on_example(group, "OBJECT ENCODING", ""),
            ..start
        }
    }

    fn raising(&self, raises: &[Raise], group: &Group, start: Finding) -> Finding {
        let each = |text: fn(&Raise) -> String| Vec::from_iter(raises.iter().map(text));
        let elsewhere = match self.saving - group.saving {
            0 => String::new(),
            bytes => format!(" Other families can save {} likewise.", human::size(bytes)),
        };
        Finding {
            evidence: format!(
                "{} held as tables, being just past {}.",
                group.counted(self.setting.0.name()),
                each(|raise| format!("{} ({})", raise.name, raise.from)).join(" or ")
            ),
            remedy: format!(
                "Raise {}, in the configuration file too, unless it is higher already. Existing \
                 keys are packed when they are next loaded, as by a restart.{elsewhere}",
                each(|raise| format!("{} to {}", raise.name, raise.to)).join(" and ")
            ),
            catch: "A compact collection is searched and rewritten as a whole, so each command on \
                    it takes CPU time in proportion to its length.",
            commands: each(|raise| format!("redis-cli CONFIG SET {} {}", raise.name, raise.to)),
            ..start
        }
    }
}
