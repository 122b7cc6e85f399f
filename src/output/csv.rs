//! CSV, by RFC 4180 with LF line ends.

use super::lines::{LineFormat, float, integer};
use super::name::{self, Escape};
use super::time;
use crate::report::{Cell, Column, Kind};

pub struct Csv(pub Escape);

impl LineFormat for Csv {
    fn opening(&self, columns: &[Column]) -> Vec<u8> {
        let names: Vec<&str> = columns.iter().map(|column| column.name).collect();
        format!("{}\n", names.join(",")).into()
    }

    #[inline(always)]
    fn line(&self, columns: &[Column], row: &[Cell<'_>], _: bool, out: &mut Vec<u8>) {
        let start = out.len();
        for (column, cell) in columns.iter().zip(row) {
            match (*cell, column.kind) {
                (Cell::Integer(milliseconds), Kind::Time) => time::rfc3339(milliseconds, out),
                (Cell::Integer(number), _) => integer(number, out),
                (Cell::Text(text), _) if name::is_ordinary(text) => out.extend_from_slice(text),
                (Cell::Text(text), Kind::Name) => field(&name::in_text(text, self.0), out),
                (Cell::Text(text), _) => field(text, out),
                (Cell::Float(number), _) => float(number, out),
                (Cell::Empty, _) => {}
            }
            out.push(b',');
        }
        out.pop();
        // A reader would pass over an empty line.
        if out.len() == start {
            out.extend_from_slice(b"\"\"");
        }
        out.push(b'\n');
    }
}

/// Semicolons and tabs are quoted too, as a spreadsheet may split on them.
#[inline(never)]
fn field(text: &[u8], out: &mut Vec<u8>) {
    if !text.iter().any(|byte| b",;\t\"\r\n".contains(byte)) {
        return out.extend_from_slice(text);
    }
    out.push(b'"');
    let start = out.len();
    out.resize(start + 2 * text.len(), 0);
    let (_, _, written) = csv_core::quote(text, &mut out[start..], b'"', b'"', true);
    out.truncate(start + written);
    out.push(b'"');
}
