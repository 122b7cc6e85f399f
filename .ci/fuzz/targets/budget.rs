//! Any bytes as a budget file.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    rdbprof::fuzzing::budget(file.path());
});
