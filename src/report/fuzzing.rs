//! The readers that only the command uses, opened to the targets in `.ci/fuzz`.

use std::path::Path;

use super::budget::Budget;
use super::check::Plan;
use super::profile::Profile;
use super::{metrics, summary};

/// Reads a budget, and prepares to check against it.
pub fn budget(file: &Path) {
    if let Ok(budget) = Budget::read(file) {
        Plan::new(&budget).ledger();
    }
}

/// Reads a saved profile, and makes reports of it.
pub fn profile(text: &[u8]) {
    if let Ok(profile) = Profile::load(text) {
        let _ = (summary::document(&profile), summary::screen(&profile), metrics::gauges(&profile));
        let _ = profile.clone().merge(profile);
    }
}
