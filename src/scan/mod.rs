//! Cuts dumps at key boundaries, and measures the batches in parallel.
//!
//! One thread finds the boundaries, with the checksum running just ahead of it. Every thread
//! folds keys into a report of its own, and the reports merge at the end.

mod cutter;
mod error;
mod fold;
pub mod glob;
mod key;
mod order;
pub mod overlap;
mod run;
mod selection;
pub mod slot;
mod worker;

pub use error::{FoldError, ScanError};
pub use fold::Fold;
pub use key::{Dump, Key};
pub use order::{InOrder, Receiver};
pub use run::{Scan, Wants, lock};
pub use selection::{Selection, Ttl};
