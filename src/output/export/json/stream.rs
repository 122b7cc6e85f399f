//! A stream as JSON. Its parts come as a flat run, so each closes what the one before left open.

use super::{Value, numbers, optional, string};
use crate::rdb::{StreamId, StreamPart};

/// The innermost array that is open.
#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Entries,
    Fields,
    Groups,
    Pending,
    Consumers,
    Owned,
    Released,
    Producers,
    IdempotentIds,
}

use Section::*;

impl Value<'_, '_> {
    pub(super) fn stream_part(&mut self, part: StreamPart<'_>) {
        match part {
            StreamPart::Entry { id, .. } => {
                self.item_of(Entries).id(r#"{"id":"#, id).open(r#","fields":["#, Fields);
            }
            StreamPart::State(state) => {
                self.reach(Entries);
                self.id(r#"],"last_id":"#, state.last_id);
                match state.history {
                    Some((deleted, _)) => self.id(r#","max_deleted_id":"#, deleted),
                    None => self.number(r#","max_deleted_id":"#, None::<u64>),
                };
                self.number(r#","entries_added":"#, state.history.map(|(_, added)| added));
                self.open(r#","groups":["#, Groups);
            }
            StreamPart::Group { name, last_delivered, entries_read } => {
                self.item_of(Groups).name(name).id(r#","last_delivered_id":"#, last_delivered);
                self.number(r#","entries_read":"#, entries_read).open(r#","pending":["#, Pending);
            }
            StreamPart::Pending { id, delivered_at, deliveries } => {
                self.item_of(Pending).id(r#"{"id":"#, id);
                self.number(r#","delivered_at_ms":"#, Some(delivered_at));
                self.number(r#","deliveries":"#, Some(deliveries)).out.push(b'}');
            }
            StreamPart::Consumer { name, seen_at, active_at } => {
                self.item_of(Consumers).name(name).number(r#","seen_at_ms":"#, Some(seen_at));
                self.number(r#","active_at_ms":"#, active_at).open(r#","pending":["#, Owned);
            }
            StreamPart::Owned(id) => _ = self.item_of(Owned).id("", id),
            StreamPart::Released(id) => _ = self.item_of(Released).id("", id),
            StreamPart::Idempotency { window, most_ids } => {
                self.reach(Groups);
                self.number(r#"],"idmp_duration":"#, Some(window));
                self.number(r#","idmp_maxsize":"#, Some(most_ids));
                self.open(r#","producers":["#, Producers);
            }
            StreamPart::Producer { name } => {
                self.item_of(Producers).name(name).open(r#","ids":["#, IdempotentIds);
            }
            StreamPart::IdempotentId { name, id } => {
                self.item_of(IdempotentIds).name(name).id(r#","id":"#, id).out.push(b'}');
            }
        }
    }

    pub(super) fn end_stream(&mut self) {
        self.reach(if matches!(self.section, Producers | IdempotentIds) {
            Producers
        } else {
            Groups
        });
        self.out.put("]}");
    }

    /// Closes arrays, and opens those between, until the open one is `section`.
    fn reach(&mut self, section: Section) {
        while self.section != section {
            let (text, next) = match self.section {
                Fields => ("]}", Entries),
                Pending => (r#"],"consumers":["#, Consumers),
                Owned => ("]}", Consumers),
                Consumers => (r#"],"released":["#, Released),
                Released => ("]}", Groups),
                IdempotentIds => ("]}", Producers),
                Entries | Groups | Producers => return,
            };
            self.open(text, next);
        }
    }

    fn open(&mut self, text: &str, section: Section) {
        self.out.put(text);
        (self.section, self.is_first) = (section, text.ends_with('['));
    }

    fn item_of(&mut self, section: Section) -> &mut Self {
        self.reach(section);
        self.comma();
        self
    }

    fn id(&mut self, before: &str, id: StreamId) -> &mut Self {
        self.out.put(before);
        self.out.push(b'"');
        numbers::write_id(id, self.out);
        self.out.push(b'"');
        self
    }

    fn name(&mut self, name: &[u8]) -> &mut Self {
        self.out.put(r#"{"name":"#);
        string::write_name(name, self.out);
        self
    }

    fn number(&mut self, before: &str, number: Option<impl itoa::Integer>) -> &mut Self {
        self.out.put(before);
        optional(number, self.out);
        self
    }
}
