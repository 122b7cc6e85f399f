//! What is kept of a key to compare it, in a fixed number of bytes.

use crate::rdb::Type;
use crate::scan::Key;

#[derive(Clone, Copy)]
pub struct Facts {
    pub key_type: Type,
    pub digest: u128,
    pub size_in_bytes: i64,
    pub elements: Option<i64>,
    pub expiry: Option<i64>,
}

pub type Stored = [u8; 41];

impl Facts {
    #[inline(always)]
    pub fn of(key: &Key<'_>, digest: u128) -> Self {
        Self {
            key_type: key.key_type(),
            digest,
            size_in_bytes: key.cost.size_in_bytes as i64,
            elements: key.elements().map(|count| count as i64),
            expiry: key.head.expiry(),
        }
    }

    /// Neither a count nor an expiry can be -1.
    #[inline(always)]
    pub fn store(facts: Option<Self>) -> Stored {
        let mut stored = [u8::MAX; _];
        if let Some(facts) = facts {
            let (high, low) = ((facts.digest >> 64) as i64, facts.digest as i64);
            let (elements, expiry) = (facts.elements.unwrap_or(-1), facts.expiry.unwrap_or(-1));
            let words = [high, low, facts.size_in_bytes, elements, expiry];
            stored[0] = facts.key_type as u8;
            stored[1..].copy_from_slice(words.map(i64::to_le_bytes).as_flattened());
        }
        stored
    }

    #[inline(always)]
    pub fn load(stored: &[u8]) -> Option<Self> {
        let key_type = *Type::ALL.get(usize::from(stored[0]))?;
        let (words, _) = stored[1..].as_chunks();
        let [high, low, size_in_bytes, elements, expiry] =
            std::array::from_fn(|at| i64::from_le_bytes(words[at]));
        let known = |number| (number != -1).then_some(number);
        let digest = (high as u128) << 64 | u128::from(low as u64);
        Some(Self {
            key_type,
            digest,
            size_in_bytes,
            elements: known(elements),
            expiry: known(expiry),
        })
    }
}
