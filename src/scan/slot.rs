//! The cluster slot of a key.

use crc::{CRC_16_XMODEM, Crc, Table};

pub const SLOTS: usize = 16_384;

static CRC: Crc<u16, Table<16>> = Crc::<u16, Table<16>>::new(&CRC_16_XMODEM);

/// What stands between the first `{` and the next `}`, unless that is nothing.
#[inline]
pub fn hash_tag(name: &[u8]) -> Option<&[u8]> {
    let rest = &name[memchr::memchr(b'{', name)? + 1..];
    Some(&rest[..memchr::memchr(b'}', rest)?]).filter(|tag| !tag.is_empty())
}

/// What `CLUSTER KEYSLOT` answers.
#[inline]
pub fn slot(name: &[u8]) -> u16 {
    CRC.checksum(hash_tag(name).unwrap_or(name)) % SLOTS as u16
}
