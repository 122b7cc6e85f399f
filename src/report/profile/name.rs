//! Bytes from a dump, kept exact in JSON.

use std::ops::Deref;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::rdb::quoting;
use crate::report::Value;

/// Stored as JSON output spells a key. It may hold anything, so show it as
/// [`Kind::Name`](crate::report::Kind::Name).
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(pub Vec<u8>);

impl Name {
    /// A name can take 512 MB, and a profile has to stay small.
    pub const LONGEST: usize = 1024;

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// As much of a key's name as a profile keeps.
    #[inline(always)]
    pub fn kept(name: &[u8]) -> &[u8] {
        &name[..name.len().min(Self::LONGEST)]
    }
}

impl Deref for Name {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl From<&[u8]> for Name {
    fn from(bytes: &[u8]) -> Self {
        Self(bytes.to_vec())
    }
}

impl From<&Name> for Value {
    fn from(name: &Name) -> Self {
        name[..].into()
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&quoting::typed(self))
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = quoting::parse(String::deserialize(deserializer)?.as_bytes());
        name.map(Self).ok_or_else(|| de::Error::custom("a name has unbalanced quotes"))
    }
}
