//! What operators alert on. `trend` flags it on any day, and `check` fails on it on the last.

use std::cmp::Reverse;

use super::{History, Measure, Series, Step};
use crate::report::budget::limit::{PERCENT, WHOLE, share};
use crate::report::budget::{Budget, Limit, Unit};

/// The growth settings of a budget, with the defaults filled in.
#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    pub daily_key_growth: Limit,
    pub pattern_growth: Limit,
    pub rising_days: u64,
    /// A smaller pattern raises no alert: from 3 keys to 6 is no leak.
    pub min_pattern_share: u64,
    pub maxmemory: Option<u64>,
    pub share: Limit,
}

impl From<&Budget> for Thresholds {
    fn from(budget: &Budget) -> Self {
        let or =
            |limit: Option<Limit>, usual| limit.unwrap_or(Limit::failing_over(usual * PERCENT));
        Self {
            daily_key_growth: or(budget.max_daily_key_growth, 5),
            pattern_growth: or(budget.max_pattern_growth, 10),
            rising_days: budget.rising_days.unwrap_or(3).max(1),
            min_pattern_share: budget.min_pattern_share.unwrap_or(PERCENT / 10),
            maxmemory: budget.maxmemory,
            share: or(budget.max_share, 80),
        }
    }
}

/// How one pattern did over some days running.
pub struct Run<'a> {
    pub series: &'a Series,
    pub over: Step,
    /// Its growth on the slowest of those days, in keys or in bytes.
    pub slowest: u64,
}

impl History {
    pub fn daily_key_growth(&self, step: Step) -> u64 {
        self.daily_growth(step, |day| self.days[day].total().keys)
    }

    /// The patterns that grew on each of the last `rising_days` of `steps`, by falling bytes
    /// gained. None if the steps cover fewer days.
    pub fn runs(&self, steps: &[Step], thresholds: &Thresholds) -> Option<Vec<Run<'_>>> {
        // One jump across a gap in the backups is not several days of growth.
        let first = steps.len().checked_sub(thresholds.rising_days.try_into().ok()?)?;
        let steps = &steps[first..];
        let over = Step { from: steps.first()?.from, to: steps.last()?.to };
        let all = self.days[over.to].total().size_in_bytes;
        let matters = |series: &&Series| {
            let own = share(series.tallies[over.to].size_in_bytes, all);
            own.is_some_and(|own| own >= thresholds.min_pattern_share)
        };
        let slowest = |series: &Series, measure: Measure| {
            let figure = |day: usize| measure.of(series.tallies[day]);
            steps.iter().map(|step| self.daily_growth(*step, figure)).min().unwrap_or(0)
        };
        let run = |series| {
            let slowest = slowest(series, Measure::Keys).max(slowest(series, Measure::Bytes));
            (slowest > 0).then_some(Run { series, over, slowest })
        };
        let mut runs = Vec::from_iter(self.patterns.iter().filter(matters).filter_map(run));
        runs.sort_by_key(|run| Reverse(run.series.change(Measure::Bytes, over)));
        Some(runs)
    }
}

pub fn movement(unit: Unit, old: u64, new: u64) -> String {
    format!("from {} to {}", unit.rounded(old), unit.rounded(new))
}

/// Millionths as a cell of [`Kind::Share`](crate::report::Kind::Share).
pub fn fraction(millionths: u64) -> Option<f64> {
    (millionths < u64::MAX).then(|| millionths as f64 / WHOLE as f64)
}
