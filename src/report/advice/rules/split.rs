//! What a big hash, set or sorted set would take as many compact ones.

use crate::model::shape::Item;
use crate::model::{Encoding, KeyShape, Model};
use crate::rdb::{self, Source, Text, Type, Visitor};
use crate::report::advice::buckets::Spread;
use crate::report::advice::finding::Growth;
use crate::report::advice::notes::Group;
use crate::scan::Key;

/// About this many elements of a key are read, evenly spaced.
const SAMPLED: u64 = 2048;

/// The keys that would shrink, and their parts.
#[derive(Clone, Default)]
pub struct Split {
    pub group: Group,
    pub most_buckets: u64,
    buckets: u64,
    expiring_buckets: u64,
}

impl Split {
    pub fn merge(&mut self, other: Self) {
        self.group.merge(other.group);
        self.most_buckets = self.most_buckets.max(other.most_buckets);
        self.buckets += other.buckets;
        self.expiring_buckets += other.expiring_buckets;
    }

    pub fn growth(&self) -> Growth {
        self.group.replaced_by(self.buckets, self.expiring_buckets)
    }
}

/// Empty unless the parts would be compact, and smaller.
pub fn price(key: &Key<'_>) -> rdb::Result<Split> {
    let mut split = Split::default();
    let Some((spread, buckets)) = spread(key)?.and_then(|all| Some((all, all.buckets()?))) else {
        return Ok(split);
    };
    let stem = KeyShape { name_len: key.name.len() as u64 + 1, ..key.key_shape() };
    let after = spread.size(&key.dump.model, stem, buckets);
    if after < key.cost.size_in_bytes {
        split.group.add_shrinking(key, after);
        (split.buckets, split.most_buckets) = (buckets, buckets);
        split.expiring_buckets = buckets * u64::from(stem.expires);
    }
    Ok(split)
}

fn spread(key: &Key<'_>) -> rdb::Result<Option<Spread>> {
    let (model, shape) = (&key.dump.model, key.shape);
    let limits = &model.limits;
    let (limit, longest, width) = match key.key_type() {
        Type::Hash if shape.expiring_fields == 0 => (limits.hash_entries, limits.hash_value, 2),
        Type::Zset => (limits.zset_entries, limits.zset_value, 2),
        Type::Set => (limits.set_entries, limits.set_value, 1),
        _ => return Ok(None),
    };
    let is_table = matches!(key.cost.encoding, Encoding::Hashtable | Encoding::Skiplist);
    if !is_table || shape.largest.is_none_or(|largest| largest > longest) {
        return Ok(None);
    }
    let mut sampler = Sampler { stride: shape.count.div_ceil(SAMPLED), ..Sampler::default() };
    key.visit(&mut sampler)?;
    let (items, elements) = (sampler.items, shape.count);
    let count = (items.len() / width) as f64;
    if items.is_empty() {
        return Ok(None);
    }
    if key.key_type() == Type::Set
        && let Some((len, header)) = Model::intset_len(&items).zip(Model::intset_len(&[]))
    {
        let (mean_len, limit) = ((len - header) as f64 / count, limits.intset_entries);
        return Ok(Some(Spread { elements, mean_len, variance: 0.0, header, limit }));
    }
    let lens = Vec::from_iter(items.chunks(width).map(|one| model.packed_entries(one) as f64));
    let mean_len = lens.iter().sum::<f64>() / count;
    let variance = lens.iter().map(|len| (len - mean_len).powi(2)).sum::<f64>() / count;
    let spread = Spread { elements, mean_len, variance, header: model.packed_len(&[]), limit };
    Ok((key.key_type() != Type::Set || model.packs_sets()).then_some(spread))
}

/// Keeps the items of every `stride`-th element.
#[derive(Default)]
struct Sampler {
    stride: u64,
    /// The elements left until the next that is kept.
    wait: u64,
    keeping: bool,
    items: Vec<Item>,
}

impl Visitor for Sampler {
    #[inline(always)]
    fn member<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.keeping = self.wait == 0;
        self.wait = if self.keeping { self.stride } else { self.wait } - 1;
        self.value(text)
    }

    #[inline(always)]
    fn field<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.member(text)
    }

    #[inline(always)]
    fn value<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        if self.keeping {
            self.items.push(text.integer()?.map_or(Item::Text(text.len()), Item::Integer));
        }
        Ok(())
    }

    #[inline(always)]
    fn score(&mut self, score: f64) -> rdb::Result<()> {
        self.items.extend(self.keeping.then_some(Item::Score(score)));
        Ok(())
    }

    fn score_text<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.score(text.float()?)
    }
}
