//! Any bytes as a saved profile.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| rdbprof::fuzzing::profile(text));
