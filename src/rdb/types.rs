//! The value types of the format: what each id holds, and how.

use std::fmt;

use super::error::Fault;
use super::header::Product;
use super::metadata::Metadata;

/// A key's type, as `TYPE` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "cli", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "cli", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Type {
    /// Also bitmaps and HyperLogLogs.
    String,
    /// A list.
    List,
    /// A set.
    Set,
    /// A sorted set, or a geo index.
    Zset,
    /// A hash.
    Hash,
    /// A stream.
    Stream,
    /// The sparse array of Redis 8.8.
    Array,
    /// A value of any module, vector sets included.
    Module,
}

impl Type {
    /// Every type, each at the index of its discriminant.
    pub const ALL: [Self; 8] = [
        Self::String,
        Self::List,
        Self::Set,
        Self::Zset,
        Self::Hash,
        Self::Stream,
        Self::Array,
        Self::Module,
    ];

    /// What `TYPE` answers; `module` for every module value.
    pub fn name(self) -> &'static str {
        ["string", "list", "set", "zset", "hash", "stream", "array", "module"][self as usize]
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Listpack,
    Ziplist,
    Intset,
    Zipmap,
}

/// What the entries of a packed container stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Members,
    MembersAndScores,
    FieldsAndValues,
    FieldsValuesAndExpiries,
    /// A stream node, whose ids are relative to this one.
    StreamNode(super::StreamId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packed {
    pub container: Container,
    pub layout: Layout,
}

/// A type id with its one meaning. The discriminant is the id, except where ids clash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum ValueType {
    #[default]
    String = 0,
    LinkedList = 1,
    Set = 2,
    ZsetWithTextScores = 3,
    Hash = 4,
    Zset = 5,
    Module = 7,
    HashZipmap = 9,
    ListZiplist = 10,
    SetIntset = 11,
    ZsetZiplist = 12,
    HashZiplist = 13,
    QuicklistOfZiplists = 14,
    Stream1 = 15,
    HashListpack = 16,
    ZsetListpack = 17,
    Quicklist = 18,
    Stream2 = 19,
    SetListpack = 20,
    Stream3 = 21,
    HashWithExpiriesPreGa = 22,
    HashListpackExPreGa = 23,
    HashWithExpiries = 24,
    HashListpackEx = 25,
    Stream4 = 26,
    Stream5 = 27,
    Array = 28,
    /// Valkey's id 22.
    ValkeyHashWithExpiries = 128 + 22,
}

impl ValueType {
    const ALL: [Self; 28] = {
        use ValueType::*;
        [
            String,
            LinkedList,
            Set,
            ZsetWithTextScores,
            Hash,
            Zset,
            Module,
            HashZipmap,
            ListZiplist,
            SetIntset,
            ZsetZiplist,
            HashZiplist,
            QuicklistOfZiplists,
            Stream1,
            HashListpack,
            ZsetListpack,
            Quicklist,
            Stream2,
            SetListpack,
            Stream3,
            HashWithExpiriesPreGa,
            HashListpackExPreGa,
            HashWithExpiries,
            HashListpackEx,
            Stream4,
            Stream5,
            Array,
            ValkeyHashWithExpiries,
        ]
    };

    /// The meaning of each leading byte under a magic word. The two part ways after id 21.
    pub(super) fn by_id(product: Product) -> [Option<Self>; 256] {
        let mut table = [None; 256];
        for value_type in Self::ALL {
            let is_valkeys = value_type == Self::ValkeyHashWithExpiries;
            if value_type.id() <= 21 || is_valkeys == (product == Product::Valkey) {
                table[usize::from(value_type.id())] = Some(value_type);
            }
        }
        table
    }

    /// The byte that stands for this type in a dump.
    pub fn id(self) -> u8 {
        self as u8 & 127
    }

    #[inline(always)]
    pub fn key_type(self) -> Type {
        use ValueType::*;
        match self {
            String => Type::String,
            LinkedList | ListZiplist | QuicklistOfZiplists | Quicklist => Type::List,
            Set | SetIntset | SetListpack => Type::Set,
            ZsetWithTextScores | Zset | ZsetZiplist | ZsetListpack => Type::Zset,
            Hash | HashZipmap | HashZiplist | HashListpack => Type::Hash,
            HashWithExpiriesPreGa | HashWithExpiries | ValkeyHashWithExpiries => Type::Hash,
            HashListpackExPreGa | HashListpackEx => Type::Hash,
            Stream1 | Stream2 | Stream3 | Stream4 | Stream5 => Type::Stream,
            Array => Type::Array,
            Module => Type::Module,
        }
    }

    /// The container, for a value that is a single packed string.
    #[inline(always)]
    pub fn packed(self) -> Option<Packed> {
        use {Container::*, Layout::*, ValueType::*};
        let (container, layout) = match self {
            HashZipmap => (Zipmap, FieldsAndValues),
            ListZiplist => (Ziplist, Members),
            SetIntset => (Intset, Members),
            ZsetZiplist => (Ziplist, MembersAndScores),
            HashZiplist => (Ziplist, FieldsAndValues),
            HashListpack => (Listpack, FieldsAndValues),
            ZsetListpack => (Listpack, MembersAndScores),
            SetListpack => (Listpack, Members),
            HashListpackExPreGa | HashListpackEx => (Listpack, FieldsValuesAndExpiries),
            _ => return None,
        };
        Some(Packed { container, layout })
    }

    /// Whether this is a hash whose fields can expire.
    pub fn has_field_expiries(self) -> bool {
        (22..=25).contains(&self.id())
    }
}

/// Why a record cannot be read: by name where a description exists, but no dump to check it on.
#[cold]
pub(super) fn refusal(id: u8, metadata: &Metadata) -> Box<Fault> {
    let format = metadata.format;
    let name = match (format.product, format.version, metadata.fork, id) {
        (_, _, _, 6) => "a module value of a Redis 4.0 release candidate",
        (_, _, Some("Dragonfly"), 30..=37 | 200..=240) => "a record that only Dragonfly writes",
        (_, _, Some("KeyDB"), 64) => "a KeyDB cron job",
        (Product::Redis, _, _, 101 | 102 | 107 | 121) => {
            "a Redis Enterprise record, unless damaged"
        }
        (Product::Redis, 15.., _, 29..=32 | 242) => "a template hash of Redis 8.10",
        (Product::Redis, 15.., _, 33..=36 | 241) => "a record of Redis 8.10 or later",
        (Product::Valkey, 81.., _, 23) => "a path hash of Valkey 9.2",
        (Product::Valkey, 81.., _, 242) => "an inline command of a Valkey 9.2 forkless sync",
        _ => return Box::new(Fault::UnknownType(id)),
    };
    Box::new(Fault::Unsupported(format!("type {id}, {name}")))
}
