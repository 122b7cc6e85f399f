//! Offline RDB parser and memory profiler for Redis and Valkey.

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod input;
mod model;
#[cfg(feature = "cli")]
mod output;
mod rdb;
#[cfg(feature = "cli")]
mod report;
#[cfg(feature = "cli")]
mod scan;
