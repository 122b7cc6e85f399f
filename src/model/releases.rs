//! One row of data for each release that changed what a key takes. Each states only its changes.

use super::release::*;
use super::version::{ReleaseName, Version};
use crate::rdb::{Format, Product};

const fn redis(version: Version) -> ReleaseName {
    ReleaseName { product: Product::Redis, version }
}

const fn valkey(version: Version) -> ReleaseName {
    ReleaseName { product: Product::Valkey, version }
}

const fn dict(header: u64, bare_sets: bool) -> Table {
    Table::Dict { header, metadata: 0, bare_sets, all_bare: false }
}

const REDIS_4_0: Release = Release {
    since: redis([4, 0, 0]),
    measured: false,
    rdb_version: 8,
    key: KeyLayout::Separate,
    embedding: Embedding::ValueUpTo44,
    shares_integers: true,
    wide_integers_stay_embedded: true,
    early_sds_limits: false,
    table: dict(96, false),
    presizing: Presizing {
        hashes_and_zsets: false,
        converted_hashes: false,
        converted_zsets: false,
        for_all_fields: false,
    },
    keyspace: Keyspace {
        per_slot: false,
        keys_header: 0,
        expires_header: 0,
        always_expires: true,
        database: 0,
        slot_index: SlotIndex::RadixTree,
    },
    listpacks: false,
    small_listpacks: false,
    score_text: ScoreText::Printf { whole_bits: 52 },
    quicklist: 40,
    quicklist_node: 32,
    field: FieldLayout::TwoStrings,
    field_expiry: FieldExpiry::Unsupported,
    skiplist: Skiplist { header: 32, head: 24 + 32 * 16, node: 24, embeds_members: false },
    stream: Stream {
        header: 40,
        group: 32,
        consumer: 24,
        pending_entry: 24,
        rax_header: 24,
        pending_references: false,
        pending_by_time: false,
    },
    usage: Usage {
        key: KeyUsage::AsArgument,
        sds: SdsUsage::Unrounded,
        bare_embstr: true,
        rounds_containers: false,
        rounds_stream_nodes: false,
        averages: true,
        skiplist_headers: false,
        stream_header: false,
        stream: StreamUsage::GuessedTrees,
        real_set_entries: false,
    },
};

const REDIS_5_0: Release = Release {
    since: redis([5, 0, 0]),
    rdb_version: 9,
    presizing: Presizing { hashes_and_zsets: true, ..REDIS_4_0.presizing },
    skiplist: Skiplist { head: 24 + 64 * 16, ..REDIS_4_0.skiplist },
    ..REDIS_4_0
};

const REDIS_5_0_3: Release = Release {
    since: redis([5, 0, 3]),
    usage: Usage { key: KeyUsage::Counted, ..REDIS_5_0.usage },
    ..REDIS_5_0
};

const REDIS_5_0_6: Release = Release {
    since: redis([5, 0, 6]),
    wide_integers_stay_embedded: false,
    usage: Usage { skiplist_headers: true, ..REDIS_5_0_3.usage },
    ..REDIS_5_0_3
};

const REDIS_6_0: Release =
    Release { since: redis([6, 0, 0]), skiplist: REDIS_4_0.skiplist, ..REDIS_5_0_6 };

const REDIS_6_0_9: Release = Release {
    since: redis([6, 0, 9]),
    measured: true,
    usage: Usage { sds: SdsUsage::Rounded, ..REDIS_6_0.usage },
    ..REDIS_6_0
};

const REDIS_6_2: Release = Release { since: redis([6, 2, 0]), measured: true, ..REDIS_6_0_9 };

const REDIS_6_2_5: Release = Release {
    since: redis([6, 2, 5]),
    usage: Usage { stream_header: true, ..REDIS_6_2.usage },
    ..REDIS_6_2
};

const REDIS_6_2_12: Release = Release {
    since: redis([6, 2, 12]),
    usage: Usage { rounds_stream_nodes: true, ..REDIS_6_2_5.usage },
    ..REDIS_6_2_5
};

const REDIS_7_0: Release = Release {
    since: redis([7, 0, 0]),
    rdb_version: 10,
    table: dict(56, false),
    presizing: Presizing { converted_hashes: true, ..REDIS_6_2_5.presizing },
    keyspace: Keyspace { slot_index: SlotIndex::Links { counted: 16 }, ..REDIS_6_2_5.keyspace },
    listpacks: true,
    score_text: ScoreText::Printf { whole_bits: 62 },
    quicklist_node: 40,
    stream: Stream { header: 80, group: 40, ..REDIS_6_2_5.stream },
    usage: Usage { bare_embstr: false, rounds_containers: true, ..REDIS_6_2_5.usage },
    ..REDIS_6_2_5
};

