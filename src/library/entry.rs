//! One key, and the two things that can be done with its value.

use std::io;

use super::dump::Dump;
use super::event::{Event, Events};
use crate::model::{Cost, KeyShape};
use crate::rdb::{self, Error, KeyHead, Type};

/// What a dump says about a key, apart from its value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Key {
    /// The number of its database.
    pub database: u32,
    /// Any bytes, so escape it before it is shown.
    pub name: Vec<u8>,
    /// The type of its value.
    pub key_type: Type,
    /// In Unix milliseconds. It may be earlier than the time at which the dump was saved.
    pub expiry: Option<i64>,
    /// Saved only under an LRU `maxmemory-policy`.
    pub idle_seconds: Option<u64>,
    /// Saved only under an LFU `maxmemory-policy`.
    pub lfu_counter: Option<u8>,
}

impl Key {
    pub(super) fn new(head: &KeyHead, name: Vec<u8>) -> Self {
        Self {
            database: head.db,
            name,
            key_type: head.value_type.key_type(),
            expiry: head.expiry(),
            idle_seconds: head.idle_seconds(),
            lfu_counter: head.lfu_counter,
        }
    }
}

/// How big a key is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Size {
    /// Its encoding and memory on [the modelled server](Dump::server).
    pub cost: Cost,
    /// What `STRLEN`, `LLEN`, `SCARD` and the like answer. Unknown for a module value.
    pub elements: Option<u64>,
    /// The length of the longest element. Unknown for a module value.
    pub largest_element: Option<u64>,
}

/// A key whose value has not been read yet. It can be read once, to be sized or to be visited.
#[derive(Debug)]
pub struct Entry<'d> {
    pub(super) key: Key,
    pub(super) head: KeyHead,
    pub(super) dump: &'d mut Dump,
}

impl Entry<'_> {
    /// The key.
    pub fn key(&self) -> &Key {
        &self.key
    }

    /// Sizes the key. `None` for a collection without elements, which a server does not load.
    pub fn size(mut self) -> Result<Option<Size>, Error> {
        self.measure()
    }

    pub(super) fn measure(&mut self) -> Result<Option<Size>, Error> {
        let value_type = self.head.value_type;
        self.dump.read_value(|window, meter| meter.measure(value_type, window).map(drop))?;
        let shape = self.dump.meter.shape();
        Ok((!shape.is_dropped_on_load()).then(|| Size {
            cost: self.dump.model.cost(KeyShape::of(&self.head, &self.key.name), shape),
            elements: (self.key.key_type != Type::Module).then_some(shape.count),
            largest_element: shape.largest,
        }))
    }

    /// Passes the value to `visit` as it is read, so that even a giant one takes little memory.
    ///
    /// An error from `visit` ends the reading of the dump, and comes back as
    /// [`Fault::Io`](crate::Fault::Io).
    ///
    /// ```
    /// use rdbprof::{Dump, Event};
    ///
    /// let mut dump = Dump::open("fixtures/sample.rdb")?;
    /// let mut page = Vec::new();
    /// while let Some(entry) = dump.next_entry()? {
    ///     if entry.key().name == b"cache:page:home" {
    ///         entry.visit(|event| match event {
    ///             Event::String(piece) => std::io::Write::write_all(&mut page, piece.bytes),
    ///             _ => Ok(()),
    ///         })?;
    ///     }
    /// }
    /// assert!(page.len() > 100_000);
    /// # Ok::<(), rdbprof::Error>(())
    /// ```
    pub fn visit(self, mut visit: impl FnMut(Event<'_>) -> io::Result<()>) -> Result<(), Error> {
        self.walk(&mut Events::new(&mut visit))
    }

    /// Not generic, so that the grammar is compiled once and not for each caller.
    fn walk(self, events: &mut Events<'_>) -> Result<(), Error> {
        self.dump.read_value(|window, _| rdb::walk(self.head.value_type, window, events))
    }
}
