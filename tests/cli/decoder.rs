//! Seeded property tests: whatever the builder encodes, `keys` finds, from a file and from a pipe.

use fastrand::Rng;

use crate::support::Scratch;
use crate::support::builder::random::{self, Listed};
use crate::support::builder::{Dump, Kind, packed};
use crate::support::run::{Row, Via, rdbprof};
use crate::support::workload::{pick, several};

/// The decoder's window over a pipe.
const WINDOW: usize = 512 << 10;

fn listed(row: &Row) -> Listed {
    Listed {
        database: row.number("database"),
        key_hex: row["key_hex"].to_owned(),
        type_name: row["type"].to_owned(),
        num_elements: row.optional_number("num_elements"),
        len_largest_element: row.optional_number("len_largest_element"),
        expiry_ms: row.optional_number("expiry_ms"),
    }
}

/// Both ways in give the expected keys, and the same sizes.
#[track_caller]
fn assert_decodes(bytes: Vec<u8>, expected: &[Listed], case: &str) {
    let columns = "database,key_hex,type,num_elements,len_largest_element,expiry_ms,\
                   encoding,size_in_bytes,memory_usage,rdb_bytes";
    let scratch = Scratch::new();
    let dump = scratch.write(&format!("{case}.rdb"), bytes);
    let [mapped, streamed] =
        Via::BOTH.map(|via| rdbprof("keys --columns").arg(columns).input(via, &dump).ok());
    let mut found: Vec<_> = mapped.rows().iter().map(listed).collect();
    found.sort();
    assert_eq!(found.len(), expected.len(), "{case}");
    for (found, expected) in found.iter().zip(expected) {
        assert_eq!(found, expected, "{case}");
    }
    assert_eq!(mapped.text(), streamed.text(), "{case}");
}

#[test]
fn every_redis_type_is_decoded() {
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let mut kinds = [&Kind::REDIS[..], &[Kind::Module]].concat();
        rng.shuffle(&mut kinds);
        let (dump, expected) = random::keys(Dump::redis("8.8.0"), rng, &kinds, 700);
        assert_decodes(dump.finish(), &expected, &format!("seed-{seed}"));
    }
}

#[test]
fn each_release_decodes_the_types_up_to_its_own() {
    let releases = [
        (Dump::new("REDIS0006"), 13),
        (Dump::redis("5.0.14"), 15),
        (Dump::redis("7.0.12"), 19),
        (Dump::redis("7.2.11"), 21),
        (Dump::redis("7.4.7"), 25),
        (Dump::redis("8.6.2"), 26),
    ];
    for (seed, (start, newest)) in (100..).zip(releases) {
        let kinds: Vec<_> = Kind::REDIS.into_iter().filter(|kind| kind.id() <= newest).collect();
        let (dump, expected) =
            random::keys(start, &mut Rng::with_seed(seed), &kinds.repeat(3), 700);
        assert_decodes(dump.finish(), &expected, &format!("seed-{seed}"));
    }
}

#[test]
fn every_valkey_type_is_decoded() {
    let shared = Kind::REDIS.into_iter().filter(|kind| kind.id() <= 21);
    let kinds: Vec<_> = shared.chain([Kind::ValkeyHashWithTtls; 4]).collect();
    for seed in 200..206 {
        let start = Dump::valkey(["9.0.3", "9.1.0"][seed as usize % 2]);
        let (dump, expected) = random::keys(start, &mut Rng::with_seed(seed), &kinds, 700);
        assert_decodes(dump.finish(), &expected, &format!("seed-{seed}"));
    }
}

#[test]
fn keys_that_straddle_the_window_are_decoded() {
    let rng = &mut Rng::with_seed(300);
    let kinds = several(6000, || pick(rng, &Kind::REDIS));
    let (dump, expected) = random::keys(Dump::redis("8.8.0"), rng, &kinds, 20);
    assert!(dump.offset() > 4 * WINDOW);
    assert_decodes(dump.finish(), &expected, "straddling");
}

