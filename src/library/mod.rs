//! The public API: a thin, non-generic face on the decoder and the memory model.

mod dump;
mod entry;
mod event;

pub use dump::Dump;
pub use entry::{Entry, Key, Size};
pub use event::{Event, Piece};
