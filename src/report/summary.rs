//! What is in a deployment, in total.

use super::census::Census;
use super::{Body, Column, Document, Facts, Kind};
use crate::scan::Dump;

pub fn document(census: &Census, dumps: &[Dump]) -> Document {
    let shards = || dumps.iter().filter_map(|dump| census.shard(dump));
    let facts = Facts::default()
        .with(Column::new("keys", Kind::Count), shards().map(|shard| shard.keys).sum::<u64>())
        .with(
            Column::new("size_in_bytes", Kind::Size),
            shards().map(|shard| shard.size_in_bytes).sum::<u64>(),
        )
        .with(
            Column::new("total_bytes", Kind::Size),
            dumps.iter().map(|dump| census.total_bytes(dump)).sum::<u64>(),
        );
    let mut document = Document::default();
    document.add("", "", Body::Facts(facts));
    document
}