#[test]
fn keys_larger_than_the_window_are_decoded() {
    let rng = &mut Rng::with_seed(400);
    for kind in Kind::REDIS.into_iter().chain([Kind::Module]) {
        let elements: Vec<Vec<u8>> = match kind {
            Kind::String => vec![noise(rng, 3 * WINDOW)],
            Kind::Intset => (0..70_000_i64).map(|n| (n << 33).to_string().into()).collect(),
            // One element alone is larger than the window, and so are the others together.
            _ => (0..1200).map(|at| noise(rng, if at == 701 { WINDOW + 9 } else { 500 })).collect(),
        };
        let compress = rng.bool();
        let dump = Dump::redis("8.8.0").string("a", "v").compressed(compress);
        let dump = dump.key(kind, "large", &elements).string("z", "v");
        let small = |name| random::describe(Kind::String, name, &[b"v".to_vec()]);
        let expected = [small(b"a"), random::describe(kind, b"large", &elements), small(b"z")];
        assert_decodes(dump.finish(), &expected, &format!("{kind:?}"));
    }
}

/// Bytes that LZF shrinks by a tenth only.
fn noise(rng: &mut Rng, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    rng.fill(&mut bytes[length / 8..]);
    bytes
}

#[test]
fn a_container_of_more_entries_than_its_header_can_count_is_walked() {
    let elements: Vec<Vec<u8>> = (0..66_000).map(|n| n.to_string().into()).collect();
    for kind in [Kind::HashListpack, Kind::SetListpack, Kind::ZsetZiplist, Kind::ListZiplist] {
        let dump = Dump::redis("7.2.11").key(kind, "k", &elements).finish();
        assert_decodes(dump, &[random::describe(kind, b"k", &elements)], &format!("{kind:?}"));
    }
}

#[test]
fn both_widths_of_a_back_length_of_16383_are_read() {
    let elements = [vec![b'x'; 16_378], b"last".to_vec()];
    let narrow = packed::listpack(&elements);
    let at = 6 + 16_383;
    assert_eq!(narrow[at..at + 2], [0x7f, 0xff]);
    let total = (narrow.len() as u32 + 1).to_le_bytes();
    let wide = [&total[..], &narrow[4..at], &[0, 0xff, 0xff], &narrow[at + 2..]].concat();
    for (case, listpack) in [("narrow", narrow), ("wide", wide)] {
        let dump = Dump::redis("7.2.11").raw([Kind::SetListpack.id()]).text("k").text(listpack);
        assert_decodes(dump.finish(), &[random::describe(Kind::Set, b"k", &elements)], case);
    }
}

#[test]
fn version_1_has_expiry_in_seconds_and_no_checksum() {
    let dump = Dump::new("REDIS0001").select(0).raw([253]).raw(2_051_222_400_i32.to_le_bytes());
    let expected = Listed {
        expiry_ms: Some(2_051_222_400_000),
        ..random::describe(Kind::String, b"k", &[b"v".to_vec()])
    };
    assert_decodes(dump.string("k", "v").raw([255]).unfinished(), &[expected], "version-1");
}

#[test]
fn a_dump_with_no_keys_gives_only_the_header() {
    let output = rdbprof("keys --columns key,type -").stdin(Dump::redis("7.2.11").finish()).ok();
    assert_eq!(output.text().trim_end(), "key,type");
}

#[test]
fn attributes_stay_with_their_key_across_other_records() {
    // KeyDB writes an aux field there, and Redis Enterprise its opcode 107.
    let mut dump = Dump::redis("7.4.2").aux("big-used-ram", "1");
    for index in 0..20_000 {
        dump = dump.expiry(2_051_222_400_000).aux("any", "1").raw([107, 5]);
        dump =
            dump.string(format!("expiring:{index}"), "v").string(format!("lasting:{index}"), "v");
    }
    let bytes = dump.finish();
    let rows = rdbprof("keys - --columns key,expiry_ms").stdin(bytes.clone()).ok().rows();
    let expiring = |row: &&Row| row.optional_number("expiry_ms").is_some();
    assert_eq!(rows.len(), 40_000);
    assert!(rows.iter().all(|row| expiring(&row) == row["key"].starts_with("expiring")));

    let mut library = rdbprof::Dump::from_reader(std::io::Cursor::new(bytes)).unwrap();
    for key in library.keys().map(Result::unwrap) {
        assert_eq!(key.expiry.is_some(), key.name.starts_with(b"expiring"));
    }
}
