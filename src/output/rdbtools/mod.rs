//! The output formats of redis-rdb-tools, over our own ranking and export.

mod elements;
mod escape;
mod memory;

pub use elements::{Elements, Layout};
pub use escape::Escape;
pub use memory::Memory;
