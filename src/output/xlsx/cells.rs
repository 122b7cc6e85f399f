//! How each kind of value becomes a cell: names as text, sizes as numbers, times as dates.

use std::borrow::Cow;
use std::ops::Range;

use rust_xlsxwriter::{Format, FormatBorder, Worksheet, XlsxError};
use unicode_width::UnicodeWidthStr;

use crate::output::{name, time};
use crate::report::{Cell, Column, Kind};

/// The most that a cell holds, in UTF-16 units.
pub const CELL_LENGTH: usize = 32_767;
/// A spreadsheet keeps 15 digits of a number.
const EXACT: Range<i64> = -999_999_999_999_999..1_000_000_000_000_000;
/// From March 1900, before which Excel's calendar is wrong, to the end of 9999.
const DATES: Range<i64> = -2_203_891_200_000..time::YEAR_10000;
/// A date is a number of days, on which scale this is the start of 1970.
const UNIX_EPOCH: f64 = 25_569.0;

enum Content<'a> {
    Nothing,
    Number(f64),
    Text(Cow<'a, str>),
}

#[inline(always)]
fn content(kind: Kind, cell: Cell<'_>) -> Content<'_> {
    match (cell, kind) {
        (Cell::Empty, _) => Content::Nothing,
        (Cell::Integer(milliseconds), Kind::Time) if DATES.contains(&milliseconds) => {
            Content::Number(UNIX_EPOCH + milliseconds as f64 / 86_400_000.0)
        }
        (Cell::Integer(milliseconds), Kind::Time) => {
            let mut text = Vec::new();
            time::rfc3339(milliseconds, &mut text);
            Content::Text(String::from_utf8_lossy(&text).into_owned().into())
        }
        (Cell::Integer(number), _) if EXACT.contains(&number) => Content::Number(number as f64),
        (Cell::Integer(number), _) => Content::Text(number.to_string().into()),
        (Cell::Float(number), _) => Content::Number(number),
        (Cell::Text(text), kind) => Content::Text(name::typed_as(kind, text)),
    }
}

pub fn format(kind: Kind) -> Format {
    Format::new().set_num_format(match kind {
        Kind::Count | Kind::Size | Kind::Duration => "#,##0",
        Kind::CountChange | Kind::SizeChange => "+#,##0;-#,##0;0",
        Kind::Id | Kind::Flag => "0",
        Kind::Time => "yyyy-mm-dd hh:mm:ss",
        Kind::Number => "#,##0.00",
        Kind::Share | Kind::Bar => "0.0%",
        // With this, a name stays text even when somebody edits its cell.
        Kind::Text | Kind::Name => "@",
    })
}

/// In characters. A number that does not fit shows as `###`, so numbers get room to spare.
pub fn width(kind: Kind, cell: Cell<'_>) -> u16 {
    const WIDEST: usize = 70;
    let least = match kind {
        Kind::Time => 19,
        Kind::Text | Kind::Name | Kind::Flag | Kind::Share | Kind::Bar => 8,
        _ => 13,
    };
    let needed = match content(kind, cell) {
        Content::Nothing => 0,
        Content::Number(number) => number.abs().log10() as usize * 4 / 3 + 2,
        Content::Text(text) => text.width(),
    };
    needed.clamp(least, WIDEST) as u16 + 2
}

/// Fills a sheet from the top, a row at a time.
pub struct Cells<'s> {
    sheet: &'s mut Worksheet,
    row: u32,
    /// How many texts were too long for a cell.
    pub shortened: u64,
}

impl<'s> Cells<'s> {
    pub fn new(sheet: &'s mut Worksheet) -> Self {
        Self { sheet, row: 0, shortened: 0 }
    }

    pub fn header<'a>(&mut self, names: impl Iterator<Item = &'a str>) -> Result<(), XlsxError> {
        self.texts(names, &Format::new().set_bold().set_border_bottom(FormatBorder::Thin))
    }

    pub fn texts<'a>(
        &mut self,
        texts: impl IntoIterator<Item = &'a str>,
        format: &Format,
    ) -> Result<(), XlsxError> {
        self.write(texts.into_iter().map(|text| (Content::Text(text.into()), Some(format.clone()))))
    }

    pub fn row<'a>(
        &mut self,
        cells: impl IntoIterator<Item = (Kind, Cell<'a>)>,
    ) -> Result<(), XlsxError> {
        self.write(cells.into_iter().map(|(kind, cell)| (content(kind, cell), Some(format(kind)))))
    }

    /// The fast way: a format of a cell's own would be looked up each time.
    pub fn row_in_column_formats(
        &mut self,
        columns: &[Column],
        row: &[Cell<'_>],
    ) -> Result<(), XlsxError> {
        self.write(columns.iter().zip(row).map(|(of, cell)| (content(of.kind, *cell), None)))
    }

    #[inline(always)]
    fn write<'a>(
        &mut self,
        cells: impl Iterator<Item = (Content<'a>, Option<Format>)>,
    ) -> Result<(), XlsxError> {
        for (column, (content, format)) in (0..).zip(cells) {
            match content {
                Content::Nothing => continue,
                Content::Number(number) => self.sheet.write_number(self.row, column, number)?,
                Content::Text(text) => {
                    let text = self.fitted(text);
                    self.sheet.write_string(self.row, column, text)?
                }
            };
            if let Some(format) = format {
                self.sheet.set_cell_format(self.row, column, &format)?;
            }
        }
        self.row += 1;
        Ok(())
    }

    fn fitted(&mut self, text: Cow<'_, str>) -> String {
        if text.len() <= CELL_LENGTH || text.encode_utf16().nth(CELL_LENGTH).is_none() {
            return text.into_owned();
        }
        self.shortened += 1;
        let mut used = 0;
        let fits = |character: &char| {
            used += character.len_utf16();
            used < CELL_LENGTH
        };
        text.chars().take_while(fits).chain(['…']).collect()
    }
}
