//! An RDB encoder, for dumps that no server would write: ancient, damaged or made to measure.
//!
//! `Dump::redis("7.2.11").expiry(ms).string("k", "v").key(Kind::Hash, "h", &["f", "v"]).finish()`

pub mod packed;
pub mod random;
mod value;

pub use value::Kind;

/// The `ctime` of [`Dump::redis`] and [`Dump::valkey`]: 2027-01-01, in seconds.
pub const SAVED_AT: i64 = 1_798_761_600;

#[derive(Clone)]
#[must_use]
pub struct Dump {
    bytes: Vec<u8>,
    compress: bool,
}

impl Dump {
    /// Nothing but a header, such as `REDIS0009`.
    pub fn new(header: &str) -> Self {
        Self { bytes: header.into(), compress: false }
    }

    /// The start of a dump of that version of Redis, 5.0 or later.
    pub fn redis(version: &str) -> Self {
        let formats = [("8.8", 14), ("8.6", 13), ("7.4", 12), ("7.2", 11), ("7.0", 10), ("5", 9)];
        let (_, format) = formats.iter().find(|(since, _)| version >= *since).unwrap();
        Self::new(&format!("REDIS{format:04}")).aux("redis-ver", version).saved()
    }

    /// The start of a dump of that version of Valkey 9.
    pub fn valkey(version: &str) -> Self {
        Self::new("VALKEY080").aux("valkey-ver", version).saved()
    }

    fn saved(self) -> Self {
        self.aux("redis-bits", "64").aux("ctime", SAVED_AT.to_string())
    }

    /// From here on, strings are LZF-compressed where a server would do so.
    pub fn compressed(self, compress: bool) -> Self {
        Self { compress, ..self }
    }

    /// The offset of the next byte.
    pub fn offset(&self) -> usize {
        self.bytes.len()
    }

    pub fn raw(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self.bytes.extend_from_slice(bytes.as_ref());
        self
    }

    /// A number in the length encoding.
    pub fn length(self, number: u64) -> Self {
        self.raw(length(number))
    }

    /// Bytes in the string encoding.
    pub fn text(self, text: impl AsRef<[u8]>) -> Self {
        let text = text.as_ref();
        let integer = packed::as_integer(text)
            .and_then(|number| packed::tagged(number, &[(0xc0, 1), (0xc1, 2), (0xc2, 4)]));
        if let Some(integer) = integer {
            return self.raw(integer);
        }
        let size = text.len() as u64;
        match (self.compress && size > 20).then(|| lzf::compress(text)) {
            Some(Ok(lzf)) => self.raw([0xc3]).length(lzf.len() as u64).length(size).raw(lzf),
            _ => self.length(size).raw(text),
        }
    }

    pub fn aux(self, name: &str, value: impl AsRef<[u8]>) -> Self {
        self.raw([250]).text(name).text(value)
    }

    pub fn select(self, database: u64) -> Self {
        self.raw([254]).length(database)
    }

    pub fn resize(self, keys: u64, expiring: u64) -> Self {
        self.raw([251]).length(keys).length(expiring)
    }

    /// Of the next key, in Unix milliseconds.
    pub fn expiry(self, time: i64) -> Self {
        self.raw([252]).raw(time.to_le_bytes())
    }

    /// Of the next key.
    pub fn idle(self, seconds: u64) -> Self {
        self.raw([248]).length(seconds)
    }

    /// Of the next key.
    pub fn frequency(self, counter: u8) -> Self {
        self.raw([249, counter])
    }

    pub fn string(self, name: impl AsRef<[u8]>, value: impl AsRef<[u8]>) -> Self {
        self.key(Kind::String, name, &[value])
    }

    /// A key of any type. [`Kind`] says what the elements stand for.
    pub fn key(self, kind: Kind, name: impl AsRef<[u8]>, elements: &[impl AsRef<[u8]>]) -> Self {
        let elements: Vec<_> = elements.iter().map(AsRef::as_ref).collect();
        self.raw([kind.id()]).text(name).value(kind, &elements)
    }

    /// Adds the end mark and the checksum.
    pub fn finish(self) -> Vec<u8> {
        let dump = self.raw([255]);
        let checksum = crc::Crc::<u64>::new(&crc::CRC_64_REDIS).checksum(&dump.bytes);
        dump.raw(checksum.to_le_bytes()).bytes
    }

    /// Ends as a server with `rdbchecksum no` does.
    pub fn finish_unchecked(self) -> Vec<u8> {
        self.raw([255]).raw([0; 8]).bytes
    }

    /// The bytes so far, with no end.
    pub fn unfinished(self) -> Vec<u8> {
        self.bytes
    }
}

fn length(number: u64) -> Vec<u8> {
    match number {
        ..64 => vec![number as u8],
        64..16_384 => (0x4000 | number as u16).to_be_bytes().into(),
        16_384..=0xffff_ffff => [&[0x80][..], &(number as u32).to_be_bytes()].concat(),
        _ => [&[0x81][..], &number.to_be_bytes()].concat(),
    }
}
