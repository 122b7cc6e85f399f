//! Holding the binary's figures against a server's answers.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use super::answers::{Answers, KeyAnswer, unhex};
use super::run::{Row, Run, rdbprof};

const COLUMNS: &str =
    "database,key_hex,type,encoding,num_elements,len_largest_element,expiry_ms,memory_usage";

/// How close `keys` and `summary` come to a server on one dump.
#[derive(Default)]
pub struct Score {
    pub keys: usize,
    /// Keys whose `memory_usage` is the server's.
    pub exact: usize,
    /// Whatever must be exact and is not.
    pub faults: Vec<String>,
    usage: i64,
    usage_miss: i64,
    growth: i64,
    total_bytes: i64,
}

impl Score {
    /// Scores the model of a fresh load by the server that answered. `flags` adds to `--as`.
    pub fn of_load(dump: &Path, answers: &Answers, flags: impl Fn(Run) -> Run) -> Self {
        Self::new(dump, answers, |run| flags(run.arg("--as").arg(&answers.release)), |_| false)
    }

    /// Scores the default model: each key as the dump's writer held it. Keys that the loader
    /// re-encoded are checked for that encoding, not for their size.
    pub fn of_writer(dump: &Path, answers: &Answers, flags: impl Fn(Run) -> Run) -> Self {
        Self::new(dump, answers, flags, KeyAnswer::is_re_encoded)
    }

    fn new(
        dump: &Path,
        answers: &Answers,
        flags: impl Fn(Run) -> Run,
        re_encoded: impl Fn(&KeyAnswer) -> bool,
    ) -> Self {
        let rows = flags(rdbprof("keys --columns").arg(COLUMNS).arg(dump)).ok().rows();
        assert_eq!(rows.len(), answers.keys.len(), "keys in {}", dump.display());
        let rows: HashMap<_, _> =
            rows.iter().map(|row| ((row.number("database"), &row["key_hex"]), row)).collect();
        let summary = flags(rdbprof("summary --format json").arg(dump)).ok().json();
        let total_bytes = summary["total_bytes"].as_i64().unwrap();
        let mut score = Self { growth: answers.growth, total_bytes, ..Self::default() };
        for key in &answers.keys {
            let row = rows.get(&(key.database, &key.key_hex));
            let row = row.unwrap_or_else(|| panic!("no row for {key:?}"));
            score.compare_content(key, row);
            if re_encoded(key) {
                let held = key.writer_encoding.as_deref();
                score.expect(key, "encoding", Some(&row["encoding"]), held);
            } else {
                score.compare_memory(key, row);
            }
        }
        score
    }

    fn compare_content(&mut self, key: &KeyAnswer, row: &Row) {
        self.expect(key, "type", &row["type"], &key.r#type);
        self.expect(key, "num_elements", row.optional_number("num_elements"), key.num_elements);
        self.expect(key, "expiry_ms", row.optional_number("expiry_ms"), key.expiry_ms);
        if let Some(longest) = key.len_largest_element {
            self.expect(key, "len_largest_element", row.number("len_largest_element"), longest);
        }
    }

    fn compare_memory(&mut self, key: &KeyAnswer, row: &Row) {
        let usage = row.number("memory_usage");
        self.keys += 1;
        self.exact += usize::from(usage == key.memory_usage);
        self.usage += key.memory_usage;
        self.usage_miss += (usage - key.memory_usage).abs();
        self.expect(key, "encoding", &row["encoding"], &key.encoding);
        // These two depend on the server's random seed.
        if !matches!(key.encoding.as_str(), "skiplist" | "hashtable") {
            self.expect(key, "memory_usage", usage, key.memory_usage);
        }
    }

    fn expect<T: PartialEq + fmt::Debug>(&mut self, key: &KeyAnswer, what: &str, ours: T, its: T) {
        if ours != its {
            let name = unhex(&key.key_hex);
            let (name, kind, encoding) = (name.escape_ascii(), &key.r#type, &key.encoding);
            let fault = format!("{name} ({kind}, {encoding}): {what} is {ours:?}, not {its:?}");
            self.faults.push(fault);
        }
    }

    /// The keys' absolute errors in `memory_usage`, as a percentage of their bytes.
    pub fn usage_error(&self) -> f64 {
        100.0 * self.usage_miss as f64 / self.usage as f64
    }

    /// The percentage by which `total_bytes` exceeds the growth of `used_memory`.
    pub fn total_error(&self) -> f64 {
        100.0 * (self.total_bytes - self.growth) as f64 / self.growth as f64
    }

    /// What is wrong, given a tolerance in percent for each of the two errors.
    pub fn failures(&self, usage_tolerance: f64, total_tolerance: f64) -> Vec<String> {
        let mut failures: Vec<_> = self.faults.iter().take(8).cloned().collect();
        if self.faults.len() > failures.len() {
            failures.push(format!("... {} such faults in all", self.faults.len()));
        }
        if self.usage_error() > usage_tolerance {
            failures.push(format!("memory_usage is off by {:.3}%", self.usage_error()));
        }
        if self.total_error().abs() > total_tolerance {
            let (ours, its, error) = (self.total_bytes, self.growth, self.total_error());
            failures.push(format!("total_bytes is {ours}, not {its} ({error:+.3}%)"));
        }
        failures
    }
}

/// Cells of a Markdown row: keys, share that is exact, error by bytes, error of the total.
impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let exact = 100.0 * self.exact as f64 / self.keys as f64;
        let (usage, total) = (self.usage_error(), self.total_error());
        write!(f, "{} | {exact:.1}% | {usage:.3}% | {total:+.3}%", self.keys)
    }
}
