//! Lists: one listpack, or a quicklist of nodes as the writer cut them.

use super::{Priced, Pricer};
use crate::model::release::ScoreText;
use crate::model::shape::{Item, Node, Shape};
use crate::model::structures::packed::{EMPTY_LISTPACK, listpack_entry};
use crate::model::{Encoding, Ledger, Parts};
use crate::rdb::ValueType;

impl<L: Ledger> Pricer<'_, L> {
    pub(super) fn list(&mut self, object: u64, shape: &Shape) -> Priced {
        let mut nodes = shape.nodes.iter();
        match (shape.value_type, nodes.next(), nodes.next()) {
            (ValueType::LinkedList, ..) => self.linked_list(object, shape),
            (ValueType::ListZiplist, Some((node, _)), _) if !self.model.reloads => {
                self.container(object, Encoding::Ziplist, node.len)
            }
            (ValueType::Quicklist | ValueType::QuicklistOfZiplists, Some((node, 1)), None)
                if self.is_bare(node, shape.count) =>
            {
                self.ledger.reason(format_args!("it fits one node of list-max-listpack-size"));
                self.container(object, Encoding::Listpack, self.node_len(node))
            }
            _ => self.quicklist(object, shape.nodes.iter()),
        }
    }

    fn node_len(&self, node: Node) -> u64 {
        node.relisted.filter(|_| self.relists()).unwrap_or(node.len)
    }

    fn node_limit(&self) -> u64 {
        match self.model.limits.list_size {
            size @ ..0 => 2048 << size.unsigned_abs().min(5),
            _ => 8192,
        }
    }

    /// The dump writes a bare listpack and a quicklist of one node alike.
    fn is_bare(&self, node: Node, elements: u64) -> bool {
        let fits = match u64::try_from(self.model.limits.list_size) {
            Ok(most) => elements <= most.max(1),
            // Several elements in an oversized node prove that the writer's limit was raised.
            Err(_) => {
                self.node_len(node) <= self.node_limit() || !self.model.reloads && elements > 1
            }
        };
        self.release.small_listpacks && !node.plain && fits
    }

    fn quicklist(&mut self, object: u64, nodes: impl Iterator<Item = (Node, u64)>) -> Priced {
        match self.release.small_listpacks {
            true => self
                .ledger
                .reason(format_args!("it is longer than one node of list-max-listpack-size")),
            false => self.ledger.reason(format_args!("every list is a quicklist in this release")),
        }
        let fixed = object + self.structs("quicklist", self.release.quicklist, 1);
        let (mut sum, mut total) = (0, 0);
        for (node, count) in nodes {
            sum += self.structs("quicklist node", self.release.quicklist_node, count)
                + self.node_contents(node, count);
            total += count;
        }
        (Encoding::Quicklist, self.averaged(fixed, sum, total))
    }

    fn node_contents(&mut self, node: Node, count: u64) -> u64 {
        let len = self.node_len(node);
        // The dump's LZF is the server's own, so its length is what the node shrinks to.
        let worth_it = |packed: &u64| {
            self.model.limits.list_compress_depth > 0 && len >= 48 && packed + 8 < len
        };
        let Some(packed) = node.compressed.filter(worth_it) else {
            return self.blob(
                if node.plain { "long element" } else { "packed container" },
                Parts::data(len),
                count,
            );
        };
        let header = if self.release.listpacks { 8 } else { 4 };
        let usage = self.blob(
            "compressed container",
            Parts::data(packed) + Parts::structure(header),
            count,
        );
        // Before listpacks, the server takes the compressed length for the ziplist's own.
        if self.release.listpacks { usage } else { packed * count }
    }

    /// No release with a model has these, so it is priced as the quicklist that a loader makes.
    fn linked_list(&mut self, object: u64, shape: &Shape) -> Priced {
        let entry = |len| listpack_entry(Item::Text(len), ScoreText::Grisu);
        let bytes: u64 =
            shape.elements.iter().map(|(element, count)| entry(element.name) * count).sum();
        let count = bytes.div_ceil(self.node_limit()).clamp(1, shape.count.max(1));
        let node = Node { len: EMPTY_LISTPACK + bytes / count, ..Node::default() };
        let (encoding, usage) = self.quicklist(object, [(node, count)].into_iter());
        (if self.model.reloads { encoding } else { Encoding::LinkedList }, usage)
    }
}
