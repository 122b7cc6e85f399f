//! Offline RDB parser and memory profiler for Redis and Valkey.
