//! What `check` found: one outcome for each limit.

use super::fold::{OFFENDERS, Offender};
use crate::report::budget::{Limit, Status, Unit};
use crate::report::history::alerts::fraction;
use crate::report::{Body, Column, Document, Facts, Kind, Table, Value};

const STATUS: Column = Column::new("status", Kind::Text);
const LIMIT: Column = Column::new("limit", Kind::Text);
const SCOPE: Column = Column::new("scope", Kind::Text);
const MESSAGE: Column = Column::new("message", Kind::Text);

/// A key, a pattern or a dump that a broken limit is blamed on.
#[derive(Clone, Debug)]
pub struct Blame {
    pub kind: &'static str,
    pub name: Value,
    pub size_in_bytes: u64,
    pub key: Option<Offender>,
    pub keys: Option<u64>,
    /// In keys and in bytes.
    pub change: Option<(i64, i64)>,
}

impl Blame {
    pub fn new(kind: &'static str, name: impl Into<Value>, size_in_bytes: u64) -> Self {
        Self { kind, name: name.into(), size_in_bytes, key: None, keys: None, change: None }
    }

    pub fn key(key: &Offender) -> Self {
        Self { key: Some(key.clone()), ..Self::new("key", &key.name, key.size_in_bytes) }
    }

    fn table<'a>(blamed: impl Iterator<Item = &'a Self>, heading: &'static str) -> Table {
        let columns = [
            Column::new("name", Kind::Name).labelled(heading),
            Column::new("size_in_bytes", Kind::Size).labelled("size"),
            Column::new("keys", Kind::Count),
            Column::new("bytes_change", Kind::SizeChange).labelled("change"),
            Column::new("keys_change", Kind::CountChange),
            Column::new("type", Kind::Text),
            Column::new("database", Kind::Id).labelled("db"),
            Column::new("num_elements", Kind::Count).labelled("elements"),
            Column::new("ttl_seconds", Kind::Duration).labelled("TTL"),
        ];
        let row = |blame: &Self| {
            let key = blame.key.as_ref();
            [
                blame.name.clone(),
                blame.size_in_bytes.into(),
                blame.keys.into(),
                blame.change.map(|change| change.1).into(),
                blame.change.map(|change| change.0).into(),
                key.map(|key| key.key_type.name()).into(),
                key.map(|key| key.db).into(),
                key.and_then(|key| key.elements).into(),
                key.and_then(|key| key.seconds_left).into(),
            ]
        };
        Table::new(columns, blamed.map(row))
    }
}

#[derive(Clone, Debug)]
pub struct Outcome {
    /// As the budget spells it.
    pub limit: &'static str,
    /// What it applies to; empty for the whole deployment.
    pub scope: String,
    pub status: Status,
    pub message: String,
    /// The unit, the figure, and the level that it is held against.
    figures: Option<(Unit, u64, u64)>,
    blamed: Vec<Blame>,
}

impl Outcome {
    pub fn new(limit: &'static str, status: Status, message: impl Into<String>) -> Self {
        let (scope, message) = (String::new(), message.into());
        Self { limit, scope, status, message, figures: None, blamed: Vec::new() }
    }

    /// Reads as `1.2 GiB is over 1.0 GiB`.
    pub fn measured(name: &'static str, unit: Unit, figure: u64, limit: Limit) -> Self {
        let status = limit.judge(figure);
        let level = limit.level(status).unwrap_or(0);
        let is_close = figure != level && unit.rounded(figure) == unit.rounded(level);
        let show = |number| if is_close { unit.exact(number) } else { unit.rounded(number) };
        let shown = if figure == u64::MAX { "a rise from nothing".into() } else { show(figure) };
        let verb = if status == Status::Pass { "within" } else { "over" };
        Self::new(name, status, format!("{shown} is {verb} {}", show(level)))
            .with_figures(unit, figure, level)
    }

    pub fn with_figures(self, unit: Unit, figure: u64, level: u64) -> Self {
        Self { figures: Some((unit, figure, level)), ..self }
    }

    pub fn of(self, scope: impl ToString) -> Self {
        Self { scope: scope.to_string(), ..self }
    }

