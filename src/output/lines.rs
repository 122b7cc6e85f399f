//! Writes the formats that have one line for each row. Pages are encoded in parallel.

use std::io::{self, Write};
use std::sync::Mutex;
use std::thread;

use crate::report::{Cell, Column, Rows};
use crate::scan::{InOrder, lock};

/// Fewer rows than this are written before a thread has started.
const ROWS_PER_THREAD: u64 = 10_000;

pub trait LineFormat: Sync {
    fn opening(&self, columns: &[Column]) -> Vec<u8>;

    /// `first` is set for the very first row.
    fn line(&self, columns: &[Column], row: &[Cell<'_>], first: bool, out: &mut Vec<u8>);

    fn closing(&self) -> &[u8] {
        &[]
    }
}

pub fn write(
    rows: &impl Rows,
    format: &impl LineFormat,
    threads: usize,
    out: &mut (impl Write + Send),
) -> io::Result<()> {
    let columns = rows.columns();
    out.write_all(&format.opening(columns))?;
    let (pages, in_order) = (Mutex::new(rows.pages().zip(0..)), InOrder::new(&mut *out));
    let work = || -> io::Result<()> {
        let mut text = Vec::new();
        loop {
            let Some((page, number)) = lock(&pages).next() else { return Ok(()) };
            text.clear();
            let encoded = page.and_then(|page| {
                rows.each_in(&page, |row| {
                    format.line(columns, row, number == 0 && text.is_empty(), &mut text);
                    Ok(())
                })
            });
            in_order.write(number, &text, true).and(encoded)?;
        }
    };
    let threads = threads.min((rows.count() / ROWS_PER_THREAD) as usize);
    thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads)
            .filter_map(|_| thread::Builder::new().spawn_scoped(scope, work).ok())
            .collect();
        let joined = |helper: thread::ScopedJoinHandle<'_, _>| {
            helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        let own = work();
        helpers.into_iter().map(joined).fold(own, Result::and)
    })?;
    out.write_all(format.closing())
}

/// The digits of each number below 1000, and then how many they are.
static SHORT_NUMBERS: [[u8; 4]; 1000] = {
    let (mut table, mut number) = ([[0; 4]; 1000], 0);
    while number < 1000 {
        let [a, b, c] = [
            b'0' + (number / 100) as u8,
            b'0' + (number / 10 % 10) as u8,
            b'0' + (number % 10) as u8,
        ];
        table[number] = match number {
            0..10 => [c, 0, 0, 1],
            10..100 => [b, c, 0, 2],
            _ => [a, b, c, 3],
        };
        number += 1;
    }
    table
};

/// Most figures of most keys are short, and a copy of fixed width needs no call and no branch.
#[inline(always)]
pub fn integer(number: i64, out: &mut Vec<u8>) {
    match usize::try_from(number).ok().and_then(|index| SHORT_NUMBERS.get(index)) {
        Some(digits) => {
            let end = out.len() + usize::from(digits[3]);
            out.extend_from_slice(digits);
            out.truncate(end);
        }
        None => long_integer(number, out),
    }
}

#[inline(never)]
fn long_integer(number: i64, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Six decimals tell apart any two shares that matter, and never turn into an exponent.
pub fn float(number: f64, out: &mut Vec<u8>) {
    out.extend_from_slice(((number * 1e6).round() / 1e6 + 0.0).to_string().as_bytes());
}
