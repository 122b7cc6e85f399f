//! JSON: rows as objects, in an array or one to a line, and a document as one object.

use std::io::{self, Write};

use serde_json::{Map, Value as Json};

use super::lines::{LineFormat, float, integer};
use super::{name, time};
use crate::report::{Body, Cell, Column, Document, Kind, Value};

pub struct Objects {
    /// Each field's name with the punctuation around it.
    fields: Vec<String>,
    in_array: bool,
}

impl Objects {
    pub fn new(columns: &[Column], in_array: bool) -> Self {
        let field = |(index, column): (usize, &Column)| {
            format!("{}\"{}\":", if index == 0 { '{' } else { ',' }, column.name)
        };
        Self { fields: columns.iter().enumerate().map(field).collect(), in_array }
    }
}

impl LineFormat for Objects {
    fn opening(&self, _: &[Column]) -> Vec<u8> {
        if self.in_array { b"[".to_vec() } else { Vec::new() }
    }

    #[inline]
    fn line(&self, columns: &[Column], row: &[Cell<'_>], first: bool, out: &mut Vec<u8>) {
        if self.in_array {
            out.extend_from_slice(if first { b"\n" } else { b",\n" });
        }
        for ((field, column), cell) in self.fields.iter().zip(columns).zip(row) {
            out.extend_from_slice(field.as_bytes());
            value(column.kind, *cell, out);
        }
        out.extend_from_slice(if self.in_array { b"}" } else { b"}\n" });
    }

    fn closing(&self) -> &[u8] {
        if self.in_array { b"\n]\n" } else { b"" }
    }
}

#[inline(always)]
fn value(kind: Kind, cell: Cell<'_>, out: &mut Vec<u8>) {
    match (cell, kind) {
        (Cell::Integer(milliseconds), Kind::Time) => {
            out.push(b'"');
            time::rfc3339(milliseconds, out);
            out.push(b'"');
        }
        (Cell::Integer(number), _) => integer(number, out),
        (Cell::Float(number), _) => float(number, out),
        (Cell::Text(text), _) => {
            // Writing a string to memory cannot fail.
            let _ = serde_json::to_writer(out, &name::typed_as(kind, text));
        }
        (Cell::Empty, _) => out.extend_from_slice(b"null"),
    }
}

fn object<'a>(
    fields: impl Iterator<Item = (&'a Column, &'a Value)>,
) -> serde_json::Result<Map<String, Json>> {
    let field = |(column, cell): (&Column, &Value)| {
        let mut text = Vec::new();
        value(column.kind, cell.cell(), &mut text);
        Ok((column.name.to_owned(), serde_json::from_slice(&text)?))
    };
    fields.map(field).collect()
}

pub fn document(document: &Document) -> serde_json::Result<Json> {
    let mut root = Map::new();
    for section in &document.sections {
        let body = match &section.body {
            Body::Facts(facts) => {
                object(facts.0.iter().map(|(column, value)| (column, value)))?.into()
            }
            Body::Table(table) => {
                let rows = table.rows.iter().map(|row| object(table.columns.iter().zip(row)));
                rows.collect::<Result<Json, _>>()?
            }
            Body::Lines(lines) => lines.clone().into(),
        };
        match body {
            Json::Object(fields) if section.id.is_empty() => root.extend(fields),
            body => drop(root.insert(section.id.to_owned(), body)),
        }
    }
    Ok(root.into())
}

pub fn write_document(whole: &Document, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{:#}", document(whole)?)
}
