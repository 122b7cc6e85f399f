//! The shape of a module value: its serialized size and, for a vector set, its graph.

use super::{Element, Node, Tally};
use crate::rdb::{ModuleId, ModuleItem};

pub struct ModuleShape {
    pub id: ModuleId,
    /// The length in the dump, with its strings decompressed.
    pub serialized: u64,
    pub vector_set: Option<VectorSet>,
}

impl Default for ModuleShape {
    fn default() -> Self {
        Self { id: ModuleId(0), serialized: 0, vector_set: None }
    }
}

impl ModuleShape {
    pub(super) fn begin(&mut self, id: ModuleId) {
        *self = Self {
            id,
            serialized: 0,
            vector_set: (id.name() == *b"vectorset").then(VectorSet::default),
        };
    }

    pub(super) fn item(&mut self, item: ModuleItem) {
        if let (Some(set), ModuleItem::Integer(number)) = (&mut self.vector_set, item) {
            set.number(number);
        }
    }

    pub(super) fn text(&mut self, len: u64, compressed: Option<u64>) {
        self.serialized += compressed.map_or(0, |stored| len.saturating_sub(stored));
        if let Some(set) = &mut self.vector_set {
            set.text(len);
        }
    }

    pub(super) fn end(&mut self, stored: u64) {
        self.serialized += stored;
        // Another version of the module may save in another order.
        self.vector_set.take_if(|set| set.names.total() != set.stated_count);
    }
}

/// Saved as the dimension, the count, the graph's settings, flags and an optional projection. Then
/// for each element: name, optional attributes, vector, and a counted run of numbers for its links.
#[derive(Default)]
pub struct VectorSet {
    /// The links that a node has room for on each level above the lowest, which has twice as many.
    pub links: u64,
    pub projection: u64,
    pub vector: u64,
    /// The lengths of each element's name and attributes.
    pub names: Tally<Element>,
    /// The number of levels of each element.
    pub levels: Tally<Node>,
    stated_count: u64,
    flags: u64,
    /// Numbers, and strings, since the last item of the other kind.
    run: (u64, usize),
    element: Element,
}

const HAS_PROJECTION: u64 = 1;
const HAS_ATTRIBUTES: u64 = 2;

impl VectorSet {
    fn number(&mut self, number: u64) {
        match (self.vector > 0, self.run.0) {
            (false, 1) => self.stated_count = number,
            (false, 2) => self.links = number >> 8 & 0xffff,
            (false, 3) => self.flags = number,
            // After the length of the run, and the node's id.
            (true, 2) => self.levels.add(Node { len: (number & 0xff) + 1, ..Node::default() }, 1),
            _ => {}
        }
        self.run = (self.run.0 + 1, 0);
    }

    fn text(&mut self, len: u64) {
        if self.flags & HAS_PROJECTION != 0 && self.projection == 0 {
            self.projection = len;
            return;
        }
        match self.run.1 {
            0 => self.element = Element { name: len, ..Element::default() },
            1 if self.flags & HAS_ATTRIBUTES != 0 => self.element.value = len,
            _ => {
                self.vector = len;
                self.names.add(self.element, 1);
            }
        }
        self.run = (0, self.run.1 + 1);
    }
}
