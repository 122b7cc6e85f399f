//! The flags that stand for settings of a budget, and that win over those of its file.

use std::path::PathBuf;

use clap::Args;

use super::Failure;
use super::scanning::Reader;
use crate::model::{parse_duration, parse_size};
use crate::report::budget::limit::{parse_count, parse_percent};
use crate::report::budget::{Budget, Limit};

/// The thresholds that `trend` flags and `check` fails on.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Alerts")]
pub struct AlertFlags {
    /// Take limits from this file; flags win over it
    #[arg(long, value_name = "FILE.toml")]
    pub budget: Option<PathBuf>,
    /// The maxmemory of each server, if --server-config does not give it
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    maxmemory: Option<u64>,
    /// The share of maxmemory that the fullest server may use [default: 80%]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    max_share: Option<u64>,
    /// How much the number of keys may grow in a day [default: 5%]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    max_daily_key_growth: Option<u64>,
    /// How much a pattern may grow on each of --rising-days days running [default: 10%]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    max_pattern_growth: Option<u64>,
    /// For how many days running a pattern has to grow [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    rising_days: Option<u64>,
    /// Pass over the growth of patterns with less of the memory [default: 0.1%]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    min_pattern_share: Option<u64>,
}

impl AlertFlags {
    /// The file's settings, with these flags laid over them.
    pub fn budget(&self) -> Result<Budget, Failure> {
        let file = self.budget.as_deref().map(Budget::read).transpose();
        let mut budget = file.map_err(Failure::Usage)?.unwrap_or_default();
        fail_over(&mut budget.max_share, self.max_share);
        fail_over(&mut budget.max_daily_key_growth, self.max_daily_key_growth);
        fail_over(&mut budget.max_pattern_growth, self.max_pattern_growth);
        budget.maxmemory = self.maxmemory.or(budget.maxmemory);
        budget.rising_days = self.rising_days.or(budget.rising_days);
        budget.min_pattern_share = self.min_pattern_share.or(budget.min_pattern_share);
        if budget.maxmemory == Some(0) || budget.rising_days == Some(0) {
            return Err(Failure::Usage("maxmemory and rising-days have to be above 0".into()));
        }
        Ok(budget)
    }
}

/// The limit in `--server-config`, where 0 means none.
pub fn configured_maxmemory(reader: &Reader) -> Option<u64> {
    reader.scan.assumptions.settings.as_ref()?.maxmemory.filter(|limit| *limit > 0)
}

pub const HEADING: &str = "Limits (a figure equal to its limit passes)";

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = HEADING)]
pub struct LimitFlags {
    /// The bytes of all dumps, as they are stored
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_file_size: Option<u64>,
    /// The memory of all keys and keyspace tables
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_memory: Option<u64>,
    /// The most keys, such as 50000 or 50m
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max_keys: Option<u64>,
    /// The fewest keys, which catches the backup of an emptied server
    #[arg(long, value_name = "N", value_parser = parse_count)]
    min_keys: Option<u64>,
    /// The memory of any one key
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_key_size: Option<u64>,
    /// The elements of any one collection
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max_elements: Option<u64>,
    /// Every key has to expire
    #[arg(long)]
    require_ttl: bool,
    /// The time since the dump was saved, such as 26h
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    max_age: Option<u64>,
    /// How far the fullest shard may be above the mean
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    max_skew: Option<u64>,
    /// What --max-growth is measured from
    #[arg(long, value_name = "DUMP-OR-PROFILE")]
    baseline: Option<PathBuf>,
    /// How much memory and the number of keys may each have grown, such as 5%
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    max_growth: Option<u64>,
    /// Fail on warnings too, such as a rule that matches no key
    #[arg(long)]
    strict: bool,
}

impl LimitFlags {
    pub fn lay_over(&self, max_ttl: Option<u64>, budget: &mut Budget) {
        fail_over(&mut budget.max_file_size, self.max_file_size);
        fail_over(&mut budget.max_memory, self.max_memory);
        fail_over(&mut budget.max_keys, self.max_keys);
        budget.bind_keys([
            self.max_key_size,
            self.max_elements,
            self.require_ttl.then_some(0),
            max_ttl,
        ]);
        fail_over(&mut budget.max_age, self.max_age);
        fail_over(&mut budget.max_skew, self.max_skew);
        fail_over(&mut budget.max_growth, self.max_growth);
        budget.min_keys = self.min_keys.or(budget.min_keys);
        budget.baseline = self.baseline.clone().or(budget.baseline.take());
        budget.strict |= self.strict;
    }
}

/// Sets the failing level, and keeps the file's warning level.
fn fail_over(limit: &mut Option<Limit>, flag: Option<u64>) {
    if flag.is_some() {
        limit.get_or_insert_default().fail = flag;
    }
}
