//! Values, written as they are read: each worker encodes its batches, which leave in dump order.
//!
//! Unlike the other formats these take keys, not rows, as a value can be too large to hold.

mod buffer;
mod json;
mod lookups;
mod numbers;
mod resp;

use std::io::{self, Write};

pub use buffer::Buffer;
pub use json::JsonLines;
pub use json::string::escape as escape_json;
pub use resp::{Resp, wire};

use self::buffer::Label;
use crate::rdb;
use crate::scan::{Fold, FoldError, InOrder, Key, Receiver, Selection};

/// How keys are spelled. Each worker has a copy, for its scratch space.
pub trait Syntax: Clone + Send + Sync {
    fn key(&mut self, key: &Key<'_>, out: &mut Buffer<'_>) -> rdb::Result<()>;

    /// Whether `key` leaves something out.
    fn omits_from(&self, key: &Key<'_>) -> bool {
        key.head.metadata_classes > 0
    }

    /// What precedes the keys of a database.
    fn database(&self, _number: u32, _is_first: bool) -> Vec<u8> {
        Vec::new()
    }

    /// Whether `key` starts with a comma, which a first key goes without.
    fn separator(&self) -> Separator {
        Separator::None
    }

    fn ending(&self, _had_databases: bool) -> &'static [u8] {
        b""
    }

    /// Whether the output is commands for a server.
    fn is_protocol(&self) -> bool {
        false
    }
}

/// These end an output that is not whole, so that its reader fails even if nobody sees our status.
/// One is no JSON, and the other is a command that no server knows.
const BROKEN_TEXT: &[u8] = b"\nrdbprof failed, and this export is incomplete\n";
const BROKEN_PROTOCOL: &[u8] = b"*1\r\n$44\r\nrdbprof-failed-and-this-export-is-incomplete\r\n";

/// Between which keys a comma stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Separator {
    None,
    WithinDatabase,
    Throughout,
}

/// What the workers of one export share.
pub struct Export<'a, X: Syntax> {
    syntax: &'a X,
    /// Applied here and not by the scan, where a database with no selected key has to show.
    selection: Option<&'a Selection>,
    order: InOrder<Joiner<'a, X>>,
}

impl<'a, X: Syntax> Export<'a, X> {
    pub fn new(
        syntax: &'a X,
        selection: Option<&'a Selection>,
        out: &'a mut (dyn Write + Send),
    ) -> Self {
        let joiner = Joiner { syntax, out, database: None, is_first_key: true, ended: false };
        Self { syntax, selection, order: InOrder::new(joiner) }
    }

    /// The fold for one worker.
    pub fn exporter(&self) -> Exporter<'_, X> {
        let (syntax, selection) = (self.syntax.clone(), self.selection);
        Exporter { syntax, selection, out: Buffer::new(&self.order), incomplete_keys: 0 }
    }

    /// Call it once the scan has ended, or has failed.
    pub fn finish(self, is_whole: bool) -> io::Result<()> {
        let Some(joiner) = self.order.into_receiver() else { return Ok(()) };
        joiner.out.write_all(match is_whole {
            true => self.syntax.ending(joiner.database.is_some()),
            false if self.syntax.is_protocol() => BROKEN_PROTOCOL,
            false => BROKEN_TEXT,
        })
    }
}

pub struct Exporter<'a, X> {
    syntax: X,
    selection: Option<&'a Selection>,
    out: Buffer<'a>,
    /// The keys that the syntax [left something out of](Syntax::omits_from).
    pub incomplete_keys: u64,
}

impl<X: Syntax> Fold for Exporter<'_, X> {
    #[inline]
    fn add(&mut self, key: &Key<'_>) -> Result<(), FoldError> {
        self.out.begin_key(key.head.db)?;
        if self.selection.is_some_and(|selection| !selection.admits_head(key.head, key.name, None))
        {
            return Ok(());
        }
        self.incomplete_keys += u64::from(self.syntax.omits_from(key));
        self.syntax.key(key, &mut self.out).map_err(|fault| self.out.abandon_key(fault))
    }

    fn merge(&mut self, other: Self) {
        self.incomplete_keys += other.incomplete_keys;
    }

    fn begin_batch(&mut self, number: u64) {
        self.out.begin_batch(number);
    }

    fn end_batch(&mut self) -> io::Result<()> {
        self.out.end_batch()
    }
}

/// Writes what depends on the keys of earlier batches.
struct Joiner<'a, X> {
    syntax: &'a X,
    out: &'a mut (dyn Write + Send),
    database: Option<u32>,
    is_first_key: bool,
    ended: bool,
}

impl<X: Syntax> Receiver for Joiner<'_, X> {
    type Label = Label;

    fn receive(&mut self, label: Label, mut bytes: &[u8]) -> io::Result<()> {
        if self.ended {
            return Ok(());
        }
        self.ended = label.is_last;
        let separator = self.syntax.separator();
        if let Some(number) = label.database.filter(|number| Some(*number) != self.database) {
            self.out.write_all(&self.syntax.database(number, self.database.is_none()))?;
            self.database = Some(number);
            self.is_first_key |= separator == Separator::WithinDatabase;
        }
        if self.is_first_key && separator != Separator::None {
            self.is_first_key = bytes.split_off_first().is_none();
        }
        self.out.write_all(bytes)
    }
}
