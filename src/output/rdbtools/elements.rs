//! The commands that show values: `json`, `diff`, `justkeys`, `justkeyvals` and `protocol`.

use std::mem;

use super::escape::{self, Escape};
use crate::output::export::{Buffer, Resp, Separator, Syntax, wire};
use crate::rdb::{self, ModuleId, Source, Text, Type, Visitor, unpacking};
use crate::scan::Key;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Json,
    Diff,
    Keys,
    KeysAndValues,
    /// With the seconds to add to each expiry, unless expiries are left out.
    Protocol(Option<i64>),
}

#[derive(Clone)]
pub struct Elements {
    layout: Layout,
    escape: Escape,
    resp: Resp,
    scratch: Vec<u8>,
    /// The hash field, or the member of a sorted set, that is being read.
    label: Vec<u8>,
}

impl Elements {
    pub fn new(layout: Layout, escape: Escape) -> Self {
        Self { layout, escape, resp: Resp::default(), scratch: Vec::new(), label: Vec::new() }
    }
}

/// The types whose contents redis-rdb-tools has no spelling for.
fn is_opaque(key: &Key<'_>) -> bool {
    matches!(key.key_type(), Type::Stream | Type::Array | Type::Module)
}

impl Syntax for Elements {
    fn key(&mut self, key: &Key<'_>, out: &mut Buffer<'_>) -> rdb::Result<()> {
        let name = self.escape.name(key.name);
        let (opening, closing) = match key.key_type() {
            Type::String => ("", ""),
            Type::List | Type::Set => ("[", "]"),
            _ => ("{", "}"),
        };
        match self.layout {
            Layout::Keys => {
                out.put(name);
                out.push(b'\n');
                return Ok(());
            }
            Layout::Json => {
                out.put(",\r\n");
                escape::json_string(&name, self.escape, out);
                out.push(b':');
                out.put(opening);
            }
            Layout::KeysAndValues => {
                [&b",\r\n"[..], &name, b" "].iter().for_each(|part| out.put(part))
            }
            Layout::Diff | Layout::Protocol(_) => {}
        }
        match (is_opaque(key), self.layout) {
            (false, _) => key.visit(&mut Value { key, name: &name, style: self, out, count: 0 })?,
            (true, Layout::Protocol(_)) => self.resp.value(&key.renamed(&name), out)?,
            (true, Layout::Diff) => outline(key, &name, out)?,
            (true, _) => {}
        }
        match (self.layout, key.head.expiry()) {
            (Layout::Json, _) => out.put(closing),
            (Layout::Protocol(Some(added)), Some(expiry)) => {
                wire::begin([b"EXPIREAT", &name], 1, out);
                wire::integer(expiry.div_euclid(1000).saturating_add(added), out);
            }
            _ => {}
        }
        Ok(())
    }

    fn omits_from(&self, key: &Key<'_>) -> bool {
        is_opaque(key) && !matches!(self.layout, Layout::Keys | Layout::Protocol(_))
    }

    fn database(&self, number: u32, is_first: bool) -> Vec<u8> {
        match self.layout {
            Layout::Json => if is_first { "[{" } else { "},{" }.into(),
            Layout::Protocol(_) => self.resp.database(number, is_first),
            _ => Vec::new(),
        }
    }

    fn separator(&self) -> Separator {
        match self.layout {
            Layout::Json => Separator::WithinDatabase,
            Layout::KeysAndValues => Separator::Throughout,
            _ => Separator::None,
        }
    }

    fn ending(&self, had_databases: bool) -> &'static [u8] {
        match self.layout {
            Layout::Json if had_databases => b"}]",
            Layout::Json => b"[]",
            _ => b"",
        }
    }

    fn is_protocol(&self) -> bool {
        matches!(self.layout, Layout::Protocol(_))
    }
}

fn begin_line(key: &Key<'_>, name: &[u8], out: &mut Buffer<'_>) {
    out.put("db=");
    out.integer(key.head.db);
    out.push(b' ');
    out.put(name);
}

