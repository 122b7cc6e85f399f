//! The visitor that measures a value. It opens only what its [`Needs`] make it.

use std::mem;

use super::{Element, Item, Node, Shape};
use crate::model::release::ScoreText;
use crate::model::structures::packed::{EMPTY_LISTPACK, listpack_entry};
use crate::model::{Allocator, Limits};
use crate::rdb::{
    self, Container, Layout, ModuleId, ModuleItem, Packed, Result, Source, StreamPart, Text, Type,
    ValueType, Visitor,
};

/// More field expiries than this are not replayed: the index is scaled up from these.
const MOST_FIELD_EXPIRIES: usize = 1 << 19;

#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    pub allocator: Allocator,
    /// A collection of up to this many elements may become compact.
    pub in_order_up_to: u64,
    /// Containers with more elements than these limits become tables.
    pub unpack_over: Option<Limits>,
    /// Ziplists and zipmaps become listpacks.
    pub relist_ziplists: bool,
    pub list_compress_depth: u64,
    pub field_expiries: bool,
    pub distinct_pending_ids: bool,
    /// The longest element, even where that means opening every container.
    pub largest: bool,
    /// Opens every compressed string and container, to prove it whole.
    pub verify: bool,
}

impl Needs {
    /// What serves two models with the same allocator.
    pub fn and(self, other: Self) -> Self {
        let lower = |a: Limits, b: Limits| Limits {
            hash_entries: a.hash_entries.min(b.hash_entries),
            zset_entries: a.zset_entries.min(b.zset_entries),
            set_entries: a.set_entries.min(b.set_entries),
            intset_entries: a.intset_entries.min(b.intset_entries),
            ..a
        };
        Self {
            allocator: self.allocator,
            in_order_up_to: self.in_order_up_to.max(other.in_order_up_to),
            unpack_over: self.unpack_over.into_iter().chain(other.unpack_over).reduce(lower),
            relist_ziplists: self.relist_ziplists || other.relist_ziplists,
            list_compress_depth: self.list_compress_depth.max(other.list_compress_depth),
            field_expiries: self.field_expiries || other.field_expiries,
            distinct_pending_ids: self.distinct_pending_ids || other.distinct_pending_ids,
            largest: self.largest || other.largest,
            verify: self.verify || other.verify,
        }
    }
}

#[derive(Default)]
pub struct Meter {
    pub needs: Needs,
    shape: Shape,
    /// The hash field that is being read.
    element: Element,
    in_order: bool,
    /// The length as a listpack of what has been read in order.
    relisted: u64,
    /// Nodes before this one, and from this one on.
    nodes_around: (u64, u64),
    /// Whether a container was left packed.
    skipped: bool,
    scratch: Vec<u8>,
}

impl Meter {
    pub fn new(needs: Needs) -> Self {
        Self { needs, ..Self::default() }
    }

    /// Reads one value to its end.
    #[inline(always)]
    pub fn measure(&mut self, value_type: ValueType, source: &mut impl Source) -> Result<&Shape> {
        self.shape.value_type = value_type;
        if value_type == ValueType::String {
            rdb::walk(value_type, source, self)?;
        } else {
            source.aside(|source| self.collection(value_type, source))?;
        }
        Ok(&self.shape)
    }

    /// The value that was measured last.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    fn collection(&mut self, value_type: ValueType, source: &mut impl Source) -> Result<()> {
        let shape = &mut self.shape;
        (shape.count, shape.largest, shape.expiring_fields) = (0, Some(0), 0);
        shape.elements.clear();
        shape.items.clear();
        shape.nodes.clear();
        shape.field_expiries.clear();
        (self.in_order, self.skipped) = (false, false);
        match value_type.key_type() {
            Type::Stream => shape.stream.begin(&self.needs),
            Type::Array => shape.array.begin(),
            _ => {}
        }
        let start = source.position();
        rdb::walk(value_type, source, self)?;

