//! Totals by path, in bounded memory and whatever the order of the keys.
//!
//! Two things shrink the tree. A place with too many different words *folds* them into one child,
//! and a place with more children than its share of the budget is *cut*. More keys never undo
//! either, and never raise a share, since a folded child is charged for all the children that it
//! once could have been. So shrinking early, on any subset, ends in the same tree as shrinking once.

use foldhash::HashMap;

use super::Totals;
use super::path::{self, CUT, END, FIRST_WORD, OPEN, cell};
use super::template::ANY;

/// How large a tree may grow. Trees that are merged must have the same limits.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Leaves left after shrinking.
    pub leaves: usize,
    /// Different words at the start of names.
    pub first_words: usize,
    /// Different words at any later place.
    pub words: usize,
}

impl Limits {
    pub const DEFAULT: Limits = Limits { leaves: 16_384, first_words: 256, words: 64 };

    fn words_at(&self, depth: usize) -> usize {
        if depth == FIRST_WORD { self.first_words } else { self.words }
    }
}

#[derive(Clone, Debug)]
pub struct Leaf<T> {
    /// Where the leaf is, with folds and cuts applied.
    pub path: Vec<u8>,
    /// The same, but with the word itself wherever all the leaf's keys agree on a folded word.
    /// This is what keeps `config:main` whole beside `*:cart`.
    pub seen: Vec<u8>,
    pub keys: u64,
    pub totals: Box<T>,
}

#[derive(Clone, Debug)]
pub struct Tree<T> {
    limits: Limits,
    leaves: Vec<Leaf<T>>,
    by_path: HashMap<Box<[u8]>, usize>,
    /// The places that are folded ([`ANY`]) or [`CUT`], by the path that leads to them.
    shrunk: HashMap<Box<[u8]>, u8>,
    shrink_at: usize,
    route: Vec<u8>,
}

impl<T: Totals> Tree<T> {
    pub fn new(limits: Limits) -> Self {
        Tree {
            limits,
            leaves: Vec::new(),
            by_path: HashMap::default(),
            shrunk: HashMap::default(),
            shrink_at: limits.leaves / 32,
            route: Vec::new(),
        }
    }

    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// Whether it is time to [`shrink`](Self::shrink).
    pub fn is_full(&self) -> bool {
        self.leaves.len() > self.shrink_at
    }

    /// The index of the leaf for `path`, good until the tree next shrinks. May cut `path`.
    pub fn place(&mut self, path: &mut Vec<u8>) -> usize {
        self.find_route(path);
        if let Some(&index) = self.by_path.get(&self.route[..]) {
            let leaf = &mut self.leaves[index];
            if leaf.seen != leaf.path {
                path::join(&mut leaf.seen, path);
            }
            return index;
        }
        self.by_path.insert(self.route[..].into(), self.leaves.len());
        self.push(Leaf {
            path: self.route.clone(),
            seen: path.clone(),
            keys: 0,
            totals: Box::default(),
        });
        self.leaves.len() - 1
    }

    fn find_route(&mut self, path: &mut Vec<u8>) {
        self.route.clear();
        let cut_at = path::cells(path).position(|cell| {
            let shrunk = self.shrunk.get(&self.route[..]);
            match shrunk {
                Some(&mark) => self.route.extend([mark, END]),
                None => self.route.extend_from_slice(cell),
            }
            shrunk == Some(&CUT)
        });
        if let Some(depth) = cut_at {
            path::cut(path, depth);
        }
    }

    /// Counts one more key in a leaf.
    #[inline]
    pub fn count(&mut self, index: usize) -> &mut T {
        let leaf = &mut self.leaves[index];
        leaf.keys = leaf.keys.saturating_add(1);
        &mut leaf.totals
    }

    /// Adds a leaf of another tree. It joins its like when the tree next shrinks.
    pub fn push(&mut self, leaf: Leaf<T>) {
        self.leaves.push(leaf);
    }

    pub fn shrink(&mut self) {
        self.by_path.clear();
        self.shrunk.clear();
        shrink(&mut self.leaves, &self.limits);
        for (index, leaf) in self.leaves.iter().enumerate() {
            self.by_path.insert(leaf.path[..].into(), index);
            let mut at = 0;
            for cell in path::cells(&leaf.path) {
                if let [mark @ (ANY | CUT), END] = *cell {
                    self.shrunk.insert(leaf.path[..at].into(), mark);
                }
                at += cell.len();
            }
        }
        let len = self.leaves.len();
        self.shrink_at = len + len.clamp(self.limits.leaves / 32, self.limits.leaves / 4);
    }

