//! Gives bytes: a mapped file, a pipe or a compressed stream, all as one forward-only [`Window`].

mod compression;
#[cfg(feature = "cli")]
pub mod folder;
mod open;
mod read_ahead;
mod window;

pub use open::stream;
#[cfg(feature = "cli")]
pub use open::{Progress, STDIN, decompressed, open};
pub use window::Window;
#[cfg(feature = "cli")]
pub use window::{Chunk, Recording, in_temporary_file};
