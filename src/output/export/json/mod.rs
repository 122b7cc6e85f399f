//! JSON Lines: one object for each key.

mod stream;
pub(super) mod string;

use std::collections::VecDeque;
use std::io::Write;
use std::mem;

use base64::prelude::BASE64_STANDARD;
use base64::write::EncoderWriter;

use self::stream::Section;
use super::lookups::{self, LongText};
use super::{Buffer, Syntax, numbers};
use crate::rdb::{self, ModuleId, Source, StreamPart, Text, Type, Visitor, unpacking};
use crate::scan::Key;

#[derive(Clone, Default)]
pub struct JsonLines {
    scratch: Vec<u8>,
}

impl Syntax for JsonLines {
    #[inline]
    fn key(&mut self, key: &Key<'_>, out: &mut Buffer<'_>) -> rdb::Result<()> {
        head(key, out);
        let key_type = key.key_type();
        let (opening, closing) = match key_type {
            Type::String => ("", ""),
            Type::Hash => ("{", "}"),
            Type::List | Type::Set | Type::Zset => ("[", "]"),
            Type::Stream => (r#"{"entries":["#, ""),
            Type::Array => ("{", "]}"),
            Type::Module => ("{", "}"),
        };
        out.put(opening);
        let long = lookups::long_texts(key)?;
        let scratch = mem::take(&mut self.scratch);
        let mut value =
            Value { out, key_type, scratch, long, is_first: true, section: Section::Entries };
        key.visit(&mut value)?;
        match key_type {
            Type::Stream => value.end_stream(),
            Type::Module => base64(value.out, |encoder| lookups::write_payload(key, encoder))?,
            _ => {}
        }
        self.scratch = value.scratch;
        out.put(closing);
        field_expiries(key, out)?;
        out.put("}\n");
        Ok(())
    }
}

#[inline(always)]
fn head(key: &Key<'_>, out: &mut Buffer<'_>) {
    out.put(r#"{"database":"#);
    out.integer(key.head.db);
    out.put(r#","type":""#);
    out.put(key.key_type().name());
    out.put(r#"","key":"#);
    string::write_name(key.name, out);
    out.put(r#","expiry_ms":"#);
    optional(key.head.expiry(), out);
    if let Some(seconds) = key.head.idle_seconds() {
        out.put(r#","idle_seconds":"#);
        out.integer(seconds);
    }
    if let Some(counter) = key.head.lfu_counter {
        out.put(r#","lfu_counter":"#);
        out.integer(counter);
    }
    out.put(r#","value":"#);
}

#[inline(always)]
fn field_expiries(key: &Key<'_>, out: &mut Buffer<'_>) -> rdb::Result<()> {
    let mut is_first = true;
    lookups::expiring_fields(key, |field, expiry| {
        out.put(if mem::take(&mut is_first) { r#","field_expiry_ms":{"# } else { "," });
        string::write_name(field, out);
        out.push(b':');
        out.integer(expiry);
        out.relieve()
    })?;
    out.extend((!is_first).then_some(b'}'));
    Ok(())
}

#[inline(always)]
fn optional(number: Option<impl itoa::Integer>, out: &mut Buffer<'_>) {
    match number {
        Some(number) => out.integer(number),
        None => out.put("null"),
    }
}

fn base64(
    out: &mut Buffer<'_>,
    write: impl FnOnce(&mut &mut dyn Write) -> rdb::Result<()>,
) -> rdb::Result<()> {
    out.put(r#"{"base64":""#);
    let mut encoder = EncoderWriter::new(&mut *out, &BASE64_STANDARD);
    write(&mut (&mut encoder as &mut dyn Write))?;
    encoder.finish()?.put(r#""}"#);
    Ok(())
}

struct Value<'v, 'a> {
    out: &'v mut Buffer<'a>,
    key_type: Type,
    scratch: Vec<u8>,
    long: VecDeque<LongText>,
    /// Whether the innermost open array or object is still empty.
    is_first: bool,
    section: Section,
}

impl Value<'_, '_> {
    #[inline(always)]
    fn comma(&mut self) {
        if !mem::take(&mut self.is_first) {
            self.out.push(b',');
        }
    }

    /// A string if it is UTF-8, and base64 if not.
    #[inline(always)]
    fn data<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        if !text.is_short() {
            return self.long_data(text);
        }
        let out = &mut *self.out;
        text.whole(&mut self.scratch, |bytes| match string::try_write(bytes, out) {
            true => out.relieve(),
            false => base64(out, |encoder| Ok(encoder.write_all(bytes)?)),
        })
    }

    #[cold]
    fn long_data<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        let (out, scratch) = (&mut *self.out, &mut self.scratch);
        if !self.long.pop_front().unwrap_or_default().is_utf8 {
            return base64(out, |encoder| {
                text.pieces(scratch, |piece| Ok(encoder.write_all(piece)?))
            });
        }
        out.push(b'"');
        text.pieces(scratch, |piece| {
            string::escape(piece, out);
            out.relieve()
        })?;
        out.push(b'"');
        Ok(())
    }
}

impl Visitor for Value<'_, '_> {
    unpacking!(scratch);

    #[inline(always)]
    fn string<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.data(text)
    }

    #[inline]
    fn member<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        if self.key_type != Type::Array {
            self.comma();
        }
        if self.key_type == Type::Zset {
            self.out.put(r#"{"member":"#);
        }
        self.data(text)?;
        if self.key_type == Type::Array {
            self.out.push(b'}');
        }
        Ok(())
    }

    #[inline]
    fn score(&mut self, score: f64) -> rdb::Result<()> {
        self.out.put(r#","score":"#);
        match score {
            f64::INFINITY => self.out.put(r#""inf""#),
            f64::NEG_INFINITY => self.out.put(r#""-inf""#),
            _ => numbers::write_score(score, self.out),
        }
        self.out.push(b'}');
        Ok(())
    }

    /// A stream entry can have a field twice, so its fields are pairs and not an object.
    #[inline]
    fn field<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.comma();
        let (out, is_pair) = (&mut *self.out, self.key_type == Type::Stream);
        if is_pair {
            out.push(b'[');
        }
        text.whole(&mut self.scratch, |field| {
            string::write_name(field, out);
            out.push(if is_pair { b',' } else { b':' });
            Ok(())
        })
    }

    #[inline]
    fn value<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.data(text)?;
        if self.key_type == Type::Stream {
            self.out.push(b']');
        }
        Ok(())
    }

    fn stream(&mut self, part: StreamPart<'_>) -> rdb::Result<()> {
        self.stream_part(part);
        self.out.relieve()
    }

    fn array_cursor(&mut self, cursor: Option<u64>) -> rdb::Result<()> {
        self.out.put(r#""next_index":"#);
        self.out.integer(cursor.map_or(0, |cursor| cursor.saturating_add(1)));
        self.out.put(r#","elements":["#);
        Ok(())
    }

    fn array_index(&mut self, index: u64, _: bool) -> rdb::Result<()> {
        self.comma();
        self.out.put(r#"{"index":"#);
        self.out.integer(index);
        self.out.put(r#","value":"#);
        Ok(())
    }

    fn module(&mut self, id: ModuleId) -> rdb::Result<()> {
        self.out.put(format!(r#""module":"{id}","dump":"#));
        Ok(())
    }
}
