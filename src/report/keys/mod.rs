//! Which keys are biggest: every selected key, or the top few, in ranked order.
//!
//! Each batch is sorted by its worker while it is still in the cache, and becomes a run. The
//! ranking is the merge of all runs, so ties keep the order of the dump.

mod columns;
mod ranking;
mod record;
mod runs;

pub use columns::KeyColumn;
pub use ranking::{Ranking, SortBy};
