//! Workbooks for Excel and LibreOffice. Sheets are compressed as their rows come, so nothing is
//! held and there is no temporary file.

mod cells;

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use self::cells::{CELL_LENGTH, Cells};
use crate::report::{Body, Cell, Column, Document, Kind, Rows, Table, human};
use crate::scan::lock;

/// The rows of a sheet in Excel and LibreOffice, less the header.
pub const SHEET_ROWS: u64 = (1 << 20) - 1;
/// The name of the sheet in a workbook that has just one.
pub const ONLY_SHEET: &str = "rdbprof";
/// Low, as compressing is the largest cost of a full sheet even so.
const COMPRESSION_LEVEL: u8 = 2;

/// `fill` adds the sheets. Whatever had to be cut is said on a last sheet, and returned.
pub fn write(
    out: &mut dyn Write,
    fill: impl FnOnce(&mut Book<'_>) -> io::Result<()>,
) -> io::Result<Vec<String>> {
    let spool = Spool::default();
    let mut book =
        Book { workbook: start(spool.clone()).map_err(failed)?, spool, out, cuts: vec![] };
    fill(&mut book)?;
    let cuts = book.cuts.clone();
    if !cuts.is_empty() {
        let mut notes = Document::default();
        notes.add("", "What was cut", Body::Lines(cuts.clone()));
        book.document("notes", &notes)?;
    }
    book.workbook.save_to_writer_finish().map_err(failed)?;
    book.spool.empty_into(book.out)?;
    Ok(cuts)
}

fn start(spool: Spool) -> Result<Workbook, XlsxError> {
    let mut workbook = Workbook::new();
    // In place of the clock, so that the same dump gives the same file.
    let created = ExcelDateTime::from_ymd(1980, 1, 1)?;
    workbook.set_properties(&DocProperties::new().set_creation_datetime(&created));
    workbook.set_zip_compression_level(COMPRESSION_LEVEL).save_to_writer_start(spool)?;
    Ok(workbook)
}

pub struct Book<'a> {
    workbook: Workbook,
    spool: Spool,
    out: &'a mut dyn Write,
    cuts: Vec<String>,
}

impl Book<'_> {
    /// A sheet with a frozen header and filters, and as many of the first rows as it holds.
    pub fn rows(&mut self, name: &str, rows: &impl Rows) -> io::Result<()> {
        let (columns, count) = (rows.columns(), rows.count().min(SHEET_ROWS) as u32);
        let sheet = add_sheet(&mut self.workbook, name, &widths(rows)?).map_err(failed)?;
        lay_out_list(sheet, columns, count).map_err(failed)?;
        let mut cells = Cells::new(sheet);
        cells.header(columns.iter().map(|column| column.name)).map_err(failed)?;
        each_of_first(rows, SHEET_ROWS, |row| {
            cells.row_in_column_formats(columns, row).map_err(failed)?;
            self.spool.empty_into(self.out)
        })?;

        let shortened = cells.shortened;
        self.note_shortened(name, shortened);
        if u64::from(count) == SHEET_ROWS && rows.uncut_count() > SHEET_ROWS {
            let (most, all) = (human::count(SHEET_ROWS), human::count(rows.uncut_count()));
            self.cuts.push(format!(
                "sheet {name} is full, with the first {most} of {all} rows; CSV and Parquet hold all"
            ));
        }
        Ok(())
    }

    /// A sheet with the sections one below the other.
    pub fn document(&mut self, name: &str, document: &Document) -> io::Result<()> {
        let widths = document_widths(document)?;
        let sheet = add_sheet(&mut self.workbook, name, &widths).map_err(failed)?;
        let mut cells = Cells::new(sheet);
        for section in &document.sections {
            write_section(&mut cells, &section.title, &section.body).map_err(failed)?;
        }
        let shortened = cells.shortened;
        self.note_shortened(name, shortened);
        self.spool.empty_into(self.out)
    }

    fn note_shortened(&mut self, name: &str, cells: u64) {
        if cells > 0 {
            let (most, cells) = (human::count(CELL_LENGTH as u64), human::count(cells));
            self.cuts.push(format!(
                "a cell holds {most} characters, so {cells} in sheet {name} had to be cut, with … at the end"
            ));
        }
    }
}

fn add_sheet<'w>(
    workbook: &'w mut Workbook,
    name: &str,
    widths: &[u16],
) -> Result<&'w mut Worksheet, XlsxError> {
    let sheet = workbook.add_worksheet_with_streaming()?.set_name(name)?;
    for (place, width) in (0..).zip(widths) {
        sheet.set_column_width(place, *width)?;
    }
    Ok(sheet)
}