        let shape = &mut self.shape;
        match value_type.key_type() {
            Type::Stream => shape.stream.end(),
            Type::Array => shape.array.end(),
            Type::Module => shape.module.end(source.position() - start),
            _ => {}
        }
        let tallied = shape.elements.iter().map(|(element, _)| element.name.max(element.value));
        shape.largest = shape
            .largest
            .max(tallied.max())
            .filter(|_| !self.skipped && value_type != ValueType::Module);
        Ok(())
    }

    /// The length of an element's string. In a small collection, it is also kept in order.
    #[inline(always)]
    fn element<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<u64> {
        if self.in_order {
            self.keep(item(text)?);
        }
        self.verify(text)?;
        Ok(text.len())
    }

    fn keep(&mut self, item: Item) {
        if self.shape.value_type.packed().is_some() {
            self.relisted += listpack_entry(item, ScoreText::Grisu);
        } else {
            self.shape.items.push(item);
        }
    }

    #[inline(always)]
    fn verify<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        if self.needs.verify && text.compressed_len().is_some() {
            return text.aside(|text| self.expand(text));
        }
        Ok(())
    }

    #[inline(never)]
    fn expand<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        text.pieces(&mut self.scratch, |_| Ok(()))
    }

    /// Whether some model needs the length of each element of a lone container.
    fn becomes_table(&self, count: u64) -> bool {
        let value_type = self.shape.value_type;
        value_type.has_field_expiries() && self.needs.field_expiries
            || self.needs.unpack_over.is_some_and(|limits| match value_type {
                ValueType::SetIntset => count > limits.intset_entries,
                ValueType::SetListpack => count > limits.set_entries,
                _ if value_type.key_type() == Type::Zset => count > limits.zset_entries,
                _ => count > limits.hash_entries,
            })
    }

    fn lone_container<S: Source>(&mut self, packed: Packed, text: &mut Text<'_, S>) -> Result<()> {
        let stated = rdb::packed_count(packed, text)?;
        let relist = self.relists(packed);
        self.shape.container = Node { len: text.len(), ..Node::default() };
        if let Some(count) = stated.filter(|count| !relist && !self.becomes_table(*count)) {
            self.shape.count = count;
            return self.glance(packed, text, false).map(drop);
        }
        (self.in_order, self.relisted) = (relist, EMPTY_LISTPACK);
        let mut scratch = mem::take(&mut self.scratch);
        rdb::unpack(packed, text, &mut scratch, self)?;
        self.scratch = scratch;
        self.shape.container.relisted = relist.then_some(self.relisted);
        Ok(())
    }

    fn relists(&self, packed: Packed) -> bool {
        self.needs.relist_ziplists
            && matches!(packed.container, Container::Ziplist | Container::Zipmap)
    }

    /// Opens a container if it `must`, or for its longest element. Returns the elements, if opened.
    #[inline(always)]
    fn glance<S: Source>(
        &mut self,
        packed: Packed,
        text: &mut Text<'_, S>,
        must: bool,
    ) -> Result<Option<u64>> {
        if !(must || self.needs.largest || self.needs.verify) {
            self.skipped = true;
            return Ok(None);
        }
        let mut longest = Longest::default();
        let count = rdb::unpack(packed, text, &mut self.scratch, &mut longest)?;
        self.shape.largest = self.shape.largest.max(Some(longest.len));
        Ok(Some(count))
    }

    fn list_node<S: Source>(&mut self, packed: Packed, text: &mut Text<'_, S>) -> Result<()> {
        let mut node = self.next_node(text);
        if self.relists(packed) {
            let mut relist = Relist { len: EMPTY_LISTPACK, longest: 0 };
            self.shape.count += rdb::unpack(packed, text, &mut self.scratch, &mut relist)?;
            self.shape.largest = self.shape.largest.max(Some(relist.longest));
            node.relisted = Some(relist.len);
        } else {
            let stated = rdb::packed_count(packed, text)?;
            self.shape.count +=
                self.glance(packed, text, stated.is_none())?.or(stated).unwrap_or(0);
        }
        self.shape.nodes.add(node, 1);
        Ok(())
    }

    fn next_node<S: Source>(&mut self, text: &Text<'_, S>) -> Node {
        let (before, from_here) = self.nodes_around;
        self.nodes_around = (before + 1, from_here.saturating_sub(1));
        let depth = self.needs.list_compress_depth;
        let inner = depth > 0 && before >= depth && from_here > depth;
        Node {
            len: text.len(),
            compressed: text.compressed_len().filter(|_| inner),
            ..Node::default()
        }
    }
}

#[inline(always)]
fn item<S: Source>(text: &mut Text<'_, S>) -> Result<Item> {
    Ok(text.integer()?.map_or(Item::Text(text.len()), Item::Integer))
}

