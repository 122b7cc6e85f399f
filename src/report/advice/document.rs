//! Advice as rows and fields for programs, and as paragraphs for people.

use super::notes::plural;
use super::{Advice, Finding};
use crate::rdb::quoting::Shown;
use crate::report::{Body, Column, Document, Facts, Kind, Table, human};

impl Advice {
    /// The first `top` findings.
    pub fn table(&self, top: usize) -> Table {
        let columns = [
            Column::new("rule", Kind::Text),
            Column::new("severity", Kind::Text),
            Column::new("subject", Kind::Name),
            Column::new("keys", Kind::Count),
            Column::new("size_in_bytes", Kind::Size),
            Column::new("saving_bytes", Kind::Size),
            Column::new("in_total", Kind::Flag),
            Column::new("evidence", Kind::Text),
            Column::new("remedy", Kind::Text),
            Column::new("catch", Kind::Text),
            Column::new("commands", Kind::Text),
        ];
        let rows = self.findings.iter().take(top).map(|finding| {
            [
                finding.rule.into(),
                finding.severity.name().into(),
                finding.subject.clone().into(),
                finding.keys.into(),
                Some(finding.size_in_bytes).filter(|bytes| *bytes > 0).into(),
                finding.saving_bytes.into(),
                finding.in_total.into(),
                finding.evidence.clone().into(),
                finding.remedy.clone().into(),
                finding.catch.into(),
                finding.commands.join("\n").into(),
            ]
        });
        Table::new(columns, rows)
    }

    pub fn fields(&self, top: usize) -> Document {
        let facts = Facts::default()
            .with(Column::new("model", Kind::Text), self.model.clone())
            .with(Column::new("keys", Kind::Count), self.keys)
            .with(Column::new("total_bytes", Kind::Size), self.total_bytes)
            .with(Column::new("saving_bytes", Kind::Size), self.saving_bytes);
        let mut document = Document::default();
        document.add("", "", Body::Facts(facts));
        document.add("findings", "", Body::Table(self.table(top)));
        document
    }

    /// Wrapped to `width` columns, apart from headings and commands.
    pub fn paragraphs(&self, top: usize, width: usize) -> Document {
        let mut document = Document::default();
        document.add("", "", Body::Lines(human::wrap(["", ""], &self.headline(), width)));
        for (finding, number) in self.findings.iter().take(top).zip(1..) {
            let (severity, subject) = (finding.severity.name(), Shown(&finding.subject));
            let title = format!("{number}. {severity}: {} {subject}", finding.rule);
            document.add("", title, Body::Lines(paragraph(finding, width)));
        }
        if let left @ 1.. = self.findings.len().saturating_sub(top) {
            let rest = format!("And {}; --top N shows more.", plural(left as u64, "more finding"));
            document.add("", "", Body::Lines(vec![rest]));
        }
        document
    }

    fn headline(&self) -> String {
        let count = match self.findings.len() {
            0 => "No findings".to_owned(),
            count => plural(count as u64, "finding"),
        };
        let (keys, size) = (plural(self.keys, "key"), human::size(self.total_bytes));
        let mut text = format!("{count} in {keys}, which take {size} ({}).", self.model);
        if self.saving_bytes > 0 {
            let share = human::percent(self.saving_bytes as f64 / self.total_bytes as f64);
            text += &format!(" Together they save {} ({share}).", human::size(self.saving_bytes));
        }
        text
    }
}

fn paragraph(finding: &Finding, width: usize) -> Vec<String> {
    let saving = match (human::size(finding.saving_bytes), finding.in_total) {
        _ if finding.saving_bytes == 0 => String::new(),
        (size, true) => size,
        (size, false) => format!("{size}, left out of the total as it overlaps other savings"),
    };
    let parts = [
        ("   Found  ", &finding.evidence[..]),
        ("   Do     ", &finding.remedy),
        ("   Saves  ", &saving),
        ("   Catch  ", finding.catch),
    ];
    let parts = parts.into_iter().filter(|(_, text)| !text.is_empty());
    let commands = finding.commands.iter().map(|command| format!("   Run    {command}"));
    parts
        .flat_map(|(label, text)| human::wrap([label, &" ".repeat(label.len())], text, width))
        .chain(commands)
        .collect()
}
