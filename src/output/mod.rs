//! Each format, written once for all reports.

mod csv;
mod destination;
pub mod export;
mod folded;
pub mod html;
mod json;
pub mod junit;
mod layout;
mod lines;
mod markdown;
pub mod name;
mod parquet;
pub mod prometheus;
pub mod rdbtools;
mod table;
mod time;
pub mod xlsx;

use std::io::{self, Write};
use std::path::Path;

pub use destination::Destination;
pub use name::Escape;

use crate::report::{Document, Rows};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Aligned text with human units
    #[value(alias = "text")]
    Table,
    Csv,
    Json,
    /// One JSON object a line
    #[value(alias = "ndjson")]
    Jsonl,
    #[value(alias = "md")]
    Markdown,
    /// JUnit XML, from `check`
    #[value(alias = "xml")]
    Junit,
    /// A workbook for Excel or LibreOffice
    Xlsx,
    /// Typed columns for DuckDB, Spark and the like
    Parquet,
    /// Gauges for the node exporter's textfile collector (summary)
    #[value(alias = "prom")]
    Prometheus,
    /// Stacks for flame graph tools (patterns)
    Folded,
    /// One page that works offline (report)
    Html,
    /// Commands for redis-cli --pipe
    Resp,
}

impl Format {
    /// The formats that any [`Rows`] can take. The first is for files and pipes.
    pub const OF_ROWS: &[Self] = &[
        Self::Csv,
        Self::Table,
        Self::Json,
        Self::Jsonl,
        Self::Markdown,
        Self::Xlsx,
        Self::Parquet,
    ];
    /// The same for any [`Document`].
    pub const OF_DOCUMENTS: &[Self] = &[Self::Table, Self::Json, Self::Markdown, Self::Xlsx];

    pub fn is_for_people(self) -> bool {
        matches!(self, Self::Table | Self::Markdown)
    }

    pub fn is_binary(self) -> bool {
        matches!(self, Self::Xlsx | Self::Parquet | Self::Html | Self::Resp)
    }

    pub fn of_file(path: &Path) -> Option<Self> {
        clap::ValueEnum::from_str(path.extension()?.to_str()?, true).ok()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub format: Format,
    pub escape: Escape,
    /// The columns of the terminal, if that is where a table goes.
    pub width: Option<usize>,
    pub bold_headings: bool,
    pub threads: usize,
}

/// Returns a sentence for each thing that the format made it cut.
pub fn write_rows(
    rows: &impl Rows,
    style: &Style,
    out: &mut (impl Write + Send),
) -> io::Result<Vec<String>> {
    match style.format {
        Format::Xlsx => return xlsx::write(out, |book| book.rows(xlsx::ONLY_SHEET, rows)),
        Format::Parquet => parquet::write(rows, style.threads, out),
        Format::Folded => folded::write(rows, out),
        Format::Table | Format::Prometheus => table::write(rows, style, out),
        Format::Markdown => markdown::write(rows, style, out),
        Format::Junit | Format::Html | Format::Resp => Err(io::ErrorKind::Unsupported.into()),
        Format::Csv => lines::write(rows, &csv::Csv(style.escape), style.threads, out),
        Format::Json => {
            lines::write(rows, &json::Objects::new(rows.columns(), true), style.threads, out)
        }
        Format::Jsonl => {
            lines::write(rows, &json::Objects::new(rows.columns(), false), style.threads, out)
        }
    }?;
    Ok(Vec::new())
}

pub fn write_document(document: &Document, style: &Style, out: &mut impl Write) -> io::Result<()> {
    match style.format {
        Format::Json => json::write_document(document, out),
        Format::Xlsx => {
            xlsx::write(out, |book| book.document(xlsx::ONLY_SHEET, document)).map(drop)
        }
        Format::Markdown => markdown::write_document(document, style, out),
        _ => layout::write(document, style, out),
    }
}
