//! One module for each question. A report is a [`Fold`](crate::scan::Fold) that ends as typed
//! [`Rows`] or a [`Document`]; it knows nothing of output formats.

pub mod advice;
pub mod budget;
pub mod census;
pub mod check;
mod document;
pub mod explain;
pub mod families;
#[cfg(fuzzing)]
pub mod fuzzing;
pub mod history;
pub mod human;
pub mod key_diff;
pub mod keys;
pub mod metrics;
pub mod overview;
pub mod patterns;
pub mod profile;
mod rows;
pub mod slots;
pub mod sorter;
pub mod summary;

pub use document::{Body, Document, Facts, Section};
pub use rows::{Cell, Column, Kind, Marked, Rows, Table, Value};
