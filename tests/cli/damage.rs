//! A damaged dump gives exit status 3, a message, and no output file.

use fastrand::Rng;

use crate::support::builder::{Dump, Kind, packed};
use crate::support::run::{Via, rdbprof, rdbprof_limited};
use crate::support::{Scratch, fixture};

/// One tiny key of each type.
fn small() -> Dump {
    let start = Dump::redis("8.8.0").select(0).resize(26, 1).expiry(2_051_222_400_000).idle(7);
    let start = start.compressed(true).string("compressed", "abc".repeat(20));
    Kind::REDIS.into_iter().chain([Kind::Module]).fold(start, |dump, kind| {
        let elements = if kind == Kind::Intset { ["1", "70000"] } else { ["text", "300"] };
        dump.key(kind, format!("k{}", kind.id()), &elements)
    })
}

/// Every offset of the header and the checksum, and a third of those between, on either way in.
fn sampled_offsets(size: usize) -> impl Iterator<Item = (usize, Via)> {
    let sampled = (0..size).filter(move |at| *at < 12 || at + 12 > size || at % 3 == 0);
    sampled.map(|at| (at, Via::BOTH[at % 2]))
}

#[track_caller]
fn assert_refused(scratch: &Scratch, bytes: &[u8], via: Via, what: &str) {
    let dump = scratch.write("dump.rdb", bytes);
    let output = rdbprof("keys -o").arg(scratch.path("out.csv")).input(via, &dump).finish();
    assert_eq!(output.status, Some(3), "{what}, {via:?}: {}", output.stderr);
    assert!(!output.stderr.is_empty(), "{what}, {via:?}");
    assert_eq!(scratch.names(), ["dump.rdb"], "{what}, {via:?}");
}

#[test]
fn the_undamaged_dump_is_read() {
    assert_eq!(rdbprof("keys -").stdin(small().finish()).ok().rows().len(), 26);
}

#[test]
fn a_dump_cut_at_any_byte_is_refused() {
    let (scratch, whole) = (Scratch::new(), small().finish());
    for (at, via) in sampled_offsets(whole.len()) {
        assert_refused(&scratch, &whole[..at], via, &format!("cut at {at}"));
    }
}

#[test]
fn a_dump_with_any_byte_changed_is_refused() {
    let (scratch, whole, mut rng) = (Scratch::new(), small().finish(), Rng::with_seed(1));
    for (at, via) in sampled_offsets(whole.len()) {
        let mut changed = whole.clone();
        changed[at] ^= rng.u8(1..);
        assert_refused(&scratch, &changed, via, &format!("byte {at} set to {}", changed[at]));
    }
}

#[test]
fn a_version_changed_to_one_without_a_checksum_is_refused() {
    let mut changed = Dump::redis("7.2.11").select(0).string("k", "v").finish();
    changed[..9].copy_from_slice(b"REDIS0001");
    for via in Via::BOTH {
        assert_refused(&Scratch::new(), &changed, via, "version 11 changed to 1");
    }
}

#[test]
fn without_a_checksum_no_changed_byte_causes_a_crash() {
    let (scratch, whole, mut rng) = (Scratch::new(), small().finish_unchecked(), Rng::with_seed(2));
    for (at, via) in sampled_offsets(whole.len()) {
        let mut changed = whole.clone();
        // The first three announce long lengths and compression.
        changed[at] = [0x80, 0x81, 0xc3, 0xff, 0, rng.u8(..)][rng.usize(..6)];
        let dump = scratch.write("dump.rdb", &changed);
        let flags = ["", "--as redis-8.8", "--as valkey-9.1"][rng.usize(..3)];
        let output = rdbprof("keys").words(flags).input(via, &dump).finish();
        let case = format!("byte {at} set to {}, {via:?} {flags}", changed[at]);
        assert!(matches!(output.status, Some(0 | 3)), "{case}: {}", output.stderr);
    }
}

#[test]
fn a_cut_is_reported_with_the_last_good_key() {
    let good = Dump::redis("7.2.11").string("first", "v").string("second", "v");
    let cut = good.offset() + 20;
    let bytes = good.string("third", "v".repeat(50)).finish();
    let scratch = Scratch::new();
    let dump = scratch.write("nightly.rdb", &bytes[..cut]);
    rdbprof("keys").arg(&dump).exits(3).says("nightly.rdb").says("second");
    rdbprof("keys").input(Via::Pipe, &dump).exits(3).says("second");
}

#[test]
fn a_wrong_checksum_is_named_and_can_be_passed_over() {
    let mut bytes = Dump::redis("7.2.11").string("k", "value").finish();
    let in_value = bytes.len() - 11;
    bytes[in_value] ^= 1;
    let scratch = Scratch::new();
    let dump = scratch.write("dump.rdb", bytes);
    for via in Via::BOTH {
        let refused = rdbprof("keys").input(via, &dump).exits(3);
        assert!(refused.says("checksum").stdout.is_empty());
        assert_eq!(rdbprof("keys --no-checksum").input(via, &dump).ok().column("key"), ["k"]);
    }
}

