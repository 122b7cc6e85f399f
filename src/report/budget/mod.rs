//! The budget file: the limits of `check`, in TOML. docs/check.md describes every setting.

pub mod limit;
mod scope;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::value::Date;

pub use self::limit::{Limit, Status, Unit};
use self::limit::{
    count, count_limit, percent, requirement, share_limit, size, size_limit, time_limit,
};
pub use self::scope::Scope;
use super::advice::Thresholds;
use crate::rdb::Type;
use crate::scan::glob::Glob;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Budget {
    pub deep: bool,
    /// Whether a warning fails too.
    pub strict: bool,
    #[serde(deserialize_with = "size_limit")]
    pub max_file_size: Option<Limit>,
    #[serde(deserialize_with = "size_limit")]
    pub max_memory: Option<Limit>,
    #[serde(deserialize_with = "count_limit")]
    pub max_keys: Option<Limit>,
    #[serde(deserialize_with = "count")]
    pub min_keys: Option<u64>,
    #[serde(deserialize_with = "size_limit")]
    pub max_key_size: Option<Limit>,
    #[serde(deserialize_with = "count_limit")]
    pub max_elements: Option<Limit>,
    #[serde(deserialize_with = "requirement")]
    pub require_ttl: Option<Limit>,
    #[serde(deserialize_with = "time_limit")]
    pub max_ttl: Option<Limit>,
    #[serde(deserialize_with = "time_limit")]
    pub max_age: Option<Limit>,
    #[serde(deserialize_with = "share_limit")]
    pub max_skew: Option<Limit>,
    #[serde(deserialize_with = "size")]
    pub maxmemory: Option<u64>,
    #[serde(deserialize_with = "share_limit")]
    pub max_share: Option<Limit>,
    pub baseline: Option<PathBuf>,
    #[serde(deserialize_with = "share_limit")]
    pub max_growth: Option<Limit>,
    #[serde(deserialize_with = "share_limit")]
    pub max_daily_key_growth: Option<Limit>,
    #[serde(deserialize_with = "share_limit")]
    pub max_pattern_growth: Option<Limit>,
    #[serde(deserialize_with = "count")]
    pub rising_days: Option<u64>,
    #[serde(deserialize_with = "percent")]
    pub min_pattern_share: Option<u64>,
    #[serde(rename = "rule")]
    pub rules: Vec<Rule>,
    #[serde(rename = "exception")]
    pub exceptions: Vec<Exception>,
    pub advise: Thresholds,
}

/// Limits for the keys of a pattern, type or database.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Rule {
    #[serde(rename = "match", alias = "pattern", deserialize_with = "scope::glob")]
    glob: Option<Glob>,
    #[serde(rename = "type", deserialize_with = "scope::key_type")]
    key_type: Option<Type>,
    db: Option<u32>,
    #[serde(deserialize_with = "size_limit")]
    pub max_memory: Option<Limit>,
    #[serde(deserialize_with = "count_limit")]
    pub max_keys: Option<Limit>,
    #[serde(deserialize_with = "size_limit")]
    max_key_size: Option<Limit>,
    #[serde(deserialize_with = "count_limit")]
    max_elements: Option<Limit>,
    #[serde(deserialize_with = "requirement")]
    require_ttl: Option<Limit>,
    #[serde(deserialize_with = "time_limit")]
    max_ttl: Option<Limit>,
}

/// Keys that are let off the limits on single keys. They still count in every sum.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Exception {
    #[serde(rename = "match", alias = "pattern", deserialize_with = "scope::glob")]
    glob: Option<Glob>,
    db: Option<u32>,
    pub reason: String,
    /// The last day, in UTC and by the dump's own time.
    pub until: Option<Date>,
}

/// The limits on single keys: size, elements, having a TTL, and time left.
pub type KeyLimits = [Option<Limit>; 4];

impl Budget {
    /// The error names the file, and the line where there is one.
    pub fn read(path: &Path) -> Result<Self, String> {
        let read = || {
            let text = fs::read_to_string(path).map_err(|error| match error.kind() {
                ErrorKind::InvalidData => "a budget is TOML, and has to be saved as UTF-8".into(),
                _ => error.to_string(),
            })?;
            let budget: Self = toml::from_str(&text).map_err(|error| error.to_string())?;
            budget.validate().map(|()| budget)
        };
        let mut budget =
            read().map_err(|cause: String| format!("{}: {}", path.display(), cause.trim_end()))?;
        budget.baseline = budget.baseline.map(|baseline| path.with_file_name(baseline));
        Ok(budget)
    }

