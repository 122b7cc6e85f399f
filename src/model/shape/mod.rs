//! The shape of a value: all that its size depends on, for any release.

mod array;
mod meter;
mod module;
mod stream;
mod tally;

pub use array::ArrayShape;
pub use meter::{Longest, Meter, Needs};
pub use module::{ModuleShape, VectorSet};
pub use stream::{Group, StreamShape};
pub use tally::Tally;

use crate::rdb::{Type, ValueType, decimal_len};

/// One string of a value, as far as a packed container cares.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item {
    Text(u64),
    Integer(i64),
    Score(f64),
}

impl Default for Item {
    fn default() -> Self {
        Self::Text(0)
    }
}

impl Item {
    /// The length as text. A score is no element, and has none.
    #[inline(always)]
    pub fn len(self) -> u64 {
        match self {
            Self::Text(len) => len,
            Self::Integer(number) => decimal_len(number),
            Self::Score(_) => 0,
        }
    }
}

/// The lengths of a member, or of a field and its value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Element {
    pub name: u64,
    pub value: u64,
    pub expires: bool,
}

/// A node of a list or stream.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Node {
    pub len: u64,
    /// Its length as a listpack, if it is a ziplist and the meter was asked.
    pub relisted: Option<u64>,
    /// Its length in the dump, if it is compressed there and lies deep enough in its list.
    pub compressed: Option<u64>,
    pub plain: bool,
}

/// Only the fields that its `value_type` uses are meaningful; a meter reuses the others' memory.
#[derive(Default)]
pub struct Shape {
    pub value_type: ValueType,
    /// What `STRLEN`, `LLEN`, `SCARD`, `ZCARD`, `HLEN`, `XLEN` or `ARCOUNT` answers.
    pub count: u64,
    /// The longest string in the value, unless part of it was left packed.
    pub largest: Option<u64>,
    /// A string's value.
    pub string: Item,
    /// A lone packed container.
    pub container: Node,
    pub elements: Tally<Element>,
    /// Every string and score in order, if the collection is small enough to become compact.
    /// A hash whose type has field expiries has three to a field, the last a time or 0.
    pub items: Vec<Item>,
    pub nodes: Tally<Node>,
    pub expiring_fields: u64,
    /// The expiries of the first of those fields.
    pub field_expiries: Vec<i64>,
    pub stream: StreamShape,
    pub array: ArrayShape,
    pub module: ModuleShape,
}

impl Shape {
    /// A loader passes over a list, set, hash or sorted set without elements.
    #[inline(always)]
    pub fn is_dropped_on_load(&self) -> bool {
        self.count == 0
            && matches!(
                self.value_type.key_type(),
                Type::List | Type::Set | Type::Hash | Type::Zset
            )
    }

    /// The time at which the first field of a hash expires.
    #[inline(always)]
    pub fn first_field_expiry(&self) -> Option<i64> {
        self.value_type.has_field_expiries().then(|| self.field_expiries.iter().copied().min())?
    }
}
