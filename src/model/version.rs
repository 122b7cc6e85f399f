//! The name of a release, such as `redis-7.2.11`.

use std::fmt;
use std::str::FromStr;

use crate::rdb::Product;

/// Major, minor and patch.
pub type Version = [u16; 3];

/// A part that was left out, which stands for the newest.
const ANY: u16 = u16::MAX;

/// A server and its version, parsed from `redis-8.8`, `valkey-9.1` or `redis-7.0.15`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReleaseName {
    pub(crate) product: Product,
    pub(crate) version: Version,
}

/// The text does not name a release.
#[derive(Debug, thiserror::Error)]
#[error("expected a release such as redis-8.8, valkey-9.1 or redis-7.0.15")]
pub struct UnknownRelease;

pub(super) fn parse_version(text: &str) -> Option<Version> {
    let mut version = [ANY; 3];
    for (index, part) in text.split('.').enumerate() {
        *version.get_mut(index)? = part.parse().ok()?;
    }
    Some(version)
}

impl FromStr for ReleaseName {
    type Err = UnknownRelease;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.to_ascii_lowercase();
        let (product, version) = match (text.strip_prefix("redis"), text.strip_prefix("valkey")) {
            (Some(version), _) => (Product::Redis, version),
            (_, Some(version)) => (Product::Valkey, version),
            _ => return Err(UnknownRelease),
        };
        let version = parse_version(version.trim_start_matches(['-', ' ', ':']));
        Ok(Self { product, version: version.ok_or(UnknownRelease)? })
    }
}

impl ReleaseName {
    /// The release line, without the patch number.
    pub(super) fn line(self) -> Self {
        Self { version: [self.version[0], self.version[1], ANY], ..self }
    }

    pub(crate) fn is_in_line(self, line: Self) -> bool {
        let same = |index: usize| [ANY, line.version[index]].contains(&self.version[index]);
        self.product == line.product && same(0) && same(1)
    }
}

impl fmt::Display for ReleaseName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {}", self.product, self.version[0])?;
        self.version[1..]
            .iter()
            .filter(|part| **part != ANY)
            .try_for_each(|part| write!(f, ".{part}"))
    }
}
