//! Which keys a rule or an exception is about.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, Error, IntoDeserializer};

use crate::rdb::Type;
use crate::rdb::quoting::{self, Shown};
use crate::scan::Key;
use crate::scan::glob::Glob;

#[derive(Clone, Copy, Debug, Default)]
pub struct Scope<'a> {
    pub glob: Option<&'a Glob>,
    pub key_type: Option<Type>,
    pub db: Option<u32>,
}

impl Scope<'_> {
    #[inline]
    pub fn holds(&self, key: &Key<'_>) -> bool {
        self.key_type.is_none_or(|key_type| key_type == key.key_type())
            && self.db.is_none_or(|db| db == key.head.db)
            && self.glob.is_none_or(|glob| glob.matches(key.name))
    }

    /// Of two scopes that hold a key, the one that compares higher owns it.
    pub fn specificity(&self) -> impl Ord + use<> {
        let name = self.glob.map(Glob::specificity).unwrap_or_default();
        (name, self.key_type.is_some(), self.db.is_some())
    }
}

impl PartialEq for Scope<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.glob.map(Glob::as_bytes), self.key_type, self.db)
            == (other.glob.map(Glob::as_bytes), other.key_type, other.db)
    }
}

impl fmt::Display for Scope<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.glob.map(|glob| Shown(glob.as_bytes()).to_string()),
            self.key_type.map(|key_type| format!("type {key_type}")),
            self.db.map(|db| format!("db {db}")),
        ];
        f.write_str(&Vec::from_iter(parts.into_iter().flatten()).join(", "))
    }
}

pub fn glob<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Glob>, D::Error> {
    let pattern = quoting::parse(String::deserialize(from)?.as_bytes())
        .ok_or(Error::custom("it starts with a double quote, but is not one quoted string"))?;
    Ok(Some(Glob::new(&pattern)))
}

pub fn key_type<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Type>, D::Error> {
    Type::deserialize(String::deserialize(from)?.to_ascii_lowercase().into_deserializer()).map(Some)
}
