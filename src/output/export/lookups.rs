//! Further walks over a value, for what a syntax needs in another order than the dump has it.

use std::collections::VecDeque;
use std::io::Write;

use crc_fast::{CrcAlgorithm, Digest};

use crate::rdb::{self, LONGEST_SHORT, Source, Text, Visitor, unpacking};
use crate::scan::Key;

/// What has to be known of a string that is too long to hold, before its first byte is written.
#[derive(Clone, Copy, Default)]
pub struct LongText {
    pub is_utf8: bool,
    /// If it is a member of a sorted set.
    pub score: f64,
}

/// One for each string, member and value of `key` that is not [short](Text::is_short), in order.
#[inline(always)]
pub fn long_texts(key: &Key<'_>) -> rdb::Result<VecDeque<LongText>> {
    let mut survey = Survey::default();
    // Compression can also make a string a little longer.
    if key.shape.largest.is_none_or(|largest| largest > LONGEST_SHORT / 2) {
        key.visit(&mut survey)?;
    }
    Ok(survey.found)
}

#[derive(Default)]
struct Survey {
    found: VecDeque<LongText>,
    last_was_long: bool,
}

impl Visitor for Survey {
    fn string<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.member(text)
    }

    fn value<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.member(text)
    }

    fn packed<S: Source>(&mut self, how: rdb::Packed, text: &mut Text<'_, S>) -> rdb::Result<()> {
        if text.is_short() {
            Ok(())
        } else {
            rdb::unpack(how, text, &mut Vec::new(), self).map(drop)
        }
    }

    #[inline]
    fn member<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.last_was_long = !text.is_short();
        if self.last_was_long {
            self.found.push_back(LongText { is_utf8: is_utf8(text)?, score: 0.0 });
        }
        Ok(())
    }

    fn score(&mut self, score: f64) -> rdb::Result<()> {
        if let Some(last) = self.found.back_mut().filter(|_| self.last_was_long) {
            last.score = score;
        }
        Ok(())
    }

    fn score_text<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.score(text.float()?)
    }
}

/// It reads to the end in any case, so that damage is found before any of the text is written.
fn is_utf8<S: Source>(text: &mut Text<'_, S>) -> rdb::Result<bool> {
    let (mut unchecked, mut is_valid) = (Vec::new(), true);
    text.pieces(&mut Vec::new(), |piece| {
        if is_valid {
            unchecked.extend_from_slice(piece);
            let error = simdutf8::compat::from_utf8(&unchecked).err();
            is_valid = error.is_none_or(|error| error.error_len().is_none());
            unchecked.drain(..error.map_or(unchecked.len(), |error| error.valid_up_to()));
        }
        Ok(())
    })?;
    Ok(is_valid && unchecked.is_empty())
}

/// Calls `visit` with each hash field that expires, and the time.
#[inline]
pub fn expiring_fields(
    key: &Key<'_>,
    visit: impl FnMut(&[u8], i64) -> rdb::Result<()>,
) -> rdb::Result<()> {
    if !key.head.value_type.has_field_expiries() {
        return Ok(());
    }
    key.visit(&mut Expiring { field: Vec::new(), scratch: Vec::new(), visit })
}

struct Expiring<F> {
    field: Vec<u8>,
    scratch: Vec<u8>,
    visit: F,
}

impl<F: FnMut(&[u8], i64) -> rdb::Result<()>> Visitor for Expiring<F> {
    unpacking!(scratch);

    fn field<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        text.copy_to(&mut self.field)
    }

    fn end_field(&mut self, expiry: Option<i64>) -> rdb::Result<()> {
        expiry.map_or(Ok(()), |expiry| (self.visit)(&self.field, expiry))
    }
}

/// The length of what [`write_payload`] writes.
pub fn payload_len(key: &Key<'_>) -> u64 {
    1 + key.stored_len() + 2 + 8
}

/// The value as `DUMP` gives it and `RESTORE` takes it: type, bytes, format version and checksum.
pub fn write_payload(key: &Key<'_>, out: &mut impl Write) -> rdb::Result<()> {
    let mut checksum = Digest::new(CrcAlgorithm::Crc64Redis);
    let mut write = |bytes: &[u8]| {
        checksum.update(bytes);
        Ok(out.write_all(bytes)?)
    };
    write(&[key.head.value_type.id()])?;
    key.stored(&mut write)?;
    write(&key.dump.metadata.format.version.to_le_bytes())?;
    Ok(out.write_all(&checksum.finalize().to_le_bytes())?)
}
