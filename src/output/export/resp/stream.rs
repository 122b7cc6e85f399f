//! A stream, with its groups, pending entries and idempotent producers.
//!
//! A command can refer to an entry only while that exists, but a pending entry may have been
//! deleted. So a first walk sorts all references by entry. The second adds the entries, each followed
//! by its references, and adds a stand-in for a moment where the entry is gone.

use std::io;

use super::wire;
use crate::output::export::{Buffer, numbers};
use crate::rdb::{self, Source, StreamId, StreamPart, StreamState, Text, Visitor, unpacking};
use crate::report::sorter::{Records, Sorted, Sorter};
use crate::scan::Key;

const SORT_MEMORY: usize = 8 << 20;
/// The window and the most ids of a stream on which `XCFGSET` was never run.
const DEFAULT_IDEMPOTENCY: (u64, u64) = (100, 100);

/// The kinds of reference. A pending entry sorts just before what tells who has it.
const PENDING: u8 = 0;
const OWNED: u8 = 1;
const RELEASED: u8 = 2;
const IDEMPOTENT: u8 = 3;

pub fn write(key: &Key<'_>, out: &mut Buffer<'_>) -> rdb::Result<()> {
    let mut survey = Survey { outline: Outline::default(), references: Sorter::new(SORT_MEMORY) };
    key.visit(&mut survey)?;
    let (outline, sorted) = (survey.outline, Sorted::from_iter([survey.references]));
    outline.create(key.name, out)?;
    let mut entries = Entries {
        name: key.name,
        outline: &outline,
        references: sorted.records()?,
        out,
        last: None,
        scratch: Vec::new(),
        id: Vec::new(),
    };
    key.visit(&mut entries)?;
    entries.refer_up_to(None)?;
    outline.set_counters(key.name, out)
}

struct Group {
    name: Vec<u8>,
    last_delivered: StreamId,
    entries_read: Option<u64>,
    consumers: Vec<Vec<u8>>,
}

/// Everything but the entries and the references to them.
#[derive(Default)]
struct Outline {
    state: Option<StreamState>,
    groups: Vec<Group>,
    idempotency: Option<(u64, u64)>,
    producers: Vec<Vec<u8>>,
}

fn text(value: impl ToString) -> Vec<u8> {
    value.to_string().into()
}

impl Outline {
    fn create(&self, name: &[u8], out: &mut Buffer<'_>) -> rdb::Result<()> {
        // Leaving out the default lets a server without idempotent producers take the stream.
        let idempotency = self.idempotency.filter(|limits| *limits != DEFAULT_IDEMPOTENCY);
        if idempotency.is_some() || self.state.is_some_and(|state| state.length == 0) {
            wire::command([b"XGROUP", b"CREATE", name, b"-", b"0", b"MKSTREAM"], out);
            wire::command([b"XGROUP", b"DESTROY", name, b"-"], out);
        }
        if let Some((window, most_ids)) = idempotency {
            let (window, most) = (text(window), text(most_ids));
            wire::command(
                [b"XCFGSET", name, b"IDMP-DURATION", &window, b"IDMP-MAXSIZE", &most],
                out,
            );
        }
        for group in &self.groups {
            let id = text(group.last_delivered);
            wire::command([b"XGROUP", b"CREATE", name, &group.name, &id, b"MKSTREAM"], out);
            for consumer in &group.consumers {
                wire::command([b"XGROUP", b"CREATECONSUMER", name, &group.name, consumer], out);
                out.relieve()?;
            }
        }
        Ok(())
    }

    /// These come last, as adding entries moves them.
    fn set_counters(&self, name: &[u8], out: &mut Buffer<'_>) -> rdb::Result<()> {
        let Some(state) = self.state else { return Ok(()) };
        let more = 4 * u64::from(state.history.is_some());
        wire::begin([b"XSETID", name, &text(state.last_id)], more, out);
        if let Some((deleted, added)) = state.history {
            for word in [&b"ENTRIESADDED"[..], &text(added), b"MAXDELETEDID", &text(deleted)] {
                wire::bulk(word, out);
            }
        }
        for group in &self.groups {
            let Some(read) = group.entries_read else { continue };
            let (id, read) = (text(group.last_delivered), text(read));
            wire::command(
                [b"XGROUP", b"SETID", name, &group.name, &id, b"ENTRIESREAD", &read],
                out,
            );
            out.relieve()?;
        }
        Ok(())
    }
}

struct Survey {
    outline: Outline,
    references: Sorter,
}

impl Visitor for Survey {
    fn stream(&mut self, part: StreamPart<'_>) -> rdb::Result<()> {
        let Outline { state, groups, idempotency, producers } = &mut self.outline;
        let group = groups.len().saturating_sub(1);
        let mut refer = |id, kind, holder, numbers, name| {
            Reference { id, holder, kind, numbers, name }.push_to(&mut self.references)
        };
        match part {
            StreamPart::Entry { .. } => {}
            StreamPart::State(found) => *state = Some(found),
            StreamPart::Group { name, last_delivered, entries_read } => {
                let (name, consumers) = (name.to_vec(), Vec::new());
                groups.push(Group { name, last_delivered, entries_read, consumers });
            }
            StreamPart::Pending { id, delivered_at, deliveries } => {
                refer(id, PENDING, group, [delivered_at as u64, deliveries], &[])?;
            }
            StreamPart::Consumer { name, .. } => groups[group].consumers.push(name.to_vec()),
            StreamPart::Owned(id) => {
                refer(id, OWNED, group, [groups[group].consumers.len() as u64 - 1, 0], &[])?;
            }
            StreamPart::Released(id) => refer(id, RELEASED, group, [0; 2], &[])?,
            StreamPart::Idempotency { window, most_ids } => *idempotency = Some((window, most_ids)),
            StreamPart::Producer { name } => producers.push(name.to_vec()),
            StreamPart::IdempotentId { name, id } => {
                refer(id, IDEMPOTENT, producers.len() - 1, [0; 2], name)?;
            }
        }
        Ok(())
    }
}

