//! Which keys a report gets.

use regex::bytes::Regex;

use super::glob::Glob;
use super::key::{Key, time_left};
use crate::rdb::{KeyHead, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Ttl {
    /// Keys without an expiry
    None,
    /// Keys with an expiry
    Any,
    /// Keys that had expired when the dump was saved
    Expired,
}

/// A key has to pass every field; within a list, one match is enough. Empty admits all.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub databases: Vec<u32>,
    pub types: Vec<Type>,
    pub globs: Vec<Glob>,
    pub regexes: Vec<Regex>,
    pub excluded_globs: Vec<Glob>,
    pub excluded_regexes: Vec<Regex>,
    pub ttl: Option<Ttl>,
    /// Bounds on the seconds left. A key without an expiry passes neither.
    pub min_ttl: Option<u64>,
    pub max_ttl: Option<u64>,
    pub min_size: u64,
    pub min_elements: u64,
}

impl Selection {
    pub fn is_everything(&self) -> bool {
        let lists = [self.databases.len(), self.types.len(), self.globs.len(), self.regexes.len()];
        lists == [0; 4]
            && self.excluded_globs.is_empty()
            && self.excluded_regexes.is_empty()
            && (self.ttl, self.min_ttl, self.max_ttl, self.min_size, self.min_elements)
                == (None, None, None, 0, 0)
    }

    /// Whether it selects by the time at which the dump was saved.
    pub(super) fn needs_clock(&self) -> bool {
        self.ttl == Some(Ttl::Expired) || self.min_ttl.or(self.max_ttl).is_some()
    }

    /// The tests that need no look at the value.
    pub fn admits_head(&self, head: &KeyHead, name: &[u8], saved_at: Option<i64>) -> bool {
        let left = time_left(head, saved_at);
        let ttl_fits = match self.ttl {
            None => true,
            Some(Ttl::None) => head.expiry().is_none(),
            Some(Ttl::Any) => head.expiry().is_some(),
            Some(Ttl::Expired) => left.is_some_and(|left| left < 0),
        };
        ttl_fits
            && self.min_ttl.is_none_or(|least| left.is_some_and(|left| left >= least as i64 * 1000))
            && self.max_ttl.is_none_or(|most| left.is_some_and(|left| left <= most as i64 * 1000))
            && (self.databases.is_empty() || self.databases.contains(&head.db))
            && (self.types.is_empty() || self.types.contains(&head.value_type.key_type()))
            && (self.globs.is_empty() || self.globs.iter().any(|glob| glob.matches(name)))
            && (self.regexes.is_empty() || self.regexes.iter().any(|regex| regex.is_match(name)))
            && !self.excluded_globs.iter().any(|glob| glob.matches(name))
            && !self.excluded_regexes.iter().any(|regex| regex.is_match(name))
    }

    #[inline(always)]
    pub(super) fn admits_value(&self, key: &Key<'_>) -> bool {
        key.cost.size_in_bytes >= self.min_size && key.elements().unwrap_or(0) >= self.min_elements
    }
}
