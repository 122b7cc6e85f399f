//! Prices values that no dump holds: what keys would take after a change.

use super::release::Release;
use super::shape::{Element, Item, Node, Shape};
use super::structures::packed;
use super::{KeyShape, Model, ReleaseName};
use crate::rdb::{Product, Type, ValueType};

impl ReleaseName {
    /// The newest release line that has a model.
    pub(crate) fn newest(product: Product) -> Self {
        Release::nearest(Self { product, version: [u16::MAX; 3] }).since.line()
    }
}

impl Model {
    /// The same server, choosing each encoding anew.
    pub fn reloading(&self) -> Self {
        Self { reloads: true, ..self.clone() }
    }

    /// The length of a listpack of `items`, or of a ziplist in the releases before those.
    #[inline]
    pub fn packed_len(&self, items: &[Item]) -> u64 {
        match self.release.listpacks {
            true => packed::listpack(items, self.release.score_text),
            false => packed::ziplist(items, self.release.score_text),
        }
    }

    /// What `items` add to such a container.
    #[inline]
    pub fn packed_entries(&self, items: &[Item]) -> u64 {
        self.packed_len(items) - self.packed_len(&[])
    }

    /// The length of an intset of `items`, if all are integers.
    pub fn intset_len(items: &[Item]) -> Option<u64> {
        packed::intset(items)
    }

    /// Whether a small set of text is a listpack.
    pub fn packs_sets(&self) -> bool {
        self.release.small_listpacks
    }

    pub fn size_of_string(&self, key: KeyShape, string: Item) -> u64 {
        self.cost(key, &Shape { string, ..Shape::default() }).size_in_bytes
    }

    /// A key whose value is one packed container of `len` bytes. Its type makes no difference.
    pub fn size_of_packed(&self, key: KeyShape, len: u64) -> u64 {
        let (value_type, container) = (ValueType::HashListpack, Node { len, ..Node::default() });
        self.cost(key, &Shape { value_type, container, ..Shape::default() }).size_in_bytes
    }
}

impl Shape {
    /// Becomes an empty hash or set. A [reloading](Model::reloading) model packs it if it fits.
    pub fn restart(&mut self, value_type: ValueType) {
        (self.value_type, self.count, self.largest) = (value_type, 0, Some(0));
        self.elements.clear();
        self.items.clear();
    }

    /// Adds a member, or a field and its value. Their order is kept up to `in_order_up_to`.
    pub fn push(&mut self, name: Item, value: Option<Item>, in_order_up_to: u64) {
        debug_assert_eq!(value.is_some(), self.value_type.key_type() == Type::Hash);
        let element =
            Element { name: name.len(), value: value.map_or(0, Item::len), expires: false };
        self.count += 1;
        self.largest = self.largest.max(Some(element.name.max(element.value)));
        self.elements.add(element, 1);
        if self.count <= in_order_up_to {
            self.items.extend([name].into_iter().chain(value));
        }
    }
}
