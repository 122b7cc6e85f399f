//! A history as series, with its alerts and the days left until `maxmemory`.

use std::collections::HashSet;

use super::alerts::{Thresholds, fraction, movement};
use super::{By, DAY, History, Measure, Series, Step, change};
use crate::rdb::quoting::Shown;
use crate::report::budget::limit::share;
use crate::report::budget::{Status, Unit};
use crate::report::profile::Tally;
use crate::report::{Body, Cell, Column, Document, Facts, Kind, Table, Value};

/// The present rate is that of the last week, which evens out weekends.
const RATE_DAYS: usize = 7;
const LONGEST_SPARKLINE: usize = 30;
/// The days that people are shown.
const LAST_DAYS: usize = 14;

const SAVED_AT: Column = Column::new("saved_at", Kind::Time).labelled("saved");
const KEYS: Column = Column::new("keys", Kind::Count);
const SIZE: Column = Column::new("size_in_bytes", Kind::Size).labelled("size");
const TOTAL: Column = Column::new("total_bytes", Kind::Size).labelled("memory");
const KEYS_CHANGE: Column = Column::new("keys_change", Kind::CountChange);
const BYTES_CHANGE: Column = Column::new("bytes_change", Kind::SizeChange).labelled("change");
const PER_DAY: Column = Column::new("bytes_per_day", Kind::SizeChange).labelled("a day");
const SHARE: Column = Column::new("maxmemory_share", Kind::Share).labelled("of maxmemory");
const ALERT: Column = Column::new("alert", Kind::Text);

/// A threshold that was passed on one day, or on several running.
pub struct Alert<'a> {
    /// `key-growth`, `pattern-growth` or `maxmemory`.
    pub rule: &'static str,
    pattern: Option<&'a Series>,
    /// From the day before it began to the last on which it held.
    over: Step,
}

pub struct Trend<'a> {
    history: &'a History,
    thresholds: Thresholds,
    steps: Vec<Step>,
    pub alerts: Vec<Alert<'a>>,
}

impl<'a> Trend<'a> {
    pub fn new(history: &'a History, thresholds: Thresholds) -> Self {
        let steps = history.daily_steps();
        let mut trend = Self { history, thresholds, steps: steps.clone(), alerts: Vec::new() };
        for (index, &step) in steps.iter().enumerate() {
            if thresholds.daily_key_growth.judge(history.daily_key_growth(step)) > Status::Pass {
                let culprit = history.culprits(Measure::Keys, step).first().copied();
                trend.raise("key-growth", culprit, step);
            }
            for run in history.runs(&steps[..=index], &thresholds).unwrap_or_default() {
                if thresholds.pattern_growth.judge(run.slowest) > Status::Pass {
                    trend.raise("pattern-growth", Some(run.series), run.over);
                }
            }
        }
        for to in 0..history.days.len() {
            if trend.share(to).is_some_and(|share| thresholds.share.judge(share) > Status::Pass) {
                trend.raise("maxmemory", None, Step { from: to.saturating_sub(1), to });
            }
        }
        trend.alerts.sort_by_key(|alert| std::cmp::Reverse(alert.over.to));
        trend
    }

