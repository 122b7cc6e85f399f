//! The other reports side by side, for a page or a workbook. Nothing is measured here.

mod sharding;
mod treemap;

pub use self::sharding::Sharding;
use super::advice::Advice;
use super::history::History;
use super::history::diff::{Diff, Show};
use super::history::trend::Trend;
use super::patterns::{self, By, SortBy, share, tallies};
use super::profile::{Profile, Tally};
use super::{Body, Column, Document, Facts, Kind, Table, history, human, summary};
use crate::scan::Dump;

const MOST_MOVERS: usize = 100;
const LAST_DAYS: usize = 366;

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;
/// Where the columns of the expiry timeline end, in seconds.
const TIMELINE: [(u64, &[u64]); 3] = [
    (MINUTE, &[1, 2, 5, 10, 15, 30]),
    (HOUR, &[1, 2, 3, 6, 12]),
    (DAY, &[1, 2, 3, 7, 14, 30, 60, 90, 180, 365]),
];

pub struct Overview<'a> {
    pub profile: &'a Profile,
    pub advice: &'a Advice,
    /// What [`growth`] gives, or nothing.
    pub growth: Document,
    /// What `--salvage` stopped at.
    pub damage: &'a [String],
}

impl Overview<'_> {
    /// The figures, without the long lists.
    pub fn summary(&self) -> Document {
        let mut document = Document::default();
        if !self.damage.is_empty() {
            let title = "This report is partial: it has only the keys before the damage";
            document.add("damage", title, Body::Lines(self.damage.to_vec()));
        }
        let (saving, total) = (self.advice.saving_bytes, self.profile.total_bytes());
        let savings = Facts::default()
            .with(Column::new("findings", Kind::Count), self.advice.findings.len())
            .with(Column::new("saving_bytes", Kind::Size).labelled("could be saved"), saving)
            .with(Column::new("saving_share", Kind::Share), share(saving, total));
        document.add("savings", "", Body::Facts(savings));
        let mut summary = summary::document(self.profile);
        summary.sections.retain(|section| !["patterns", "largest_keys"].contains(&section.id));
        document.sections.extend(summary.sections.into_iter().chain(self.growth.sections.clone()));
        document
    }

    pub fn patterns(&self, top: Option<u64>) -> Table {
        patterns::table(self.profile, By::Pattern, SortBy::Size, top)
    }

    /// The summary and the lists, with the tables that charts are drawn from.
    pub fn page(&self, sharding: &Sharding, dumps: &[Dump], top: u64) -> Document {
        let mut document = self.summary();
        let mut add = |id, title, table| document.add(id, title, Body::Table(table));
        add("findings", "Findings", self.advice.table(usize::MAX));
        add("timeline", "Memory that expires, by time left", timeline(self.profile));
        add("treemap", "Patterns by size", treemap::table(self.profile));
        add("patterns", "Patterns", self.patterns(Some(top)));
        sharding.add_sections(dumps, &mut document);
        document
    }
}

pub fn keys_title(listed: u64, all: u64) -> String {
    match listed < all {
        true => format!("The largest {} of {} keys", human::count(listed), human::count(all)),
        false => "All keys".into(),
    }
}

/// From the first day of a history to its last.
pub fn growth(history: &History, trend: &Trend<'_>) -> Document {
    let mut document = Document::default();
    let mut adopt = |other: Document, wanted: &[(&str, &'static str, &str)]| {
        for section in other.sections {
            if let Some((_, id, title)) = wanted.iter().find(|(old, ..)| *old == section.id) {
                document.add(id, *title, section.body);
            }
        }
    };
    let diff = Diff(history);
    let of_diff =
        [("", "change", "Change"), ("big_keys", "moved_keys", "Big keys that moved most")];
    adopt(diff.document(Show::Notable, MOST_MOVERS), &of_diff);
    adopt(trend.document(0, true), &[("", "rate", "Rate"), ("alerts", "alerts", "Alerts")]);
    let moved = diff.rows(history::By::Pattern, Show::Notable, MOST_MOVERS);
    document.add("moved_patterns", "Patterns that moved most", Body::Table(moved));
    document.add("days", "Memory over time", Body::Table(trend.days(LAST_DAYS)));
    if !history.is_sized_alike() {
        let note =
            "The days are sized for different servers, which accounts for some of the change.";
        document.add("unlike", "", Body::Lines(vec![note.into()]));
    }
    document
}

/// Each step starts where the one before ends. Empty if no key has time left.
fn timeline(profile: &Profile) -> Table {
    let ends = TIMELINE.iter().flat_map(|(unit, counts)| counts.iter().map(move |it| it * unit));
    let ends = Vec::from_iter(ends);
    let labels = ends.iter().map(|end| format!("up to {}", human::duration(*end)));
    let labels = labels.chain(["over 1 y".to_owned()]);
    let mut steps = Vec::from_iter(labels.map(|label| (label, Tally::default())));
    for step in profile.expiry.time_left.steps() {
        let last = step.up_to_seconds.unwrap_or(u64::MAX);
        steps[ends.partition_point(|end| *end < last)].1 += step.tally;
    }
    steps.retain(|_| profile.expiry.time_left.steps().next().is_some());
    tallies(Column::new("time_left", Kind::Text), steps, profile.tally())
}
