//! The order of the rows of `keys`, and its columns.

use std::path::PathBuf;

use fastrand::Rng;

use crate::support::builder::{Dump, Kind};
use crate::support::run::{Row, Via, rdbprof};
use crate::support::workload::{FAR_FUTURE_MS, token};
use crate::support::{Scratch, fixture};

fn sample(flags: &str) -> Vec<Row> {
    rdbprof("keys").words(flags).arg(fixture("sample.rdb")).ok().rows()
}

#[test]
fn the_default_columns_start_as_those_of_redis_rdb_tools() {
    let output = rdbprof("keys").arg(fixture("sample.rdb")).ok();
    let header = "database,type,key,size_in_bytes,encoding,num_elements,len_largest_element,\
                  expiry,memory_usage,data_bytes,dict_entry_bytes,robj_bytes,sds_bytes,\
                  structure_bytes,padding_bytes,rdb_bytes,estimated";
    assert_eq!(output.text().lines().next(), Some(header));
}

#[test]
fn columns_come_in_the_order_asked() {
    let dump = Dump::redis("7.2.11").select(2).key(Kind::Set, "k", &["a", "bc"]).finish();
    let output = rdbprof("keys - --columns num_elements,key,expiry,database").stdin(dump).ok();
    assert_eq!(output.text(), "num_elements,key,expiry,database\n2,k,,2\n");
}

#[test]
fn rdb_bytes_is_the_size_of_the_record() {
    let start = Dump::redis("7.2.11").select(0);
    let dump = start.clone().key(Kind::Hash, "k", &["field", "value"]);
    let size = (dump.offset() - start.offset()) as i64;
    assert_eq!(rdbprof("keys -").stdin(dump.finish()).ok().rows()[0].number("rdb_bytes"), size);
}

#[test]
fn rows_fall_by_the_sorted_figure_and_top_is_the_start_of_them() {
    let sorts = [
        ("", "size_in_bytes"),
        ("--sort size", "size_in_bytes"),
        ("--sort elements", "num_elements"),
        ("--sort largest", "len_largest_element"),
    ];
    for (sort, column) in sorts {
        let all = sample(sort);
        assert!(all.is_sorted_by_key(|row| -row.number(column)), "{sort}");
        // The last cuts through a run of ties.
        for top in [1, 7, 900] {
            assert!(sample(&format!("{sort} --top {top}")) == all[..top], "{sort} --top {top}");
        }
    }
    assert_eq!(sample("--top 1000000").len(), sample("").len());
}

#[test]
fn sort_none_keeps_the_order_of_the_file() {
    let dump = Dump::redis("7.2.11").string("b", "v").string("c", "v".repeat(99)).string("a", "v");
    let keys = |flags| rdbprof(flags).stdin(dump.clone().finish()).ok().column("key");
    assert_eq!(keys("keys - --sort none"), ["b", "c", "a"]);
    assert_eq!(keys("keys - --sort none --top 2"), ["b", "c"]);
}

#[test]
fn sort_by_expiry_puts_the_soonest_first_and_the_immortal_last() {
    let dump = Dump::redis("7.2.11").string("never", "v");
    let dump = dump.expiry(FAR_FUTURE_MS + 1).string("later", "v");
    let dump = dump.expiry(FAR_FUTURE_MS).string("sooner", "v").finish();
    let keys = rdbprof("keys - --sort expiry").stdin(dump).ok().column("key");
    assert_eq!(keys, ["sooner", "later", "never"]);
}

#[test]
fn idle_times_and_lfu_counters_are_shown_and_sorted() {
    let run = rdbprof("keys --columns key,idle_seconds,lfu_counter --sort idle");
    let rows = run.arg(fixture("lru.rdb")).ok().rows();
    assert_eq!(rows.len(), 5);
    for (row, idle) in rows.iter().zip([4_000_000, 100_000, 7200, 90, 0]) {
        assert_eq!(row["key"], format!("idle:{idle}"));
        // A second may have begun between the command and the save.
        assert!((idle..=idle + 1).contains(&row.number("idle_seconds")), "{row:?}");
        assert_eq!(&row["lfu_counter"], "");
    }
    let output = rdbprof("keys --columns key,lfu_counter --sort lfu").arg(fixture("lfu.rdb")).ok();
    assert_eq!(output.column("lfu_counter"), ["255", "200", "40", "5", "0"]);
    assert_eq!(output.column("key")[1], "freq:200");
}

#[test]
fn several_dumps_are_ranked_as_one_and_name_their_source() {
    let rows = rdbprof("keys").arg(fixture("cluster")).ok().rows();
    assert!(rows.is_sorted_by_key(|row| -row.number("size_in_bytes")));
    for shard in ["shard-1.rdb", "shard-2.rdb", "shard-3.rdb"] {
        let alone = rdbprof("keys").arg(fixture("cluster").join(shard)).ok().rows();
        let from_it = rows.iter().filter(|row| row["source"].ends_with(shard));
        assert_eq!(from_it.count(), alone.len(), "{shard}");
    }
}

/// Many batches, in which nearly every key ties with thousands of others.
fn many_ties(scratch: &Scratch) -> PathBuf {
    let rng = &mut Rng::with_seed(1);
    let dump = (0..20_000).fold(Dump::redis("7.2.11"), |dump, n| {
        dump.string(token(rng, 120), vec![b'v'; 300 + n % 3 * 100])
    });
    scratch.write("dump.rdb", dump.finish_unchecked())
}

#[test]
fn a_ranking_that_spills_is_the_same_and_leaves_no_file() {
    let scratch = Scratch::new();
    let dump = many_ties(&scratch);
    for flags in ["", "--top 15000", "--sort none"] {
        let keys = || rdbprof("keys").words(flags).arg(&dump);
        let spilling = |folder| keys().words("--sort-memory 1m").env("TMPDIR", folder);
        assert!(spilling(scratch.path("")).ok().stdout == keys().ok().stdout, "{flags}");
        assert_eq!(scratch.names(), ["dump.rdb"]);
        // This also shows that it did spill.
        assert!(spilling(scratch.path("absent")).exits(3).stdout.is_empty());
    }
}

#[test]
fn the_output_is_the_same_at_any_thread_count() {
    let scratch = Scratch::new();
    let dump = many_ties(&scratch);
    for command in ["keys", "keys --top 50", "keys --sort none", "summary --format json"] {
        let run = |threads, via| rdbprof(command).words(threads).input(via, &dump).ok().stdout;
        let alone = run("--threads 1", Via::File);
        assert!(run("--threads 2", Via::File) == alone, "{command}");
        assert!(run("--threads 7", Via::File) == alone, "{command}");
        if command.starts_with("keys") {
            assert!(run("--threads 3", Via::Pipe) == alone, "{command}");
        }
    }
}
