//! Any bytes as an LZF string: our decoder has to agree with the `lzf` crate, whole or in pieces.

#![no_main]

use std::io::Cursor;

use rdbprof::{Dump, Event};

libfuzzer_sys::fuzz_target!(|input: (u8, &[u8])| {
    // Repeating the instructions reaches the strings that are too long to decode at once.
    let compressed = input.1.repeat(if input.0 < 250 { 1 } else { 300 });
    let expected = lzf::decompress(&compressed, 88 * compressed.len()).ok();
    let len = expected.as_ref().map_or(compressed.len(), Vec::len);

    let mut bytes = b"REDIS0004\x00\x01k\xc3".to_vec();
    for length in [compressed.len(), len] {
        bytes.push(0x80);
        bytes.extend((length as u32).to_be_bytes());
    }
    bytes.extend(&compressed);
    bytes.push(0xff);

    let (mut dump, mut decoded) =
        (Dump::from_reader(Cursor::new(bytes)).unwrap(), Vec::<u8>::new());
    let outcome = dump.next_entry().unwrap().unwrap().visit(|event| {
        if let Event::String(piece) = event {
            decoded.extend(piece.bytes);
        }
        Ok(())
    });
    if !compressed.is_empty() {
        assert_eq!(outcome.ok().map(|()| decoded), expected);
    }
});
