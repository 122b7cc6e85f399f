//! The queries of `docs/fleet.md`, in DuckDB and Spark, on the dumps of real servers.

use std::fs;
use std::process::Command;

use crate::support::run::{Row, Run, rdbprof};
use crate::support::server::Setup;
use crate::support::{Scratch, fenced_blocks};

const DAYS: [&str; 3] = ["2027-01-01", "2027-01-02", "2027-01-03"];
const SHARDS: [(&str, &str); 3] =
    [("a", "redis-7.2.11"), ("b", "redis-8.8.0"), ("c", "valkey-9.1.0")];

/// What the docs' queries do not touch: times, nulls, an expiry past any calendar, and odd names.
const TYPES: &str = r"
    SELECT key, CAST(CAST(expiry AS TIMESTAMP) AS STRING), expiry_ms, source, year(saved_at) > 2020
    FROM fleet WHERE day = '2027-01-01' AND shard = 'a' AND key LIKE '%odd:%' ORDER BY key";

/// Each day, every shard gains 100 sessions and a longer queue, and loses 10 carts.
/// Returns the CSV rows of each day, with their shards.
fn write_fleet(scratch: &Scratch) -> [Vec<(&'static str, Row)>; 3] {
    let mut days = [const { Vec::new() }; 3];
    for (weight, (shard, release)) in (1..).zip(SHARDS) {
        let mut server = Setup::of(release).start();
        server.feed(|feed| {
            (0..30).for_each(|id| feed.send(("HSET", format!("cart:{shard}{id}"), "item", id)));
            feed.send(("SET", "odd:007", "v", "PXAT", 4_102_444_800_123_i64));
            feed.send(("SET", "odd:用户", "v", "PXAT", 9_000_000_000_000_000_000_i64));
            feed.send(("SET", b"odd:\xff", "v"));
        });
        for (day, date) in DAYS.iter().enumerate() {
            server.feed(|feed| {
                let ids = |count: usize| day * count..(day + 1) * count;
                ids(100).for_each(|id| feed.send(("SET", format!("session:{shard}{id}"), "token")));
                ids(10).for_each(|id| feed.send(("DEL", format!("cart:{shard}{id}"))));
                feed.send((
                    "RPUSH",
                    format!("queue:{shard}"),
                    vec!["job".repeat(100); 100 * weight],
                ));
            });
            server.save(&scratch.path("dump.rdb"));
            let folder = scratch.path(&format!("fleet/day={date}/shard={shard}"));
            fs::create_dir_all(&folder).unwrap();
            let keys = || rdbprof("keys dump.rdb --sort none").in_folder(scratch.folder());
            keys().arg("-o").arg(folder.join("keys.parquet")).ok();
            days[day].extend(keys().ok().rows().into_iter().map(|row| (shard, row)));
        }
    }
    days
}

fn check_queries(engine: &str, view: usize) {
    let scratch = Scratch::new();
    let days = write_fleet(&scratch);
    let blocks = fenced_blocks("docs/fleet.md", "sql");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/live/engine.py");
    let python = Run::of(Command::new("python3")).arg(script).arg(engine).arg(&blocks[view]);
    let python = blocks[2..].iter().fold(python, Run::arg).arg(TYPES);
    let output = python.env("SPARK_LOCAL_IP", "127.0.0.1").in_folder(scratch.folder()).ok();
    let results = output.text().lines().map(|line| serde_json::from_str(line).unwrap());
    let [_, top, by_day, grown, types] =
        <[Vec<Vec<String>>; 5]>::try_from(Vec::from_iter(results)).unwrap();

    let bytes = |day: usize, prefix: &str| -> i64 {
        let rows = days[day].iter().filter(|(_, row)| row["key"].starts_with(prefix));
        rows.map(|(_, row)| row.number("size_in_bytes")).sum()
    };
    assert_eq!(top.len(), 20);
    for (row, shard) in top.iter().zip(["c", "b", "a"]) {
        let key = format!("queue:{shard}");
        assert_eq!(*row, [shard, "list", &key, &bytes(2, &key).to_string()]);
    }
    let total = |day| bytes(day, "").to_string();
    let change = |from, to, prefix| (bytes(to, prefix) - bytes(from, prefix)).to_string();
    let expected = [
        [DAYS[0], "3", "372", &total(0), ""],
        [DAYS[1], "3", "642", &total(1), &change(0, 1, "")],
        [DAYS[2], "3", "912", &total(2), &change(1, 2, "")],
    ];
    assert_eq!(by_day, expected);
    let expected = [
        ["queue", "0", &change(0, 2, "queue:")],
        ["session", "600", &change(0, 2, "session:")],
        ["\"odd", "0", "0"],
        ["odd", "0", "0"],
        ["cart", "-60", &change(0, 2, "cart:")],
    ];
    assert_eq!(grown, expected);
    let expected = [
        [r#""odd:\xff""#, "", "", "dump.rdb", "True"],
        ["odd:007", "2100-01-01 00:00:00.123", "4102444800123", "dump.rdb", "True"],
        ["odd:用户", "9999-12-31 23:59:59.999", "9000000000000000000", "dump.rdb", "True"],
    ];
    assert_eq!(types, expected);
}

#[test]
#[ignore = "needs servers and DuckDB"]
fn duckdb_answers_the_documented_queries() {
    check_queries("duckdb", 0);
}

#[test]
#[ignore = "needs servers, Spark and Java"]
fn spark_answers_the_documented_queries() {
    check_queries("spark", 1);
}
