//! The settings of `redis.conf` that change what keys take.

use std::fs;
use std::path::{Path, PathBuf};

use super::units::parse_size;
use crate::rdb::quoting::{Shown, split_arguments};

/// Up to where a collection stays compact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// `hash-max-listpack-entries`
    pub hash_entries: u64,
    /// `hash-max-listpack-value`
    pub hash_value: u64,
    /// `zset-max-listpack-entries`
    pub zset_entries: u64,
    /// `zset-max-listpack-value`
    pub zset_value: u64,
    /// `set-max-listpack-entries`
    pub set_entries: u64,
    /// `set-max-listpack-value`
    pub set_value: u64,
    /// `set-max-intset-entries`
    pub intset_entries: u64,
    /// `list-max-listpack-size`: elements a node or, from -1 to -5, 4 KiB to 64 KiB.
    pub list_size: i64,
    /// `list-compress-depth`
    pub list_compress_depth: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            hash_entries: 512,
            hash_value: 64,
            zset_entries: 128,
            zset_value: 64,
            set_entries: 128,
            set_value: 64,
            intset_entries: 512,
            list_size: -2,
            list_compress_depth: 0,
        }
    }
}

/// A server's configuration. What is `None` is taken from the dump.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// The encoding limits.
    pub limits: Limits,
    /// `maxmemory`, where 0 means no limit.
    pub maxmemory: Option<u64>,
    /// Whether `maxmemory-policy` is an LRU or LFU one, under which integers are not shared.
    pub evicts_by_clock: Option<bool>,
    /// `cluster-enabled`
    pub cluster: Option<bool>,
}

/// A configuration file cannot be read, or a server would refuse it.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {cause}", file.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct SettingsError {
    file: PathBuf,
    line: Option<usize>,
    cause: String,
}

const MOST_INCLUDES: u32 = 1000;

impl Settings {
    /// Reads a `redis.conf` or `valkey.conf` as a server does: any letter case, quotes, `include`,
    /// and the last line wins. Directives that do not bear on memory are passed over.
    pub fn read(file: impl AsRef<Path>) -> Result<Self, SettingsError> {
        let mut settings = Self::default();
        settings.include(file.as_ref(), &mut Vec::new(), &mut 0)?;
        // A policy alone evicts nothing.
        if settings.evicts_by_clock.is_some() {
            settings.maxmemory.get_or_insert(0);
        }
        Ok(settings)
    }

    fn include(
        &mut self,
        file: &Path,
        open: &mut Vec<PathBuf>,
        count: &mut u32,
    ) -> Result<(), SettingsError> {
        let error = |line, cause: &dyn ToString| SettingsError {
            file: file.into(),
            line,
            cause: cause.to_string(),
        };
        *count += 1;
        if open.iter().any(|outer| outer == file) || *count > MOST_INCLUDES {
            return Err(error(None, &"it includes itself, or over 1000 files"));
        }
        let text = fs::read(file).map_err(|cause| error(None, &cause))?;
        open.push(file.into());
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
        for (line, number) in text.split(|byte| *byte == b'\n').zip(1..) {
            let pattern = self.apply(line).map_err(|cause| error(Some(number), &cause))?;
            let Some(pattern) = pattern else { continue };
            for included in
                included_files(file, &pattern).map_err(|cause| error(Some(number), &cause))?
            {
                self.include(&included, open, count)?;
            }
        }
        open.pop();
        Ok(())
    }

    /// Applies one line, and returns the pattern if it is an `include`.
    fn apply(&mut self, line: &[u8]) -> Result<Option<String>, String> {
        let line = line.trim_ascii();
        if line.contains(&0) || line.contains(&b'\r') {
            return Err("this is not plain text with LF or CRLF line ends; save it as UTF-8".into());
        }
        if line.starts_with(b"#") {
            return Ok(None);
        }
        let arguments = split_arguments(line).ok_or("unbalanced quotes")?;
        let Some((name, values)) = arguments.split_first() else { return Ok(None) };
        if !name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte)) {
            return Err(format!(
                "{} is no directive; write a name, a space and a value",
                Shown(name)
            ));
        }
        let name =
            String::from_utf8_lossy(name).to_ascii_lowercase().replace("-ziplist-", "-listpack-");
        let value = || match values {
            [value] => Ok(String::from_utf8_lossy(value).into_owned()),
            _ => Err(format!("{name} takes one value, with no comment after it")),
        };
        let size = || parse_size(&value()?).map_err(|cause| format!("{name}: {cause}"));
        let limits = &mut self.limits;
        match name.as_str() {
            "hash-max-listpack-entries" => limits.hash_entries = size()?,
            "hash-max-listpack-value" => limits.hash_value = size()?,
            "zset-max-listpack-entries" => limits.zset_entries = size()?,
            "zset-max-listpack-value" => limits.zset_value = size()?,
            "set-max-listpack-entries" => limits.set_entries = size()?,
            "set-max-listpack-value" => limits.set_value = size()?,
            "set-max-intset-entries" => limits.intset_entries = size()?,
            "list-compress-depth" => limits.list_compress_depth = size()?,
            "list-max-listpack-size" => {
                limits.list_size =
                    value()?.parse().map_err(|_| format!("{name} takes a whole number"))?;
            }
            "maxmemory" => self.maxmemory = Some(size()?),
            "maxmemory-policy" => self.evicts_by_clock = Some(evicts_by_clock(&value()?)?),
            "cluster-enabled" => self.cluster = Some(yes_or_no(&value()?)?),
            "include" => return value().map(Some),
            // Servers still accept these two, and ignore them.
            "list-max-listpack-entries" | "list-max-listpack-value" => {}
            _ if is_misspelt(&name) => return Err(format!("no server knows the directive {name}")),
            _ => {}
        }
        Ok(None)
    }
}

/// A server would refuse to start. Passing over it would give sizes for the wrong limits.
fn is_misspelt(name: &str) -> bool {
    let name = name.replace('_', "-");
    ["hash-max", "zset-max", "set-max", "list-max", "list-compress", "max-memory"]
        .iter()
        .any(|start| name.starts_with(start))
        || ["cluster-enabled", "cluster-enable", "maxmemory-policy"].contains(&name.as_str())
}

fn yes_or_no(value: &str) -> Result<bool, String> {
    match value.to_ascii_lowercase().as_str() {
        "yes" => Ok(true),
        "no" => Ok(false),
        _ => Err(format!("{value:?} is neither yes nor no")),
    }
}

fn evicts_by_clock(policy: &str) -> Result<bool, String> {
    match policy.to_ascii_lowercase().split_once('-') {
        Some(("allkeys" | "volatile", "lru" | "lfu" | "lrm")) => Ok(true),
        Some(("allkeys" | "volatile", "random") | ("volatile", "ttl")) => Ok(false),
        None if policy.eq_ignore_ascii_case("noeviction") => Ok(false),
        _ => Err(format!("{policy:?} is no maxmemory-policy")),
    }
}

/// A relative path is tried beside the including file first, as the server's folder is unknown.
fn included_files(from: &Path, pattern: &str) -> Result<Vec<PathBuf>, String> {
    let beside = from.with_file_name("").join(pattern);
    if !pattern.contains(['*', '?', '[']) {
        return Ok(vec![if beside.exists() { beside } else { pattern.into() }]);
    }
    let paths = glob::glob(&beside.to_string_lossy()).map_err(|error| error.to_string())?;
    paths.collect::<Result<_, _>>().map_err(|error| error.to_string())
}
