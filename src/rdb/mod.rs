//! The RDB format, and nothing about memory: one grammar that drives a [`Visitor`].
//!
//! [`Decoder`] reads records, [`walk`] reads one value, and [`unpack`] opens a packed container
//! for a visitor that asks. All of them read from any [`Source`], so a batch in memory and a key
//! that streams by take the same code.

mod decoder;
mod error;
mod header;
mod lzf;
mod metadata;
mod module;
mod packed;
pub mod quoting;
mod source;
mod stream;
mod text;
mod trailer;
mod types;
mod value;
mod visitor;

pub use decoder::{Decoder, KeyHead, Record};
pub use error::{Error, Fault, Result};
pub use header::{Format, Product};
pub use metadata::{Checksum, Metadata};
pub use module::{ModuleId, ModuleItem};
pub use packed::{packed_count, unpack};
pub use source::Source;
pub use stream::{StreamId, StreamPart, StreamState};
#[cfg(feature = "cli")]
pub use text::LONGEST_SHORT;
pub use text::{Text, decimal_len};
pub use types::{Container, Layout, Packed, Type, ValueType};
pub use value::walk;
#[cfg(feature = "cli")]
pub(crate) use visitor::unpacking;
pub use visitor::{Skip, Visitor};
