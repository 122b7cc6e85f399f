//! Any bytes as a dump: sized for its writer and for other releases, and visited.

#![no_main]

use std::io::Cursor;

use rdbprof::{Assumptions, Dump};

const RELEASES: [&str; 8] = [
    "redis-4.0",
    "redis-6.2",
    "redis-7.0",
    "redis-7.4",
    "redis-8.4",
    "redis-8.8",
    "valkey-8.0",
    "valkey-9.1",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let open = || Dump::from_reader(Cursor::new(bytes.to_vec()));
    let Ok(mut dump) = open() else { return };
    while let Ok(Some(entry)) = dump.next_entry() {
        let _ = entry.visit(|_| Ok(()));
    }
    for release in [None, RELEASES[bytes.len() % RELEASES.len()].parse().ok()] {
        let mut dump = open().unwrap();
        dump.assume(&Assumptions { release, ..Assumptions::default() });
        for sized in dump.sizes() {
            match sized {
                Ok((key, size)) => assert!(size.cost.size_in_bytes > key.name.len() as u64),
                Err(error) => {
                    assert!(error.offset <= bytes.len() as u64 || !bytes.starts_with(b"REDIS"))
                }
            }
        }
    }
});
