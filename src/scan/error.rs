//! Why a scan stops.

use std::io;

use crate::rdb::{self, Fault};

#[derive(Debug, thiserror::Error)]
pub enum ScanError {
    #[error("{dump}: {cause}")]
    Open { dump: String, cause: io::Error },
    #[error("{dump}: {cause}")]
    Dump { dump: String, cause: Box<rdb::Error> },
    /// The output, or a temporary file, could not be written.
    #[error("{0}")]
    Write(io::Error),
    #[error(
        "{first} and {second} look like the same server at different times ({evidence}), so adding \
         them up would count keys twice. Use `rdbprof trend` or `rdbprof diff` to compare them, or \
         pass --shards-anyway"
    )]
    SameServer { first: String, second: String, evidence: String },
}

/// Why a [`Fold`](super::Fold) could not take a key. The scan adds the place.
#[derive(Debug)]
pub enum FoldError {
    Dump(Box<Fault>),
    Write(io::Error),
}

impl From<Box<Fault>> for FoldError {
    fn from(fault: Box<Fault>) -> Self {
        Self::Dump(fault)
    }
}

impl From<io::Error> for FoldError {
    fn from(error: io::Error) -> Self {
        Self::Write(error)
    }
}
