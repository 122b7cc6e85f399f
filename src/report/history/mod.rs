//! The same deployment at several times, with its keys grouped alike in all of them.

pub mod alerts;
pub mod diff;
pub mod trend;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::mem;

use super::budget::limit::{WHOLE, share};
use super::families::{Family, align};
use super::profile::{Profile, Shard, Tally, Usage};
use super::{Column, Kind, Value};

const DAY: u64 = 86_400_000;
/// A pattern is blamed for growth if it has a tenth of all that grew.
const BLAMED_PART: u64 = 10;

#[derive(Clone)]
pub struct Day {
    /// The path as the user gave it.
    pub name: String,
    pub profile: Profile,
}

impl Day {
    /// All keys, with the keyspace tables.
    pub fn total(&self) -> Tally {
        Tally { keys: self.profile.tally().keys, size_in_bytes: self.profile.total_bytes() }
    }

    pub fn is_copy_of(&self, other: &Self) -> bool {
        (self.profile.saved_at(), self.total()) == (other.profile.saved_at(), other.total())
    }

    /// The memory of the fullest server, which is the one that meets `maxmemory` first.
    pub fn fullest(&self) -> u64 {
        self.profile.shards.iter().map(Shard::total_bytes).max().unwrap_or(0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum By {
    Pattern,
    Type,
    Database,
}

impl By {
    fn column(self) -> Column {
        match self {
            Self::Pattern => Column::new("pattern", Kind::Name),
            Self::Type => Column::new("type", Kind::Text),
            Self::Database => Column::new("database", Kind::Id),
        }
    }
}

/// Which figure of a [`Tally`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Keys,
    Bytes,
}

impl Measure {
    pub fn of(self, tally: Tally) -> u64 {
        if self == Self::Keys { tally.keys } else { tally.size_in_bytes }
    }
}

/// One pattern, type or database, day by day.
#[derive(Clone, Debug)]
pub struct Series {
    pub label: Value,
    pub tallies: Vec<Tally>,
}

impl Series {
    pub fn change(&self, measure: Measure, step: Step) -> i64 {
        change(measure.of(self.tallies[step.from]), measure.of(self.tallies[step.to]))
    }
}

/// From one day to another, by their places in a [`History`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub from: usize,
    pub to: usize,
}

pub fn change(old: u64, new: u64) -> i64 {
    new.wrapping_sub(old).cast_signed()
}

/// The rise in millionths. A fall is 0, and a rise from nothing is past every limit.
pub fn growth(old: u64, new: u64) -> u64 {
    if new > old { share(new - old, old).unwrap_or(u64::MAX) } else { 0 }
}

pub struct History {
    /// At least one. Their patterns have moved to `patterns`.
    pub days: Vec<Day>,
    pub patterns: Vec<Series>,
}

impl History {
    /// The days must have been profiled under one grouping.
    pub fn new(mut days: Vec<Day>) -> Self {
        let families = days.iter_mut().map(|day| mem::take(&mut day.profile.patterns).families);
        let tally = |usage: Option<Usage>| usage.unwrap_or_default().tally;
        let series = |Family { pattern, totals, .. }: Family<Vec<_>>| Series {
            label: pattern.into(),
            tallies: totals.into_iter().map(tally).collect(),
        };
        Self { patterns: align(families.collect()).into_iter().map(series).collect(), days }
    }

    /// From the first day to the last.
    pub fn whole(&self) -> Step {
        Step { from: 0, to: self.days.len() - 1 }
    }

    pub fn runs_backwards(&self) -> bool {
        let [first, last] = [0, self.whole().to].map(|day| self.days[day].profile.saved_at());
        last.is_some() && first > last
    }

    /// If not, some of the growth comes from `--as` and the like.
    pub fn is_sized_alike(&self) -> bool {
        self.days.windows(2).all(|pair| pair[0].profile.basis.model == pair[1].profile.basis.model)
    }

    /// By falling absolute change in bytes, from the first day to the last.
    pub fn series(&self, by: By) -> Vec<Series> {
        let mut series = match by {
            By::Pattern => self.patterns.clone(),
            By::Type => self.gather(Profile::by_type, |key_type| key_type.name().into()),
            By::Database => self.gather(Profile::by_database, Value::from),
        };
        let moved = |series: &Series, measure| series.change(measure, self.whole()).unsigned_abs();
        series.sort_by_key(|it| Reverse((moved(it, Measure::Bytes), moved(it, Measure::Keys))));
        series
    }

    fn gather<K: Ord>(
        &self,
        tallies: fn(&Profile) -> BTreeMap<K, Tally>,
        label: fn(K) -> Value,
    ) -> Vec<Series> {
        let mut all = BTreeMap::new();
        for (index, day) in self.days.iter().enumerate() {
            for (key, tally) in tallies(&day.profile) {
                all.entry(key).or_insert_with(|| vec![Tally::default(); self.days.len()])[index] =
                    tally;
            }
        }
        all.into_iter().map(|(key, tallies)| Series { label: label(key), tallies }).collect()
    }

    /// The patterns that account for a rise, the worst first.
    pub fn culprits(&self, measure: Measure, step: Step) -> Vec<&Series> {
        let rise = |series: &Series| series.change(measure, step).max(0).cast_unsigned();
        let mut risen = Vec::from_iter(self.patterns.iter().filter(|series| rise(series) > 0));
        risen.sort_by_key(|series| Reverse(rise(series)));
        let least = risen.iter().map(|series| rise(series)).sum::<u64>().div_ceil(BLAMED_PART);
        risen.truncate(risen.partition_point(|series| rise(series) >= least).max(1));
        risen
    }

    /// In milliseconds.
    fn span(&self, step: Step) -> u64 {
        let time = |day: usize| self.days[day].profile.saved_at().unwrap_or(0);
        time(step.to).abs_diff(time(step.from))
    }

    /// Whether several dumps were all saved within half a day. Each then counts as a day.
    pub fn is_brief(&self) -> bool {
        self.days.len() > 1 && self.span(self.whole()) < DAY / 2
    }

    /// Steps of about a day that end at the last dump, so that hourly dumps give the same alerts
    /// as daily ones.
    pub fn daily_steps(&self) -> Vec<Step> {
        let (mut steps, mut to) = (Vec::new(), self.whole().to);
        while to > 0 {
            let off_a_day = |from: &usize| self.span(Step { from: *from, to }).abs_diff(DAY);
            let nearest = (0..to).rev().min_by_key(off_a_day).filter(|_| !self.is_brief());
            let from = nearest.unwrap_or(to - 1);
            steps.push(Step { from, to });
            to = from;
        }
        steps.reverse();
        steps
    }

    /// Whole days, since a backup's time of day wanders.
    pub fn days_in(&self, step: Step) -> u64 {
        (self.span(step).saturating_add(DAY / 2) / DAY).max(1)
    }

    /// As [`growth`], spread evenly over the days of the step.
    pub fn daily_growth(&self, step: Step, figure: impl Fn(usize) -> u64) -> u64 {
        match (growth(figure(step.from), figure(step.to)), self.days_in(step)) {
            (whole @ (0 | u64::MAX), _) | (whole, 1) => whole,
            (whole, days) => {
                let factor = (1.0 + whole as f64 / WHOLE as f64).powf(1.0 / days as f64);
                ((factor - 1.0) * WHOLE as f64).round() as u64
            }
        }
    }
}
