//! The server's data structures, reduced to their sizes. Every release is built from these.

pub mod dict;
pub mod ebuckets;
pub mod hashtable;
pub mod packed;
pub mod rax;
mod score;
pub mod vset;
