//! Any bytes as a `redis.conf`, and whatever it sets applied to a dump.

#![no_main]

use rdbprof::{Assumptions, Dump, Settings};

const DUMP: &[u8] = include_bytes!("../../../fixtures/lru.rdb");

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    // `include` would read files that are not ours.
    if text.to_ascii_lowercase().windows(3).any(|part| [&b"inc"[..], b"ude"].contains(&part))
        || text.contains(&b'\\')
    {
        return;
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    if let Ok(settings) = Settings::read(&file) {
        let mut dump = Dump::from_reader(DUMP).unwrap();
        dump.assume(&Assumptions { settings: Some(settings), ..Assumptions::default() });
        dump.sizes().for_each(|sized| drop(sized.unwrap()));
    }
});
