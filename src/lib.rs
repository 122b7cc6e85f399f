//! Offline RDB parser and memory profiler for Redis and Valkey.

mod input;
mod model;
mod rdb;
