//! `expiry-storm`: many keys, or big ones, that expire in the same second.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::mem;

use foldhash::HashMap;

use crate::report::advice::keyspace::Keyspace;
use crate::report::advice::notes::{Group, plural};
use crate::report::advice::{Finding, Severity};
use crate::report::human;
use crate::scan::Key;

/// Seconds are counted in pages, of which only the earliest are kept: 48 days, if none is empty.
const PAGE: usize = 256;
const MOST_PAGES: usize = 1 << 14;
/// The same for the seconds in which a big key expires.
const MOST_BIG_SECONDS: usize = 1 << 14;
const MOST_WAITING: usize = 4096;
/// A steady rate is no storm, however high. A second has to be this many times its page's mean.
const SURGE: u64 = 10;

#[derive(Default)]
pub struct Seconds {
    /// Counted together, so that their cache misses overlap. A merge leaves none.
    waiting: Vec<i64>,
    pages: HashMap<i64, Box<[u32; PAGE]>>,
    /// The first page that was dropped.
    horizon: Option<i64>,
    big: BTreeMap<i64, Group>,
}

impl Seconds {
    #[inline(always)]
    pub fn add(&mut self, key: &Key<'_>, is_big: bool) {
        let Some(second) = key.head.expiry().map(|time| time.div_euclid(1000)) else { return };
        self.waiting.push(second);
        if self.waiting.len() == MOST_WAITING {
            self.count_waiting();
        }
        if is_big {
            self.big.entry(second).or_default().add(key, key.cost.size_in_bytes);
            self.trim_big();
        }
    }

    #[inline(never)]
    fn count_waiting(&mut self) {
        let mut waiting = mem::take(&mut self.waiting);
        for second in waiting.drain(..) {
            let (number, at) = (second.div_euclid(PAGE as i64), second.rem_euclid(PAGE as i64));
            if self.horizon.is_none_or(|horizon| number < horizon) {
                let count = &mut self.page(number)[at as usize];
                *count = count.saturating_add(1);
            }
        }
        self.waiting = waiting;
        if self.pages.len() > MOST_PAGES + MOST_PAGES / 8 {
            self.trim();
        }
    }

    #[inline(always)]
    fn page(&mut self, number: i64) -> &mut [u32; PAGE] {
        self.pages.entry(number).or_insert_with(|| Box::new([0; PAGE]))
    }

    #[cold]
    fn trim(&mut self) {
        let mut numbers = Vec::from_iter(self.pages.keys().copied());
        numbers.sort_unstable();
        if let Some(&horizon) = numbers.get(MOST_PAGES) {
            self.pages.retain(|number, _| *number < horizon);
            self.horizon = Some(horizon);
        }
    }

    fn trim_big(&mut self) {
        while self.big.len() > MOST_BIG_SECONDS {
            self.big.pop_last();
        }
    }

    pub fn merge(&mut self, mut other: Self) {
        self.count_waiting();
        other.count_waiting();
        for (number, theirs) in other.pages {
            let counts = self.page(number).iter_mut().zip(*theirs);
            counts.for_each(|(ours, theirs)| *ours = ours.saturating_add(theirs));
        }
        self.trim();
        for (second, group) in other.big {
            self.big.entry(second).or_default().merge(group);
        }
        self.trim_big();
    }

    /// The seconds in which at least `least` keys expire, in a surge, with their counts.
    fn surges(&self, least: u64) -> BTreeMap<i64, u64> {
        let mut surges = BTreeMap::new();
        for (number, page) in &self.pages {
            let counts = page.iter().map(|count| u64::from(*count));
            let least = least.max(2).max(SURGE * counts.clone().sum::<u64>() / PAGE as u64);
            let seconds = (number * PAGE as i64..).zip(counts);
            surges.extend(seconds.filter(|(_, count)| *count >= least));
        }
        surges
    }
}

/// The worst second of a family.
struct Storm {
    second: i64,
    keys: u64,
    /// Known only of big keys.
    bytes: u64,
}

pub fn findings(keyspace: &Keyspace<'_>) -> Vec<Finding> {
    let (seconds, thresholds) = (&keyspace.overall.seconds, keyspace.thresholds);
    let surges = seconds.surges(thresholds.storm_keys_from);
    // A second is put down to the family with the most sampled keys in it.
    let mut votes = BTreeMap::<i64, BTreeMap<Option<usize>, u64>>::new();
    for key in keyspace.overall.keys.keys() {
        let second = key.expiry.map(|time| time.div_euclid(1000));
        if let Some(second) = second.filter(|second| surges.contains_key(second)) {
            *votes.entry(second).or_default().entry(keyspace.family_of(&key.name)).or_default() +=
                1;
        }
    }
    let mut storms = BTreeMap::<Option<usize>, Vec<Storm>>::new();
    for (&second, &keys) in &surges {
        let winner = votes.get(&second).and_then(|votes| votes.iter().max_by_key(|vote| vote.1));
        let family = winner.and_then(|(family, _)| *family);
        storms.entry(family).or_default().push(Storm { second, keys, bytes: 0 });
    }
    for (&second, &Group { keys, bytes, ref worst, .. }) in &seconds.big {
        if keys > 1 && bytes >= thresholds.storm_size_from && !surges.contains_key(&second) {
            let family = worst.as_ref().and_then(|key| keyspace.family_of(key.name()?));
            storms.entry(family).or_default().push(Storm { second, keys, bytes });
        }
    }
    storms.iter().filter_map(|(family, storms)| finding(keyspace, *family, storms)).collect()
}

fn finding(keyspace: &Keyspace<'_>, family: Option<usize>, storms: &[Storm]) -> Option<Finding> {
    let worst =
        storms.iter().max_by_key(|storm| (storm.keys, storm.bytes, Reverse(storm.second)))?;
    let what = match worst.bytes {
        0 => plural(worst.keys, "key"),
        bytes => format!("{} ({})", plural(worst.keys, "big key"), human::size(bytes)),
    };
    let when = keyspace.dumps[0].metadata.saved_at.map_or(String::new(), |saved_at| {
        let wait = worst.second.saturating_sub(saved_at / 1000).max(0);
        format!(", {} after the save", human::duration(wait.unsigned_abs()))
    });
    let others = match storms.len() as u64 - 1 {
        0 => String::new(),
        count => format!(" The same happens in {}.", plural(count, "other second")),
    };
    Some(Finding {
        rule: "expiry-storm",
        severity: Severity::Warning,
        subject: family.map_or(&b"*"[..], |family| keyspace.pattern(family)).to_vec(),
        keys: worst.keys,
        size_in_bytes: worst.bytes,
        evidence: format!(
            "{what} expire in one second, at Unix time {}{when}.{others} The server frees them \
             between commands, and their readers all miss at once.",
            worst.second
        ),
        remedy:
            "Add jitter: lengthen each TTL by a random part of up to a tenth. For big keys, also \
                 set lazyfree-lazy-expire yes."
                .into(),
        catch: "Data that must end at a fixed time then needs that time checked by its readers.",
        ..Finding::default()
    })
}
