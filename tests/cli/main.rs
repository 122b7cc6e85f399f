//! Tests of the command that need nothing but cargo. One module per topic.

#[path = "../support/mod.rs"]
mod support;