struct Reference<'a> {
    id: StreamId,
    /// The index of the group or producer.
    holder: usize,
    kind: u8,
    /// The time and count of deliveries, or the index of the consumer.
    numbers: [u64; 2],
    name: &'a [u8],
}

impl<'a> Reference<'a> {
    fn push_to(&self, sorter: &mut Sorter) -> io::Result<()> {
        let (StreamId { milliseconds, sequence }, [first, second]) = (self.id, self.numbers);
        let words = [milliseconds, sequence, self.holder as u64, self.kind.into(), first, second];
        sorter.push(&[words.map(u64::to_be_bytes).as_flattened(), self.name])
    }

    fn read(record: &'a [u8]) -> Self {
        let (words, _) = record.as_chunks();
        let [milliseconds, sequence, holder, kind, first, second] =
            std::array::from_fn(|at| u64::from_be_bytes(words[at]));
        let (id, name) = (StreamId { milliseconds, sequence }, &record[6 * 8..]);
        Self { id, holder: holder as usize, kind: kind as u8, numbers: [first, second], name }
    }
}

struct Entries<'v, 'a> {
    name: &'v [u8],
    outline: &'v Outline,
    references: Records<'v>,
    out: &'v mut Buffer<'a>,
    /// The entry that was added last.
    last: Option<StreamId>,
    scratch: Vec<u8>,
    id: Vec<u8>,
}

impl Entries<'_, '_> {
    fn next_referred(&self) -> Option<StreamId> {
        self.references.peek().map(|record| Reference::read(record).id)
    }

    fn spell(&mut self, id: StreamId) {
        self.id.clear();
        numbers::write_id(id, &mut self.id);
    }

    /// Writes the references to every entry before `end`.
    fn refer_up_to(&mut self, end: Option<StreamId>) -> rdb::Result<()> {
        while let Some(id) = self.next_referred().filter(|id| end.is_none_or(|end| *id < end)) {
            self.spell(id);
            let is_gone = self.last != Some(id);
            if is_gone {
                wire::command([b"XADD", self.name, &self.id, b"", b""], self.out);
            }
            self.refer_to(id)?;
            match (is_gone, self.last) {
                (false, _) => {}
                // Unlike `XDEL`, trimming does not move the highest deleted id.
                (true, None) => wire::command([b"XTRIM", self.name, b"MAXLEN", b"0"], self.out),
                (true, Some(_)) => wire::command([b"XDEL", self.name, &self.id], self.out),
            }
        }
        Ok(())
    }

    fn refer_to(&mut self, entry: StreamId) -> rdb::Result<()> {
        let (mut record, mut time, mut count) = (Vec::new(), text(0), text(0));
        while self.next_referred() == Some(entry) && self.references.next_into(&mut record)? {
            let Reference { holder, kind, numbers, name: idempotent, .. } =
                Reference::read(&record);
            let (name, id, out) = (self.name, &self.id[..], &mut *self.out);
            let group = || &self.outline.groups[holder];
            match kind {
                PENDING => (time, count) = (text(numbers[0] as i64), text(numbers[1])),
                OWNED => {
                    let consumer = &group().consumers[numbers[0] as usize];
                    wire::begin([b"XCLAIM", name, &group().name, consumer, b"0", id], 6, out);
                    for word in [&b"TIME"[..], &time, b"RETRYCOUNT", &count, b"FORCE", b"JUSTID"] {
                        wire::bulk(word, out);
                    }
                }
                RELEASED => {
                    wire::begin([b"XNACK", name, &group().name, b"FAIL", b"IDS", b"1", id], 3, out);
                    for word in [&b"RETRYCOUNT"[..], &count, b"FORCE"] {
                        wire::bulk(word, out);
                    }
                }
                _ => {
                    let producer = &self.outline.producers[holder];
                    wire::command([b"XIDMPRECORD", name, producer, idempotent, id], out);
                }
            }
            out.relieve()?;
        }
        Ok(())
    }
}

impl Visitor for Entries<'_, '_> {
    unpacking!(scratch);

    fn stream(&mut self, part: StreamPart<'_>) -> rdb::Result<()> {
        let StreamPart::Entry { id, pairs } = part else { return Ok(()) };
        self.refer_up_to(Some(id))?;
        self.last = Some(id);
        self.spell(id);
        wire::begin([b"XADD", self.name, &self.id], pairs.saturating_mul(2), self.out);
        Ok(())
    }

    fn field<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        wire::text(text, &mut self.scratch, self.out)
    }

    fn value<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.field(text)
    }
}
