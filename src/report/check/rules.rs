//! The outcomes of rules, exceptions and the limits on single keys.

use super::fold::{Account, Gauge, Ledger, UNKNOWN};
use super::verdict::{Blame, Outcome};
use crate::rdb::quoting::Shown;
use crate::report::budget::{Budget, Exception, KeyLimits, Limit, Rule, Status, Unit};
use crate::report::human;
use crate::report::profile::Shard;

pub const NO_TIME: &str = "the dump does not say when it was saved";

pub fn outcomes(budget: &Budget, ledger: &Ledger<'_>, shards: &[Shard]) -> Vec<Outcome> {
    let mut outcomes = Vec::from_iter(of_single_keys(budget.key_limits(), &ledger.accounts[0]));
    for (rule, account) in budget.rules.iter().zip(&ledger.accounts[1..]) {
        outcomes.extend(of_rule(budget, rule, account).into_iter().map(|it| it.of(rule.scope())));
    }
    for (exception, excused) in budget.exceptions.iter().zip(&ledger.excused) {
        outcomes.push(of_exception(exception, *excused, shards).of(exception.scope()));
    }
    outcomes
}

fn of_rule(budget: &Budget, rule: &Rule, account: &Account) -> Vec<Outcome> {
    if account.tally.keys == 0 {
        let message = "it matches no key, or only those of a more specific rule";
        return vec![Outcome::new("rule", Status::Warn, message)];
    }
    let sum = |name, unit, figure, limit: Option<Limit>| {
        let largest = account.largest.0.iter().map(Blame::key);
        Some(Outcome::measured(name, unit, figure, limit?).blaming(largest))
    };
    let sums = [
        sum("max-memory", Unit::Bytes, account.tally.size_in_bytes, rule.max_memory),
        sum("max-keys", Unit::Count, account.tally.keys, rule.max_keys),
    ];
    sums.into_iter().flatten().chain(of_single_keys(budget.key_limits_of(rule), account)).collect()
}

fn of_single_keys(limits: KeyLimits, account: &Account) -> impl Iterator<Item = Outcome> {
    let [size, elements, ttl, time] = limits.map(|it| it.filter(|it| *it != Limit::default()));
    let [sizes, counts, lasting, times] = &account.gauges;
    let outcomes = [
        size.map(|limit| highest("max-key-size", Unit::Bytes, limit, sizes)),
        elements.map(|limit| highest("max-elements", Unit::Count, limit, counts)),
        ttl.map(|limit| without_ttl(limit, lasting)),
        time.map(|limit| highest("max-ttl", Unit::Seconds, limit, times)),
    ];
    outcomes.into_iter().flatten()
}

fn highest(name: &'static str, unit: Unit, limit: Limit, gauge: &Gauge) -> Outcome {
    let figure = gauge.worst.0.first().map_or(0, |key| key.figure);
    let status = limit.judge(figure);
    let outcome = match (figure, status) {
        (UNKNOWN, _) => Outcome::new(name, status, NO_TIME),
        (_, Status::Pass) => Outcome::measured(name, unit, figure, limit),
        _ => Outcome::measured(name, unit, figure, limit)
            .adding(format_args!("{} over", keys(gauge.keys[status as usize]))),
    };
    let over = gauge.worst.0.iter().filter(|key| limit.judge(key.figure) == status);
    outcome.blaming(over.map(Blame::key))
}

fn without_ttl(limit: Limit, gauge: &Gauge) -> Outcome {
    let count = gauge.keys.iter().sum();
    Outcome::new("require-ttl", limit.judge(count), format!("{} without a TTL", keys(count)))
        .with_figures(Unit::Count, count, 0)
        .blaming(gauge.worst.0.iter().map(Blame::key))
}

fn of_exception(exception: &Exception, excused: u64, shards: &[Shard]) -> Outcome {
    let holds = shards.iter().all(|shard| exception.holds_at(shard.saved_at));
    let (status, message) = match exception.until {
        Some(until) if !holds => (Status::Warn, format!("it held only until {until}")),
        _ if excused == 0 => (Status::Warn, "no key needs it".to_owned()),
        _ => (Status::Pass, format!("{} let off", keys(excused))),
    };
    let outcome = Outcome::new("exception", status, message);
    if exception.reason.is_empty() {
        return outcome;
    }
    outcome.adding(Shown(exception.reason.as_bytes()))
}

fn keys(count: u64) -> String {
    format!("{} key{}", human::count(count), if count == 1 { "" } else { "s" })
}