fn lay_out_list(sheet: &mut Worksheet, columns: &[Column], rows: u32) -> Result<(), XlsxError> {
    for (place, column) in (0..).zip(columns) {
        sheet.set_column_format(place, &cells::format(column.kind))?;
    }
    let last_column = columns.len().saturating_sub(1) as u16;
    sheet.set_freeze_panes(1, 0)?.autofilter(0, 0, rows, last_column).map(drop)
}

fn write_section(cells: &mut Cells<'_>, title: &str, body: &Body) -> Result<(), XlsxError> {
    let is_empty = match body {
        Body::Facts(facts) => facts.0.is_empty(),
        Body::Table(table) => table.rows.is_empty(),
        Body::Lines(lines) => lines.is_empty(),
    };
    if is_empty {
        return Ok(());
    }
    if !title.is_empty() {
        cells.texts([title], &Format::new().set_bold().set_font_size(13))?;
    }
    match body {
        Body::Facts(facts) => {
            let known = facts.0.iter().filter(|(_, value)| value.cell() != Cell::Empty);
            for (column, value) in known {
                let heading = column.heading();
                cells.row([
                    (Kind::Text, Cell::Text(heading.as_bytes())),
                    (column.kind, value.cell()),
                ])?;
            }
        }
        Body::Table(Table { columns, rows }) => {
            cells.header(columns.iter().map(|column| column.name))?;
            for row in rows {
                cells.row(
                    columns.iter().zip(row).map(|(column, value)| (column.kind, value.cell())),
                )?;
            }
        }
        Body::Lines(lines) => {
            lines.iter().try_for_each(|line| cells.texts([line.as_str()], &Format::new()))?
        }
    }
    cells.row([])
}

/// Widths go ahead of the rows in the file, so the first rows decide them.
fn widths(rows: &impl Rows) -> io::Result<Vec<u16>> {
    const SAMPLE: u64 = 1000;
    const FILTER_BUTTON: u16 = 4;
    let columns = rows.columns();
    let mut widths = Vec::from_iter(columns.iter().map(|column| {
        cells::width(column.kind, Cell::Empty).max(column.name.len() as u16 + FILTER_BUTTON)
    }));
    each_of_first(rows, SAMPLE, |row| {
        widen(&mut widths, columns.iter().zip(row).map(|(of, cell)| cells::width(of.kind, *cell)));
        Ok(())
    })?;
    Ok(widths)
}

fn document_widths(document: &Document) -> io::Result<Vec<u16>> {
    let mut all = Vec::new();
    for section in &document.sections {
        match &section.body {
            Body::Facts(facts) => facts.0.iter().for_each(|(column, value)| {
                let heading = cells::width(Kind::Text, Cell::Text(column.heading().as_bytes()));
                widen(&mut all, [heading, cells::width(column.kind, value.cell())]);
            }),
            Body::Table(table) => widen(&mut all, widths(table)?),
            // A sentence runs on over the empty cells beside it.
            Body::Lines(_) => {}
        }
    }
    Ok(all)
}

fn widen(widths: &mut Vec<u16>, needed: impl IntoIterator<Item = u16>) {
    for (place, needed) in needed.into_iter().enumerate() {
        match widths.get_mut(place) {
            Some(width) => *width = needed.max(*width),
            None => widths.push(needed),
        }
    }
}

fn each_of_first(
    rows: &impl Rows,
    mut left: u64,
    mut visit: impl FnMut(&[Cell<'_>]) -> io::Result<()>,
) -> io::Result<()> {
    let mut pages = rows.pages();
    while left > 0
        && let Some(page) = pages.next()
    {
        rows.each_in(&page?, |row| {
            let Some(fewer) = left.checked_sub(1) else { return Ok(()) };
            left = fewer;
            visit(row)
        })?;
    }
    Ok(())
}

fn failed(error: XlsxError) -> io::Error {
    match error {
        // The spool never fails, which leaves the limit of a zip file without its 64-bit extension.
        XlsxError::IoError(_) | XlsxError::ZipError(_) => {
            io::Error::other("the names are too long for the 4 GiB that a sheet holds; use --top")
        }
        error => io::Error::other(error),
    }
}

/// What the workbook has written and we have not yet passed on. It has to own its writer, and
/// this way a full disk or a closed pipe is our own plain error.
#[derive(Clone, Default)]
struct Spool(Arc<Mutex<Vec<u8>>>);

impl Spool {
    fn empty_into(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut bytes = lock(&self.0);
        out.write_all(&bytes).map(|()| bytes.clear())
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock(&self.0).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
