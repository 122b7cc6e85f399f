//! Aligned text for people.

use std::io::{self, Write};

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{Style, name, time};
use crate::report::{Cell, Column, Kind, Rows, human};

pub const GAP: &str = "  ";
const BAR: usize = 10;
/// A name is never cut shorter than this to fit a terminal.
const NARROWEST_NAME: usize = 24;
/// One giant name must not pad every other row.
const WIDEST_COLUMN: usize = 120;

/// A cell as people read it.
pub fn shown(kind: Kind, cell: Cell<'_>, style: &Style) -> String {
    let with_minus =
        |number: i64, form: fn(u64) -> String| human::signed(number, form).replace('+', "");
    match (cell, kind) {
        (Cell::Empty, _) => String::new(),
        (Cell::Integer(number), Kind::Count) => with_minus(number, human::count),
        (Cell::Integer(number), Kind::Size) => with_minus(number, human::size),
        (Cell::Integer(number), Kind::Duration) => with_minus(number, human::duration),
        (Cell::Integer(number), Kind::CountChange) => human::signed(number, human::count),
        (Cell::Integer(number), Kind::SizeChange) => human::signed(number, human::size),
        (Cell::Integer(number), Kind::Flag) => if number == 0 { "" } else { "yes" }.to_owned(),
        (Cell::Integer(milliseconds), Kind::Time) => {
            let mut text = Vec::new();
            time::rfc3339(milliseconds, &mut text);
            text.drain(text.len() - ".000Z".len()..text.len() - 1);
            String::from_utf8_lossy(&text).into()
        }
        (Cell::Integer(number), _) => number.to_string(),
        (Cell::Float(share), Kind::Share) => human::percent(share),
        (Cell::Float(share), Kind::Bar) => format!("{:>6} {}", human::percent(share), bar(share)),
        (Cell::Float(number), _) => format!("{number:.2}"),
        (Cell::Text(text), Kind::Name) => {
            String::from_utf8_lossy(&name::in_text(text, style.escape)).into()
        }
        (Cell::Text(text), _) => String::from_utf8_lossy(text).into(),
    }
}

fn bar(share: f64) -> String {
    let eighths = (share.clamp(0.0, 1.0) * (8 * BAR) as f64).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// Goes through the rows twice: for the widths, and to write. Columns with no value are left out.
pub fn write(rows: &impl Rows, style: &Style, out: &mut impl Write) -> io::Result<()> {
    let columns = rows.columns();
    let texts = |row: &[Cell<'_>]| {
        Vec::from_iter(
            columns.iter().zip(row).map(|(column, cell)| shown(column.kind, *cell, style)),
        )
    };
    let headings: Vec<String> = columns.iter().map(Column::heading).collect();
    let mut widths = vec![usize::from(rows.count() == 0); columns.len()];
    rows.each(|row| {
        widths
            .iter_mut()
            .zip(texts(row))
            .for_each(|(width, text)| *width = text.width().clamp(*width, WIDEST_COLUMN));
        Ok(())
    })?;
    widths
        .iter_mut()
        .zip(&headings)
        .filter(|(width, _)| **width > 0)
        .for_each(|(width, heading)| *width = heading.width().max(*width));
    fit(columns, &mut widths, style.width);

    let mut out = io::BufWriter::new(out);
    writeln!(out, "{}", bold(&line(columns, &widths, &headings, style), style))?;
    rows.each(|row| writeln!(out, "{}", line(columns, &widths, &texts(row), style)))?;
    out.flush()
}

/// Takes what the terminal lacks from the widest columns of names.
fn fit(columns: &[Column], widths: &mut [usize], terminal: Option<usize>) {
    let total: usize =
        widths.iter().filter(|width| **width > 0).map(|width| width + GAP.len()).sum();
    for _ in terminal.map_or(total, |terminal| terminal + GAP.len())..total {
        let names = widths
            .iter_mut()
            .zip(columns)
            .filter(|(width, column)| column.kind == Kind::Name && **width > NARROWEST_NAME);
        names.map(|(width, _)| width).max().into_iter().for_each(|width| *width -= 1);
    }
}

fn line(columns: &[Column], widths: &[usize], texts: &[String], style: &Style) -> String {
    let mut line = String::new();
    for ((column, &width), text) in
        columns.iter().zip(widths).zip(texts).filter(|((_, width), _)| **width > 0)
    {
        let cut = (style.width.is_some() && column.kind == Kind::Name && text.width() > width)
            .then(|| cut(text, width));
        let text = cut.as_ref().unwrap_or(text);
        let padding = " ".repeat(width.saturating_sub(text.width()));
        match is_left_aligned(column.kind) {
            true => line.extend([text, &padding, GAP]),
            false => line.extend([&padding, text, GAP]),
        }
    }
    line.truncate(line.trim_end_matches(' ').len());
    line
}

pub fn is_left_aligned(kind: Kind) -> bool {
    matches!(kind, Kind::Text | Kind::Name | Kind::Bar | Kind::Time | Kind::Flag)
}

fn cut(text: &str, width: usize) -> String {
    let mut used = 1;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used <= width
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

pub fn bold(text: &str, style: &Style) -> String {
    if style.bold_headings { format!("\x1b[1m{text}\x1b[0m") } else { text.to_owned() }
}