    fn validate(&self) -> Result<(), String> {
        for (index, rule) in self.rules.iter().enumerate() {
            let (number, scope) = (index + 1, rule.scope());
            let sums = [rule.max_memory, rule.max_keys];
            if scope == Scope::default() {
                return Err(format!("rule {number} needs `match`, `type` or `db`"));
            } else if sums.iter().chain(&rule.key_limits()).all(Option::is_none) {
                return Err(format!("rule {number} ({scope}) sets no limit"));
            } else if self.rules[..index].iter().any(|earlier| earlier.scope() == scope) {
                return Err(format!("rule {number} ({scope}) repeats an earlier one; join them"));
            }
        }
        match self.exceptions.iter().position(|exception| exception.glob.is_none()) {
            Some(index) => Err(format!("exception {} needs `match`", index + 1)),
            None => Ok(()),
        }
    }

    pub fn key_limits(&self) -> KeyLimits {
        [self.max_key_size, self.max_elements, self.require_ttl, self.max_ttl]
    }

    /// A rule's own limits. One that only warns earlier leaves the top level's failing in force.
    pub fn key_limits_of(&self, rule: &Rule) -> KeyLimits {
        let mut limits = rule.key_limits();
        for (own, top) in limits.iter_mut().zip(self.key_limits()) {
            if let Some(Limit { warn: Some(warn), fail: fail @ None }) = own {
                *fail = top.and_then(|top| top.fail).filter(|fail| fail > warn);
            }
        }
        limits
    }

    /// Holds every key to these failing levels, whatever its rule allows.
    pub fn bind_keys(&mut self, levels: [Option<u64>; 4]) {
        let top = [
            &mut self.max_key_size,
            &mut self.max_elements,
            &mut self.require_ttl,
            &mut self.max_ttl,
        ];
        for (limit, level) in top.into_iter().zip(levels).filter(|(_, level)| level.is_some()) {
            limit.get_or_insert_default().fail = level;
        }
        for rule in &mut self.rules {
            let own = [
                &mut rule.max_key_size,
                &mut rule.max_elements,
                &mut rule.require_ttl,
                &mut rule.max_ttl,
            ];
            for (limit, level) in own.into_iter().zip(levels) {
                if let (Some(limit), Some(level)) = (limit, level) {
                    limit.fail = Some(limit.fail.map_or(level, |own| own.min(level)));
                }
            }
        }
    }

    /// Whether there is anything that a whole dump could break.
    pub fn has_limits(&self) -> bool {
        let totals = [self.max_file_size, self.max_memory, self.max_keys, self.max_age];
        let shares = [self.max_skew, self.max_share, self.max_growth];
        let limits = [&totals[..], &shares, &self.key_limits()].concat();
        limits.iter().flatten().any(|limit| *limit != Limit::default())
            || self.min_keys.or(self.maxmemory).is_some()
            || !self.rules.is_empty()
    }
}

impl Rule {
    pub fn scope(&self) -> Scope<'_> {
        Scope { glob: self.glob.as_ref(), key_type: self.key_type, db: self.db }
    }

    pub fn key_limits(&self) -> KeyLimits {
        [self.max_key_size, self.max_elements, self.require_ttl, self.max_ttl]
    }
}

impl Exception {
    pub fn scope(&self) -> Scope<'_> {
        Scope { glob: self.glob.as_ref(), key_type: None, db: self.db }
    }

    /// Whether it holds for a dump saved then. One with an end cannot hold at an unknown time.
    pub fn holds_at(&self, saved_at: Option<i64>) -> bool {
        let Some(Date { year, month, day }) = self.until else { return true };
        let time = saved_at.and_then(|time| jiff::Timestamp::from_millisecond(time).ok());
        time.map(|time| jiff::tz::Offset::UTC.to_datetime(time)).is_some_and(|saved| {
            (saved.year(), saved.month(), saved.day()) <= (year as i16, month as i8, day as i8)
        })
    }
}
