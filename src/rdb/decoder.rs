//! The run of records that makes up a dump: opcodes, and the heads of keys.

use std::hint::select_unpredictable;

use super::error::{Fault, Result};
use super::metadata::Metadata;
use super::module::{self, ModuleId};
use super::source::Source;
use super::text::Text;
use super::types::{ValueType, refusal};
use super::visitor::Skip;
use super::{Product, header, trailer};
use crate::input::Window;

const EOF: u8 = 255;
const SELECTDB: u8 = 254;
const EXPIRETIME: u8 = 253;
const EXPIRETIME_MS: u8 = 252;
const RESIZEDB: u8 = 251;
const AUX: u8 = 250;
const FREQ: u8 = 249;
const IDLE: u8 = 248;
const MODULE_AUX: u8 = 247;
const FUNCTION_PRE_GA: u8 = 246;
const FUNCTION: u8 = 245;
const SLOT_INFO: u8 = 244;
/// KEY_META under Redis's magic word, SLOT_IMPORT under Valkey's.
const KEY_META_OR_SLOT_IMPORT: u8 = 243;
/// Before each key of a Redis Enterprise database on flash.
const RAM_LRU: u8 = 107;

/// What the records before a key's name say about it.
#[derive(Clone, Copy, Debug)]
pub struct KeyHead {
    /// -1 for none, as in the server.
    expiry: i64,
    /// Negative for none.
    idle: i64,
    pub db: u32,
    /// The length of the key's attribute records and its type byte.
    pub stored_len: u32,
    /// The number of module metadata classes attached to the key.
    pub metadata_classes: u8,
    pub lfu_counter: Option<u8>,
    pub value_type: ValueType,
}

impl KeyHead {
    const fn in_db(db: u32) -> Self {
        let value_type = ValueType::String;
        Self {
            expiry: -1,
            idle: -1,
            db,
            stored_len: 1,
            metadata_classes: 0,
            lfu_counter: None,
            value_type,
        }
    }

    /// In Unix milliseconds.
    #[inline(always)]
    pub fn expiry(&self) -> Option<i64> {
        (self.expiry != -1).then_some(self.expiry)
    }

    #[inline(always)]
    pub fn idle_seconds(&self) -> Option<u64> {
        self.idle.try_into().ok()
    }
}

pub enum Record {
    /// The key's name and value come next in the source.
    Key(KeyHead),
    Other,
    /// Call [`Decoder::finish`].
    End,
}

pub struct Decoder {
    pub metadata: Metadata,
    types: [Option<ValueType>; 256],
    next: KeyHead,
}

impl Decoder {
    /// Reads the header.
    pub fn start(window: &mut Window, verify_checksum: bool) -> Result<Self> {
        let format = header::read(window, verify_checksum)?;
        Ok(Self {
            metadata: Metadata::new(format),
            types: ValueType::by_id(format.product),
            next: KeyHead::in_db(0),
        })
    }

    /// Reads the head of a key, or one other record. If it fails, the decoder is as it was, so the
    /// caller can go back and try again with more bytes.
    #[inline(always)]
    pub fn record(&mut self, source: &mut impl Source) -> Result<Record> {
        let (mut head, start) = (self.next, source.position());
        // Whether a key expires cannot be predicted, so the usual case is read without a branch.
        if let Some(&[id, time @ ..]) = source.ready().first_chunk::<9>() {
            let expires = id == EXPIRETIME_MS;
            head.expiry = select_unpredictable(expires, i64::from_le_bytes(time), head.expiry);
            source.consume(select_unpredictable(expires, 9, 0));
        }
        loop {
            let id = source.peek(1)?[0];
            let stored_len = head.stored_len.wrapping_add((source.position() - start) as u32);
            if let Some(value_type) = self.types[usize::from(id)] {
                source.consume(1);
                // Attributes are kept here only when another record parts them from their key.
                if self.next.stored_len != 1 {
                    self.next = KeyHead::in_db(head.db);
                }
                return Ok(Record::Key(KeyHead { value_type, stored_len, ..head }));
            }
            match id {
                EXPIRETIME_MS => head.expiry = after_opcode(source).milliseconds()?,
                IDLE => head.idle = after_opcode(source).length()?.try_into().unwrap_or(i64::MAX),
                FREQ => head.lfu_counter = Some(after_opcode(source).array::<1>()?[0]),
                _ => {
                    let head = KeyHead { stored_len, ..head };
                    let ended = source.aside(|source| self.opcode(id, head, source))?;
                    return Ok(if ended { Record::End } else { Record::Other });
                }
            }
        }
    }

