//! The columns of `keys`, and how a record fills them.

use std::io;

use super::record::{Field, Record};
use crate::model::Encoding;
use crate::rdb::Type;
use crate::report::{Cell, Column, Kind};
use crate::scan::Dump;
use crate::scan::slot::slot;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum KeyColumn {
    Database,
    Type,
    Key,
    SizeInBytes,
    Encoding,
    NumElements,
    LenLargestElement,
    Expiry,
    MemoryUsage,
    DataBytes,
    DictEntryBytes,
    RobjBytes,
    SdsBytes,
    StructureBytes,
    PaddingBytes,
    RdbBytes,
    Estimated,
    Source,
    TtlSeconds,
    ExpiryMs,
    IdleSeconds,
    LfuCounter,
    Slot,
    KeyHex,
    SavedAt,
}

/// In the order of the variants.
const HEADERS: [Column; 25] = [
    Column::new("database", Kind::Id).labelled("db"),
    Column::new("type", Kind::Text),
    Column::new("key", Kind::Name),
    Column::new("size_in_bytes", Kind::Size).labelled("size"),
    Column::new("encoding", Kind::Name),
    Column::new("num_elements", Kind::Count).labelled("elements"),
    Column::new("len_largest_element", Kind::Size).labelled("largest"),
    Column::new("expiry", Kind::Time),
    Column::new("memory_usage", Kind::Size),
    Column::new("data_bytes", Kind::Size).labelled("data"),
    Column::new("dict_entry_bytes", Kind::Size).labelled("dictEntry"),
    Column::new("robj_bytes", Kind::Size).labelled("robj"),
    Column::new("sds_bytes", Kind::Size).labelled("SDS"),
    Column::new("structure_bytes", Kind::Size).labelled("structure"),
    Column::new("padding_bytes", Kind::Size).labelled("padding"),
    Column::new("rdb_bytes", Kind::Size).labelled("in dump"),
    Column::new("estimated", Kind::Flag),
    Column::new("source", Kind::Name),
    Column::new("ttl_seconds", Kind::Duration).labelled("TTL"),
    Column::new("expiry_ms", Kind::Id),
    Column::new("idle_seconds", Kind::Duration).labelled("idle"),
    Column::new("lfu_counter", Kind::Count).labelled("LFU"),
    Column::new("slot", Kind::Id),
    Column::new("key_hex", Kind::Text),
    Column::new("saved_at", Kind::Time),
];

impl KeyColumn {
    /// The columns up to and including this one.
    pub fn and_those_before(self) -> Vec<Self> {
        <Self as clap::ValueEnum>::value_variants()[..=self as usize].to_vec()
    }

    pub(super) fn header(self) -> Column {
        HEADERS[self as usize]
    }
}

#[inline(always)]
pub fn each_row(
    mut records: &[u8],
    columns: &[KeyColumn],
    dumps: &[Dump],
    mut visit: impl FnMut(&[Cell<'_>]) -> io::Result<()>,
) -> io::Result<()> {
    let usual = columns == KeyColumn::Estimated.and_those_before();
    let (with_slot, with_hex) =
        (columns.contains(&KeyColumn::Slot), columns.contains(&KeyColumn::KeyHex));
    let (mut module_name, mut hex) = ([0; 9], Vec::new());
    while let Some(record) = Record::read(&mut records) {
        let first = usual_cells(&record, &mut module_name);
        if usual {
            visit(&first)?;
            continue;
        }
        if with_hex {
            hex.clear();
            hex.extend(
                record
                    .name
                    .iter()
                    .flat_map(|byte| [byte >> 4, byte & 15])
                    .map(|digit| b"0123456789abcdef"[usize::from(digit)]),
            );
        }
        let rest =
            further_cells(&record, &dumps[record.get(Field::Dump) as usize], with_slot, &hex);
        let cell = |column: &KeyColumn| {
            first.get(*column as usize).unwrap_or_else(|| &rest[*column as usize - first.len()])
        };
        let mut row = [Cell::Empty; HEADERS.len()];
        row.iter_mut().zip(columns).for_each(|(place, column)| *place = *cell(column));
        visit(&row[..columns.len()])?;
    }
    Ok(())
}

#[inline(always)]
fn number(number: u64) -> Cell<'static> {
    Cell::Integer(number as i64)
}

#[inline(always)]
fn optional(stored: u64) -> Cell<'static> {
    stored.checked_sub(1).map_or(Cell::Empty, number)
}

#[inline(always)]
fn signed(number: Option<i64>) -> Cell<'static> {
    number.map_or(Cell::Empty, Cell::Integer)
}

#[inline(always)]
fn usual_cells<'a>(record: &Record<'a>, module_name: &'a mut [u8; 9]) -> [Cell<'a>; 17] {
    let (key_type, parts) = (Type::ALL[record.get(Field::Type) as usize], record.parts());
    [
        number(record.get(Field::Database)),
        Cell::Text(key_type.name().as_bytes()),
        Cell::Text(record.name),
        number(parts.iter().sum()),
        Cell::Text(Encoding::name(record.get(Field::Encoding), module_name)),
        optional(record.get(Field::Elements)),
        optional(record.get(Field::Largest)),
        signed(record.expiry),
        number(record.get(Field::MemoryUsage)),
        number(parts[0]),
        number(parts[1]),
        number(parts[2]),
        number(parts[3]),
        number(parts[4]),
        number(parts[5]),
        number(record.get(Field::RdbBytes)),
        number((key_type == Type::Module).into()),
    ]
}

fn further_cells<'a>(
    record: &Record<'_>,
    dump: &'a Dump,
    with_slot: bool,
    hex: &'a [u8],
) -> [Cell<'a>; 8] {
    let saved_at = dump.metadata.saved_at;
    [
        Cell::Text(dump.name.as_bytes()),
        signed(
            record
                .expiry
                .zip(saved_at)
                .map(|(expiry, now)| expiry.saturating_sub(now).div_euclid(1000)),
        ),
        signed(record.expiry),
        signed(record.idle_seconds),
        optional(record.get(Field::LfuCounter)),
        signed(with_slot.then(|| slot(record.name).into())),
        Cell::Text(hex),
        signed(saved_at),
    ]
}
