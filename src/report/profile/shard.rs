//! What a profile knows of one dump.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Name, Tally};
use crate::rdb::{Checksum, Type};
use crate::report::census::Census;
use crate::scan::Dump;
use crate::scan::overlap::{Identity, NameSample};

/// Each `String` is our own text, with no control characters.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shard {
    /// The dump's path.
    pub source: Name,
    /// Such as `Redis 7.2.11`, as the dump has it.
    pub writer: Option<Name>,
    /// Such as `RDB 11`.
    pub format: String,
    /// In Unix milliseconds.
    pub saved_at: Option<i64>,
    /// `verified`, `absent` or `not checked`.
    pub checksum: String,
    pub file_size: u64,
    /// What the writer recorded of its whole memory.
    pub used_memory: Option<u64>,
    /// From `--server-config`, if that sets a limit.
    pub maxmemory: Option<u64>,
    pub functions: Vec<Name>,
    pub modules: Vec<Name>,
    /// The release and allocator that the sizes are for.
    pub model: String,
    pub caveats: Vec<String>,
    #[serde(flatten)]
    pub tally: Tally,
    pub tables_bytes: u64,
    /// Only if the sizes are for another server than the writer.
    pub before: Option<Before>,
    pub busiest_second: Option<Second>,
    replication_id: Option<Name>,
    name_sample: Vec<u64>,
}

/// The same keys as their writer held them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Before {
    pub model: String,
    pub types: BTreeMap<Type, Tally>,
    pub tables_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Second {
    /// Its start, in Unix milliseconds.
    pub at: i64,
    /// How many keys expire in it.
    pub keys: u64,
}

impl Shard {
    /// `before` has the keys of each type under the dump's last alternative model.
    pub fn new(dump: &Dump, census: &Census, before: Option<[Tally; 8]>) -> Self {
        let metadata = &dump.metadata;
        let checksum = match metadata.checksum {
            Checksum::Verified => "verified",
            Checksum::Absent => "absent",
            Checksum::NotChecked => "not checked",
        };
        let tally = |keys: &crate::report::census::Shard| Tally {
            keys: keys.keys,
            size_in_bytes: keys.size_in_bytes,
        };
        let before = before.zip(dump.alternatives.last()).map(|(types, model)| Before {
            model: model.to_string(),
            types: Type::ALL.into_iter().zip(types).filter(|(_, tally)| tally.keys > 0).collect(),
            tables_bytes: census.tables(dump, model),
        });
        let commands = "AOF commands follow the snapshot, and are not counted";
        let commands = metadata.commands_follow.then(|| commands.to_owned());
        Self {
            source: dump.name.as_bytes().into(),
            writer: metadata.writer().map(Name),
            format: metadata.format.to_string(),
            saved_at: metadata.saved_at,
            checksum: checksum.into(),
            file_size: dump.file_size,
            used_memory: metadata.used_memory,
            maxmemory: None,
            functions: metadata.functions.iter().map(|name| Name::kept(name).into()).collect(),
            modules: metadata.modules.iter().map(|id| Name(id.to_string().into())).collect(),
            model: dump.model.to_string(),
            caveats: dump.model.caveats.iter().cloned().chain(commands).collect(),
            tally: census.shard(dump).map(tally).unwrap_or_default(),
            tables_bytes: census.tables(dump, &dump.model),
            before,
            busiest_second: None,
            replication_id: metadata.replication_id.as_deref().map(|id| Name::kept(id).into()),
            name_sample: dump.names.save(),
        }
    }

    /// What is comparable with the server's memory.
    pub fn total_bytes(&self) -> u64 {
        self.tally.size_in_bytes + self.tables_bytes
    }

    /// The same on the server that wrote the dump, whatever the model.
    pub fn written_bytes(&self) -> u64 {
        self.before.as_ref().map_or(self.total_bytes(), |before| {
            before.types.values().copied().sum::<Tally>().size_in_bytes + before.tables_bytes
        })
    }

    /// `name` is what a message calls it.
    pub fn identity(&self, name: String) -> Identity {
        Identity {
            name,
            writer: self.writer.as_deref().map(Vec::from),
            saved_at: self.saved_at,
            replication_id: self.replication_id.as_deref().map(Vec::from),
            names: NameSample::restore(&self.name_sample),
        }
    }
}
