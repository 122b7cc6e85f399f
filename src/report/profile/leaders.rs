//! The few keys that a profile names: the largest and the hottest.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::Name;
use crate::rdb::Type;
use crate::scan::Key;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KeyRecord {
    /// Exact, unless `key_length` is over [`Name::LONGEST`].
    pub key: Name,
    pub key_length: u64,
    /// Its place in [`Profile::shards`](super::Profile::shards).
    pub shard: usize,
    pub database: u32,
    #[serde(rename = "type")]
    pub key_type: Type,
    pub encoding: Name,
    pub size_in_bytes: u64,
    pub num_elements: Option<u64>,
    pub expiry_ms: Option<i64>,
    pub idle_seconds: Option<u64>,
    pub lfu_counter: Option<u8>,
}

/// A list's length, and whether heat counts before size.
pub struct Board {
    length: usize,
    by_heat: bool,
}

pub const LARGEST: Board = Board { length: 250, by_heat: false };
pub const HOTTEST: Board = Board { length: 25, by_heat: true };

/// The lowest comes first.
type Rank<'a> = (Reverse<(u64, u64)>, &'a [u8], u64, u32, usize);

impl Board {
    #[inline(always)]
    fn heat(&self, lfu_counter: Option<u8>, idle_seconds: Option<u64>) -> u64 {
        const MIDDLE: u64 = 1 << 63;
        match lfu_counter {
            _ if !self.by_heat => 0,
            Some(counter) => MIDDLE + 1 + u64::from(counter),
            None => MIDDLE.saturating_sub(idle_seconds.unwrap_or(MIDDLE)),
        }
    }

    #[inline(always)]
    fn rank<'a>(&self, key: &'a KeyRecord) -> Rank<'a> {
        let figures = (self.heat(key.lfu_counter, key.idle_seconds), key.size_in_bytes);
        (Reverse(figures), &key.key, key.key_length, key.database, key.shard)
    }

    #[inline(always)]
    pub fn offer(&self, leaders: &mut Vec<KeyRecord>, key: &Key<'_>) {
        let heat = self.heat(key.head.lfu_counter, key.head.idle_seconds());
        let (figures, name) = (Reverse((heat, key.cost.size_in_bytes)), Name::kept(key.name));
        let rank = (figures, name, key.name.len() as u64, key.head.db, key.dump.index);
        if leaders.get(self.length - 1).is_none_or(|last| rank < self.rank(last)) {
            self.admit(leaders, key);
        }
    }

    /// The list is put in order only when it has doubled, so rising sizes cost no more than others.
    #[cold]
    fn admit(&self, leaders: &mut Vec<KeyRecord>, key: &Key<'_>) {
        leaders.push(KeyRecord {
            key: Name::kept(key.name).into(),
            key_length: key.name.len() as u64,
            shard: key.dump.index,
            database: key.head.db,
            key_type: key.key_type(),
            encoding: Name(key.cost.encoding.to_string().into()),
            size_in_bytes: key.cost.size_in_bytes,
            num_elements: key.elements(),
            expiry_ms: key.head.expiry(),
            idle_seconds: key.head.idle_seconds(),
            lfu_counter: key.head.lfu_counter,
        });
        if leaders.len().is_multiple_of(self.length) {
            self.merge(leaders, Vec::new());
        }
    }

    /// Leaves `leaders` in order.
    pub fn merge(&self, leaders: &mut Vec<KeyRecord>, others: Vec<KeyRecord>) {
        leaders.extend(others);
        leaders.sort_by(|a, b| self.rank(a).cmp(&self.rank(b)));
        leaders.truncate(self.length);
    }
}