    /// Prolongs the same alert if that held until now.
    fn raise(&mut self, rule: &'static str, pattern: Option<&'a Series>, over: Step) {
        let label = |pattern: Option<&'a Series>| pattern.map(|series| &series.label);
        let same = |alert: &&mut Alert<'a>| {
            alert.rule == rule
                && alert.over.to >= over.from
                && label(alert.pattern) == label(pattern)
        };
        match self.alerts.iter_mut().rev().find(same) {
            Some(alert) => alert.over.to = over.to,
            None => self.alerts.push(Alert { rule, pattern, over }),
        }
    }

    fn share(&self, day: usize) -> Option<u64> {
        share(self.history.days[day].fullest(), self.thresholds.maxmemory?)
    }

    pub fn message(&self, alert: &Alert<'_>) -> String {
        let Step { from, to } = alert.over;
        let days = self.steps.iter().filter(|step| (from..to).contains(&step.from));
        let days = match days.map(|step| self.history.days_in(*step)).sum() {
            0 | 1u64 => "a day".to_owned(),
            days => format!("{days} days"),
        };
        let name = |series: &Series| match series.label.cell() {
            Cell::Text(pattern) => Shown(pattern).to_string(),
            _ => String::new(),
        };
        match (alert.rule, alert.pattern) {
            ("key-growth", pattern) => {
                let [old, new] = [from, to].map(|day| self.history.days[day].total().keys);
                let blame = pattern.map(|series| format!(", led by {}", name(series)));
                format!("in {days}, keys went {}", movement(Unit::Count, old, new))
                    + &blame.unwrap_or_default()
            }
            (_, Some(series)) => {
                let [old, new] = [from, to].map(|day| series.tallies[day].size_in_bytes);
                format!("in {days}, {} went {}", name(series), movement(Unit::Bytes, old, new))
            }
            (_, None) => {
                let share = Unit::Share.rounded(self.share(to).unwrap_or(0));
                format!("memory is at {share} of maxmemory")
            }
        }
    }

    /// Bytes a day, of late. None if the dumps were saved in the same second.
    fn rate(&self, figure: impl Fn(usize) -> u64) -> Option<f64> {
        let from = self.steps.iter().rev().take(RATE_DAYS).next_back()?.from;
        let step = Step { from, ..self.history.whole() };
        let days = self.history.span(step) as f64 / DAY as f64;
        (days > 0.0).then(|| change(figure(step.from), figure(step.to)) as f64 / days)
    }

    /// From the last dump, until the fullest server meets `maxmemory`. None if it is not growing.
    pub fn days_left(&self) -> Option<f64> {
        let fullest = |day: usize| self.history.days[day].fullest();
        match self.thresholds.maxmemory?.saturating_sub(fullest(self.history.whole().to)) {
            0 => Some(0.0),
            room => self.rate(fullest).filter(|rate| *rate > 0.0).map(|rate| room as f64 / rate),
        }
    }

    pub fn rows(&self, by: By, top: usize) -> Table {
        let whole = self.history.whole();
        let row = |series: Series| {
            let bytes = |day: usize| series.tallies[day].size_in_bytes;
            let own = |alert: &Alert<'_>| alert.pattern.is_some_and(|it| it.label == series.label);
            [
                series.label.clone(),
                series.tallies[whole.to].keys.into(),
                bytes(whole.to).into(),
                series.change(Measure::Keys, whole).into(),
                series.change(Measure::Bytes, whole).into(),
                self.rate(bytes).map(|rate| rate.round() as i64).into(),
                sparkline(&series.tallies, Measure::Bytes).into(),
                self.rules(|alert| by == By::Pattern && own(alert)),
            ]
        };
        let shape = Column::new("sparkline", Kind::Text).labelled("trend");
        let columns = [by.column(), KEYS, SIZE, KEYS_CHANGE, BYTES_CHANGE, PER_DAY, shape, ALERT];
        Table::new(columns, self.history.series(by).into_iter().take(top).map(row))
    }

    /// The rules of the chosen alerts, each once.
    fn rules(&self, chosen: impl Fn(&Alert<'_>) -> bool) -> Value {
        let mut seen = HashSet::new();
        let rules = self.alerts.iter().filter(|alert| chosen(alert) && seen.insert(alert.rule));
        let rules = Vec::from_iter(rules.map(|alert| alert.rule));
        (!rules.is_empty()).then(|| rules.join(" ")).into()
    }

    /// The totals of the `last` days.
    pub fn days(&self, last: usize) -> Table {
        let days = &self.history.days;
        let row = |index: usize| {
            let (day, total) = (&days[index], days[index].total());
            let before = index.checked_sub(1).map(|before| days[before].total());
            [
                day.profile.saved_at().into(),
                total.keys.into(),
                total.size_in_bytes.into(),
                before.map(|before| change(before.keys, total.keys)).into(),
                before.map(|before| change(before.size_in_bytes, total.size_in_bytes)).into(),
                self.share(index).and_then(fraction).into(),
                day.name.as_str().into(),
            ]
        };
        let source = Column::new("source", Kind::Name);
        let columns = [SAVED_AT, KEYS, TOTAL, KEYS_CHANGE, BYTES_CHANGE, SHARE, source];
        Table::new(columns, (days.len().saturating_sub(last)..days.len()).map(row))
    }

    /// Each of the `top` patterns on each day, to draw charts from.
    pub fn points(&self, top: usize) -> Table {
        let mut rows = Vec::new();
        for Series { label, tallies } in self.history.series(By::Pattern).into_iter().take(top) {
            rows.extend(self.history.days.iter().zip(tallies).map(|(day, tally)| {
                let time = day.profile.saved_at().into();
                [label.clone(), time, tally.keys.into(), tally.size_in_bytes.into()]
            }));
        }
        Table::new([By::Pattern.column(), SAVED_AT, KEYS, SIZE], rows)
    }

    fn alert_rows(&self) -> Table {
        let columns = [
            Column::new("rule", Kind::Text),
            By::Pattern.column(),
            Column::new("last_seen", Kind::Time),
            Column::new("ongoing", Kind::Flag),
            Column::new("message", Kind::Text),
        ];
        let row = |alert: &Alert<'_>| {
            [
                alert.rule.into(),
                alert.pattern.map_or(Value::EMPTY, |series| series.label.clone()),
                self.history.days[alert.over.to].profile.saved_at().into(),
                (alert.over.to == self.history.whole().to).into(),
                self.message(alert).into(),
            ]
        };
        Table::new(columns, self.alerts.iter().map(row))
    }

    /// People get the last days only, and no column twice.
    pub fn document(&self, top: usize, for_people: bool) -> Document {
        let totals = Vec::from_iter(self.history.days.iter().map(|day| day.total()));
        let last = self.history.whole().to;
        let rate = self.rate(|day| totals[day].size_in_bytes).map(|rate| rate.round() as i64);
        let shape = |name, label| Column::new(name, Kind::Text).labelled(label);
        let facts = Facts::default()
            .with(KEYS, totals[last].keys)
            .with(shape("keys_sparkline", "keys trend"), sparkline(&totals, Measure::Keys))
            .with(TOTAL, totals[last].size_in_bytes)
            .with(shape("sparkline", "memory trend"), sparkline(&totals, Measure::Bytes))
            .with(PER_DAY.labelled("growth a day"), rate)
            .with(Column::new("maxmemory", Kind::Size), self.thresholds.maxmemory)
            .with(SHARE.labelled("in use"), self.share(last).and_then(fraction))
            .with(Column::new("days_left", Kind::Number), self.days_left());
        let mut alerts = self.alert_rows();
        if for_people {
            alerts = alerts.select(&["rule", "last_seen", "message"]).unwrap_or(alerts);
        }
        let days = self.days(if for_people { LAST_DAYS } else { usize::MAX });
        let mut document = Document::default();
        document.add("", "", Body::Facts(facts));
        document.add("alerts", "Alerts", Body::Table(alerts));
        document.add("days", "Days", Body::Table(days));
        let patterns = self.rows(By::Pattern, top);
        document.add("patterns", "Patterns that moved most", Body::Table(patterns));
        document
    }
}

/// The scale spans at least a tenth of the peak, so that churn stays flat.
fn sparkline(tallies: &[Tally], measure: Measure) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let stretches = tallies.rchunks(tallies.len().div_ceil(LONGEST_SPARKLINE)).rev();
    let figures = Vec::from_iter(stretches.filter_map(<[_]>::last).map(|end| measure.of(*end)));
    let (low, high) = figures.iter().fold((u64::MAX, 0), |(l, h), it| (l.min(*it), h.max(*it)));
    let range = (high - low).max(high / 10).max(1) as f64;
    figures.iter().map(|figure| BARS[((figure - low) as f64 / range * 7.0) as usize]).collect()
}
