//! Where each byte of one key goes.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::{fmt, mem};

use super::{Body, Column, Document, Facts, Kind, Table, Value};
use crate::model::{Ledger, Parts};
use crate::rdb::{self, Packed, Source, StreamPart, Text, Type, Visitor};
use crate::scan::{Fold, FoldError, Key};

const LARGEST: usize = 5;
const SUGGESTIONS: usize = 5;
/// Of a field's name, this much is enough to find it.
const NAME_SHOWN: usize = 100;

pub struct Explain<'a> {
    name: &'a [u8],
    /// The name's bill in each dump and database that has it.
    found: Vec<((usize, u32), Document)>,
    /// The closest other names, by their distance.
    near: BTreeSet<(usize, Vec<u8>)>,
    /// Which byte values the name has, in any letter case.
    letters: [bool; 256],
}

impl<'a> Explain<'a> {
    pub fn new(name: &'a [u8]) -> Self {
        let letters = std::array::from_fn(|byte| {
            name.iter().any(|own| own.eq_ignore_ascii_case(&(byte as u8)))
        });
        Self { name, found: Vec::new(), near: BTreeSet::new(), letters }
    }

    /// The bill in the first dump and database that has the key, and how many others have it.
    /// If none does, the names that were perhaps meant.
    pub fn finish(self) -> Result<(Document, usize), Vec<Vec<u8>>> {
        let count = self.found.len();
        match self.found.into_iter().min_by_key(|(place, _)| *place) {
            Some((_, bill)) => Ok((bill, count - 1)),
            None => Err(self.near.into_iter().map(|(_, name)| name).collect()),
        }
    }

    /// A slip of up to three bytes, another letter case, or the start of a longer name.
    #[inline]
    fn distance(&self, other: &[u8]) -> Option<usize> {
        let farthest = (self.name.len() / 3).clamp(1, 3);
        if other.len() > self.name.len() + farthest && other.starts_with(self.name) {
            return Some(farthest + other.len() - self.name.len());
        }
        // Cheap bounds come first, as this runs for every key.
        let most = self
            .near
            .iter()
            .nth(SUGGESTIONS - 1)
            .map_or(farthest, |(distance, _)| farthest.min(*distance));
        if other.len().abs_diff(self.name.len()) > most
            || other.iter().filter(|byte| !self.letters[usize::from(**byte)]).count() > most
        {
            return None;
        }
        edit_distance(self.name, other, most)
    }

    fn suggest(&mut self, near: (usize, Vec<u8>)) {
        self.near.insert(near);
        if self.near.len() > SUGGESTIONS {
            self.near.pop_last();
        }
    }
}

/// The Levenshtein distance without regard to case, unless it is above `most`. It gives up after
/// a few bytes on unlike names, where a library would fill its whole table for each key.
fn edit_distance(a: &[u8], b: &[u8], most: usize) -> Option<usize> {
    let shared = a.iter().zip(b).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
    let (a, b) = (&a[shared..], &b[shared..]);
    if a.len().abs_diff(b.len()) > most {
        return None;
    }
    let ([_, a_rest @ ..], [_, b_rest @ ..]) = (a, b) else { return Some(a.len() + b.len()) };
    let most = most.checked_sub(1)?;
    let edits = [(a_rest, b_rest), (a, b_rest), (a_rest, b)];
    edits
        .into_iter()
        .filter_map(|(a, b)| edit_distance(a, b, most))
        .min()
        .map(|distance| distance + 1)
}

impl Fold for Explain<'_> {
    #[inline]
    fn add(&mut self, key: &Key<'_>) -> Result<(), FoldError> {
        if key.name == self.name {
            self.found.push(((key.dump.index, key.head.db), explain(key)?));
        } else if self.found.is_empty()
            && let Some(distance) = self.distance(key.name)
        {
            self.suggest((distance, key.name.to_vec()));
        }
        Ok(())
    }

    fn merge(&mut self, other: Self) {
        self.found.extend(other.found);
        other.near.into_iter().for_each(|near| self.suggest(near));
    }
}

fn explain(key: &Key<'_>) -> rdb::Result<Document> {
    let mut bill = Bill::default();
    let cost = key.dump.model.itemize(key.key_shape(), key.shape, &mut bill);
    let facts = Facts::default()
        .with(Column::new("key", Kind::Name), key.name)
        .with(Column::new("source", Kind::Name), key.dump.name.as_str())
        .with(Column::new("database", Kind::Id), key.head.db)
        .with(Column::new("type", Kind::Text), key.key_type().name())
        .with(Column::new("encoding", Kind::Name), cost.encoding.to_string())
        .with(
            Column::new("encoding_reason", Kind::Text).labelled("because"),
            mem::take(&mut bill.reason),
        )
        .with(Column::new("num_elements", Kind::Count).labelled("elements"), key.elements())
        .with(Column::new("expiry", Kind::Time), key.head.expiry())
        .with(
            Column::new("size_in_bytes", Kind::Count).labelled("bytes allocated"),
            cost.size_in_bytes,
        )
        .with(Column::new("memory_usage", Kind::Count).labelled("MEMORY USAGE"), cost.memory_usage)
        .with(Column::new("rdb_bytes", Kind::Count).labelled("bytes in the dump"), key.rdb_bytes)
        .with(Column::new("estimated", Kind::Flag), cost.is_estimate())
        .with(Column::new("model", Kind::Text), key.dump.model.to_string());
    let mut document = Document::default();
    document.add("", "", Body::Facts(facts));
    document.add(
        "allocations",
        "Allocations, in bytes",
        Body::Table(bill.table(cost.size_in_bytes)),
    );
    let mut largest = Largest { by_position: key.key_type() == Type::List, ..Largest::default() };
    key.visit(&mut largest)?;
    document.add("largest_elements", "Largest elements", Body::Table(largest.table()));
    Ok(document)
}

