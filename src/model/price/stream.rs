//! Streams: listpacks under a radix tree, and the trees of groups, consumers and producers.

use super::{KeyShape, Pricer};
use crate::model::release::StreamUsage;
use crate::model::shape::{Group, Shape, StreamShape};
use crate::model::structures::dict::{self, Dict};
use crate::model::structures::rax::Rax;
use crate::model::{Ledger, Parts};

const LIST: u64 = 48;
const LIST_NODE: u64 = 24;

impl<L: Ledger> Pricer<'_, L> {
    pub(super) fn stream(&mut self, object: u64, key: KeyShape, shape: &Shape) -> u64 {
        self.ledger.reason(format_args!("streams have one encoding"));
        let (stream, rules) = (&shape.stream, self.release.usage);
        let header = self.structs("stream", self.release.stream.header, 1);
        let mut usage = object + if rules.stream_header { header } else { 0 };
        usage += self.id_tree("radix tree of nodes", stream.node_ids);
        for (node, count) in shape.nodes.iter() {
            let real = self.allocate("packed container", Parts::data(node.len), count);
            usage += if rules.rounds_stream_nodes { real } else { node.len * count };
        }
        if !stream.groups.is_empty() {
            usage += self.tracked_tree("radix tree of names", stream.group_names);
            let groups = stream.groups.iter().fold(0, |sum, group| self.group(sum, group));
            usage = self.sampled(usage, groups, stream.groups.len());
        }
        usage + self.pending_references(stream) + self.producers(key, stream)
    }

    fn id_tree(&mut self, what: &'static str, tree: Rax) -> u64 {
        let real = self.rax(what, tree);
        match self.release.usage.stream {
            StreamUsage::GuessedTrees => 16 * tree.keys + 244 * tree.nodes,
            _ => real,
        }
    }

    /// A tree that only the releases with counters report.
    fn tracked_tree(&mut self, what: &'static str, tree: Rax) -> u64 {
        let real = self.rax(what, tree);
        if matches!(self.release.usage.stream, StreamUsage::Tracked { .. }) { real } else { 0 }
    }

    fn sampled(&self, fixed: u64, sum: u64, count: usize) -> u64 {
        match self.release.usage.stream {
            StreamUsage::RealTrees => self.averaged(fixed, sum, count as u64),
            _ => fixed + sum,
        }
    }

    /// Adds a group to the `sum` of those before it.
    fn group(&mut self, mut sum: u64, group: &Group) -> u64 {
        let layout = self.release.stream;
        sum += self.structs("consumer group", layout.group, 1)
            + self.structs("pending entry", layout.pending_entry, group.pending.keys)
            + self.id_tree("radix tree of pending entries", group.pending)
            + self.tracked_tree("radix tree of names", group.consumer_names);
        if layout.pending_by_time {
            sum += self.tracked_tree("radix tree of pending entries", group.pending);
        }
        let mut consumers = 0;
        for &(name_len, owned) in &group.consumers {
            let name = self.sds("consumer name", name_len, 1);
            let tracked = matches!(self.release.usage.stream, StreamUsage::Tracked { .. });
            consumers += self.structs("consumer", layout.consumer, 1)
                + if tracked { name } else { name_len }
                + self.id_tree("radix tree of pending entries", owned);
        }
        self.sampled(sum, consumers, group.consumers.len())
    }

    fn pending_references(&mut self, stream: &StreamShape) -> u64 {
        let distinct = stream.distinct_pending;
        if !self.release.stream.pending_references || distinct.keys == 0 {
            return 0;
        }
        self.structs("list of groups", LIST, distinct.keys);
        self.structs(
            "list node",
            LIST_NODE,
            stream.groups.iter().map(|group| group.pending.keys).sum(),
        );
        self.tracked_tree("radix tree of pending entries", distinct)
    }

    fn producers(&mut self, key: KeyShape, stream: &StreamShape) -> u64 {
        if stream.producers.is_empty() {
            return 0;
        }
        let tree = self.rax("radix tree of names", stream.producer_names);
        let mut usage =
            if self.release.usage.stream == (StreamUsage::Tracked { producer_tree: true }) {
                tree
            } else {
                0
            };
        // The database keeps a copy of the name of each stream that has producers.
        self.allocate(
            "idempotency registry entry",
            Parts::robj(16) + self.embedded_sds(key.name_len, 3),
            1,
        );
        for ids in &stream.producers {
            usage += self.structs("producer", 24, 1);
            let table = Dict::grown(ids.len() as u64);
            self.structs("dict", self.release.table.header(), 1);
            for buckets in [table.buckets].into_iter().chain(table.old_buckets()) {
                self.allocate("buckets", Parts::dict_entry(dict::BUCKET * buckets), 1);
            }
            self.allocate("element dictEntry", Parts::dict_entry(dict::ENTRY), ids.len() as u64);
            for &len in ids {
                usage += self.allocate("idempotent id", Parts::structure(32) + Parts::data(len), 1);
            }
        }
        usage
    }
}