    /// For a caller that goes back to the type byte of the key that it has just been given.
    pub fn unread(&mut self, head: KeyHead) {
        self.next = head;
    }

    /// Verifies the checksum, and reads what follows it.
    pub fn finish(&mut self, window: &mut Window) -> Result<()> {
        trailer::read(window, &mut self.metadata)
    }

    /// `head` has the attributes read so far. True at the EOF opcode.
    #[inline(never)]
    fn opcode(&mut self, id: u8, mut head: KeyHead, source: &mut impl Source) -> Result<bool> {
        let is_ram_lru = id == RAM_LRU && self.metadata.fork == Some("Redis Enterprise");
        if id < KEY_META_OR_SLOT_IMPORT && !is_ram_lru {
            return Err(refusal(id, &self.metadata));
        }
        let mut start = source.position();
        source.consume(1);
        match (id, self.metadata.format.product) {
            (EOF, _) => return Ok(true),
            (RAM_LRU, _) => skip_lengths(source, 1)?,
            (EXPIRETIME, _) => head.expiry = i64::from(i32::from_le_bytes(source.array()?)) * 1000,
            (KEY_META_OR_SLOT_IMPORT, Product::Redis) => {
                head.metadata_classes = key_metadata(source)?
            }
            _ => {
                self.about_the_dump(id, &mut head.db, source)?;
                start = source.position();
            }
        }
        head.stored_len = head.stored_len.wrapping_add((source.position() - start) as u32);
        self.next = head;
        Ok(false)
    }

    fn about_the_dump(&mut self, id: u8, db: &mut u32, source: &mut impl Source) -> Result<()> {
        match id {
            SELECTDB => {
                let too_large = |_| Box::new(Fault::TooLarge("a database number is above 2^32"));
                *db = source.length()?.try_into().map_err(too_large)?;
            }
            RESIZEDB => skip_lengths(source, 2)?,
            SLOT_INFO => {
                skip_lengths(source, 3)?;
                self.metadata.cluster = true;
            }
            AUX => {
                let (name, value) = (opening(source)?, opening(source)?);
                self.metadata.add_aux(&name, &value);
            }
            MODULE_AUX => {
                let id = ModuleId::read(source)?;
                module::items(source, &mut Skip)?;
                self.metadata.add_module(id);
            }
            FUNCTION => self.metadata.add_function(library_name(&opening(source)?)),
            FUNCTION_PRE_GA => {
                let (name, _engine) = (opening(source)?, opening(source)?);
                if source.length()? != 0 {
                    let _description = opening(source)?;
                }
                let _code = opening(source)?;
                self.metadata.add_function(&name);
            }
            _ => {
                let _import_job = opening(source)?;
                for _ in 0..source.length()? {
                    skip_lengths(source, 2)?;
                }
                self.metadata.cluster = true;
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn after_opcode<S: Source>(source: &mut S) -> &mut S {
    source.consume(1);
    source
}

fn skip_lengths(source: &mut impl Source, count: usize) -> Result<()> {
    (0..count).try_for_each(|_| source.length().map(drop))
}

fn key_metadata(source: &mut impl Source) -> Result<u8> {
    let classes = source.length()?;
    for _ in 0..classes {
        source.skip(4)?;
        module::items(source, &mut Skip)?;
    }
    Ok(classes.try_into().unwrap_or(u8::MAX))
}

/// The start of a string. Scripts can be long, and nothing that we keep of these records is.
fn opening(source: &mut impl Source) -> Result<Vec<u8>> {
    const KEPT: usize = 512;
    let mut start = Vec::new();
    Text::read(source, |text| {
        text.pieces(&mut Vec::new(), |piece| {
            start.extend(piece.iter().take(KEPT - start.len()));
            Ok(())
        })
    })?;
    Ok(start)
}

/// A library opens with `#!lua name=NAME`.
fn library_name(code: &[u8]) -> &[u8] {
    let mut words = code.split(u8::is_ascii_whitespace);
    let is_name =
        |word: &&[u8]| word.get(..5).is_some_and(|key| key.eq_ignore_ascii_case(b"name="));
    words.find(is_name).map_or(&[], |word| &word[5..])
}
