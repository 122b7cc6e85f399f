//! Keys by a length of time: what they have left, or how long they have been idle.

use serde::{Deserialize, Serialize};

use super::Tally;

const MINUTE: u64 = 60;
const HOUR: u64 = 3600;
const DAY: u64 = 86_400;

/// The steps are 60 minutes, then hours up to two days, days up to a year, and the rest.
const LAST_MINUTE: usize = 59;
const LAST_HOUR: usize = LAST_MINUTE + 47;
const LAST_DAY: usize = LAST_HOUR + 363;
const STEPS: usize = LAST_DAY + 2;

const BANDS: [(&str, u64); 6] = [
    ("up to 1 min", MINUTE),
    ("up to 1 h", HOUR),
    ("up to 1 d", DAY),
    ("up to 7 d", 7 * DAY),
    ("up to 30 d", 30 * DAY),
    ("over 30 d", u64::MAX),
];

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Vec<Step>", into = "Vec<Step>")]
pub struct Timeline(Box<[Tally; STEPS]>);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Step {
    /// The last second of the step. `None` for all that is over a year.
    pub up_to_seconds: Option<u64>,
    #[serde(flatten)]
    pub tally: Tally,
}

impl Default for Timeline {
    fn default() -> Self {
        Self(Box::new([Tally::default(); STEPS]))
    }
}

impl Timeline {
    #[inline(always)]
    pub(super) fn add(&mut self, seconds: u64, tally: Tally) {
        // Each scale counts its own stretch, as a branch on random times would be mispredicted.
        let before = seconds.saturating_sub(1).min(365 * DAY) as u32;
        let index = (before / MINUTE as u32).min(LAST_MINUTE as u32)
            + (before / HOUR as u32).min(47)
            + (before / DAY as u32).saturating_sub(1);
        self.0[index as usize] += tally;
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.0.iter_mut().zip(*other.0).for_each(|(own, other)| *own += other);
    }

    /// The steps that have keys, in order.
    pub fn steps(&self) -> impl Iterator<Item = Step> {
        let end = |index: usize| match index {
            ..=LAST_MINUTE => Some((index + 1) as u64 * MINUTE),
            _ if index <= LAST_HOUR => Some((index - LAST_MINUTE + 1) as u64 * HOUR),
            _ if index <= LAST_DAY => Some((index - LAST_HOUR + 2) as u64 * DAY),
            _ => None,
        };
        let used = self.0.iter().enumerate().filter(|(_, tally)| **tally != Tally::default());
        used.map(move |(index, &tally)| Step { up_to_seconds: end(index), tally })
    }

    pub fn tally(&self) -> Tally {
        self.0.iter().copied().sum()
    }

    /// Six labelled bands, from a minute to over 30 days. Each starts where the one before ends.
    pub fn bands(&self) -> [(&'static str, Tally); 6] {
        let mut bands = BANDS.map(|(label, _)| (label, Tally::default()));
        for step in self.steps() {
            let end = step.up_to_seconds.unwrap_or(u64::MAX);
            bands[BANDS.partition_point(|(_, limit)| *limit < end)].1 += step.tally;
        }
        bands
    }
}

impl From<Vec<Step>> for Timeline {
    fn from(steps: Vec<Step>) -> Self {
        let mut timeline = Self::default();
        for step in steps {
            timeline.add(step.up_to_seconds.unwrap_or(u64::MAX), step.tally);
        }
        timeline
    }
}

impl From<Timeline> for Vec<Step> {
    fn from(timeline: Timeline) -> Self {
        timeline.steps().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_includes_its_last_second() {
        let year = 365 * DAY;
        for (seconds, end) in [
            (0, Some(60)),
            (60, Some(60)),
            (61, Some(120)),
            (HOUR, Some(HOUR)),
            (HOUR + 1, Some(2 * HOUR)),
            (DAY + 1, Some(25 * HOUR)),
            (2 * DAY, Some(2 * DAY)),
            (2 * DAY + 1, Some(3 * DAY)),
            (year, Some(year)),
            (year + 1, None),
            (u64::MAX, None),
        ] {
            let mut timeline = Timeline::default();
            timeline.add(seconds, Tally { keys: 1, size_in_bytes: 1 });
            assert_eq!(timeline.steps().next().unwrap().up_to_seconds, end, "{seconds}");
        }
    }
}
