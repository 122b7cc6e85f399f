//! One worker's output, which leaves in parts of bounded size however large a key is.

use std::io::{self, Write};
use std::ops::{Deref, DerefMut};

use crate::rdb::{self, Fault};
use crate::scan::{FoldError, InOrder, Receiver};

/// Small enough to be written while it is still in the core's cache.
const BETWEEN_KEYS: usize = 256 << 10;
/// Larger, so that only a large key is ever cut off by damage inside it.
const INSIDE_A_KEY: usize = 512 << 10;

#[derive(Clone, Copy, Default)]
pub struct Label {
    /// Of every key in the part.
    pub database: Option<u32>,
    /// The part may stop inside a key, so nothing can follow it.
    pub is_last: bool,
}

/// Keeps the type of the receiver out of every syntax.
pub(super) trait Outlet: Sync {
    fn send(&self, batch: u64, label: Label, bytes: &[u8], ends: bool) -> io::Result<()>;
}

impl<R: Receiver<Label = Label> + Send> Outlet for InOrder<R> {
    fn send(&self, batch: u64, label: Label, bytes: &[u8], ends: bool) -> io::Result<()> {
        self.write_labelled(batch, label, bytes, ends)
    }
}

pub struct Buffer<'a> {
    bytes: Vec<u8>,
    outlet: &'a dyn Outlet,
    batch: u64,
    label: Label,
    /// Where the present key starts; `None` once some of it has left.
    key_start: Option<usize>,
    /// A visitor can only return a fault of the dump, so the true cause waits here.
    failure: Option<io::Error>,
}

impl<'a> Buffer<'a> {
    pub(super) fn new(outlet: &'a dyn Outlet) -> Self {
        let (bytes, label) = (Vec::new(), Label::default());
        Self { bytes, outlet, batch: 0, label, key_start: None, failure: None }
    }

    pub(super) fn begin_batch(&mut self, number: u64) {
        (self.batch, self.label) = (number, Label::default());
    }

    pub(super) fn end_batch(&mut self) -> io::Result<()> {
        self.send(true)
    }

    #[inline(always)]
    pub(super) fn begin_key(&mut self, database: u32) -> io::Result<()> {
        if self.label.database.is_some_and(|last| last != database) || self.len() >= BETWEEN_KEYS {
            self.send(false)?;
        }
        (self.label.database, self.key_start) = (Some(database), Some(self.len()));
        Ok(())
    }

    /// Takes back as much of the key as has not left.
    #[cold]
    pub(super) fn abandon_key(&mut self, fault: Box<Fault>) -> FoldError {
        self.bytes.truncate(self.key_start.unwrap_or(0));
        self.label.is_last = self.key_start.is_none();
        self.failure.take().map_or(FoldError::Dump(fault), FoldError::Write)
    }

    /// Call it after each element, or piece of one.
    #[inline(always)]
    pub fn relieve(&mut self) -> rdb::Result<()> {
        if self.len() < INSIDE_A_KEY {
            return Ok(());
        }
        self.send(false).map_err(|error| {
            let kind = error.kind();
            self.failure = Some(error);
            io::Error::from(kind).into()
        })
    }

    #[cold]
    fn send(&mut self, ends: bool) -> io::Result<()> {
        let sent = self.outlet.send(self.batch, self.label, &self.bytes, ends);
        self.bytes.clear();
        self.key_start = None;
        sent
    }

    #[inline(always)]
    pub fn put(&mut self, bytes: impl AsRef<[u8]>) {
        self.bytes.extend_from_slice(bytes.as_ref());
    }

    #[inline(always)]
    pub fn integer(&mut self, number: impl itoa::Integer) {
        self.put(itoa::Buffer::new().format(number));
    }
}

impl Deref for Buffer<'_> {
    type Target = Vec<u8>;

    #[inline(always)]
    fn deref(&self) -> &Vec<u8> {
        &self.bytes
    }
}

impl DerefMut for Buffer<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<u8> {
        &mut self.bytes
    }
}

impl Write for Buffer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.put(bytes);
        self.relieve().map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
