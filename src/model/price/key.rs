//! What every key has: its entry, name, object and TTL. And strings, which can share the object.

use super::{KeyShape, Priced, Pricer};
use crate::model::release::{Embedding, KeyLayout, KeyUsage, SlotIndex};
use crate::model::shape::Item;
use crate::model::structures::dict::ENTRY;
use crate::model::{Encoding, Ledger, Parts};

pub(super) const SHARED_INTEGERS: std::ops::Range<i64> = 0..10_000;
const ROBJ: u64 = 16;
const POINTER: u64 = 8;
const EXPIRY: u64 = 8;
/// An embedded name has one byte before it, which gives the size of its header.
const HEADER_SIZE: Parts = Parts { sds: 1, ..Parts::NONE };

impl<L: Ledger> Pricer<'_, L> {
    /// What the keyspace holds for a key outside its object.
    #[inline(always)]
    pub(super) fn key_entry(&mut self, key: KeyShape) -> u64 {
        if self.release.key == KeyLayout::InObject {
            return 0;
        }
        self.allocate("TTL entry", Parts::dict_entry(ENTRY), key.expires.into());
        if self.release.key == KeyLayout::InEntry {
            let fields =
                Parts::dict_entry(2 * POINTER) + HEADER_SIZE + self.embedded_sds(key.name_len, 1);
            return self.allocate("dictEntry with key name", fields, 1);
        }
        let (links, counted_links) = match self.release.keyspace.slot_index {
            SlotIndex::Links { counted } if self.model.cluster => (2 * POINTER, counted),
            _ => (0, 0),
        };
        self.allocate("dictEntry", Parts::dict_entry(ENTRY + links), 1);
        let name = self.sds("key name", key.name_len, 1);
        let as_argument = self.release.usage.key == KeyUsage::AsArgument && key.name_len <= 44;
        ENTRY + counted_links + if as_argument { key.name_len + 4 } else { name }
    }

    /// The object of a value that is not embedded in it.
    #[inline(always)]
    pub(super) fn object(&mut self, key: KeyShape) -> u64 {
        if self.release.key != KeyLayout::InObject {
            self.allocate("robj", Parts::robj(ROBJ), 1);
            return ROBJ;
        }
        // A long name gets room for an expiry at once, to spare copying it later.
        let fields =
            self.key_object(KeyShape { expires: key.expires || key.name_len >= 128, ..key });
        let real = self.allocate("robj with key name", fields, 1);
        match self.release.usage.key {
            KeyUsage::Omitted => ROBJ,
            KeyUsage::Unrounded => fields.total(),
            _ => real,
        }
    }

    #[inline(always)]
    fn key_object(&self, key: KeyShape) -> Parts {
        let attached = EXPIRY * u64::from(key.expires) + POINTER * u64::from(key.metadata_classes);
        Parts::robj(ROBJ + attached) + HEADER_SIZE + self.embedded_sds(key.name_len, 1)
    }

    #[inline(always)]
    pub(super) fn string(&mut self, key: KeyShape, value: Item) -> Priced {
        let entry = self.key_entry(key);
        let len = match value {
            Item::Integer(number) => return (Encoding::Int, entry + self.integer(key, number)),
            text => text.len(),
        };
        let Some(fields) = self.embedded(key, len) else {
            self.ledger
                .reason(format_args!("it is too long to share the allocation of its object"));
            return (Encoding::Raw, entry + self.object(key) + self.sds("value", len, 1));
        };
        self.ledger
            .reason(format_args!("it is short enough to share the allocation of its object"));
        let real = self.allocate("robj with value", fields, 1);
        (
            Encoding::Embstr,
            entry + if self.release.usage.bare_embstr { ROBJ + len + 2 } else { real },
        )
    }

    #[inline(always)]
    fn integer(&mut self, key: KeyShape, number: i64) -> u64 {
        if self.model.shares_integers && SHARED_INTEGERS.contains(&number) {
            self.ledger
                .reason(format_args!("it is an integer below 10,000, whose object all keys share"));
            return ROBJ;
        }
        self.ledger
            .reason(format_args!("it is an integer, which is kept in the pointer of its object"));
        if self.release.wide_integers_stay_embedded && i32::try_from(number).is_err() {
            self.allocate(
                "robj with value",
                Parts::robj(ROBJ) + self.embedded_sds(Item::Integer(number).len(), 3),
                1,
            );
            return ROBJ;
        }
        self.object(key)
    }

    /// The object with a value of `len` bytes inside it, if the release would make one.
    #[inline(always)]
    fn embedded(&self, key: KeyShape, len: u64) -> Option<Parts> {
        let value = Parts { data: len, sds: 4, ..Parts::NONE };
        let expiry = EXPIRY * u64::from(key.expires);
        let mut fields = self.key_object(key) + value;
        let fits = match self.release.embedding {
            Embedding::ValueUpTo44 => {
                fields = Parts::robj(ROBJ) + value;
                len <= 44
            }
            Embedding::KeyAndValueUpTo41 { counts_expiry } => {
                key.name_len + len + expiry * u64::from(counts_expiry) <= 41
            }
            Embedding::ObjectUpTo64 => fields.total() <= 64,
            Embedding::ObjectUpTo128 => {
                // The value starts where the pointer would, and takes at least as much room.
                let spare = POINTER.saturating_sub(value.total());
                let exact = fields.total() - POINTER;
                fields.robj = fields.robj - POINTER + spare;
                // The loader adds the expiry last, and keeps a tiny value embedded past the limit.
                exact <= 128 || exact - expiry <= 128 && exact - expiry + spare > 128
            }
        };
        fits.then_some(fields)
    }
}
