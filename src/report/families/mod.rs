//! Groups key names into families, such as `user:*:name`, and adds something up for each.
//!
//! A name goes through three steps. `lexer` replaces what looks like an id. `tree` holds the
//! resulting templates in bounded memory, folding words that vary. `rows` makes the final choice
//! once all keys are in. docs/patterns.md describes the outcome.

mod ids;
mod lexer;
mod overlap;
mod path;
mod pattern;
mod rows;
mod saved;
mod template;
#[cfg(test)]
mod tests;
mod tree;
mod vocabulary;

use std::collections::BTreeMap;

use foldhash::HashMap;

pub use self::pattern::{fixed_ends, segments};
pub use self::saved::{Part, align};

use self::overlap::Probe;
use self::template::REST;
use self::tree::{Leaf, Limits, Tree};
use crate::scan::glob::Glob;

/// How many templates, and how long, skip the walk down the tree.
const CACHED_TEMPLATES: usize = 4096;
const LONGEST_CACHED: usize = 256;

/// What is added up for each family.
pub trait Totals: Default + Send {
    /// Adds `other`. The result must not depend on the order or nesting of merges.
    fn merge(&mut self, other: Self);
}

/// How names are grouped. The default finds patterns by itself.
#[derive(Clone, Debug, Default)]
pub struct Grouping {
    /// The user's own patterns. The first that matches a name takes it.
    pub patterns: Vec<Glob>,
    /// Groups the remaining names by plain prefixes instead.
    pub prefixes: Option<Prefixes>,
}

/// Grouping by the start of a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prefixes {
    /// A prefix ends with this separator of the name, or with its last if it has fewer.
    pub depth: usize,
    /// One or more bytes.
    pub separator: Vec<u8>,
}

/// One row of the result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Family<T> {
    /// A glob that matches every key of the row.
    pub pattern: Vec<u8>,
    /// Whether the glob may also match keys of another row.
    pub overlaps: bool,
    /// What was added up for the row's keys.
    pub totals: T,
}

/// The families of the keys seen so far. Each worker fills its own, and they merge.
#[derive(Clone, Debug)]
pub struct Families<T> {
    given: Vec<Given<T>>,
    prefixes: Option<Prefixes>,
    tree: Tree<T>,
    /// Leaf indices by template or prefix.
    cache: HashMap<Box<[u8]>, usize>,
    template: Vec<u8>,
    path: Vec<u8>,
}

/// The row of one of the user's patterns.
#[derive(Clone, Debug)]
struct Given<T> {
    glob: Glob,
    keys: u64,
    totals: T,
}

impl<T: Totals> Given<T> {
    fn add(&mut self, keys: u64, totals: T) {
        self.keys = self.keys.saturating_add(keys);
        self.totals.merge(totals);
    }
}

impl<T: Totals> Families<T> {
    /// Starts with no keys.
    pub fn new(grouping: &Grouping) -> Self {
        let given = |glob: &Glob| Given { glob: glob.clone(), keys: 0, totals: T::default() };
        Families {
            given: grouping.patterns.iter().map(given).collect(),
            prefixes: grouping.prefixes.clone(),
            tree: Tree::new(Limits::DEFAULT),
            cache: HashMap::default(),
            template: Vec::new(),
            path: Vec::new(),
        }
    }

    /// The totals to add a key to. Call it once for each key: the calls are counted.
    #[inline]
    pub fn entry(&mut self, name: &[u8]) -> &mut T {
        if let Some(index) = self.given.iter().position(|given| given.glob.matches(name)) {
            let given = &mut self.given[index];
            given.keys = given.keys.saturating_add(1);
            return &mut given.totals;
        }
        match &self.prefixes {
            Some(prefixes) => path::prefix(name, prefixes).clone_into(&mut self.template),
            None => lexer::lex(name, &mut self.template),
        }
        let index = self.cache.get(&self.template[..]).copied().unwrap_or_else(|| self.place());
        self.tree.count(index)
    }

    #[inline(never)]
    fn place(&mut self) -> usize {
        self.make_room();
        match &self.prefixes {
            Some(prefixes) => path::of_prefix(&self.template, &prefixes.separator, &mut self.path),
            None => path::of_template(&self.template, &mut self.path),
        }
        let index = self.tree.place(&mut self.path);
        if self.template.len() <= LONGEST_CACHED {
            // Starting afresh lets a family that first shows late in the dump in as well.
            if self.cache.len() == CACHED_TEMPLATES {
                self.cache.clear();
            }
            self.cache.insert(self.template[..].into(), index);
        }
        index
    }

