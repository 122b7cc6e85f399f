//! Tests of the command that need nothing but cargo. One module per topic.

#[path = "../support/mod.rs"]
mod support;

mod corpus;
mod damage;
mod decoder;
mod field_cases;
mod formats;
mod input;
mod library;
mod names;
mod output;
mod ranking;
mod recorded;
mod selection;