impl Visitor for Meter {
    #[inline(always)]
    fn string<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        let len = text.len();
        (self.shape.string, self.shape.count, self.shape.largest) = (item(text)?, len, Some(len));
        self.shape.container.compressed = text.compressed_len();
        self.verify(text)
    }

    fn count(&mut self, count: u64) {
        self.nodes_around = (0, count);
        let may_become_compact =
            matches!(self.shape.value_type.key_type(), Type::Set | Type::Hash | Type::Zset);
        self.in_order = may_become_compact && count <= self.needs.in_order_up_to;
    }

    #[inline]
    fn packed<S: Source>(&mut self, packed: Packed, text: &mut Text<'_, S>) -> Result<()> {
        match packed.layout {
            Layout::StreamNode(first) => {
                self.shape.stream.node(first);
                self.shape.nodes.add(Node { len: text.len(), ..Node::default() }, 1);
                self.glance(packed, text, false).map(drop)
            }
            _ if self.shape.value_type.key_type() == Type::List => self.list_node(packed, text),
            _ => self.lone_container(packed, text),
        }
    }

    fn plain_node<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        let node = Node { plain: true, ..self.next_node(text) };
        self.shape.nodes.add(node, 1);
        self.shape.count += 1;
        self.shape.largest = self.shape.largest.max(Some(node.len));
        self.verify(text)
    }

    #[inline(always)]
    fn member<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        let name = self.element(text)?;
        self.shape.count += 1;
        if self.shape.array.is_inline() {
            self.shape.largest = self.shape.largest.max(Some(name));
        } else {
            self.shape.elements.add(Element { name, ..Element::default() }, 1);
        }
        Ok(())
    }

    #[inline(always)]
    fn score(&mut self, score: f64) -> Result<()> {
        if self.in_order {
            self.keep(Item::Score(score));
        }
        Ok(())
    }

    fn score_text<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        match self.shape.value_type {
            ValueType::ZsetWithTextScores => self.score(text.float()?),
            _ => self.element(text).map(drop),
        }
    }

    #[inline(always)]
    fn field<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        self.element.name = self.element(text)?;
        Ok(())
    }

    #[inline(always)]
    fn value<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        self.element.value = self.element(text)?;
        Ok(())
    }

    #[inline(always)]
    fn end_field(&mut self, expiry: Option<i64>) -> Result<()> {
        let shape = &mut self.shape;
        shape.count += 1;
        shape.elements.add(Element { expires: expiry.is_some(), ..self.element }, 1);
        if let Some(time) = expiry {
            shape.expiring_fields += 1;
            if shape.field_expiries.len() < MOST_FIELD_EXPIRIES {
                shape.field_expiries.push(time);
            }
        }
        if self.in_order && shape.value_type.has_field_expiries() {
            self.keep(Item::Integer(expiry.unwrap_or(0)));
        }
        Ok(())
    }

    fn stream(&mut self, part: StreamPart<'_>) -> Result<()> {
        if let StreamPart::State(state) = part {
            self.shape.count = state.length;
        }
        self.shape.stream.add(part);
        Ok(())
    }

    fn array_index(&mut self, index: u64, inline: bool) -> Result<()> {
        self.shape.array.add(index, inline);
        Ok(())
    }

    fn module(&mut self, id: ModuleId) -> Result<()> {
        self.shape.module.begin(id);
        Ok(())
    }

    fn module_item(&mut self, item: ModuleItem) {
        self.shape.module.item(item);
    }

    fn module_text<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        self.shape.module.text(text.len(), text.compressed_len());
        self.verify(text)
    }
}

/// Finds the longest element, which a meter leaves packed unless it is asked.
#[derive(Default)]
pub struct Longest {
    pub len: u64,
    scratch: Vec<u8>,
}

impl Visitor for Longest {
    fn packed<S: Source>(&mut self, packed: Packed, text: &mut Text<'_, S>) -> Result<()> {
        let mut scratch = mem::take(&mut self.scratch);
        rdb::unpack(packed, text, &mut scratch, self)?;
        self.scratch = scratch;
        Ok(())
    }

    #[inline(always)]
    fn member<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        self.len = self.len.max(text.len());
        Ok(())
    }

    #[inline(always)]
    fn field<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        self.member(text)
    }

    #[inline(always)]
    fn value<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        self.member(text)
    }
}

/// The length of a list's ziplist node as a listpack.
struct Relist {
    len: u64,
    longest: u64,
}

impl Visitor for Relist {
    fn member<S: Source>(&mut self, text: &mut Text<'_, S>) -> Result<()> {
        self.len += listpack_entry(item(text)?, ScoreText::Grisu);
        self.longest = self.longest.max(text.len());
        Ok(())
    }
}
