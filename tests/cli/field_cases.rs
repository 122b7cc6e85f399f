//! Inputs that have broken other RDB tools. `fixtures/generate/cases.rs` has the commands.

use crate::support::builder::{Dump, Kind};
use crate::support::run::{Via, rdbprof, rdbprof_limited, row_with};
use crate::support::{Scratch, fixture};

/// The given columns of a case, as sorted CSV lines.
#[track_caller]
fn lines(case: &str, columns: &str) -> Vec<String> {
    let dump = fixture(&format!("cases/{case}.rdb"));
    let output = rdbprof("keys --columns").words(columns).arg(dump).ok();
    let mut lines: Vec<_> = output.text().lines().skip(1).map(str::to_owned).collect();
    lines.sort();
    lines
}

#[test]
fn keys_after_a_newer_type_are_listed() {
    let columns = "key,type,num_elements";
    assert_eq!(lines("idempotent-stream", columns), ["after,string,1", "x,stream,1"]);
    assert_eq!(lines("array", columns), ["a,array,1", "after,string,1"]);
}

#[test]
fn type_22_under_a_valkey_header_is_valkeys_hash() {
    assert_eq!(lines("valkey-field-ttl", "key,type,num_elements"), ["h,hash,2"]);
}

#[test]
fn slot_records_and_functions_are_not_keys() {
    // `CLUSTER KEYSLOT k` answers 7629.
    assert_eq!(lines("cluster-records", "key,slot"), ["k,7629"]);
    assert_eq!(lines("function", "key"), ["k"]);
}

#[test]
fn expiry_and_idle_time_are_both_kept() {
    let columns = "key,expiry,expiry_ms,idle_seconds";
    let output = rdbprof("keys --columns").arg(columns).arg(fixture("cases/expiry-and-idle.rdb"));
    let row = &output.ok().rows()[0];
    assert!(row["expiry"].starts_with("2035-01-01T00:00:00") && row["expiry"].ends_with('Z'));
    assert_eq!(row.number("expiry_ms"), 2_051_222_400_000);
    assert!(row.number("idle_seconds") <= 1, "{row:?}");
}

#[test]
fn long_packed_entries_are_measured() {
    assert_eq!(lines("long-entries", "num_elements,len_largest_element"), ["2,10000"]);
}

#[test]
fn deleted_stream_entries_do_not_count() {
    assert_eq!(lines("stream-tombstone", "type,num_elements"), ["stream,2"]);
}

#[test]
fn a_module_value_is_listed_as_an_estimate() {
    let found = lines("vector-set", "key,type,encoding,estimated");
    assert_eq!(found, ["after,string,embstr,0", "v,module,vectorset,1"]);
}

#[test]
fn an_unknown_type_is_named_with_its_offset_and_the_last_good_key() {
    let good = Dump::new("REDIS0009").select(0).string("before", "v");
    let offset = good.offset().to_string();
    let scratch = Scratch::new();
    let dump = scratch.write("dump.rdb", good.raw([99]).text("k").text("v").finish_unchecked());
    for via in Via::BOTH {
        let output = rdbprof("keys -o").arg(scratch.path("out.csv")).input(via, &dump).exits(3);
        output.says("type 99").says(&format!(" {offset}")).says("before");
        assert_eq!(scratch.names(), ["dump.rdb"]);
    }
}

#[test]
fn each_key_keeps_its_database() {
    assert_eq!(lines("databases", "database,key"), ["0,a", "0,b", "0,c", "1,a", "1,b", "15,a"]);
}

#[test]
fn an_absurd_expiry_is_neither_wrapped_nor_capped() {
    let dump = fixture("cases/absurd-expiry.rdb");
    let rows = rdbprof("keys --columns expiry,expiry_ms,ttl_seconds").arg(dump).ok().rows();
    let row = &rows[0];
    assert!((row.number("ttl_seconds") - 1_603_701_080_085).abs() <= 2, "{row:?}");
    let year: i64 =
        row["expiry"].strip_prefix('+').unwrap().split('-').next().unwrap().parse().unwrap();
    const MEAN_YEAR_MS: i64 = 31_556_952_000;
    assert!((year - 1970 - row.number("expiry_ms") / MEAN_YEAR_MS).abs() <= 1, "{row:?}");
}

