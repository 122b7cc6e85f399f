//! The shape of a stream: its radix trees, groups, consumers and idempotent producers.

use super::Needs;
use crate::model::structures::rax::{Rax, RaxBuilder};
use crate::rdb::{StreamId, StreamPart};

/// Past this many, the longest pending list stands for the ids of all groups. With one group, or
/// groups that lag on the same entries, that is still exact.
const MOST_PENDING_IDS: usize = 1 << 20;

#[derive(Default)]
pub struct Group {
    pub pending: Rax,
    pub consumer_names: Rax,
    /// The length of each consumer's name, and the entries that it owns.
    pub consumers: Vec<(u64, Rax)>,
}

#[derive(Default)]
pub struct StreamShape {
    pub node_ids: Rax,
    pub group_names: Rax,
    pub groups: Vec<Group>,
    /// The ids that any group has pending, if the meter was asked.
    pub distinct_pending: Rax,
    pub producer_names: Rax,
    /// For each producer, the lengths of its idempotent ids.
    pub producers: Vec<Vec<u64>>,
    /// Trees of ids come one after the other, so they share a builder. Trees of names nest.
    ids: RaxBuilder,
    outer_names: RaxBuilder,
    consumer_names: RaxBuilder,
    all_pending: Option<Vec<StreamId>>,
}

impl StreamShape {
    pub(super) fn begin(&mut self, needs: &Needs) {
        *self = Self {
            ids: RaxBuilder::new(needs.allocator),
            outer_names: RaxBuilder::new(needs.allocator),
            consumer_names: RaxBuilder::new(needs.allocator),
            all_pending: needs.distinct_pending_ids.then(Vec::new),
            ..Self::default()
        };
    }

    pub(super) fn node(&mut self, first: StreamId) {
        self.ids.insert(&first.to_bytes());
    }

    pub(super) fn add(&mut self, part: StreamPart<'_>) {
        match part {
            StreamPart::State(_) => self.node_ids = self.ids.finish(),
            StreamPart::Group { name, .. } => {
                self.end_group();
                self.outer_names.insert(name);
                self.groups.push(Group::default());
            }
            StreamPart::Pending { id, .. } => {
                self.ids.insert(&id.to_bytes());
                self.all_pending.take_if(|all| all.len() == MOST_PENDING_IDS);
                self.all_pending.iter_mut().for_each(|all| all.push(id));
            }
            StreamPart::Consumer { name, .. } => {
                self.end_ids();
                self.consumer_names.insert(name);
                if let Some(group) = self.groups.last_mut() {
                    group.consumers.push((name.len() as u64, Rax::default()));
                }
            }
            StreamPart::Owned(id) => self.ids.insert(&id.to_bytes()),
            StreamPart::Idempotency { .. } => self.group_names = self.outer_names.finish(),
            StreamPart::Producer { name } => {
                self.outer_names.insert(name);
                self.producers.push(Vec::new());
            }
            StreamPart::IdempotentId { name, .. } => {
                self.producers.last_mut().into_iter().for_each(|ids| ids.push(name.len() as u64));
            }
            StreamPart::Entry { .. } | StreamPart::Released(_) => {}
        }
    }

    pub(super) fn end(&mut self) {
        self.end_group();
        let names = if self.group_names.nodes == 0 {
            &mut self.group_names
        } else {
            &mut self.producer_names
        };
        *names = self.outer_names.finish();
        self.distinct_pending = match self.all_pending.take() {
            Some(mut all) => {
                all.sort_unstable();
                all.dedup();
                all.iter().for_each(|id| self.ids.insert(&id.to_bytes()));
                self.ids.finish()
            }
            None => self
                .groups
                .iter()
                .map(|group| group.pending)
                .max_by_key(|tree| tree.keys)
                .unwrap_or_default(),
        };
    }

    /// The ids read last are those of the newest consumer or, before any, of its group.
    fn end_ids(&mut self) {
        let Some(group) = self.groups.last_mut() else { return };
        *group.consumers.last_mut().map_or(&mut group.pending, |(_, owned)| owned) =
            self.ids.finish();
    }

    fn end_group(&mut self) {
        self.end_ids();
        if let Some(group) = self.groups.last_mut() {
            group.consumer_names = self.consumer_names.finish();
        }
    }
}
