//! Tests against real servers and other programs. One module per topic.
//!
//! Every test is `#[ignore]`d, and fails if what it needs is missing. `.ci/run` installs that and
//! runs them: `RDBPROF_SERVERS=FOLDER cargo test --test live -- --ignored`.

#[path = "../support/mod.rs"]
mod support;

mod accuracy;
mod advice;
mod browser;
mod cluster;
mod export;
mod fleet;
mod harness;
mod jobs;
mod packaging;
mod page;
mod prometheus;
mod rdbtools;
mod spreadsheet;
mod week;
mod workbook;
