//! Tests of the command that need nothing but cargo. One module per topic.

#[path = "../support/mod.rs"]
mod support;

mod advice;
mod budget;
mod check;
mod corpus;
mod damage;
mod decoder;
mod docs;
mod explain;
mod export;
mod field_cases;
mod formats;
mod frameworks;
mod growth;
mod input;
mod jobs;
mod key_diff;
mod library;
mod markup;
mod model;
mod names;
mod output;
mod patterns;
mod profiles;
mod ranking;
mod rdbtools;
mod recorded;
mod report;
mod selection;
mod shards;
mod slots;
mod summary;
mod sums;
