//! Typed rows: what reports yield, and what every output format takes.

use std::{io, iter};

/// What a column's cells mean, which decides how each format writes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An integer that is a number of things.
    Count,
    /// An integer that names something, such as a database or slot, or that is read by programs.
    Id,
    /// An integer number of bytes.
    Size,
    /// Differences, which people are shown with their sign.
    CountChange,
    SizeChange,
    /// An integer number of seconds.
    Duration,
    /// An integer of Unix milliseconds.
    Time,
    /// An integer that is 1 or 0.
    Flag,
    /// A float.
    Number,
    /// A float, where 1 is the whole.
    Share,
    /// A share that people are also shown as a bar.
    Bar,
    /// Text of our own, in UTF-8. Anything from a dump inside it has already been quoted.
    Text,
    /// Bytes from a dump, or a file's name. Each format keeps them as exact, harmless text.
    Name,
}

#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// The name for programs.
    pub name: &'static str,
    /// The heading for people. If empty, the name is shown.
    pub label: &'static str,
    pub kind: Kind,
}

impl Column {
    pub const fn new(name: &'static str, kind: Kind) -> Self {
        Self { name, label: "", kind }
    }

    pub const fn labelled(self, label: &'static str) -> Self {
        Self { label, ..self }
    }

    pub fn heading(&self) -> String {
        if self.label.is_empty() { self.name.replace('_', " ") } else { self.label.to_owned() }
    }
}

/// One value of a row. `Empty` stands for what is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Cell<'a> {
    #[default]
    Empty,
    Integer(i64),
    Float(f64),
    Text(&'a [u8]),
}

/// A [`Cell`] that owns its text.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Scalar(Cell<'static>),
    Text(Vec<u8>),
}

impl Value {
    pub const EMPTY: Self = Self::Scalar(Cell::Empty);

    pub fn cell(&self) -> Cell<'_> {
        match self {
            Self::Scalar(cell) => *cell,
            Self::Text(text) => Cell::Text(text),
        }
    }
}

macro_rules! convert {
    ($($from:ty),* => |$value:ident| $converted:expr) => {$(
        impl From<$from> for Value {
            fn from($value: $from) -> Self {
                $converted
            }
        }
    )*};
}

convert!(i64 => |number| Self::Scalar(Cell::Integer(number)));
convert!(u32, u16, u8, bool => |number| i64::from(number).into());
convert!(u64, usize => |number| i64::try_from(number).unwrap_or(i64::MAX).into());
convert!(f64 => |number| Self::Scalar(if number.is_finite() { Cell::Float(number) } else { Cell::Empty }));
convert!(Vec<u8> => |text| Self::Text(text));
convert!(&str, String, &[u8] => |text| Self::Text(text.into()));

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::EMPTY, T::into)
    }
}

/// Rows that may be too many to hold. They come in pages, which threads can encode side by side.
pub trait Rows: Sync {
    type Page: Send;

    fn columns(&self) -> &[Column];

    fn count(&self) -> u64;

    /// How many rows there would be, had they not been cut to the first few.
    fn uncut_count(&self) -> u64 {
        self.count()
    }

    /// Starts from the first page at every call.
    fn pages(&self) -> impl Iterator<Item = io::Result<Self::Page>> + Send;

    /// The memory that a page holds, beyond that of the rows themselves.
    fn bytes_in(_: &Self::Page) -> usize {
        0
    }

    fn each_in(
        &self,
        page: &Self::Page,
        visit: impl FnMut(&[Cell<'_>]) -> io::Result<()>,
    ) -> io::Result<()>;

    fn each(&self, mut visit: impl FnMut(&[Cell<'_>]) -> io::Result<()>) -> io::Result<()> {
        self.pages().try_for_each(|page| self.each_in(&page?, &mut visit))
    }
}

/// Rows in memory.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Value>>,
}

impl Table {
    /// The type makes every row as long as the header.
    pub fn new<const N: usize>(
        columns: [Column; N],
        rows: impl IntoIterator<Item = [Value; N]>,
    ) -> Self {
        Self { columns: columns.into(), rows: rows.into_iter().map(Vec::from).collect() }
    }

    /// Only those of the named columns that it has, in that order.
    pub fn only(&self, names: &[&str]) -> Self {
        let has = |name: &&str| self.columns.iter().any(|column| column.name == *name);
        self.select(&Vec::from_iter(names.iter().copied().filter(has))).unwrap_or_default()
    }

    pub fn keeping(mut self, is_wanted: impl Fn(&[Value]) -> bool) -> Self {
        self.rows.retain(|row| is_wanted(row));
        self
    }

    /// Labels the first column, which saves a line for a title.
    pub fn headed(mut self, label: &'static str) -> Self {
        self.columns.iter_mut().take(1).for_each(|column| column.label = label);
        self
    }

    pub fn without_bars(mut self) -> Self {
        let bars = self.columns.iter_mut().filter(|column| column.kind == Kind::Bar);
        bars.for_each(|column| column.kind = Kind::Share);
        self
    }

    /// Only the named columns, in that order. The error is a name that the table does not have.
    pub fn select<'n>(&self, names: &[&'n str]) -> Result<Self, &'n str> {
        let place = |name: &&'n str| {
            self.columns.iter().position(|column| column.name == *name).ok_or(*name)
        };
        let places: Vec<usize> = names.iter().map(place).collect::<Result<_, _>>()?;
        Ok(Self {
            columns: places.iter().map(|&place| self.columns[place]).collect(),
            rows: self
                .rows
                .iter()
                .map(|row| places.iter().map(|&place| row[place].clone()).collect())
                .collect(),
        })
    }
}

impl Rows for Table {
    type Page = ();

    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn count(&self) -> u64 {
        self.rows.len() as u64
    }

    fn pages(&self) -> impl Iterator<Item = io::Result<()>> + Send {
        iter::once(Ok(()))
    }

    fn each_in(
        &self,
        _: &(),
        mut visit: impl FnMut(&[Cell<'_>]) -> io::Result<()>,
    ) -> io::Result<()> {
        self.rows.iter().try_for_each(|row| visit(&row.iter().map(Value::cell).collect::<Vec<_>>()))
    }
}

/// Rows with one more column, a flag that is set in all of them.
pub struct Marked<'a, R> {
    rows: &'a R,
    columns: Vec<Column>,
}

impl<'a, R: Rows> Marked<'a, R> {
    pub fn new(rows: &'a R, flag: Column) -> Self {
        Self { rows, columns: [rows.columns(), &[flag]].concat() }
    }
}

impl<R: Rows> Rows for Marked<'_, R> {
    type Page = R::Page;

    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn count(&self) -> u64 {
        self.rows.count()
    }

    fn uncut_count(&self) -> u64 {
        self.rows.uncut_count()
    }

    fn pages(&self) -> impl Iterator<Item = io::Result<R::Page>> + Send {
        self.rows.pages()
    }

    fn bytes_in(page: &R::Page) -> usize {
        R::bytes_in(page)
    }

    fn each_in(
        &self,
        page: &R::Page,
        mut visit: impl FnMut(&[Cell<'_>]) -> io::Result<()>,
    ) -> io::Result<()> {
        self.rows.each_in(page, |row| visit(&[row, &[Cell::Integer(1)]].concat()))
    }
}
