//! A key's row in compact form: a few bytes beside its name, for the usual small key.

use crate::scan::Key;

/// The places of a record's numbers. An optional one is stored as one more than it is, or 0.
#[derive(Clone, Copy)]
pub enum Field {
    NameLen,
    Dump,
    Database,
    Type,
    Encoding,
    Elements,
    Largest,
    MemoryUsage,
    RdbBytes,
    LfuCounter,
    /// The six parts of the size start here.
    Parts,
}

const NUMBERS: usize = Field::Parts as usize + 6;
const HAS_EXPIRY: u8 = 0x10;
const HAS_IDLE: u8 = 0x20;
const WIDTH: u8 = 0x0f;

pub struct Record<'a> {
    pub numbers: [u64; NUMBERS],
    pub expiry: Option<i64>,
    pub idle_seconds: Option<i64>,
    pub name: &'a [u8],
}

/// One byte of flags, all numbers at the width of the largest, the times that it has, its name.
#[inline(always)]
pub fn write(key: &Key<'_>, largest: Option<u64>, out: &mut Vec<u8>) {
    let optional = |number: Option<u64>| number.map_or(0, |number| number + 1);
    let [data, dict_entry, robj, sds, structure, padding] = key.cost.parts.to_array();
    let numbers: [u64; NUMBERS] = [
        key.name.len() as u64,
        key.dump.index as u64,
        key.head.db.into(),
        key.key_type() as u64,
        key.cost.encoding.code(),
        optional(key.elements()),
        optional(largest),
        key.cost.memory_usage,
        key.rdb_bytes,
        optional(key.head.lfu_counter.map(u64::from)),
        data,
        dict_entry,
        robj,
        sds,
        structure,
        padding,
    ];
    let (expiry, idle) = (key.head.expiry(), key.head.idle_seconds());
    let flags = HAS_EXPIRY * u8::from(expiry.is_some()) + HAS_IDLE * u8::from(idle.is_some());
    match numbers.iter().fold(0, |bits, number| bits | number) {
        ..0x100 => put::<1>(flags, numbers, out),
        0x100..0x1_0000 => put::<2>(flags, numbers, out),
        _ => put::<8>(flags, numbers, out),
    }
    // Writing and taking back costs less than a branch that cannot be predicted.
    out.extend_from_slice(&expiry.unwrap_or(0).to_le_bytes());
    out.truncate(out.len() - 8 * usize::from(expiry.is_none()));
    if let Some(idle) = idle {
        out.extend_from_slice(&idle.to_le_bytes());
    }
    out.extend_from_slice(key.name);
}

#[inline(always)]
fn put<const BYTES: usize>(flags: u8, numbers: [u64; NUMBERS], out: &mut Vec<u8>) {
    out.push(flags | BYTES as u8);
    let narrow = numbers
        .map(|number| std::array::from_fn::<u8, BYTES, _>(|index| number.to_le_bytes()[index]));
    out.extend_from_slice(narrow.as_flattened());
}

#[inline(always)]
fn take<const BYTES: usize>(bytes: &mut &[u8]) -> Option<[u64; NUMBERS]> {
    let (narrow, _) = bytes.split_off(..NUMBERS * BYTES)?.as_chunks::<BYTES>();
    Some(std::array::from_fn(|index| {
        let mut wide = [0; 8];
        wide[..BYTES].copy_from_slice(&narrow[index]);
        u64::from_le_bytes(wide)
    }))
}

impl<'a> Record<'a> {
    /// Takes one record from the front of `bytes`; `None` at their end.
    #[inline(always)]
    pub fn read(bytes: &mut &'a [u8]) -> Option<Self> {
        let flags = *bytes.split_off_first()?;
        let numbers = match flags & WIDTH {
            1 => take::<1>(bytes)?,
            2 => take::<2>(bytes)?,
            _ => take::<8>(bytes)?,
        };
        let mut time = |flag: u8| {
            let stored = if flags & flag == 0 { None } else { bytes.split_off(..8) };
            stored?.try_into().ok().map(i64::from_le_bytes)
        };
        let (expiry, idle_seconds) = (time(HAS_EXPIRY), time(HAS_IDLE));
        Some(Self {
            numbers,
            expiry,
            idle_seconds,
            name: bytes.split_off(..numbers[Field::NameLen as usize] as usize)?,
        })
    }

    #[inline(always)]
    pub fn get(&self, field: Field) -> u64 {
        self.numbers[field as usize]
    }

    #[inline(always)]
    pub fn parts(&self) -> &[u64] {
        &self.numbers[Field::Parts as usize..]
    }
}
