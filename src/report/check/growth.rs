//! The limits that need earlier days. The last day of each history is the one being checked.

use super::verdict::{Blame, Outcome};
use crate::report::budget::{Limit, Status, Unit};
use crate::report::history::alerts::{Thresholds, movement};
use crate::report::history::{History, Measure, Series, Step, growth};

pub fn since_baseline(history: &History, limit: Limit) -> Vec<Outcome> {
    let step = history.whole();
    let [old, new] = [step.from, step.to].map(|day| &history.days[day]);
    let outcome = |(scope, measure, unit): (_, Measure, _)| {
        let [old, new] = [old, new].map(|day| measure.of(day.total()));
        Outcome::measured("max-growth", Unit::Share, growth(old, new), limit)
            .of(scope)
            .adding(movement(unit, old, new))
            .blaming(history.culprits(measure, step).into_iter().map(|it| blame(it, step)))
    };
    let sides = [("memory", Measure::Bytes, Unit::Bytes), ("keys", Measure::Keys, Unit::Count)];
    let mut outcomes = Vec::from(sides.map(outcome));
    if history.runs_backwards() {
        outcomes.push(Outcome::new("baseline", Status::Warn, "it was saved after the dump"));
    }
    outcomes.extend(sized_unlike("baseline", history));
    outcomes
}

fn sized_unlike(name: &'static str, history: &History) -> Option<Outcome> {
    let message = "it was sized under other model flags than the dump";
    (!history.is_sized_alike()).then(|| Outcome::new(name, Status::Warn, message))
}

pub fn day_by_day(history: &History, thresholds: &Thresholds) -> Vec<Outcome> {
    let steps = history.daily_steps();
    let keys = steps.last().map(|&step| {
        let [old, new] = [step.from, step.to].map(|day| history.days[day].total().keys);
        let (figure, limit) = (history.daily_key_growth(step), thresholds.daily_key_growth);
        Outcome::measured("max-daily-key-growth", Unit::Share, figure, limit)
            .adding(movement(Unit::Count, old, new))
            .blaming(history.culprits(Measure::Keys, step).into_iter().map(|it| blame(it, step)))
    });
    let patterns = of_patterns(history, &steps, thresholds);
    [keys, Some(patterns), sized_unlike("history", history)].into_iter().flatten().collect()
}

fn of_patterns(history: &History, steps: &[Step], thresholds: &Thresholds) -> Outcome {
    const NAME: &str = "max-pattern-growth";
    let (limit, days) = (thresholds.pattern_growth, thresholds.rising_days);
    let Some(runs) = history.runs(steps, thresholds) else {
        let message = format!("it needs {days} earlier days, and has {}", steps.len());
        return Outcome::new(NAME, Status::Warn, message);
    };
    let fastest = runs.iter().map(|run| run.slowest).max().unwrap_or(0);
    let over = runs.iter().filter(|run| limit.judge(run.slowest) > Status::Pass);
    Outcome::measured(NAME, Unit::Share, fastest, limit)
        .adding(format_args!("the most that a pattern grew on each of {days} days running"))
        .blaming(over.map(|run| blame(run.series, run.over)))
}

fn blame(series: &Series, step: Step) -> Blame {
    let now = series.tallies[step.to];
    Blame {
        keys: Some(now.keys),
        change: Some((series.change(Measure::Keys, step), series.change(Measure::Bytes, step))),
        ..Blame::new("pattern", series.label.clone(), now.size_in_bytes)
    }
}
