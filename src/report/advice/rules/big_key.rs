//! `big-key`: a key so large that reading, moving or freeing it stalls the server.

use std::cmp::Reverse;

use super::split::{self, Split};
use crate::rdb::{self, Type};
use crate::report::advice::keyspace::Keyspace;
use crate::report::advice::notes::{Group, plural};
use crate::report::advice::{Finding, Severity, Thresholds, command};
use crate::report::human;
use crate::scan::Key;

/// Up to this many big keys of one type in a family get a finding each.
const MOST_LISTED: usize = 3;

#[inline(always)]
pub fn severity(key: &Key<'_>, thresholds: &Thresholds) -> Option<Severity> {
    let (notice, warning) = match key.key_type() {
        Type::String => (thresholds.big_string, thresholds.big_string_warning),
        _ => (thresholds.big_elements, thresholds.big_elements_warning),
    };
    let (count, size) = (key.elements().unwrap_or(0), key.cost.size_in_bytes);
    if size > thresholds.big_size_urgent {
        Some(Severity::Urgent)
    } else if count > warning {
        Some(Severity::Warning)
    } else {
        (count > notice || size > thresholds.big_size).then_some(Severity::Notice)
    }
}

/// One big key, or several together.
#[derive(Clone, Default)]
struct Big {
    group: Group,
    severity: Severity,
    most_elements: u64,
    split: Split,
}

impl Big {
    fn merge(&mut self, other: Self) {
        self.group.merge(other.group);
        self.severity = self.severity.max(other.severity);
        self.most_elements = self.most_elements.max(other.most_elements);
        self.split.merge(other.split);
    }
}

/// For each type, the keys one by one while they are few, and then their sum.
#[derive(Default)]
pub struct BigKeys(Vec<(Type, Vec<Big>)>);

impl BigKeys {
    #[inline(never)]
    pub fn add(&mut self, key: &Key<'_>, severity: Severity) -> rdb::Result<()> {
        let (most_elements, split) = (key.elements().unwrap_or(0), split::price(key)?);
        let mut big = Big { severity, most_elements, split, ..Big::default() };
        big.group.add(key, key.cost.size_in_bytes);
        self.insert(key.key_type(), big);
        Ok(())
    }

    fn insert(&mut self, key_type: Type, big: Big) {
        let Some((_, alike)) = self.0.iter_mut().find(|(ours, _)| *ours == key_type) else {
            return self.0.push((key_type, vec![big]));
        };
        alike.push(big);
        if alike.iter().map(|big| big.group.keys).sum::<u64>() > MOST_LISTED as u64 {
            let mut sum = Big::default();
            alike.drain(..).for_each(|big| sum.merge(big));
            alike.push(sum);
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (key_type, alike) in other.0 {
            alike.into_iter().for_each(|big| self.insert(key_type, big));
        }
    }
}

pub fn findings(keyspace: &Keyspace<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for family in 0..keyspace.families.len() {
        let types = keyspace.notes(family).big.0.iter();
        let mut all = Vec::from_iter(
            types.flat_map(|(key_type, alike)| alike.iter().map(|big| (*key_type, big))),
        );
        all.sort_by_key(|(key_type, big)| (key_type.name(), Reverse(&big.group.worst)));
        findings
            .extend(all.iter().map(|(key_type, big)| finding(keyspace, family, *key_type, big)));
    }
    findings
}

fn finding(keyspace: &Keyspace<'_>, family: usize, key_type: Type, big: &Big) -> Finding {
    let Big { group, split, .. } = big;
    let (remedy, catch, [before, after]) = remedy(key_type);
    let start = match split.group.keys {
        0 => keyspace.about(family, group),
        _ => keyspace.changing(family, group, split.group.saving, split.growth()),
    };
    Finding {
        rule: "big-key",
        severity: big.severity,
        evidence: evidence(key_type, big),
        remedy: format!(
            "{}{remedy} To drop it use UNLINK, never DEL, which frees it while all clients wait.",
            splitting(key_type, big, keyspace.thresholds)
        ),
        catch,
        commands: command::on_example(group, before, after),
        ..start
    }
}

fn evidence(key_type: Type, big: &Big) -> String {
    let largest = human::size(big.group.figure());
    let (noun, unit) = match key_type {
        Type::String => ("string", Some("byte")),
        Type::Zset => ("sorted set", Some("element")),
        Type::Module => ("module value", None),
        _ => (key_type.name(), Some("element")),
    };
    let length = |words: &str| {
        unit.map_or(String::new(), |unit| format!("{words} {}", plural(big.most_elements, unit)))
    };
    match big.group.keys {
        1 => format!("One {noun}{} takes {largest}.", length(" of")),
        _ => {
            let all = big.group.counted(&format!("big {noun}"));
            format!("{all}{}. The largest takes {largest}.", length(" of up to"))
        }
    }
}

fn splitting(key_type: Type, big: &Big, thresholds: &Thresholds) -> String {
    if !matches!(key_type, Type::Hash | Type::Set | Type::Zset) {
        return String::new();
    }
    let Big { group, split, .. } = big;
    let buckets = match split.group.keys {
        0 => {
            let parts = |figure: u64, limit: u64| figure.saturating_mul(2).div_ceil(limit.max(1));
            let by_size = parts(group.figure(), thresholds.big_size);
            by_size.max(parts(big.most_elements, thresholds.big_elements)).max(2)
        }
        _ => split.most_buckets,
    };
    let element = if key_type == Type::Hash { "field" } else { "member" };
    let how =
        format!("{} keys, as KEY:N with N = crc32({element}) % {buckets}", human::count(buckets));
    let outcome = match split.group.keys {
        0 => "They would not be compact, so that saves time and no memory".to_owned(),
        keys if keys == group.keys => "Each part then stays compact".to_owned(),
        keys => format!("For {} of them, each part then stays compact", human::count(keys)),
    };
    match group.keys {
        1 => format!("Split it into {how}. {outcome}. "),
        _ => format!("Split the largest into {how}, and the others in proportion. {outcome}. "),
    }
}

/// What else to do, the catch, and the words around the key in a command that reads a little of it.
fn remedy(key_type: Type) -> (&'static str, &'static str, [&'static str; 2]) {
    const SCAN: &str = "0 COUNT 100";
    match key_type {
        Type::String => (
            "Store it in parts, or outside the server with only a pointer here.",
            "Parts are no longer read or replaced in one step.",
            ["STRLEN", ""],
        ),
        Type::Hash => (
            "Until then, read it by HSCAN, never HGETALL.",
            "A read of all fields has to visit every part.",
            ["HSCAN", SCAN],
        ),
        Type::Set => (
            "Until then, read it by SSCAN, never SMEMBERS.",
            "Counts, unions and intersections have to visit every part.",
            ["SSCAN", SCAN],
        ),
        Type::Zset => (
            "Or trim it with ZREMRANGEBYRANK, and read it by ZSCAN or in short ranges.",
            "The parts have no common order, so a ranking has to merge them.",
            ["ZSCAN", SCAN],
        ),
        Type::List => (
            "Trim it with LTRIM as it grows, and read it in short ranges.",
            "What is trimmed is gone. If this is a queue, find out why its consumers are behind.",
            ["LRANGE", "0 9"],
        ),
        Type::Stream => (
            "Trim it with XADD's MAXLEN ~ or MINID ~, and read it with COUNT.",
            "Trimming also drops entries that a group has not read yet.",
            ["XINFO STREAM", ""],
        ),
        _ => (
            "Spread it over several keys.",
            "A query has to visit every part.",
            ["MEMORY USAGE", ""],
        ),
    }
}
