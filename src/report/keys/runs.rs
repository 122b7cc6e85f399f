//! Sorted runs of records, in memory or in temporary files, and their merge.
//!
//! Sizes fall into few classes, so a run is merged by segments: all the records of one batch that
//! have one rank.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};

use super::record::Record;
use crate::input::in_temporary_file;

const FILE_BUFFER: usize = 128 << 10;

/// The greater place comes first in the ranking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub rank: u64,
    pub batch: Reverse<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Segment {
    pub place: Place,
    pub records: u32,
    pub len: u32,
}

impl Segment {
    pub const HEADER: usize = 24;

    #[inline]
    pub fn header(self) -> [u8; Self::HEADER] {
        let words = [
            self.place.rank,
            self.place.batch.0,
            u64::from(self.records) << 32 | u64::from(self.len),
        ];
        let mut header = [0; Self::HEADER];
        header.copy_from_slice(words.map(u64::to_le_bytes).as_flattened());
        header
    }

    fn read(reader: &mut impl BufRead) -> io::Result<Option<Self>> {
        if reader.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let mut words = [[0; 8]; 3];
        reader.read_exact(words.as_flattened_mut())?;
        let [rank, batch, sizes] = words.map(u64::from_le_bytes);
        Ok(Some(Self {
            place: Place { rank, batch: Reverse(batch) },
            records: (sizes >> 32) as u32,
            len: sizes as u32,
        }))
    }
}

pub enum Run {
    Memory(Vec<u8>),
    /// Has no name on disk, so it is private and goes when the process does.
    Spilled(File),
}

impl Run {
    /// Merges runs into one of at most `limit` records. Also gives the last place, if it is full.
    pub fn merged(runs: &[Self], limit: u64, spill: bool) -> io::Result<(Self, Option<Place>)> {
        let mut merge = Merge::new(runs, limit)?;
        if !spill {
            let mut bytes = Vec::new();
            let last = merge.copy_to(&mut bytes)?;
            return Ok((Self::Memory(bytes), last));
        }
        let mut write = || {
            let mut file = BufWriter::with_capacity(FILE_BUFFER, tempfile::tempfile()?);
            let last = merge.copy_to(&mut file)?;
            io::Result::Ok((Self::Spilled(file.into_inner()?), last))
        };
        write().map_err(in_temporary_file)
    }
}

pub struct Merge<'a> {
    readers: Vec<Box<dyn BufRead + Send + 'a>>,
    /// The next segment of each run that has one.
    heads: BinaryHeap<(Segment, usize)>,
    records_left: u64,
}

impl<'a> Merge<'a> {
    pub fn new(runs: &'a [Run], limit: u64) -> io::Result<Self> {
        let mut merge = Self { readers: Vec::new(), heads: BinaryHeap::new(), records_left: limit };
        for run in runs {
            let mut reader: Box<dyn BufRead + Send> = match run {
                Run::Memory(bytes) => Box::new(&bytes[..]),
                Run::Spilled(file) => {
                    { file }.rewind()?;
                    Box::new(BufReader::with_capacity(FILE_BUFFER, file))
                }
            };
            merge
                .heads
                .extend(Segment::read(&mut reader)?.map(|segment| (segment, merge.readers.len())));
            merge.readers.push(reader);
        }
        Ok(merge)
    }

    /// Appends the records of the next segment to `out`.
    pub fn next_into(&mut self, out: &mut Vec<u8>) -> io::Result<Option<Segment>> {
        let Some(mut head) = self.heads.peek_mut().filter(|_| self.records_left > 0) else {
            return Ok(None);
        };
        let (mut segment, reader, start) = (head.0, &mut self.readers[head.1], out.len());
        out.resize(start + segment.len as usize, 0);
        reader.read_exact(&mut out[start..])?;
        match Segment::read(reader)? {
            Some(next) => head.0 = next,
            None => drop(PeekMut::pop(head)),
        }
        if u64::from(segment.records) > self.records_left {
            let mut surplus = &out[start..];
            for _ in 0..self.records_left {
                Record::read(&mut surplus);
            }
            (segment.records, segment.len) =
                (self.records_left as u32, segment.len - surplus.len() as u32);
            out.truncate(start + segment.len as usize);
        }
        self.records_left -= u64::from(segment.records);
        Ok(Some(segment))
    }

    fn copy_to(&mut self, out: &mut impl Write) -> io::Result<Option<Place>> {
        let (mut records, mut last) = (Vec::new(), None);
        while let Some(segment) = self.next_into(&mut records)? {
            out.write_all(&segment.header())?;
            out.write_all(&records)?;
            records.clear();
            last = Some(segment.place);
        }
        Ok(last.filter(|_| self.records_left == 0))
    }
}
