//! The page's data: each section as JSON that is safe inside a script element, and bounded.

use std::io;

use serde_json::{Value as Json, json};

use crate::output::{Style, table};
use crate::report::{Body, Cell, Column, Document, Kind, Rows, Table, human};

/// With the code and the headings, this keeps the file under 2 MB.
const MOST_BYTES: usize = 1_800_000;
/// In characters.
const LONGEST_NAME: usize = 200;
const LONGEST_TEXT: usize = 2000;

pub struct Page {
    pub(super) sections: Vec<String>,
    style: Style,
    bytes_left: usize,
}

impl Page {
    pub fn new(style: &Style) -> Self {
        Self { sections: Vec::new(), style: *style, bytes_left: MOST_BYTES }
    }

    pub fn add_document(&mut self, document: Document) -> io::Result<()> {
        document.sections.into_iter().try_for_each(|section| {
            let table = match section.body {
                Body::Table(table) => table,
                Body::Facts(facts) => {
                    let (columns, row) = facts.0.into_iter().unzip();
                    Table { columns, rows: vec![row] }
                }
                Body::Lines(lines) => {
                    let rows = lines.into_iter().map(|line| [line.into()]);
                    Table::new([Column::new("line", Kind::Text)], rows)
                }
            };
            self.add_rows(section.id, &section.title, &table)
        })
    }

    /// A section may take a third of the bytes that are left, so none leaves the next without.
    pub fn add_rows(&mut self, id: &str, title: &str, rows: &impl Rows) -> io::Result<()> {
        let (mut kept, mut bytes, mut shortened) = (Vec::new(), 0, false);
        let room = self.bytes_left / 3;
        rows.each(|row| {
            if bytes <= room {
                let cells = rows.columns().iter().zip(row);
                let row = Json::from_iter(
                    cells.map(|(column, cell)| self.cell(column.kind, *cell, &mut shortened)),
                );
                bytes += escaped(&row).len() + 1;
                kept.extend((bytes <= room).then_some(row));
            }
            Ok(())
        })?;
        self.bytes_left -= bytes.min(room);

        let mut notes = Vec::new();
        if (kept.len() as u64) < rows.count() {
            let (kept, all) = (human::count(kept.len() as u64), human::count(rows.count()));
            notes
                .push(format!("To keep this file small, only the first {kept} of {all} are here."));
        }
        notes.extend(shortened.then(|| "Long names are cut short, and end in …".into()));
        let column = |column: &Column| {
            let kind = format!("{:?}", column.kind).to_lowercase();
            json!({ "name": column.name, "heading": column.heading(), "kind": kind })
        };
        let columns = Json::from_iter(rows.columns().iter().map(column));
        self.sections.push(escaped(&json!({
            "id": id, "title": title, "columns": columns, "rows": kept, "notes": notes,
        })));
        Ok(())
    }

    /// The text that a terminal would show, with the number behind it if there is one.
    fn cell(&self, kind: Kind, cell: Cell<'_>, shortened: &mut bool) -> Json {
        let kind = if kind == Kind::Bar { Kind::Share } else { kind };
        let mut text = table::shown(kind, cell, &self.style);
        let longest = if kind == Kind::Name { LONGEST_NAME } else { LONGEST_TEXT };
        if let Some((end, _)) = text.char_indices().nth(longest) {
            text.replace_range(end.., "…");
            *shortened = true;
        }
        if kind == Kind::Time {
            text = text.replace('T', " ").replace('Z', " UTC");
        }
        match cell {
            Cell::Integer(number) => json!([text, number]),
            Cell::Float(number) => json!([text, number]),
            Cell::Text(_) | Cell::Empty => text.into(),
        }
    }
}

/// With no `<`, nothing in the text can end the element or open a comment.
fn escaped(json: &Json) -> String {
    json.to_string().replace('<', "\\u003c")
}
