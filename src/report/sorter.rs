//! Sorts byte strings within a memory budget. What does not fit goes to a private temporary file.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::{mem, slice};

use crate::input::in_temporary_file;

/// Each spilled run takes this much while they are merged.
const READ_BUFFER: usize = 32 << 10;
const WRITE_BUFFER: usize = 128 << 10;

/// The first eight bytes of a record, which settle most comparisons, and its place.
type Entry = (u64, Range<u32>);

pub struct Sorter {
    budget: usize,
    bytes: Vec<u8>,
    index: Vec<Entry>,
    /// Has no name on disk, so it is private and goes when the process does.
    file: Option<File>,
    /// The sorted runs in the file.
    runs: Vec<Range<u64>>,
}

impl Sorter {
    pub fn new(budget: usize) -> Self {
        Self { budget, bytes: Vec::new(), index: Vec::new(), file: None, runs: Vec::new() }
    }

    /// Adds the record that `parts` make up.
    #[inline]
    pub fn push(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        let start = self.bytes.len();
        parts.iter().for_each(|part| self.bytes.extend_from_slice(part));
        self.index.push((prefix(&self.bytes[start..]), start as u32..self.bytes.len() as u32));
        if self.bytes.len() + size_of_val(&self.index[..]) > self.budget {
            return self.spill().map_err(in_temporary_file);
        }
        Ok(())
    }

    fn sort(&mut self) {
        let record = |entry| record(&self.bytes, entry);
        self.index.sort_unstable_by(|a, b| {
            a.0.cmp(&b.0).then_with(|| record(a.clone()).cmp(record(b.clone())))
        });
    }

    #[cold]
    fn spill(&mut self) -> io::Result<()> {
        self.sort();
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(tempfile::tempfile()?),
        };
        let start = file.stream_position()?;
        let mut out = BufWriter::with_capacity(WRITE_BUFFER, file);
        for entry in self.index.drain(..) {
            out.write_all(&(entry.1.len() as u32).to_le_bytes())?;
            out.write_all(record(&self.bytes, entry))?;
        }
        self.runs.push(start..out.stream_position()?);
        self.bytes.clear();
        Ok(())
    }
}

fn record(bytes: &[u8], (_, place): Entry) -> &[u8] {
    &bytes[place.start as usize..place.end as usize]
}

#[inline]
fn prefix(record: &[u8]) -> u64 {
    let padded = || std::array::from_fn(|at| record.get(at).copied().unwrap_or(0));
    u64::from_be_bytes(record.first_chunk().copied().unwrap_or_else(padded))
}

/// The records of any number of sorters.
pub struct Sorted(Vec<Sorter>);

impl FromIterator<Sorter> for Sorted {
    fn from_iter<I: IntoIterator<Item = Sorter>>(sorters: I) -> Self {
        let mut sorters = Vec::from_iter(sorters);
        sorters.iter_mut().for_each(Sorter::sort);
        Self(sorters)
    }
}

impl Sorted {
    /// Starts from the least record. Runs share their file, so use one of these at a time.
    pub fn records(&self) -> io::Result<Records<'_>> {
        let mut records = Records { runs: Vec::new(), heads: BinaryHeap::new() };
        for sorter in &self.0 {
            records.runs.push(Run::Held(&sorter.bytes, sorter.index.iter()));
            let Some(file) = &sorter.file else { continue };
            for place in sorter.runs.iter().cloned() {
                let stretch = Stretch { file, place };
                records.runs.push(Run::Spilled(BufReader::with_capacity(READ_BUFFER, stretch)));
            }
        }
        for (number, run) in records.runs.iter_mut().enumerate() {
            let mut record = Vec::new();
            if run.next_into(&mut record)? {
                records.heads.push(Reverse((prefix(&record), record, number)));
            }
        }
        Ok(records)
    }
}

pub struct Records<'a> {
    runs: Vec<Run<'a>>,
    /// The next record of each run that has one, between its prefix and the run's number.
    heads: BinaryHeap<Reverse<(u64, Vec<u8>, usize)>>,
}

impl Records<'_> {
    pub fn peek(&self) -> Option<&[u8]> {
        self.heads.peek().map(|Reverse((_, record, _))| &record[..])
    }

    /// Replaces `out` with the next record. False after the last.
    pub fn next_into(&mut self, out: &mut Vec<u8>) -> io::Result<bool> {
        let Some(mut head) = self.heads.peek_mut() else { return Ok(false) };
        let Reverse((start, record, number)) = &mut *head;
        mem::swap(record, out);
        if self.runs[*number].next_into(record)? {
            *start = prefix(record);
        } else {
            PeekMut::pop(head);
        }
        Ok(true)
    }
}

enum Run<'a> {
    Held(&'a [u8], slice::Iter<'a, Entry>),
    Spilled(BufReader<Stretch<'a>>),
}

impl Run<'_> {
    fn next_into(&mut self, out: &mut Vec<u8>) -> io::Result<bool> {
        match self {
            Self::Held(bytes, index) => {
                Ok(index.next().map(|entry| record(bytes, entry.clone()).clone_into(out)).is_some())
            }
            Self::Spilled(reader) => {
                if reader.fill_buf()?.is_empty() {
                    return Ok(false);
                }
                let mut len = [0; 4];
                reader.read_exact(&mut len)?;
                out.resize(u32::from_le_bytes(len) as usize, 0);
                reader.read_exact(out).map(|()| true)
            }
        }
    }
}

/// Part of a file. All runs of a sorter share one, as a process may open only so many.
struct Stretch<'a> {
    file: &'a File,
    place: Range<u64>,
}

impl Read for Stretch<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.seek(SeekFrom::Start(self.place.start))?;
        let count = self.file.take(self.place.end - self.place.start).read(buffer)?;
        self.place.start += count as u64;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;

    use super::*;

    proptest::proptest! {
        #[test]
        fn any_budget_gives_the_same_order(mut records in vec(vec(0..2u8, 0..12), 0..80), budget in 0..900usize) {
            let mut sorters = [Sorter::new(budget), Sorter::new(budget)];
            for (at, record) in records.iter().enumerate() {
                sorters[at % 2].push(&[record]).unwrap();
            }
            let (sorted, mut record) = (Sorted::from_iter(sorters), Vec::new());
            let mut merged = sorted.records().unwrap();
            records.sort();
            for expected in records {
                assert!(merged.next_into(&mut record).unwrap());
                assert_eq!(record, expected);
            }
            assert_eq!(merged.peek(), None);
        }
    }
}
