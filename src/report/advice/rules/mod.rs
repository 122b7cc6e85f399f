//! One file for each rule: what it notes of a key, and what it then finds.

pub mod big_key;
pub mod cheaper_release;
pub mod cold;
pub mod compressible;
pub mod doubtful_ttl;
mod expired;
pub mod expiry_storm;
pub mod hot_big_key;
mod long_names;
pub mod lost_encoding;
pub mod placeholders;
pub mod sibling_strings;
pub mod skew;
pub mod small_strings;
pub mod sparse_bitmap;
mod split;
pub mod streams;
mod too_many_keys;

use super::finding::Finding;
use super::keyspace::Keyspace;

pub fn findings(keyspace: &Keyspace<'_>) -> Vec<Finding> {
    let siblings = sibling_strings::findings(keyspace);
    let small_strings = small_strings::findings(keyspace, &siblings);
    let others = [
        big_key::findings,
        lost_encoding::findings,
        doubtful_ttl::findings,
        expiry_storm::findings,
        expired::findings,
        cold::findings,
        hot_big_key::findings,
        long_names::findings,
        sparse_bitmap::findings,
        placeholders::findings,
        compressible::findings,
        streams::findings,
        too_many_keys::findings,
        skew::findings,
        cheaper_release::findings,
    ];
    let others = others.into_iter().flat_map(|rule| rule(keyspace));
    siblings.into_iter().chain(small_strings).chain(others).collect()
}