    pub fn adding(self, remark: impl std::fmt::Display) -> Self {
        Self { message: format!("{} ({remark})", self.message), ..self }
    }

    /// Names the first few, unless it passed.
    pub fn blaming(mut self, worst_first: impl IntoIterator<Item = Blame>) -> Self {
        if self.status > Status::Pass {
            self.blamed.extend(worst_first.into_iter().take(OFFENDERS));
        }
        self
    }

    pub fn name(&self) -> String {
        if self.scope.is_empty() {
            return self.limit.to_owned();
        }
        format!("{} of {}", self.limit, self.scope)
    }

    /// The offenders, in one table for each kind.
    pub fn tables(&self) -> impl Iterator<Item = Table> {
        let kinds = self.blamed.chunk_by(|a, b| a.kind == b.kind);
        kinds.map(|blamed| Blame::table(blamed.iter(), blamed[0].kind))
    }
}

pub struct Verdict {
    pub totals: Facts,
    pub outcomes: Vec<Outcome>,
}

impl Verdict {
    pub fn with(&self, status: Status) -> impl Iterator<Item = &Outcome> {
        self.outcomes.iter().filter(move |outcome| outcome.status == status)
    }

    fn start(&self) -> Document {
        let status = self.outcomes.iter().map(|outcome| outcome.status).max();
        let mut facts = Facts::default().with(STATUS, status.map(Status::name));
        facts.0.extend(self.totals.0.iter().cloned());
        let mut document = Document::default();
        document.add("", "", Body::Facts(facts));
        document
    }

    pub fn for_people(&self) -> Document {
        let mut document = self.start();
        let row = |outcome: &Outcome| {
            let status = ["pass", "WARN", "FAIL"][outcome.status as usize];
            [status.into(), outcome.name().into(), outcome.message.as_str().into()]
        };
        let columns = [STATUS, LIMIT, MESSAGE.labelled("result")];
        document.add("checks", "", Body::Table(Table::new(columns, self.outcomes.iter().map(row))));
        for outcome in self.with(Status::Fail).chain(self.with(Status::Warn)) {
            for table in outcome.tables() {
                let title = format!("Worst {}s for {}", table.columns[0].label, outcome.name());
                document.add("offenders", title, Body::Table(table));
            }
        }
        document
    }

    pub fn for_programs(&self) -> Document {
        let scope = |outcome: &Outcome| Some(outcome.scope.clone()).filter(|it| !it.is_empty());
        let row = |outcome: &Outcome| {
            let (unit, figure, level) = match outcome.figures {
                None => (None, Value::EMPTY, Value::EMPTY),
                Some((unit @ Unit::Share, figure, level)) => {
                    (Some(unit), fraction(figure).into(), fraction(level).into())
                }
                Some((unit, figure, level)) => (Some(unit), figure.into(), level.into()),
            };
            let unit = unit.map(|unit| ["bytes", "count", "seconds", "share"][unit as usize]);
            let (status, message) = (outcome.status.name().into(), outcome.message.as_str().into());
            [
                status,
                outcome.limit.into(),
                scope(outcome).into(),
                figure,
                level,
                unit.into(),
                message,
            ]
        };
        let [figure, allowed] = ["figure", "allowed"].map(|name| Column::new(name, Kind::Number));
        let columns =
            [STATUS, LIMIT, SCOPE, figure, allowed, Column::new("unit", Kind::Text), MESSAGE];
        let checks = Table::new(columns, self.outcomes.iter().map(row));

        let blamed = || self.outcomes.iter().flat_map(|it| it.blamed.iter().map(move |b| (it, b)));
        let mut offenders = Blame::table(blamed().map(|(_, blame)| blame), "");
        offenders.columns.splice(..0, [LIMIT, SCOPE, Column::new("kind", Kind::Text)]);
        for (row, (outcome, blame)) in offenders.rows.iter_mut().zip(blamed()) {
            row.splice(..0, [outcome.limit.into(), scope(outcome).into(), blame.kind.into()]);
        }
        let mut document = self.start();
        document.add("checks", "", Body::Table(checks));
        document.add("offenders", "", Body::Table(offenders));
        document
    }
}