#[derive(Default)]
struct Bill {
    lines: Vec<(&'static str, f64, Parts)>,
    reason: String,
}

impl Ledger for Bill {
    fn record(&mut self, what: &'static str, count: f64, parts: Parts) {
        match self.lines.iter_mut().find(|line| line.0 == what) {
            Some(line) => *line = (what, line.1 + count, line.2 + parts),
            None if parts.total() > 0 => self.lines.push((what, count, parts)),
            None => {}
        }
    }

    fn reason(&mut self, why: fmt::Arguments<'_>) {
        self.reason = why.to_string();
    }
}

impl Bill {
    fn table(&self, total: u64) -> Table {
        let count = |name, label| Column::new(name, Kind::Count).labelled(label);
        let columns = [
            Column::new("what", Kind::Text),
            count("count", ""),
            count("data_bytes", "data"),
            count("dict_entry_bytes", "dictEntry"),
            count("robj_bytes", "robj"),
            count("sds_bytes", "SDS"),
            count("structure_bytes", "structure"),
            count("padding_bytes", "padding"),
            count("size_in_bytes", "total"),
            Column::new("share", Kind::Share),
        ];
        let rows = self.lines.iter().map(|&(what, count, parts)| {
            let [data, dict_entry, robj, sds, structure, padding] =
                parts.to_array().map(Value::from);
            let (size, share) =
                (parts.total().into(), (parts.total() as f64 / total as f64).into());
            [
                what.into(),
                (count.round() as u64).into(),
                data,
                dict_entry,
                robj,
                sds,
                structure,
                padding,
                size,
                share,
            ]
        });
        Table::new(columns, rows)
    }
}

/// The longest elements, by field name, member, entry id or index. Values are not shown.
#[derive(Default)]
struct Largest {
    by_position: bool,
    /// The length, the position and the label of each.
    kept: Vec<(Reverse<u64>, u64, Vec<u8>)>,
    position: u64,
    label: Vec<u8>,
    entry: String,
    field_len: u64,
}

impl Largest {
    fn read_label<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.entry.as_bytes().clone_into(&mut self.label);
        text.pieces(&mut Vec::new(), |piece| {
            self.label.extend(piece.iter().take(NAME_SHOWN.saturating_sub(self.label.len())));
            Ok(())
        })
    }

    fn qualifies(&self, len: u64) -> bool {
        self.kept.get(LARGEST - 1).is_none_or(|(least, ..)| len > least.0)
    }

    fn offer(&mut self, len: u64) {
        if self.qualifies(len) {
            let label = if self.by_position {
                format!("index {}", self.position).into()
            } else {
                self.label.clone()
            };
            self.kept.push((Reverse(len), self.position, label));
            self.kept.sort();
            self.kept.truncate(LARGEST);
        }
        self.position = self.position.wrapping_add(1);
    }

    fn table(self) -> Table {
        let columns = [
            Column::new("element", Kind::Name),
            Column::new("length", Kind::Count).labelled("bytes"),
        ];
        Table::new(
            columns,
            self.kept.into_iter().map(|(len, _, label)| [label.into(), len.0.into()]),
        )
    }
}

impl Visitor for Largest {
    fn packed<S: Source>(&mut self, packed: Packed, text: &mut Text<'_, S>) -> rdb::Result<()> {
        rdb::unpack(packed, text, &mut Vec::new(), self).map(drop)
    }

    fn member<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        if !self.by_position && self.qualifies(text.len()) {
            self.read_label(text)?;
        }
        self.offer(text.len());
        Ok(())
    }

    fn field<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.field_len = text.len();
        self.read_label(text)
    }

    fn value<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.offer(self.field_len.max(text.len()));
        Ok(())
    }

    fn stream(&mut self, part: StreamPart<'_>) -> rdb::Result<()> {
        if let StreamPart::Entry { id, .. } = part {
            self.entry = format!("{id} ");
        }
        Ok(())
    }

    fn array_index(&mut self, index: u64, _: bool) -> rdb::Result<()> {
        (self.by_position, self.position) = (true, index);
        Ok(())
    }
}
