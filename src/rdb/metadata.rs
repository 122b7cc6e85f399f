//! What a dump says about itself, apart from its keys.

use super::header::Format;
use super::module::ModuleId;

/// What became of the CRC-64 at the end of a dump.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Checksum {
    /// The end has not been reached, or the caller asked not to verify.
    #[default]
    NotChecked,
    /// The format is too old to have one, or the writer had `rdbchecksum no`.
    Absent,
    /// It matches.
    Verified,
}

/// The header and the records that are not keys. Text is as the dump has it, so escape it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Metadata {
    /// The header.
    pub format: Format,
    /// The `redis-ver` field.
    pub redis_version: Option<Vec<u8>>,
    /// The `valkey-ver` field.
    pub valkey_version: Option<Vec<u8>>,
    /// The name of another server, if the dump has fields that only that server writes.
    pub fork: Option<&'static str>,
    /// The word size of the writer.
    pub bits: Option<u64>,
    /// The `ctime` field, in Unix milliseconds.
    pub saved_at: Option<i64>,
    /// The writer's whole `used_memory` when it saved.
    pub used_memory: Option<u64>,
    /// The replication id, which a primary shares with its replicas.
    pub replication_id: Option<Vec<u8>>,
    /// Whether there are slot records, which a cluster node writes from Redis 7.4 and Valkey 8.
    pub cluster: bool,
    /// The names of the function libraries.
    pub functions: Vec<Vec<u8>>,
    /// The modules that saved data of their own, outside any key.
    pub modules: Vec<ModuleId>,
    /// The state of the checksum.
    pub checksum: Checksum,
    /// Whether AOF commands follow the snapshot. They are not applied.
    pub commands_follow: bool,
}

/// Keeps a damaged file from filling memory with names.
const MOST_NAMES: usize = 10_000;

impl Metadata {
    pub(super) fn new(format: Format) -> Self {
        Self {
            format,
            redis_version: None,
            valkey_version: None,
            fork: None,
            bits: None,
            saved_at: None,
            used_memory: None,
            replication_id: None,
            cluster: false,
            functions: Vec::new(),
            modules: Vec::new(),
            checksum: Checksum::default(),
            commands_follow: false,
        }
    }

    /// The server and its version, such as `Redis 7.2.11`.
    pub(crate) fn writer(&self) -> Option<Vec<u8>> {
        let (product, version) = match &self.valkey_version {
            Some(version) => ("Valkey", version),
            None => ("Redis", self.redis_version.as_ref()?),
        };
        let fork = self.fork.map(|fork| format!("{fork} as ")).unwrap_or_default();
        Some([fork.as_bytes(), product.as_bytes(), b" ", version].concat())
    }

    pub(super) fn add_aux(&mut self, name: &[u8], value: &[u8]) {
        let number = || str::from_utf8(value).ok()?.parse::<u64>().ok().filter(|n| *n < 1 << 52);
        match name {
            b"redis-ver" => self.redis_version = Some(value.to_vec()),
            b"valkey-ver" => self.valkey_version = Some(value.to_vec()),
            b"redis-bits" => self.bits = number(),
            b"ctime" => self.saved_at = number().map(|seconds| seconds as i64 * 1000),
            b"used-mem" => self.used_memory = number(),
            b"repl-id" => self.replication_id = Some(value.to_vec()),
            b"slot-info" => self.cluster = true,
            b"df-ver" => self.fork = Some("Dragonfly"),
            b"mvcc-tstamp" | b"repl-masters" => self.fork = Some("KeyDB"),
            _ if name.starts_with(b"big-") || name.starts_with(b"crdt") => {
                self.fork = Some("Redis Enterprise");
            }
            _ => {}
        }
    }

    pub(super) fn add_function(&mut self, name: &[u8]) {
        if self.functions.len() < MOST_NAMES {
            self.functions.push(name.to_vec());
        }
    }

    pub(super) fn add_module(&mut self, module: ModuleId) {
        if self.modules.len() < MOST_NAMES && !self.modules.contains(&module) {
            self.modules.push(module);
        }
    }
}
