//! A document as text for people, with small parts side by side where they fit.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::Style;
use super::table::{self, GAP, bold, shown};
use crate::report::{Body, Document, Facts, Section, human};

/// What is laid out for, when the text goes to a file or a wider terminal.
const WIDTH: usize = 100;
const GUTTER: usize = 3;

/// Lines, of which the first few are headings.
#[derive(Default)]
struct Block {
    lines: Vec<String>,
    headings: usize,
}

impl Block {
    fn new(section: &Section, style: &Style) -> io::Result<Self> {
        let mut block = Self::default();
        match &section.body {
            Body::Facts(facts) => block.lines = fact_lines(facts, style),
            Body::Table(table) if table.rows.is_empty() => {}
            Body::Table(table) => {
                let mut text = Vec::new();
                table::write(table, &Style { bold_headings: false, ..*style }, &mut text)?;
                block.lines = String::from_utf8_lossy(&text).lines().map(String::from).collect();
                block.headings = 1;
            }
            Body::Lines(lines) if section.wrapped => {
                let width = style.width.map_or(WIDTH, |width| width.min(WIDTH));
                block.lines =
                    lines.iter().flat_map(|line| human::wrap(["", GAP], line, width)).collect();
            }
            Body::Lines(lines) => block.lines.clone_from(lines),
        }
        if !block.lines.is_empty() && !section.title.is_empty() {
            block.lines.insert(0, section.title.clone());
            block.headings += 1;
        }
        Ok(block)
    }

    fn width(&self) -> usize {
        self.lines.iter().map(|line| line.width()).max().unwrap_or(0)
    }

    /// The line, and its width.
    fn line(&self, index: usize, style: &Style) -> (String, usize) {
        let line = self.lines.get(index).map_or("", String::as_str);
        (if index < self.headings { bold(line, style) } else { line.to_owned() }, line.width())
    }
}

pub fn write(document: &Document, style: &Style, out: &mut impl Write) -> io::Result<()> {
    let width = style.width.unwrap_or(WIDTH);
    let mut rows: Vec<(Block, Block)> = Vec::new();
    for section in &document.sections {
        let block = Block::new(section, style)?;
        match rows.last_mut() {
            Some((left, right))
                if section.beside
                    && !left.lines.is_empty()
                    && left.width() + GUTTER + block.width() <= width =>
            {
                *right = block;
            }
            _ => rows.push((block, Block::default())),
        }
    }
    rows.retain(|(left, _)| !left.lines.is_empty());

    let pairs = || rows.iter().filter(|(_, right)| !right.lines.is_empty());
    let middle = pairs().map(|(left, _)| left.width() + GUTTER).max().unwrap_or(0);
    let text = |(left, right): &(Block, Block)| {
        let start = middle.min(width.saturating_sub(right.width()));
        let line = |index| match (left.line(index, style), right.line(index, style)) {
            ((left, _), (_, 0)) => left + "\n",
            ((left, used), (right, _)) => format!("{left}{:1$}{right}\n", "", start - used),
        };
        String::from_iter((0..left.lines.len().max(right.lines.len())).map(line))
    };
    out.write_all(Vec::from_iter(rows.iter().map(text)).join("\n").as_bytes())
}

fn fact_lines(facts: &Facts, style: &Style) -> Vec<String> {
    let facts = facts.0.iter().map(|(column, value)| {
        (column.heading(), shown(column.kind, value.cell(), style).trim_start().to_owned())
    });
    let facts = Vec::from_iter(facts.filter(|(_, text)| !text.is_empty()));
    let width = facts.iter().map(|(heading, _)| heading.len()).max().unwrap_or(0);
    facts.iter().map(|(heading, text)| format!("{heading:width$}{GAP}{text}")).collect()
}
