//! The answer for one key: its encoding, its two figures, and the parts of the real one.

use std::fmt;
use std::ops::{Add, AddAssign};

use crate::rdb::ModuleId;

/// Bytes by what they hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize, serde::Deserialize))]
pub struct Parts {
    /// Names, values and packed containers.
    pub data: u64,
    /// Dict entries, a collection's buckets, and the TTL entry.
    pub dict_entry: u64,
    /// Object headers, and an expiry embedded in one.
    pub robj: u64,
    /// String headers and terminators.
    pub sds: u64,
    /// List and skiplist nodes, radix trees, and container headers.
    pub structure: u64,
    /// Rounding to the allocator's size classes.
    pub padding: u64,
}

impl Parts {
    pub(crate) const NONE: Self =
        Self { data: 0, dict_entry: 0, robj: 0, sds: 0, structure: 0, padding: 0 };

    pub(crate) const fn data(data: u64) -> Self {
        Self { data, ..Self::NONE }
    }

    pub(crate) const fn dict_entry(dict_entry: u64) -> Self {
        Self { dict_entry, ..Self::NONE }
    }

    pub(crate) const fn robj(robj: u64) -> Self {
        Self { robj, ..Self::NONE }
    }

    pub(crate) const fn structure(structure: u64) -> Self {
        Self { structure, ..Self::NONE }
    }

    /// In the order of the fields.
    #[inline(always)]
    pub(crate) fn to_array(self) -> [u64; 6] {
        [self.data, self.dict_entry, self.robj, self.sds, self.structure, self.padding]
    }

    /// The sum of the six.
    #[inline(always)]
    pub fn total(&self) -> u64 {
        self.data + self.dict_entry + self.robj + self.sds + self.structure + self.padding
    }

    #[inline(always)]
    pub(crate) fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            data: combine(self.data, other.data),
            dict_entry: combine(self.dict_entry, other.dict_entry),
            robj: combine(self.robj, other.robj),
            sds: combine(self.sds, other.sds),
            structure: combine(self.structure, other.structure),
            padding: combine(self.padding, other.padding),
        }
    }

    #[inline(always)]
    pub(crate) fn map(self, change: impl Fn(u64) -> u64) -> Self {
        self.zip(self, |part, _| change(part))
    }
}

impl Add for Parts {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, u64::add)
    }
}

impl AddAssign for Parts {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// How a server holds a value, as `OBJECT ENCODING` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Encoding {
    Int,
    Embstr,
    Raw,
    Listpack,
    ListpackEx,
    Ziplist,
    Zipmap,
    Intset,
    LinkedList,
    Quicklist,
    Hashtable,
    Skiplist,
    Stream,
    SlicedArray,
    /// A module value, shown as the name of its type.
    Module(ModuleId),
}

impl Encoding {
    /// The codes of all encodings but those of modules are below this.
    pub(crate) const BUILT_IN: usize = 14;
    const NAMES: [&str; Self::BUILT_IN] = [
        "int",
        "embstr",
        "raw",
        "listpack",
        "listpackex",
        "ziplist",
        "zipmap",
        "intset",
        "linkedlist",
        "quicklist",
        "hashtable",
        "skiplist",
        "stream",
        "sliced-array",
    ];

    /// A number for the encoding: below `BUILT_IN`, unless it is a module's.
    #[inline(always)]
    pub(crate) fn code(self) -> u64 {
        match self {
            Self::Int => 0,
            Self::Embstr => 1,
            Self::Raw => 2,
            Self::Listpack => 3,
            Self::ListpackEx => 4,
            Self::Ziplist => 5,
            Self::Zipmap => 6,
            Self::Intset => 7,
            Self::LinkedList => 8,
            Self::Quicklist => 9,
            Self::Hashtable => 10,
            Self::Skiplist => 11,
            Self::Stream => 12,
            Self::SlicedArray => 13,
            Self::Module(id) => Self::NAMES.len() as u64 + id.0,
        }
    }

    /// The name for a code, spelled out in `buffer` if it is a module's.
    #[inline(always)]
    pub(crate) fn name(code: u64, buffer: &mut [u8; 9]) -> &[u8] {
        match code.checked_sub(Self::NAMES.len() as u64) {
            None => Self::NAMES[code as usize].as_bytes(),
            Some(module) => {
                *buffer = ModuleId(module).name();
                buffer
            }
        }
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(Self::name(self.code(), &mut [0; 9])))
    }
}

/// What one key takes on a server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cost {
    /// How the server holds the value.
    pub encoding: Encoding,
    /// What it really allocates, with the TTL entry and allocator rounding: the sum of `parts`.
    pub size_in_bytes: u64,
    /// What `MEMORY USAGE key SAMPLES 0` would answer.
    pub memory_usage: u64,
    /// The parts of `size_in_bytes`.
    pub parts: Parts,
}

impl Cost {
    /// Whether there is no formula for this value, so that its size is an estimate.
    pub fn is_estimate(&self) -> bool {
        matches!(self.encoding, Encoding::Module(_))
    }
}

/// Hears how a key is priced, for whoever has to explain it. `()` ignores everything.
pub trait Ledger {
    /// `count` allocations of one kind, which take `parts` together. A fraction is an expected value.
    fn record(&mut self, what: &'static str, count: f64, parts: Parts);

    /// Why the value has its encoding.
    fn reason(&mut self, why: fmt::Arguments<'_>);
}

impl Ledger for () {
    #[inline(always)]
    fn record(&mut self, _: &'static str, _: f64, _: Parts) {}

    #[inline(always)]
    fn reason(&mut self, _: fmt::Arguments<'_>) {}
}
