//! Holds a deployment against a budget.

mod fold;
pub mod growth;
mod init;
mod rules;
mod verdict;

use std::cmp::Reverse;
use std::collections::BTreeSet;

pub use self::fold::{Ledger, Plan};
pub use self::init::{first_budget, survey};
use self::verdict::Blame;
pub use self::verdict::{Outcome, Verdict};
use super::budget::limit::share;
use super::budget::{Budget, Limit, Status, Unit};
use super::families::Family;
use super::history::Measure;
use super::history::alerts::Thresholds;
use super::profile::{Shard, Tally, Usage};
use super::{Column, Facts, Kind};

/// What a scan found out.
pub struct Evidence<'a> {
    pub budget: &'a Budget,
    pub shards: Vec<Shard>,
    pub ledger: Ledger<'a>,
    /// Empty unless some limit needed them.
    pub patterns: Vec<Family<Usage>>,
    /// In Unix milliseconds.
    pub now: i64,
}

impl Evidence<'_> {
    /// `growth` has the outcomes that needed earlier days.
    pub fn verdict(&self, growth: Vec<Outcome>) -> Verdict {
        let mut outcomes = vec![self.whole()];
        outcomes.extend(self.totals().into_iter().flatten());
        outcomes.extend(growth);
        outcomes.extend(rules::outcomes(self.budget, &self.ledger, &self.shards));
        if self.budget.strict {
            let warnings = outcomes.iter_mut().filter(|outcome| outcome.status == Status::Warn);
            warnings.for_each(|outcome| outcome.status = Status::Fail);
        }
        let models = BTreeSet::from_iter(self.shards.iter().map(|shard| shard.model.as_str()));
        let totals = Facts::default()
            .with(Column::new("keys", Kind::Count), self.sum(|shard| shard.tally.keys))
            .with(
                Column::new("total_bytes", Kind::Size).labelled("memory"),
                self.sum(Shard::total_bytes),
            )
            .with(Column::new("file_size", Kind::Size), self.sum(|shard| shard.file_size))
            .with(
                Column::new("model", Kind::Text).labelled("sized for"),
                Vec::from_iter(models).join("; "),
            );
        Verdict { totals, outcomes }
    }

    fn sum(&self, figure: fn(&Shard) -> u64) -> u64 {
        self.shards.iter().map(figure).sum()
    }

    /// A damaged dump never gets this far.
    fn whole(&self) -> Outcome {
        let unsummed = self.shards.iter().filter(|shard| shard.checksum != "verified").count();
        let message = match (unsummed, self.budget.deep) {
            (0, false) => "structure and checksum are sound".to_owned(),
            (0, true) => "structure, checksum and every value are sound".to_owned(),
            _ if unsummed == self.shards.len() => {
                "structure and every value are sound; there is no checksum".to_owned()
            }
            _ => format!("structure is sound; {unsummed} with no checksum had every value opened"),
        };
        Outcome::new("integrity", Status::Pass, message)
    }

    fn totals(&self) -> [Option<Outcome>; 7] {
        let budget = self.budget;
        let (keys, memory) = (self.sum(|shard| shard.tally.keys), self.sum(Shard::total_bytes));
        let file_size = |limit| {
            Outcome::measured("max-file-size", Unit::Bytes, self.sum(|it| it.file_size), limit)
                .blaming(self.largest_dumps(|shard| shard.file_size))
                .blaming(self.largest_keys())
        };
        let max_memory = |limit| {
            Outcome::measured("max-memory", Unit::Bytes, memory, limit)
                .blaming(self.largest_patterns(Measure::Bytes))
                .blaming(self.largest_keys())
        };
        let max_keys = |limit| {
            Outcome::measured("max-keys", Unit::Count, keys, limit)
                .blaming(self.largest_patterns(Measure::Keys))
        };
        [
            budget.max_age.map(|limit| self.age(limit)),
            budget.max_file_size.map(file_size),
            budget.max_memory.map(max_memory),
            self.share_of_maxmemory(),
            budget.max_keys.map(max_keys),
            min_keys(keys, budget.min_keys),
            budget.max_skew.map(|limit| self.skew(limit)),
        ]
    }

    fn age(&self, limit: Limit) -> Outcome {
        // A time far ahead is a wrong clock, and proves no freshness.
        let age = |shard: &Shard| shard.saved_at.map(|time| time.abs_diff(self.now) / 1000);
        let mut stale = Vec::from_iter(&self.shards);
        stale.sort_by_key(|shard| Reverse(age(shard).unwrap_or(u64::MAX)));
        let outcome = match stale.first().and_then(|shard| age(shard).zip(shard.saved_at)) {
            Some((age, time)) if time > self.now => {
                Outcome::measured("max-age", Unit::Seconds, age, limit)
                    .adding("saved in the future, by this machine's clock")
            }
            Some((age, _)) => Outcome::measured("max-age", Unit::Seconds, age, limit),
            None => Outcome::new("max-age", limit.judge(u64::MAX), rules::NO_TIME),
        };
        stale.retain(|shard| limit.judge(age(shard).unwrap_or(u64::MAX)) > Status::Pass);
        outcome.blaming(stale.iter().map(|it| Blame::new("dump", &it.source, it.file_size)))
    }

    fn fullest(&self) -> u64 {
        self.shards.iter().map(Shard::total_bytes).max().unwrap_or(0)
    }

    fn share_of_maxmemory(&self) -> Option<Outcome> {
        let Thresholds { maxmemory, share: limit, .. } = self.budget.into();
        let (fullest, maxmemory) = (self.fullest(), maxmemory?);
        let [used, room] = [fullest, maxmemory].map(|bytes| Unit::Bytes.rounded(bytes));
        let outcome =
            Outcome::measured("max-share", Unit::Share, share(fullest, maxmemory)?, limit)
                .adding(format_args!("{used} of a maxmemory of {room}"))
                .blaming(self.largest_dumps(Shard::total_bytes))
                .blaming(self.largest_patterns(Measure::Bytes));
        Some(outcome.blaming(self.largest_keys()))
    }

    fn skew(&self, limit: Limit) -> Outcome {
        if self.shards.len() < 2 {
            return Outcome::new("max-skew", Status::Warn, "there is only one shard");
        }
        let (all, count) = (self.sum(Shard::total_bytes), self.shards.len() as u64);
        let excess = share(self.fullest().saturating_mul(count) - all, all).unwrap_or(0);
        Outcome::measured("max-skew", Unit::Share, excess, limit)
            .adding("the fullest shard, above the mean")
            .blaming(self.largest_dumps(Shard::total_bytes))
    }

    /// None if there is only one.
    fn largest_dumps(&self, size: fn(&Shard) -> u64) -> Vec<Blame> {
        let shards = self.shards.iter().filter(|_| self.shards.len() > 1);
        let mut blamed = Vec::from_iter(shards.map(|it| Blame::new("dump", &it.source, size(it))));
        blamed.sort_by_key(|blame| Reverse(blame.size_in_bytes));
        blamed
    }

    fn largest_patterns(&self, measure: Measure) -> impl Iterator<Item = Blame> {
        let mut rows = Vec::from_iter(&self.patterns);
        rows.sort_by_key(|row| Reverse(measure.of(row.totals.tally)));
        rows.into_iter().map(|row| {
            let Tally { keys, size_in_bytes } = row.totals.tally;
            Blame { keys: Some(keys), ..Blame::new("pattern", &row.pattern[..], size_in_bytes) }
        })
    }

    fn largest_keys(&self) -> impl Iterator<Item = Blame> {
        self.ledger.accounts[0].largest.0.iter().map(Blame::key)
    }
}

/// No keys at all are within every limit, which is seldom what was meant.
fn min_keys(keys: u64, least: Option<u64>) -> Option<Outcome> {
    let Some(least) = least else {
        return (keys == 0)
            .then(|| Outcome::new("min-keys", Status::Warn, "there is no key to check"));
    };
    let (status, verb) =
        if keys < least { (Status::Fail, "under") } else { (Status::Pass, "at least") };
    let message = format!("{} is {verb} {}", Unit::Count.exact(keys), Unit::Count.exact(least));
    Some(Outcome::new("min-keys", status, message).with_figures(Unit::Count, keys, least))
}
