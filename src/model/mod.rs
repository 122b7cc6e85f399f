//! What a server allocates for a key.
//!
//! A [`Meter`] walks a value and keeps its [`Shape`]: lengths and counts, but no contents. A
//! [`Model`] is a [`Release`] with its allocator and settings, and prices any shape.

mod allocator;
mod choice;
mod cost;
mod price;
mod release;
mod releases;
mod settings;
pub mod shape;
mod structures;
mod tables;
mod units;
mod version;
#[cfg(feature = "cli")]
mod what_if;

pub use allocator::Allocator;
pub use choice::{Assumptions, Model};
pub use cost::{Cost, Encoding, Ledger, Parts};
pub use price::{KeyShape, PriceList};
pub use settings::{Limits, Settings, SettingsError};
pub use shape::{Meter, Needs, Shape};
pub use structures::rax::RaxBuilder;
pub use tables::TableCounts;
pub use units::{parse_duration, parse_size};
pub use version::{ReleaseName, UnknownRelease};
