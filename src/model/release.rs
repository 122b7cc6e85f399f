//! The ways in which releases differ. [`releases`](super::releases) has a row of these for each.

use super::version::ReleaseName;

#[derive(Clone, Copy, Debug)]
pub struct Release {
    /// The first version that the row holds for.
    pub since: ReleaseName,
    /// Whether our figures were compared with a real server of this release line.
    pub measured: bool,
    /// The RDB version that it writes.
    pub rdb_version: u16,
    pub key: KeyLayout,
    pub embedding: Embedding,
    /// Integers below 10,000 are objects shared by all keys, unless eviction needs their clocks.
    pub shares_integers: bool,
    /// An integer that the dump stores as text keeps the allocation of that text.
    pub wide_integers_stay_embedded: bool,
    /// The 8- and 16-bit SDS headers end at 252 and 65,530 bytes, not at 255 and 65,535.
    pub early_sds_limits: bool,
    pub table: Table,
    pub presizing: Presizing,
    pub keyspace: Keyspace,
    /// Listpacks in place of ziplists.
    pub listpacks: bool,
    /// Small sets and lists are bare listpacks too.
    pub small_listpacks: bool,
    pub score_text: ScoreText,
    pub quicklist: u64,
    pub quicklist_node: u64,
    pub field: FieldLayout,
    pub field_expiry: FieldExpiry,
    pub skiplist: Skiplist,
    pub stream: Stream,
    pub usage: Usage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyLayout {
    /// A dict entry that points to the name and to the object.
    Separate,
    /// The name is inside its dict entry.
    InEntry,
    /// The name and the expiry are inside the object, and tables point straight to it.
    InObject,
}

/// When a string value shares the allocation of its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Embedding {
    ValueUpTo44,
    KeyAndValueUpTo41 {
        counts_expiry: bool,
    },
    ObjectUpTo64,
    /// The value also takes the place of the object's pointer.
    ObjectUpTo128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    /// Chained, with 8 bytes a bucket.
    Dict {
        header: u64,
        /// Extra header bytes of a set or hash.
        metadata: u64,
        /// The first member of each bucket of a set needs no entry, and the others need 16 bytes.
        bare_sets: bool,
        /// So it is for hashes and sorted sets too.
        all_bare: bool,
    },
    /// Valkey's table of 64-byte buckets with seven slots each.
    Hashtable { header: u64, hash_metadata: u64 },
}

/// Which dicts the loader sizes before it fills them.
#[derive(Clone, Copy, Debug)]
pub struct Presizing {
    pub hashes_and_zsets: bool,
    /// Those made from a packed container, or from the part of one that was loaded so far.
    pub converted_hashes: bool,
    pub converted_zsets: bool,
    /// A hash that outgrows its listpack is sized for all its fields, not for those still unread.
    pub for_all_fields: bool,
}

/// The tables of one database or, in a cluster where `per_slot`, of one slot.
#[derive(Clone, Copy, Debug)]
pub struct Keyspace {
    pub per_slot: bool,
    pub keys_header: u64,
    pub expires_header: u64,
    /// The table of expiries has its header even when no key expires.
    pub always_expires: bool,
    /// What a database other than 0 takes, where it is made on first use.
    pub database: u64,
    pub slot_index: SlotIndex,
}

/// How a cluster node finds the keys of a slot, apart from tables per slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotIndex {
    None,
    RadixTree,
    /// Two pointers in each key's entry, of which `MEMORY USAGE` counts this many bytes.
    Links {
        counted: u64,
    },
}

/// How a sorted set's score is written into a packed container.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScoreText {
    /// `%.17g`, or an integer if it is whole and below two to this power.
    Printf {
        whole_bits: i32,
    },
    Grisu,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldLayout {
    /// An SDS each for field and value.
    TwoStrings,
    /// The field is an `mstr`, which can carry an expiry.
    Mstr,
    /// One allocation for the field and, if they fit 128 bytes, the value.
    Entry { expiry: u64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldExpiry {
    Unsupported,
    /// Redis: small hashes stay listpacks, with a header that `MEMORY USAGE` counts as this.
    Ebuckets {
        listpack_header: u64,
    },
    /// Valkey: always a table.
    Vset,
}

#[derive(Clone, Copy, Debug)]
pub struct Skiplist {
    pub header: u64,
    /// The node before the first, if it is an allocation of its own.
    pub head: u64,
    /// A node without its levels.
    pub node: u64,
    pub embeds_members: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Stream {
    pub header: u64,
    pub group: u64,
    pub consumer: u64,
    pub pending_entry: u64,
    pub rax_header: u64,
    /// A tree leads from each pending id to a list of the groups that hold it.
    pub pending_references: bool,
    /// Each group has a second tree of its pending entries, by time.
    pub pending_by_time: bool,
}

/// Where `MEMORY USAGE` departs from what is allocated.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub key: KeyUsage,
    pub sds: SdsUsage,
    /// An embedded string counts as its length and 18 bytes.
    pub bare_embstr: bool,
    pub rounds_containers: bool,
    pub rounds_stream_nodes: bool,
    /// It averages elements and multiplies back in floating point, which can lose a byte.
    pub averages: bool,
    pub skiplist_headers: bool,
    pub stream_header: bool,
    pub stream: StreamUsage,
    /// A set member counts as what it takes, not as a full dict entry.
    pub real_set_entries: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyUsage {
    Counted,
    /// A name of up to 44 bytes counts with the 3-byte header of the command's own argument.
    AsArgument,
    /// Only the 16 bytes of the object count, unless the value is embedded.
    Omitted,
    /// The object with the name counts without its size class.
    Unrounded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SdsUsage {
    Unrounded,
    Rounded,
    /// Rounded, except below 32 bytes, where the header has no room for the capacity.
    RoundedIfLong,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StreamUsage {
    /// A radix tree counts as 16 bytes a key and 244 a node; trees of names are left out.
    GuessedTrees,
    /// Trees of ids count as they are; groups and consumers are averaged.
    RealTrees,
    /// Counters track nearly every allocation.
    Tracked { producer_tree: bool },
}

impl Table {
    pub fn header(self) -> u64 {
        let (Self::Dict { header, .. } | Self::Hashtable { header, .. }) = self;
        header
    }
}
