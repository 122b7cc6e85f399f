//! Gives each key to the rule that owns it, and holds it against the limits on single keys.

use std::cmp::Reverse;

use crate::rdb::Type;
use crate::report::budget::{Budget, KeyLimits, Limit, Scope, Status};
use crate::report::profile::{Name, Tally, collection_len};
use crate::scan::{Fold, FoldError, Key};

/// How many offenders a failure names.
pub const OFFENDERS: usize = 5;

/// What the threads of one scan share. Account 0 is the whole keyspace, and then come the rules.
pub struct Plan<'a> {
    budget: &'a Budget,
    limits: Vec<KeyLimits>,
    /// For each first byte of a name, the rules that it could meet, the most specific first.
    candidates: Vec<Vec<(usize, Scope<'a>)>>,
    is_plain: bool,
}

impl<'a> Plan<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        let mut rules = Vec::from_iter((1..).zip(budget.rules.iter().map(|rule| rule.scope())));
        rules.sort_by_key(|(_, scope)| Reverse(scope.specificity()));
        let starting_with = |byte| {
            let may = |scope: &Scope<'_>| scope.glob.is_none_or(|glob| glob.may_start_with(byte));
            rules.iter().copied().filter(|(_, scope)| may(scope)).collect()
        };
        let mut candidates = Vec::from_iter((0..=u8::MAX).map(starting_with));
        // For the empty name.
        candidates.push(rules);
        let own = budget.rules.iter().map(|rule| budget.key_limits_of(rule));
        let limits = Vec::from_iter([budget.key_limits()].into_iter().chain(own));
        let is_plain = limits == [KeyLimits::default()];
        Self { budget, limits, candidates, is_plain }
    }

    pub fn ledger(&self) -> Ledger<'_> {
        Ledger {
            plan: self,
            accounts: vec![Account::default(); self.limits.len()],
            excused: vec![0; self.budget.exceptions.len()],
        }
    }
}

#[derive(Clone, Debug)]
pub struct Offender {
    pub figure: u64,
    /// Its dump and offset, which settle ties.
    place: (usize, u64),
    pub name: Name,
    pub db: u32,
    pub key_type: Type,
    pub size_in_bytes: u64,
    pub elements: Option<u64>,
    pub seconds_left: Option<i64>,
}

/// The keys with the highest figures, highest first.
#[derive(Clone, Debug, Default)]
pub struct Worst(pub Vec<Offender>);

impl Worst {
    #[inline(always)]
    fn offer(&mut self, figure: u64, key: &Key<'_>) {
        let rank = (Reverse(figure), (key.dump.index, key.offset));
        if self.0.get(OFFENDERS - 1).is_none_or(|last| rank < (Reverse(last.figure), last.place)) {
            self.admit(figure, key);
        }
    }

    #[cold]
    fn admit(&mut self, figure: u64, key: &Key<'_>) {
        self.merge([Offender {
            figure,
            place: (key.dump.index, key.offset),
            name: Name::kept(key.name).into(),
            db: key.head.db,
            key_type: key.key_type(),
            size_in_bytes: key.cost.size_in_bytes,
            elements: collection_len(key),
            seconds_left: key.time_left().map(|left| left / 1000),
        }]);
    }

    fn merge(&mut self, others: impl IntoIterator<Item = Offender>) {
        self.0.extend(others);
        self.0.sort_by_key(|key| (Reverse(key.figure), key.place));
        self.0.truncate(OFFENDERS);
    }
}

/// How the keys did against one limit on single keys.
#[derive(Clone, Debug, Default)]
pub struct Gauge {
    pub worst: Worst,
    /// The number of keys with each [`Status`].
    pub keys: [u64; 3],
}

#[derive(Clone, Debug, Default)]
pub struct Account {
    /// Of a rule only: the census has the whole.
    pub tally: Tally,
    pub largest: Worst,
    /// In the order of [`KeyLimits`].
    pub gauges: [Gauge; 4],
}

pub struct Ledger<'a> {
    plan: &'a Plan<'a>,
    pub accounts: Vec<Account>,
    /// How many keys each exception let off a limit.
    pub excused: Vec<u64>,
}

/// The time left of a key in a dump that does not say when it was saved.
pub const UNKNOWN: u64 = u64::MAX;

/// What each of the [`KeyLimits`] is held against. A key without a TTL counts by its size, so
/// that the largest are named.
#[inline(always)]
fn figures(key: &Key<'_>) -> [Option<u64>; 4] {
    let (size, expires) = (key.cost.size_in_bytes, key.head.expiry().is_some());
    // The dump's time is in whole seconds, so a fraction of one proves nothing.
    let left = key.time_left().map_or(UNKNOWN, |left| left.max(0).cast_unsigned() / 1000);
    [Some(size), collection_len(key), (!expires).then_some(size), expires.then_some(left)]
}

impl Ledger<'_> {
    #[inline(never)]
    fn apply_rules(&mut self, key: &Key<'_>) {
        let plan = self.plan;
        let candidates = &plan.candidates[key.name.first().map_or(256, |&byte| byte.into())];
        let owner = candidates.iter().find(|(_, scope)| scope.holds(key)).map_or(0, |rule| rule.0);
        if owner > 0 {
            let (account, size_in_bytes) = (&mut self.accounts[owner], key.cost.size_in_bytes);
            account.tally += Tally { keys: 1, size_in_bytes };
            account.largest.offer(size_in_bytes, key);
        }
        let mut exception = None;
        for (which, figure) in figures(key).into_iter().enumerate() {
            let account = if plan.limits[owner][which].is_some() { owner } else { 0 };
            let limit: Option<Limit> = plan.limits[account][which];
            let (Some(limit), Some(figure)) = (limit, figure) else { continue };
            let status = limit.judge(figure);
            if status > Status::Pass && exception.get_or_insert_with(|| self.excuse(key)) == &true {
                continue;
            }
            let gauge = &mut self.accounts[account].gauges[which];
            gauge.keys[status as usize] += 1;
            gauge.worst.offer(figure, key);
        }
    }

    fn excuse(&mut self, key: &Key<'_>) -> bool {
        let mut exceptions = self.plan.budget.exceptions.iter().zip(&mut self.excused);
        let found = exceptions.find(|(exception, _)| {
            exception.scope().holds(key) && exception.holds_at(key.dump.metadata.saved_at)
        });
        found.map(|(_, excused)| *excused += 1).is_some()
    }
}

impl Fold for Ledger<'_> {
    #[inline(always)]
    fn add(&mut self, key: &Key<'_>) -> Result<(), FoldError> {
        self.accounts[0].largest.offer(key.cost.size_in_bytes, key);
        if !self.plan.is_plain {
            self.apply_rules(key);
        }
        Ok(())
    }

    fn merge(&mut self, other: Self) {
        for (account, other) in self.accounts.iter_mut().zip(other.accounts) {
            account.tally += other.tally;
            account.largest.merge(other.largest.0);
            for (gauge, other) in account.gauges.iter_mut().zip(other.gauges) {
                gauge.worst.merge(other.worst.0);
                gauge.keys = std::array::from_fn(|status| gauge.keys[status] + other.keys[status]);
            }
        }
        self.excused.iter_mut().zip(other.excused).for_each(|(sum, other)| *sum += other);
    }
}
