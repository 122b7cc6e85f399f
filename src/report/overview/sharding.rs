//! Slots, for those deployments in which they mean something. A lone server is spared the work.

use crate::report::slots::{Slots, SortBy};
use crate::report::{Body, Document};
use crate::scan::{Dump, Fold, FoldError, Key};

const HEAVIEST_SLOTS: u64 = 10;

pub struct Sharding {
    slots: Slots,
    several_dumps: bool,
}

impl Sharding {
    pub fn new(dumps: usize) -> Self {
        Self { slots: Slots::default(), several_dumps: dumps > 1 }
    }

    #[inline(always)]
    fn covers(&self, dump: &Dump) -> bool {
        self.several_dumps || dump.model.cluster
    }

    pub(super) fn add_sections(&self, dumps: &[Dump], document: &mut Document) {
        if dumps.iter().any(|dump| self.covers(dump)) {
            let heaviest = self.slots.by_slot(dumps, None, SortBy::Size, Some(HEAVIEST_SLOTS));
            document.add("slot_ranges", "Memory by slot", Body::Table(self.slots.by_range()));
            document.add("slots", "Heaviest slots", Body::Table(heaviest));
        }
    }
}

impl Fold for Sharding {
    #[inline(always)]
    fn add(&mut self, key: &Key<'_>) -> Result<(), FoldError> {
        if self.covers(key.dump) { self.slots.add(key) } else { Ok(()) }
    }

    fn merge(&mut self, other: Self) {
        self.slots.merge(other.slots);
    }
}