#[test]
fn salvage_lists_what_precedes_the_damage_and_still_fails() {
    let good = Dump::redis("7.2.11").string("small", "v").string("big", "v".repeat(500));
    let scratch = Scratch::new();
    let dump = scratch.write("dump.rdb", good.raw([99]).string("lost", "v").finish());
    for via in Via::BOTH {
        let output = rdbprof("keys --salvage").input(via, &dump).exits(3);
        assert_eq!(output.says("partial").column("key"), ["big", "small"]);
    }
}

/// Records that claim `size` bytes or elements, and hold a few.
fn false_claims(size: u64) -> Vec<(String, Dump)> {
    let start = || Dump::redis("8.8.0").select(0);
    let key = |kind: Kind| start().raw([kind.id()]).text("k");
    let mut claims = vec![
        ("name".into(), start().raw([0]).length(size)),
        ("aux field".into(), start().raw([250]).text("name").length(size)),
        ("function".into(), start().raw([245]).length(size)),
        ("LZF input".into(), key(Kind::String).raw([0xc3]).length(size).length(30)),
        ("LZF output".into(), key(Kind::String).raw([0xc3, 2]).length(size).raw([0, b'a'])),
        ("LZF listpack".into(), key(Kind::HashListpack).raw([0xc3, 2]).length(size).raw([0, 7])),
        ("TTL hash".into(), key(Kind::HashWithTtls).raw([1; 8]).length(size)),
    ];
    let counted = Kind::REDIS.into_iter().filter(|kind| !matches!(kind.id(), 24 | 25));
    claims.extend(counted.map(|kind| (format!("{kind:?}"), key(kind).length(size))));
    claims
}

#[test]
fn nothing_is_sized_by_a_length_that_the_file_merely_claims() {
    let scratch = Scratch::new();
    for size in [400 << 20, u32::MAX.into(), 1 << 62, u64::MAX] {
        for (what, dump) in false_claims(size) {
            let dump = scratch.write("dump.rdb", dump.text("x").finish_unchecked());
            for via in Via::BOTH {
                let run = rdbprof_limited("-d 131072", "keys --threads 2").input(via, &dump);
                let output = run.finish();
                assert_eq!(output.status, Some(3), "{what} of {size}, {via:?}: {}", output.stderr);
            }
        }
    }
}

#[test]
fn an_absurd_size_hint_is_only_a_hint() {
    let dump = Dump::redis("7.2.11").select(0).resize(u64::MAX, 1 << 62).string("k", "v").finish();
    let summary = rdbprof_limited("-d 131072", "summary --format json --threads 2 -").stdin(dump);
    assert_eq!(summary.ok().json()["keys"], 1);
}

#[test]
fn a_container_that_contradicts_itself_is_refused() {
    let patched = |mut bytes: Vec<u8>, at: usize, patch: &[u8]| {
        bytes[at..at + patch.len()].copy_from_slice(patch);
        bytes
    };
    let entries = ["field", "value"];
    let cases = [
        (Kind::HashListpack, patched(packed::listpack(&entries), 6, &[0xf0, 255, 255, 255, 127])),
        (Kind::HashListpack, patched(packed::listpack(&entries), 6, &[0xf7])),
        (Kind::HashZiplist, patched(packed::ziplist(&entries), 11, &[0x80, 127, 255, 255, 255])),
        (Kind::HashZipmap, patched(packed::zipmap(&entries), 1, &[254, 255, 255, 255, 127])),
        (Kind::Intset, patched(packed::intset(&["1"]), 0, &[3])),
        (Kind::Intset, patched(packed::intset(&["1"]), 4, &[255; 4])),
    ];
    for (number, (kind, container)) in cases.into_iter().enumerate() {
        let dump = Dump::redis("7.2.11").raw([kind.id()]).text("k").text(container).finish();
        for via in Via::BOTH {
            assert_refused(&Scratch::new(), &dump, via, &format!("case {number}, {kind:?}"));
        }
    }
}

#[test]
fn a_field_without_a_value_or_a_member_without_a_score_is_refused() {
    let entries = ["a", "1", "b"];
    let cases = [
        (Kind::HashListpack, packed::listpack(&entries)),
        (Kind::ZsetListpack, packed::listpack(&entries)),
        (Kind::HashZiplist, packed::ziplist(&entries)),
        (Kind::ZsetZiplist, packed::ziplist(&entries)),
    ];
    for (kind, container) in cases {
        let dump = Dump::redis("7.2.11").raw([kind.id()]).text("k").text(container).finish();
        assert_refused(&Scratch::new(), &dump, Via::File, &format!("{kind:?} of 3 entries"));
    }
}

#[test]
fn one_damaged_shard_fails_the_run_by_name() {
    let scratch = Scratch::new();
    let whole = std::fs::read(fixture("cluster/shard-2.rdb")).unwrap();
    let cut = scratch.write("cut-shard.rdb", &whole[..whole.len() / 2]);
    rdbprof("keys").arg(fixture("cluster/shard-1.rdb")).arg(cut).exits(3).says("cut-shard.rdb");
}