    /// The leaves, shrunk and in the order of their paths.
    pub fn into_leaves(mut self) -> Vec<Leaf<T>> {
        shrink(&mut self.leaves, &self.limits);
        self.leaves
    }
}

fn shrink<T: Totals>(leaves: &mut Vec<Leaf<T>>, limits: &Limits) {
    let root = Place { at: 0, depth: 0, limits };
    leaves.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    root.fold(leaves, false);
    root.fit(leaves, limits.leaves);
    leaves.dedup_by(|next, kept| {
        let same = next.path == kept.path;
        if same {
            path::join(&mut kept.seen, &next.seen);
            kept.keys = kept.keys.saturating_add(next.keys);
            kept.totals.merge(std::mem::take(&mut next.totals));
        }
        same
    });
}

/// A node of the tree. Its leaves are a sorted slice, whose paths agree before `at`.
#[derive(Clone, Copy)]
struct Place<'a> {
    at: usize,
    depth: usize,
    limits: &'a Limits,
}

impl Place<'_> {
    fn cell<T>(self, leaf: &Leaf<T>) -> &[u8] {
        cell(&leaf.path, self.at)
    }

    fn same_child<T>(self) -> impl Fn(&Leaf<T>, &Leaf<T>) -> bool {
        move |a, b| self.cell(a) == self.cell(b)
    }

    /// The place below the cell that `leaf` has here, unless its path has ended.
    fn below<T>(self, leaf: &Leaf<T>) -> Option<Self> {
        let len = self.cell(leaf).len();
        (len > 0).then_some(Place { at: self.at + len, depth: self.depth + 1, ..self })
    }

    fn has<T>(self, leaves: &[Leaf<T>], mark: u8) -> bool {
        leaves.iter().any(|leaf| self.cell(leaf) == [mark, END])
    }

    /// Folds every place from here down that has too many words.
    fn fold<T>(self, leaves: &mut [Leaf<T>], open: bool) {
        if leaves.len() < 2 || self.has(leaves, CUT) {
            return;
        }
        let limit = self.limits.words_at(self.depth);
        if open && (self.has(leaves, ANY) || leaves.chunk_by(self.same_child()).count() > limit) {
            for leaf in leaves.iter_mut() {
                let word = self.at..self.at + self.cell(leaf).len();
                leaf.path.splice(word, [ANY, END]);
            }
            leaves.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        }
        for child in leaves.chunk_by_mut(self.same_child()) {
            if let Some(below) = self.below(&child[0]) {
                let open = self.cell(&child[0])[0] == OPEN;
                below.fold(child, open);
            }
        }
    }

    /// For each child: how many children it is charged as, and the leaves that each would need.
    fn charges<T>(self, leaves: &[Leaf<T>]) -> impl Iterator<Item = (usize, usize)> {
        leaves.chunk_by(self.same_child()).map(move |child| {
            let demand = || {
                self.below(&child[0]).map_or(1, |below| charge(below.charges(child), usize::MAX))
            };
            match self.cell(&child[0]) {
                [CUT, END] => (usize::MAX, 1),
                [ANY, END] => (self.limits.words_at(self.depth), demand()),
                _ => (1, demand()),
            }
        })
    }

    /// Cuts until no more than `budget` leaves are needed. Modest children get all that they
    /// need, and the others equal shares of what is left.
    fn fit<T>(self, leaves: &mut [Leaf<T>], budget: usize) {
        let charges: Vec<_> = self.charges(leaves).collect();
        let fits = |share| charge(charges.iter().copied(), share) <= budget;
        if fits(usize::MAX) {
            return;
        }
        if !fits(1) {
            for leaf in leaves {
                path::cut(&mut leaf.path, self.depth);
                path::cut(&mut leaf.seen, self.depth);
            }
            return;
        }
        let bits = (0..=budget.ilog2()).rev().map(|bit| 1 << bit);
        let share = bits.fold(0, |share, bit| if fits(share | bit) { share | bit } else { share });
        for (child, &(_, demand)) in leaves.chunk_by_mut(self.same_child()).zip(&charges) {
            if let Some(below) = self.below(&child[0]).filter(|_| demand > share) {
                below.fit(child, share);
            }
        }
    }
}

/// The leaves that children need together, when none gets more than `share`.
fn charge(children: impl Iterator<Item = (usize, usize)>, share: usize) -> usize {
    children
        .map(|(times, demand)| times.saturating_mul(demand.min(share)))
        .fold(0, usize::saturating_add)
}
