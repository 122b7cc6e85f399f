//! The radix tree. Its shape depends only on its keys, so sorted keys give it in one pass.

use crate::model::Allocator;

/// The nodes of a tree, without its header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rax {
    pub keys: u64,
    pub nodes: u64,
    pub requested: u64,
    pub allocated: u64,
}

/// A place on the path to the last key where a key ends or the tree forks.
#[derive(Clone, Copy, Default)]
struct Fork {
    depth: usize,
    is_key: bool,
    children: u64,
    /// Whether this edge is one run or a branch byte and a run depends on its siblings.
    first_edge: u64,
}

#[derive(Default)]
pub struct RaxBuilder {
    allocator: Allocator,
    /// The pointer in a node where a key ends, if keys have values.
    value: u64,
    tree: Rax,
    root: Fork,
    path: Vec<Fork>,
    last: Vec<u8>,
}

impl RaxBuilder {
    pub fn new(allocator: Allocator) -> Self {
        Self { value: 8, ..Self::without_values(allocator) }
    }

    pub fn without_values(allocator: Allocator) -> Self {
        Self { allocator, ..Self::default() }
    }

    /// Keys have to come in rising order.
    pub fn insert(&mut self, key: &[u8]) {
        let shared = key.iter().zip(&self.last).take_while(|(a, b)| a == b).count();
        self.close_below(shared);
        if key.len() > shared {
            self.path.push(Fork { depth: key.len(), ..Fork::default() });
        }
        self.path.last_mut().unwrap_or(&mut self.root).is_key = true;
        self.tree.keys += 1;
        key.clone_into(&mut self.last);
    }

    /// Gives the tree, and starts an empty one.
    pub fn finish(&mut self) -> Rax {
        self.close_below(0);
        let root = std::mem::take(&mut self.root);
        self.close(root);
        self.last.clear();
        std::mem::take(&mut self.tree)
    }

    fn close_below(&mut self, depth: usize) {
        while let Some(child) = self.path.pop_if(|fork| fork.depth > depth) {
            self.close(child);
            if self.path.last().map_or(0, |fork| fork.depth) < depth {
                self.path.push(Fork { depth, ..Fork::default() });
            }
            let parent = self.path.last_mut().unwrap_or(&mut self.root);
            let edge = (child.depth - parent.depth) as u64;
            parent.children += 1;
            match parent.children {
                1 => parent.first_edge = edge,
                _ => self.run_after_branch(edge),
            }
        }
    }

    fn close(&mut self, fork: Fork) {
        let value = if fork.is_key { self.value } else { 0 };
        if fork.children == 1 {
            return self.node(fork.first_edge, 1, value);
        }
        self.node(fork.children, fork.children, value);
        self.run_after_branch(fork.first_edge);
    }

    fn run_after_branch(&mut self, edge: u64) {
        if edge > 1 {
            self.node(edge - 1, 1, 0);
        }
    }

    fn node(&mut self, bytes: u64, pointers: u64, value: u64) {
        let requested = (4 + bytes).next_multiple_of(8) + 8 * pointers + value;
        self.tree.nodes += 1;
        self.tree.requested += requested;
        self.tree.allocated += self.allocator.size_class(requested);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tree(keys: &[&[u8]]) -> (u64, u64) {
        let mut builder = RaxBuilder::new(Allocator::Jemalloc);
        keys.iter().for_each(|key| builder.insert(key));
        let tree = builder.finish();
        (tree.nodes, tree.allocated)
    }

    #[test]
    fn counts_runs_branches_and_leaves() {
        assert_eq!(tree(&[]), (1, 8));
        assert_eq!(tree(&[&[7; 16]]), (2, 32 + 16));
        // "foo", then a branch that is a key, then "er" and "ar" with a leaf each.
        assert_eq!(tree(&[b"foo", b"foobar", b"footer"]), (6, 16 + 32 + 2 * (16 + 16)));
    }
}