const REDIS_7_0_10: Release = Release {
    since: redis([7, 0, 10]),
    usage: Usage { rounds_stream_nodes: true, ..REDIS_7_0.usage },
    ..REDIS_7_0
};

const REDIS_7_2: Release = Release {
    since: redis([7, 2, 0]),
    rdb_version: 11,
    table: dict(56, true),
    presizing: Presizing { converted_zsets: true, ..REDIS_7_0_10.presizing },
    keyspace: Keyspace { slot_index: SlotIndex::Links { counted: 8 }, ..REDIS_7_0_10.keyspace },
    small_listpacks: true,
    score_text: ScoreText::Grisu,
    stream: Stream { consumer: 32, ..REDIS_7_0_10.stream },
    ..REDIS_7_0_10
};

const REDIS_7_4: Release = Release {
    since: redis([7, 4, 0]),
    rdb_version: 12,
    keyspace: Keyspace {
        per_slot: true,
        keys_header: 64,
        expires_header: 64,
        always_expires: false,
        database: 0,
        slot_index: SlotIndex::None,
    },
    field: FieldLayout::Mstr,
    field_expiry: FieldExpiry::Ebuckets { listpack_header: 32 },
    ..REDIS_7_2
};

const REDIS_8_0: Release = Release {
    since: redis([8, 0, 0]),
    measured: false,
    keyspace: Keyspace { keys_header: 2560, ..REDIS_7_4.keyspace },
    ..REDIS_7_4
};

const REDIS_8_2: Release = Release {
    since: redis([8, 2, 0]),
    key: KeyLayout::InObject,
    embedding: Embedding::KeyAndValueUpTo41 { counts_expiry: true },
    shares_integers: false,
    early_sds_limits: true,
    stream: Stream { header: 112, pending_entry: 32, pending_references: true, ..REDIS_8_0.stream },
    usage: Usage { key: KeyUsage::Omitted, ..REDIS_8_0.usage },
    ..REDIS_8_0
};

const REDIS_8_2_1: Release = Release {
    since: redis([8, 2, 1]),
    usage: Usage { key: KeyUsage::Counted, ..REDIS_8_2.usage },
    ..REDIS_8_2
};

const REDIS_8_4: Release = Release {
    since: redis([8, 4, 0]),
    table: Table::Dict { header: 56, metadata: 8, bare_sets: true, all_bare: false },
    quicklist: 48,
    skiplist: Skiplist { header: 40, ..REDIS_8_2.skiplist },
    stream: Stream {
        header: 120,
        group: 48,
        rax_header: 32,
        pending_by_time: true,
        ..REDIS_8_2.stream
    },
    usage: Usage {
        key: KeyUsage::Unrounded,
        sds: SdsUsage::RoundedIfLong,
        rounds_containers: false,
        rounds_stream_nodes: false,
        averages: false,
        stream: StreamUsage::Tracked { producer_tree: false },
        ..REDIS_8_2.usage
    },
    ..REDIS_8_2
};

const REDIS_8_6: Release = Release {
    since: redis([8, 6, 0]),
    measured: true,
    rdb_version: 13,
    embedding: Embedding::KeyAndValueUpTo41 { counts_expiry: false },
    table: Table::Dict { header: 56, metadata: 8, bare_sets: true, all_bare: true },
    presizing: Presizing { for_all_fields: true, ..REDIS_8_4.presizing },
    keyspace: Keyspace { always_expires: true, ..REDIS_8_4.keyspace },
    field: FieldLayout::Entry { expiry: 16 },
    field_expiry: FieldExpiry::Ebuckets { listpack_header: 24 },
    skiplist: Skiplist { header: 40, head: 16 + 32 * 16, node: 16, embeds_members: true },
    stream: Stream {
        header: 160,
        group: 56,
        pending_entry: 64,
        pending_by_time: false,
        ..REDIS_8_4.stream
    },
    usage: Usage { key: KeyUsage::Counted, ..REDIS_8_4.usage },
    ..REDIS_8_4
};

