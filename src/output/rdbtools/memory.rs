//! `-c memory`: the first eight columns of `keys`, as redis-rdb-tools spells them.

use std::io;

use super::Escape;
use crate::output::time;
use crate::report::{Cell, Column, Kind, Rows};

const TYPE: usize = 1;
const KEY: usize = 2;
const ENCODING: usize = 4;
const ELEMENTS: usize = 5;
const LARGEST: usize = 6;
const EXPIRY: usize = 7;

pub struct Memory<R> {
    keys: R,
    escape: Escape,
    columns: Vec<Column>,
}

impl<R: Rows> Memory<R> {
    pub fn new(keys: R, escape: Escape) -> Self {
        let mut columns = keys.columns().to_vec();
        columns[EXPIRY].kind = Kind::Text;
        Self { keys, escape, columns }
    }
}

impl<R: Rows> Rows for Memory<R> {
    type Page = R::Page;

    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn count(&self) -> u64 {
        self.keys.count()
    }

    fn pages(&self) -> impl Iterator<Item = io::Result<R::Page>> + Send {
        self.keys.pages()
    }

    fn each_in(
        &self,
        page: &R::Page,
        mut visit: impl FnMut(&[Cell<'_>]) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut expiry = Vec::new();
        self.keys.each_in(page, |ours| {
            let name = self.escape.name(if let Cell::Text(name) = ours[KEY] { name } else { b"" });
            let mut row: [Cell<'_>; EXPIRY + 1] = std::array::from_fn(|at| ours[at]);
            row[KEY] = Cell::Text(&name);
            match row[TYPE] {
                Cell::Text(b"string") => row[ENCODING] = Cell::Text(b"string"),
                Cell::Text(b"list") => row[ENCODING] = Cell::Text(b"quicklist"),
                Cell::Text(b"stream") => row[ENCODING] = Cell::Text(b"listpack"),
                Cell::Text(b"zset") => row[TYPE] = Cell::Text(b"sortedset"),
                // Scripts expect numbers here.
                Cell::Text(b"module") => [row[ELEMENTS], row[LARGEST]] = [1, 0].map(Cell::Integer),
                _ => {}
            }
            if let Cell::Integer(milliseconds) = row[EXPIRY] {
                iso_format(milliseconds, &mut expiry);
                row[EXPIRY] = Cell::Text(&expiry);
            }
            visit(&row)
        })
    }
}

/// Python's `isoformat`: no zone, and microseconds unless they are zero.
fn iso_format(milliseconds: i64, out: &mut Vec<u8>) {
    out.clear();
    time::rfc3339(milliseconds, out);
    out.pop();
    match milliseconds % 1000 {
        0 => out.truncate(out.len() - ".000".len()),
        _ => out.extend_from_slice(b"000"),
    }
}
