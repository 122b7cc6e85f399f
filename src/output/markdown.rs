//! Markdown with GitHub's tables, for a job summary or a ticket.
//!
//! Text from a dump goes into code spans. Escapes would not do: GitHub and GitLab look for
//! mentions, links and `:emoji:` in text after they have removed them.

use std::io::{self, Write};
use std::sync::LazyLock;

use regex::Regex;

use super::{Escape, Style, name, table};
use crate::rdb::quoting::{is_control, quoted};
use crate::report::{Body, Cell, Document, Kind, Rows};

/// Columns with no value are left out.
pub fn write(rows: &impl Rows, style: &Style, out: &mut impl Write) -> io::Result<()> {
    let columns = rows.columns();
    let mut used = vec![rows.count() == 0; columns.len()];
    rows.each(|row| {
        for ((used, column), value) in used.iter_mut().zip(columns).zip(row) {
            *used = *used || !cell(column.kind, *value, style).is_empty();
        }
        Ok(())
    })?;
    let mut out = io::BufWriter::new(out);
    let mut line = |texts: &mut dyn Iterator<Item = String>| {
        let kept = texts.zip(&used).filter(|(_, used)| **used);
        // A table takes this escape off before it reads the cell, even inside a code span.
        let cells = Vec::from_iter(kept.map(|(text, _)| text.replace('|', r"\|")));
        writeln!(out, "| {} |", cells.join(" | "))
    };
    line(&mut columns.iter().map(|column| prose(&column.heading())))?;
    let rule = |kind| if table::is_left_aligned(kind) { "---" } else { "--:" };
    line(&mut columns.iter().map(|column| rule(column.kind).to_owned()))?;
    rows.each(|row| {
        line(&mut columns.iter().zip(row).map(|(column, value)| cell(column.kind, *value, style)))
    })?;
    out.flush()
}

pub fn write_document(document: &Document, style: &Style, out: &mut impl Write) -> io::Result<()> {
    for section in &document.sections {
        let mut block = Vec::new();
        match &section.body {
            Body::Facts(facts) => {
                for (column, value) in &facts.0 {
                    let text = cell(column.kind, value.cell(), style);
                    if !text.is_empty() {
                        writeln!(block, "- **{}**: {text}", prose(&column.heading()))?;
                    }
                }
            }
            Body::Table(table) if table.rows.is_empty() => {}
            Body::Table(table) => write(table, style, &mut block)?,
            Body::Lines(lines) => {
                lines.iter().try_for_each(|line| writeln!(block, "- {}", prose(line.trim())))?;
            }
        }
        if block.is_empty() {
            continue;
        }
        if !section.title.is_empty() {
            writeln!(out, "### {}\n", prose(&section.title))?;
        }
        // The blank line also parts this from whatever is appended to the same summary.
        block.push(b'\n');
        out.write_all(&block)?;
    }
    Ok(())
}

fn cell(kind: Kind, cell: Cell<'_>, style: &Style) -> String {
    match (cell, kind) {
        (Cell::Text(text), Kind::Name) => {
            // Renderers disagree on a backslash before a bar, which the quoted form can avoid.
            let doubtful = text.windows(2).any(|pair| pair == br"\|");
            let text =
                if doubtful { quoted(text) } else { name::in_text(text, Escape::Auto).into() };
            code(&String::from_utf8_lossy(&text))
        }
        _ => prose(table::shown(kind, cell, style).trim()),
    }
}

fn code(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{pad}{}{pad}{fence}", text.replace(r"\|", r"\\x7c"))
}

/// Text of our own, in which anything from a dump stands in double quotes.
fn prose(text: &str) -> String {
    static SPECIAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:"(?:[^"\\]|\\.)*")+|[\\`*_\[\]<>&~#$]"#).expect("the pattern is valid")
    });
    let text = text.replace(is_control, " ");
    let harmless = |found: &regex::Captures<'_>| match &found[0] {
        quoted if quoted.len() > 1 => code(quoted),
        mark => format!(r"\{mark}"),
    };
    SPECIAL.replace_all(&text, harmless).into()
}