/// The one line that `diff` has for an opaque value.
fn outline(key: &Key<'_>, name: &[u8], out: &mut Buffer<'_>) -> rdb::Result<()> {
    struct ModuleName(String);
    impl Visitor for ModuleName {
        fn module(&mut self, id: ModuleId) -> rdb::Result<()> {
            self.0 = id.to_string();
            Ok(())
        }
    }
    begin_line(key, name, out);
    match key.elements() {
        Some(count) => out.put(format!(" -> {}-items={count}\r\n", key.key_type())),
        None => {
            let mut module = ModuleName(String::new());
            key.visit(&mut module)?;
            out.put(format!(" -> module-name={}\r\n", module.0));
        }
    }
    Ok(())
}

struct Value<'v, 'a> {
    key: &'v Key<'v>,
    name: &'v [u8],
    style: &'v mut Elements,
    out: &'v mut Buffer<'a>,
    /// The elements so far.
    count: u64,
}

impl Value<'_, '_> {
    /// Writes one element: a string's value, a member, a field's value, or a score.
    fn element(&mut self, value: &[u8]) -> rdb::Result<()> {
        let (escape, key_type) = (self.style.escape, self.key.key_type());
        let (label, value) = (&*escape.name(&self.style.label), &*escape.value(value));
        let (name, out) = (self.name, &mut *self.out);
        let is_labelled = matches!(key_type, Type::Hash | Type::Zset);
        match self.style.layout {
            Layout::Protocol(_) => match key_type {
                Type::String => wire::command([b"SET", name, value], out),
                Type::List => wire::command([b"RPUSH", name, value], out),
                Type::Set => wire::command([b"SADD", name, value], out),
                Type::Hash => wire::command([b"HSET", name, label, value], out),
                _ => wire::command([b"ZADD", name, value, label], out),
            },
            Layout::Diff => {
                let mut digits = itoa::Buffer::new();
                let parts: &[&[u8]] = match key_type {
                    Type::String => &[b" -> ", value],
                    Type::List => &[b"[", digits.format(self.count).as_bytes(), b"] -> ", value],
                    Type::Set => &[b" { ", value, b" }"],
                    Type::Hash => &[b" . ", label, b" -> ", value],
                    _ => &[b" -> {", label, b", score=", value, b"}"],
                };
                begin_line(self.key, name, out);
                parts.iter().for_each(|part| out.put(part));
                out.put("\r\n");
            }
            layout => {
                let is_json = layout == Layout::Json;
                let write = |text, out: &mut Buffer<'_>| match is_json {
                    true => escape::json_string(text, escape, out),
                    false => out.put(text),
                };
                out.extend((self.count > 0).then_some(b','));
                if is_labelled {
                    write(label, out);
                    out.push(if is_json { b':' } else { b' ' });
                }
                write(value, out);
            }
        }
        self.count += 1;
        out.relieve()
    }
}

impl Visitor for Value<'_, '_> {
    unpacking!(style.scratch);

    fn string<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.value(text)
    }

    fn member<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        if self.key.key_type() == Type::Zset { self.field(text) } else { self.value(text) }
    }

    fn score(&mut self, score: f64) -> rdb::Result<()> {
        self.element(escape::score(score, self.key.head.value_type.packed().is_some()).as_bytes())
    }

    fn field<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        text.copy_to(&mut self.style.label)
    }

    fn value<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        let mut scratch = mem::take(&mut self.style.scratch);
        text.whole(&mut scratch, |value| self.element(value))?;
        self.style.scratch = scratch;
        Ok(())
    }

    fn end_field(&mut self, expiry: Option<i64>) -> rdb::Result<()> {
        let (Layout::Protocol(Some(added)), Some(expiry)) = (self.style.layout, expiry) else {
            return Ok(());
        };
        let (field, added) =
            (self.style.escape.name(&self.style.label), added.saturating_mul(1000));
        Resp::expire_field(self.name, &field, expiry.saturating_add(added), self.out)
    }
}
