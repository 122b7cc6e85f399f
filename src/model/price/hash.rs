//! Hashes: a packed container or a table, with an index if fields expire.

use super::table::Filling;
use super::{Priced, Pricer};
use crate::model::release::{FieldExpiry, FieldLayout, Table};
use crate::model::shape::{Element, Item, Shape};
use crate::model::structures::{ebuckets, vset};
use crate::model::{Encoding, Ledger, Parts};
use crate::rdb::Type;

const SETTING: &str = "hash-max-listpack";

impl<L: Ledger> Pricer<'_, L> {
    pub(super) fn hash(&mut self, object: u64, shape: &Shape) -> Priced {
        let limits = &self.model.limits;
        let expiry = if shape.value_type.has_field_expiries() {
            self.release.field_expiry
        } else {
            FieldExpiry::Unsupported
        };
        let filling = match (shape.value_type.packed(), expiry) {
            (_, FieldExpiry::Vset) => {
                self.ledger
                    .reason(format_args!("a hash with field TTLs is always a table in Valkey"));
                Filling::Presized
            }
            // Only the count of a packed container is checked on load.
            (Some(packed), _)
                if !self.model.reloads
                    || self.packs(shape, SETTING, limits.hash_entries, u64::MAX) =>
            {
                let priced = self.kept_container(object, packed.container, shape);
                return self.with_expiries(priced, expiry);
            }
            (Some(_), _) if self.release.presizing.converted_hashes => Filling::Presized,
            (Some(_), _) => Filling::Grown,
            (None, _) if self.packs(shape, SETTING, limits.hash_entries, limits.hash_value) => {
                let priced = self.built_container(object, &shape.items);
                return self.with_expiries(priced, expiry);
            }
            (None, _) => self.filling(shape, expiry != FieldExpiry::Unsupported),
        };
        self.hash_table(object, shape, filling, expiry)
    }

    fn with_expiries(&mut self, (encoding, usage): Priced, expiry: FieldExpiry) -> Priced {
        match expiry {
            FieldExpiry::Ebuckets { listpack_header } => {
                (Encoding::ListpackEx, usage + self.structs("listpackEx", listpack_header, 1))
            }
            _ => (encoding, usage),
        }
    }

    /// The loader starts a small hash packed, and converts it at the first long field or value.
    fn filling(&self, shape: &Shape, expires: bool) -> Filling {
        let (count, presizing) = (shape.count, self.release.presizing);
        if count > self.model.limits.hash_entries {
            return if presizing.hashes_and_zsets && !expires {
                Filling::Presized
            } else {
                Filling::Grown
            };
        }
        let is_long = |item: &Item| item.len() > self.model.limits.hash_value;
        let mut fields =
            shape.items.chunks_exact(if shape.value_type.has_field_expiries() { 3 } else { 2 });
        let Some(packed) = fields.position(|field| field[..2].iter().any(is_long)) else {
            return Filling::Presized;
        };
        let unread = count - packed as u64 - 1;
        let least = if matches!(self.release.table, Table::Dict { .. }) { 4 } else { 0 };
        let requested = if presizing.for_all_fields { count } else { unread };
        let requested = (presizing.hashes_and_zsets && requested > least).then_some(requested);
        Filling::Converted { packed: packed as u64, misfit_first: !expires, requested }
    }

    fn hash_table(
        &mut self,
        object: u64,
        shape: &Shape,
        filling: Filling,
        expiry: FieldExpiry,
    ) -> Priced {
        let metadata = if matches!(expiry, FieldExpiry::Ebuckets { .. }) { 32 } else { 0 };
        let table = self.table(Type::Hash, shape.count, filling, metadata);
        let fields: u64 =
            shape.elements.iter().map(|(field, count)| self.fields(field, count)).sum();
        let usage = self.averaged(object + table.fixed, table.entries + fields, shape.count);
        (Encoding::Hashtable, usage + self.expiry_index(shape, filling, expiry))
    }

    fn fields(&mut self, field: Element, count: u64) -> u64 {
        let expires = u64::from(field.expires);
        let name = match self.release.field {
            FieldLayout::TwoStrings => self.sds("field", field.name, count),
            FieldLayout::Mstr => {
                let header = if field.name < 32 {
                    1
                } else if field.name < 1 << 16 {
                    3
                } else {
                    9
                };
                let fields = Parts {
                    data: field.name,
                    sds: header + 1,
                    structure: 18 * expires,
                    ..Parts::NONE
                };
                self.blob("field", fields, count)
            }
            FieldLayout::Entry { expiry } => {
                // The flags that mark an expiry or a value pointer need a header of three bytes.
                let expiry = Parts::structure(expiry * expires);
                let value = Parts { data: field.value, sds: 4, ..Parts::NONE };
                let whole = expiry + self.embedded_sds(field.name, 1 + 2 * expires) + value;
                if whole.total() <= 128 {
                    return self.blob("field with value", whole, count);
                }
                self.blob(
                    "field",
                    expiry + Parts::dict_entry(8) + self.embedded_sds(field.name, 3),
                    count,
                )
            }
        };
        name + self.sds("value", field.value, count)
    }

    fn expiry_index(&mut self, shape: &Shape, filling: Filling, expiry: FieldExpiry) -> u64 {
        let (allocator, rax_header) = (self.model.allocator, self.release.stream.rax_header);
        let times = &shape.field_expiries;
        let (real, counted) = match expiry {
            FieldExpiry::Ebuckets { .. } if times.len() > ebuckets::SEGMENT => {
                // Fields that were packed first leave their listpack in order of expiry.
                let packed = if let Filling::Converted { packed, .. } = filling {
                    packed as usize
                } else {
                    0
                };
                let sorted = shape
                    .items
                    .chunks_exact(3)
                    .take(packed)
                    .filter(|field| field[2] != Item::Integer(0));
                let mut times = times.clone();
                let sorted = sorted.count().min(times.len());
                times[..sorted].sort_unstable();
                (ebuckets::size(&times, allocator, rax_header) as f64, 0.0)
            }
            FieldExpiry::Vset if times.len() > 1 => {
                vset::size(times, allocator, rax_header, self.release.table.header())
            }
            _ => return 0,
        };
        let scaled =
            |bytes: f64| (bytes * shape.expiring_fields as f64 / times.len() as f64).round() as u64;
        self.record("index of field TTLs", 1.0, Parts::structure(scaled(real)));
        scaled(counted)
    }
}
