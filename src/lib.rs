//! Offline RDB parser and memory profiler for Redis and Valkey.
//!
//! A [`Dump`] is read once, from start to end, in bounded memory. It yields each [`Key`], and for
//! each either its [`Size`] on a server or its value as [`Event`]s.
//!
//! ```
//! let mut dump = rdbprof::Dump::open("fixtures/sample.rdb")?;
//! for sized in dump.sizes() {
//!     let (key, size) = sized?;
//!     if size.cost.size_in_bytes > 100_000 {
//!         println!("{} {}: {}", key.key_type, key.name.escape_ascii(), size.cost.size_in_bytes);
//!     }
//! }
//! assert_eq!(dump.metadata().checksum, rdbprof::Checksum::Verified);
//! # Ok::<(), rdbprof::Error>(())
//! ```
//!
//! The default feature, `cli`, is the `rdbprof` command. Turn it off to build only this library.

#![deny(missing_docs)]
#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "the full build judges what only the command uses")
)]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod input;
mod library;
mod model;
#[cfg(feature = "cli")]
mod output;
mod rdb;
#[cfg(feature = "cli")]
mod report;
#[cfg(feature = "cli")]
mod scan;

pub use library::{Dump, Entry, Event, Key, Piece, Size};
pub use model::{
    Allocator, Assumptions, Cost, Encoding, Limits, Parts, ReleaseName, Settings, SettingsError,
    UnknownRelease,
};
pub use rdb::{
    Checksum, Error, Fault, Format, Metadata, ModuleId, Product, StreamId, StreamPart, StreamState,
    Type,
};
#[cfg(all(fuzzing, feature = "cli"))]
pub use report::fuzzing;