const REDIS_8_8: Release = Release {
    since: redis([8, 8, 0]),
    rdb_version: 14,
    keyspace: Keyspace { keys_header: 96, ..REDIS_8_6.keyspace },
    stream: Stream { group: 64, ..REDIS_8_6.stream },
    usage: Usage { stream: StreamUsage::Tracked { producer_tree: true }, ..REDIS_8_6.usage },
    ..REDIS_8_6
};

const VALKEY_7_2: Release = Release { since: valkey([7, 2, 0]), measured: false, ..REDIS_7_2 };

const VALKEY_8_0: Release = Release {
    since: valkey([8, 0, 0]),
    measured: true,
    key: KeyLayout::InEntry,
    early_sds_limits: true,
    keyspace: Keyspace { keys_header: 80, expires_header: 80, ..REDIS_7_4.keyspace },
    usage: Usage { real_set_entries: true, ..VALKEY_7_2.usage },
    ..VALKEY_7_2
};

const VALKEY_8_1: Release = Release {
    since: valkey([8, 1, 0]),
    measured: false,
    key: KeyLayout::InObject,
    embedding: Embedding::ObjectUpTo64,
    shares_integers: false,
    table: Table::Hashtable { header: 72, hash_metadata: 0 },
    keyspace: Keyspace { keys_header: 96, expires_header: 96, ..VALKEY_8_0.keyspace },
    field: FieldLayout::Entry { expiry: 8 },
    stream: Stream { rax_header: 32, ..VALKEY_8_0.stream },
    usage: Usage { key: KeyUsage::Omitted, stream: StreamUsage::RealTrees, ..VALKEY_8_0.usage },
    ..VALKEY_8_0
};

const VALKEY_8_1_4: Release = Release {
    since: valkey([8, 1, 4]),
    usage: Usage { key: KeyUsage::Counted, ..VALKEY_8_1.usage },
    ..VALKEY_8_1
};

const VALKEY_9_0: Release = Release {
    since: valkey([9, 0, 0]),
    measured: true,
    rdb_version: 80,
    table: Table::Hashtable { header: 72, hash_metadata: 8 },
    keyspace: Keyspace { database: 1064, ..VALKEY_8_1_4.keyspace },
    field_expiry: FieldExpiry::Vset,
    ..VALKEY_8_1_4
};

const VALKEY_9_1: Release = Release {
    since: valkey([9, 1, 0]),
    embedding: Embedding::ObjectUpTo128,
    table: Table::Hashtable { header: 80, hash_metadata: 8 },
    skiplist: Skiplist { header: 16 + 32 * 16, head: 0, node: 17, embeds_members: true },
    ..VALKEY_9_0
};

/// Oldest first within each product.
#[rustfmt::skip]
const RELEASES: &[Release] = &[
    REDIS_4_0, REDIS_5_0, REDIS_5_0_3, REDIS_5_0_6, REDIS_6_0, REDIS_6_0_9, REDIS_6_2, REDIS_6_2_5,
    REDIS_6_2_12, REDIS_7_0, REDIS_7_0_10, REDIS_7_2, REDIS_7_4, REDIS_8_0, REDIS_8_2, REDIS_8_2_1,
    REDIS_8_4, REDIS_8_6, REDIS_8_8,
    VALKEY_7_2, VALKEY_8_0, VALKEY_8_1, VALKEY_8_1_4, VALKEY_9_0, VALKEY_9_1,
];

/// The newest row of the product that `fits`, or else its oldest.
fn newest(product: Product, fits: impl Fn(&Release) -> bool) -> &'static Release {
    let mut rows = RELEASES.iter().filter(|release| release.since.product == product);
    let oldest = rows.next().unwrap_or(&RELEASES[0]);
    rows.rfind(|release| fits(release)).unwrap_or(oldest)
}

impl Release {
    pub fn nearest(name: ReleaseName) -> &'static Self {
        newest(name.product, |release| release.since.version <= name.version)
    }

    /// The likeliest writer of a format, for a dump that does not name its own.
    pub fn writing(product: Product, format: Format) -> &'static Self {
        let version = newest(product, |release| release.rdb_version <= format.version).rdb_version;
        let measured =
            newest(product, |release| release.rdb_version == version && release.measured);
        if measured.measured {
            measured
        } else {
            newest(product, |release| release.rdb_version == version)
        }
    }

    pub fn can_load(&self, format: Format) -> bool {
        match (self.since.product, format.product) {
            // Valkey leaves the versions after 11 to Redis.
            (Product::Valkey, Product::Redis) => format.version <= 11,
            (Product::Redis, Product::Valkey) => false,
            _ => format.version <= self.rdb_version,
        }
    }
}