#[test]
fn a_key_that_expired_before_the_save_is_listed_as_expired() {
    assert_eq!(lines("expired", "key"), ["kept", "old"]);
    assert_eq!(lines("expired", "key --ttl expired"), ["old"]);
}

#[test]
fn expiry_is_judged_by_the_dumps_own_time() {
    let old = Dump::new("REDIS0009").aux("redis-ver", "5.0.14").aux("ctime", "1600000000");
    let dump = old.expiry(1_600_000_090_000).string("k", "v").finish();
    let left = rdbprof("keys --columns ttl_seconds -").stdin(&*dump).ok().column("ttl_seconds");
    assert_eq!(left, ["90"]);
    assert!(rdbprof("keys --ttl expired -").stdin(dump).ok().rows().is_empty());
}

#[test]
fn other_scripts_keep_their_letters_in_every_format() {
    for format in ["csv", "json", "jsonl", "table"] {
        let run = rdbprof("keys --format").arg(format).arg(fixture("cases/other-scripts.rdb"));
        assert!(run.ok().text().contains("用户"), "{format}");
    }
    // "Müller" has six letters and seven bytes.
    assert_eq!(lines("other-scripts", "key,num_elements"), ["name,7", "用户,1"]);
}

#[test]
fn infinite_scores_are_read() {
    assert_eq!(lines("infinite-scores", "type,num_elements,len_largest_element"), ["zset,3,1"]);
}

/// `count` copies of `record`, each with its own number in the four bytes at `at`.
fn numbered(record: &[u8], at: usize, count: u32) -> Vec<u8> {
    let mut records = record.repeat(count as usize);
    for (copy, number) in records.chunks_exact_mut(record.len()).zip(0u32..) {
        copy[at..at + 4].copy_from_slice(&number.to_be_bytes());
    }
    records
}

/// Far less than either dump below. A file's mapped pages do not count against it.
const HEAP_LIMIT: &str = "-d 49152";

#[test]
fn one_giant_key_need_not_fit_in_memory() {
    const FIELDS: u32 = 1_000_000;
    let pair = Dump::new("").text("f....").text([b'v'; 100]).unfinished();
    let header = Dump::redis("7.2.11").raw([Kind::Hash.id()]).text("giant").length(FIELDS.into());
    let bytes = header.raw(numbered(&pair, 2, FIELDS)).string("after", "v").finish_unchecked();
    let scratch = Scratch::new();
    let dump = scratch.write("dump.rdb", bytes);
    for via in Via::BOTH {
        let rows = rdbprof_limited(HEAP_LIMIT, "keys --threads 2").input(via, &dump).ok().rows();
        assert_eq!(rows.len(), 2);
        let giant = row_with(&rows, "key", "giant");
        assert_eq!(giant.number("num_elements"), i64::from(FIELDS));
        assert_eq!(giant.number("len_largest_element"), 100);
    }
}

#[test]
fn the_top_of_many_keys_needs_no_memory_for_the_rest() {
    let small = Dump::new("").string(format!("....{}", "k".repeat(100)), "v").unfinished();
    let dump = Dump::redis("7.2.11").raw(numbered(&small, 3, 600_000));
    let dump = dump.string("middle", vec![b'v'; 5000]).string("big", vec![b'v'; 10 << 20]);
    let scratch = Scratch::new();
    let dump = scratch.write("dump.rdb", dump.finish_unchecked());
    let top = rdbprof_limited(HEAP_LIMIT, "keys --top 10 --threads 2").arg(dump).ok().column("key");
    assert_eq!(top.len(), 10);
    assert_eq!(top[..2], ["big", "middle"]);
}
