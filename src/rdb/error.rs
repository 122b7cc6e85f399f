//! What can be wrong with a dump, and where.

use std::{fmt, io};

use super::quoting::Shown;
use crate::input::Window;

/// Boxed, so that the hot paths return in registers.
pub type Result<T> = std::result::Result<T, Box<Fault>>;

/// Why a dump cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// Reading or decompressing failed.
    #[error("{0}")]
    Io(io::Error),
    /// The input is something else, which the text names.
    #[error("not an RDB file: {0}")]
    NotRdb(&'static str),
    /// The input ends inside a record, or before the checksum.
    #[error("the dump is cut short")]
    Truncated,
    /// A record starts with a byte that no known server writes.
    #[error("unknown type {0}")]
    UnknownType(u8),
    /// A known format or record that this release does not read.
    #[error("unsupported: {0}")]
    Unsupported(String),
    /// The bytes break a rule of the format.
    #[error("damaged: {0}")]
    Damaged(&'static str),
    /// The dump claims something larger than any server writes.
    #[error("damaged, or past a limit: {0}")]
    TooLarge(&'static str),
    /// The CRC-64 at the end does not match the contents.
    #[error("wrong checksum: some earlier byte has changed since the dump was saved")]
    Checksum,
}

impl Fault {
    #[cold]
    #[inline(never)]
    pub(crate) fn damaged(cause: &'static str) -> Box<Self> {
        Box::new(Self::Damaged(cause))
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn truncated() -> Box<Self> {
        Box::new(Self::Truncated)
    }
}

impl From<io::Error> for Box<Fault> {
    fn from(error: io::Error) -> Self {
        Box::new(Fault::Io(error))
    }
}

/// A [`Fault`] with its place in the dump.
#[derive(Debug)]
#[non_exhaustive]
pub struct Error {
    /// The cause.
    pub fault: Fault,
    /// Bytes from the start of the dump, after any decompression.
    pub offset: u64,
    /// The key whose value was being read.
    pub key: Option<Vec<u8>>,
    /// The last key that was read whole.
    pub last_good_key: Option<Vec<u8>>,
}

impl Error {
    pub(crate) fn new(fault: Fault, offset: u64, last_good_key: Option<&[u8]>) -> Self {
        Self { fault, offset, key: None, last_good_key: last_good_key.map(Vec::from) }
    }

    /// At the place that `window` has reached.
    pub(crate) fn at(window: &Window, fault: Fault, last_good_key: Option<&[u8]>) -> Self {
        // A cut dump ends where its bytes do, not where the last whole field did.
        let unread = if let Fault::Truncated = fault { window.ready().len() as u64 } else { 0 };
        Self::new(fault, window.offset() + unread, last_good_key)
    }

    pub(crate) fn in_key(self, name: &[u8]) -> Self {
        Self { key: Some(name.to_vec()), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (at offset {}", self.fault, self.offset)?;
        if let Some(key) = &self.key {
            write!(f, ", in key {}", Shown(key))?;
        }
        match &self.last_good_key {
            Some(key) => write!(f, "; last good key {})", Shown(key)),
            None => write!(f, "; no last good key, as none was read)"),
        }
    }
}

impl std::error::Error for Error {}