    fn make_room(&mut self) {
        if self.tree.is_full() {
            self.cache.clear();
            self.tree.shrink();
        }
    }

    fn add(&mut self, leaf: Leaf<T>) {
        self.make_room();
        self.tree.push(leaf);
    }

    fn grouping(&self) -> Grouping {
        let patterns = self.given.iter().map(|given| given.glob.clone()).collect();
        Grouping { patterns, prefixes: self.prefixes.clone() }
    }

    /// Adds the keys of `other`, which must have the same [`Grouping`].
    pub fn merge(&mut self, other: Self) {
        for (own, given) in self.given.iter_mut().zip(other.given) {
            own.add(given.keys, given.totals);
        }
        other.tree.into_leaves().into_iter().for_each(|leaf| self.add(leaf));
    }

    /// The rows that have keys, in the order of their patterns. No two have the same pattern.
    pub fn finish(self) -> Vec<Family<T>> {
        self.finish_by(|leaf| leaf.keys)
    }

    fn finish_by(self, keys: impl Fn(&Leaf<T>) -> u64) -> Vec<Family<T>> {
        let leaves = self.tree.into_leaves();
        let (templates, overlaps) = match self.prefixes {
            Some(_) => prefix_rows(&leaves),
            None => folded_rows(&leaves, keys),
        };
        let mut families = BTreeMap::<Vec<u8>, (bool, T)>::new();
        let mut add = |pattern, overlaps, totals| {
            let family = families.entry(pattern).or_default();
            family.0 |= overlaps;
            family.1.merge(totals);
        };
        // A glob never matches the keys of rows that were tried after it.
        let mut earlier: Vec<Vec<u8>> = Vec::new();
        let meets_any = |glob: &[u8], others: &[Vec<u8>]| {
            let probe = Probe::new(glob);
            others.iter().any(|other| probe.meets(other))
        };
        for Given { glob, totals, .. } in self.given.into_iter().filter(|given| given.keys > 0) {
            let template = overlap::template_of(glob.as_bytes());
            add(glob.as_bytes().to_vec(), meets_any(&template, &earlier), totals);
            earlier.push(template);
        }
        for ((leaf, template), overlaps) in leaves.into_iter().zip(templates).zip(overlaps) {
            let overlaps = overlaps || meets_any(&template, &earlier);
            add(template::to_glob(&template), overlaps, *leaf.totals);
        }
        let family = |(pattern, (overlaps, totals))| Family { pattern, overlaps, totals };
        families.into_iter().map(family).collect()
    }
}

/// For each leaf, the template of its row and whether that overlaps another.
type Assignment = (Vec<Vec<u8>>, Vec<bool>);

fn folded_rows<T>(leaves: &[Leaf<T>], keys: impl Fn(&Leaf<T>) -> u64) -> Assignment {
    let seen: Vec<_> = leaves.iter().map(|leaf| path::to_template(&leaf.seen)).collect();
    let rows = rows::gather(seen.iter().map(Vec::as_slice).zip(leaves.iter().map(keys)));
    let (mut templates, mut overlaps) = (vec![Vec::new(); seen.len()], vec![false; seen.len()]);
    for (index, row) in rows.iter().enumerate() {
        let probe = Probe::new(&row.template);
        let mut others = rows[..index].iter().chain(&rows[index + 1..]).flat_map(|row| &row.leaves);
        let meets = others.any(|&leaf| probe.meets(&seen[leaf]));
        for &leaf in &row.leaves {
            (templates[leaf], overlaps[leaf]) = (row.template.clone(), meets);
        }
    }
    (templates, overlaps)
}

fn prefix_rows<T>(leaves: &[Leaf<T>]) -> Assignment {
    let mut prefixes: Vec<_> = leaves.iter().map(|leaf| path::to_prefix(&leaf.path)).collect();
    // Leaves are in order, so those below a prefix come right after it.
    let nested = prefixes.windows(2).map(|pair| pair[1].starts_with(&pair[0]));
    let overlaps = nested.chain([false]).collect();
    prefixes.iter_mut().for_each(|prefix| prefix.push(REST));
    (prefixes, overlaps)
}
