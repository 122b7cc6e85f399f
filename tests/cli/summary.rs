//! The figures of `summary`, its screen, and its gauges.

use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use crate::support::answers::Answers;
use crate::support::builder::{Dump, Kind, SAVED_AT};
use crate::support::run::rdbprof;
use crate::support::{Scratch, fixture};

fn of_fixture(name: &str, flags: &str) -> Value {
    rdbprof("summary --format json").words(flags).arg(fixture(name)).ok().json()
}

fn of_dump(dump: Dump) -> Value {
    rdbprof("summary - --format json").stdin(dump.finish()).ok().json()
}

fn screen(name: &str) -> String {
    rdbprof("").arg(fixture(name)).ok().text().to_owned()
}

/// Two columns of a table, as an object.
fn pairs(table: &Value, name: &str, figure: &str) -> Value {
    let text = |cell: &Value| cell.as_str().map_or(cell.to_string(), String::from);
    table.as_array().unwrap().iter().map(|row| (text(&row[name]), row[figure].clone())).collect()
}

#[test]
fn the_screen_fits_100_columns_and_names_its_model() {
    for name in ["sample.rdb", "cluster", "lfu.rdb", "releases/redis-8.8.0.rdb"] {
        let screen = screen(name);
        assert!(screen.lines().all(|line| line.width() <= 100), "{screen}");
        assert!(screen.contains("bundled jemalloc"));
    }
    assert!(screen("sample.rdb").lines().count() <= 55);
}

#[test]
fn counts_are_those_of_the_server() {
    let (summary, server) =
        (of_fixture("sample.rdb", ""), Answers::recorded(&fixture("sample.rdb")));
    assert_eq!(summary["keys"], server.keys.len());
    for row in summary["types"].as_array().unwrap() {
        assert_eq!(row["keys"], server.keys.iter().filter(|key| row["type"] == key.r#type).count());
    }
    let persistent = server.keys.iter().filter(|key| key.expiry_ms.is_none());
    assert_eq!(summary["keys_without_ttl"], persistent.count());
    let name_bytes: usize = server.keys.iter().map(|key| key.key_hex.len() / 2).sum();
    assert_eq!(summary["name_bytes"], name_bytes);
    assert_eq!(
        (&summary["writer"], &summary["checksum"]),
        (&json!("Redis 7.2.11"), &json!("verified"))
    );
    assert_eq!(summary["file_size"], fixture("sample.rdb").metadata().unwrap().len());
}

#[test]
fn time_left_is_judged_by_the_save_and_the_busiest_second_is_found() {
    let mut dump = Dump::redis("7.2.11").string("kept", "v");
    let left = [-1, 0, 60_999, 61_000, 3_600_000, 7_200_100, 7_200_500, 7_200_900, i64::MAX / 2];
    for (index, left) in left.into_iter().enumerate() {
        dump = dump.expiry(SAVED_AT * 1000 + left).string(format!("k{index}"), "v");
    }
    let summary = of_dump(dump);
    let expected = json!({
        "expired": 1, "up to 1 min": 2, "up to 1 h": 2, "up to 1 d": 3, "up to 7 d": 0,
        "up to 30 d": 0, "over 30 d": 1, "no TTL": 1,
    });
    assert_eq!(pairs(&summary["time_left"], "time_left", "keys"), expected);
    assert_eq!(summary["busiest_expiry_second"], "2027-01-01T02:00:00.000Z");
    assert_eq!(summary["busiest_expiry_keys"], 3);
}

#[test]
fn without_a_save_time_the_time_left_is_unknown() {
    let summary = of_dump(Dump::new("REDIS0006").expiry(5000).string("k", "v"));
    assert_eq!(pairs(&summary["time_left"], "time_left", "keys")["unknown"], 1);
    assert_eq!(summary["expired_keys"], 0);
    assert!(summary["notes"].to_string().contains("does not name the release"));
}

#[test]
fn the_spread_counts_elements_only_in_collections() {
    let mut dump = Dump::redis("7.2.11").string("s".repeat(101), "v".repeat(9000));
    for count in 1..=100 {
        let members = Vec::from_iter((0..count).map(|member| format!("m{member}")));
        dump = dump.key(Kind::SetListpack, "k".repeat(count), &members);
    }
    let spread = &of_dump(dump)["spread"];
    assert_eq!(
        spread[0],
        json!({"figure": "key length", "p50": 51, "p90": 91, "p99": 100, "max": 101})
    );
    assert_eq!(
        spread[2],
        json!({"figure": "elements", "p50": 50, "p90": 90, "p99": 99, "max": 100})
    );
}

#[test]
fn clocks_give_bands_and_the_hottest_keys_or_else_a_hint() {
    let (lru, lfu) = (of_fixture("lru.rdb", ""), of_fixture("lfu.rdb", ""));
    assert_eq!(lru["hottest_keys"][0]["key"], "idle:0");
    assert_eq!(pairs(&lru["idle"], "idle", "keys")["over 30 d"], 1);
    assert_eq!(lfu["hottest_keys"][0]["key"], "freq:255");
    assert_eq!(pairs(&lfu["lfu"], "lfu_counter", "keys")["over 100"], 2);
    assert!(screen("sample.rdb").contains("maxmemory-policy"));
    assert!(!screen("lru.rdb").contains("maxmemory-policy"));
}

#[test]
fn libraries_are_named_and_module_values_marked_as_estimates() {
    let code = "#!lua name=billing\nredis.register_function('f', function() end)";
    let dump = Dump::redis("7.2.11").raw([245]).text(code).finish();
    assert!(rdbprof("summary -").stdin(dump).ok().text().contains("libraries: \"billing\""));

    let summary = of_fixture("cases/vector-set.rdb", "");
    assert_eq!(pairs(&summary["largest_keys"], "key", "estimated"), json!({"v": 1, "after": 0}));
    assert_eq!(summary["estimated_bytes"], summary["largest_keys"][0]["size_in_bytes"]);
    assert!(screen("cases/vector-set.rdb").contains("is an estimate"));
}

#[test]
fn a_move_shows_each_type_before_and_after() {
    let (written, moved) =
        (of_fixture("sample.rdb", ""), of_fixture("sample.rdb", "--as valkey-9.1"));
    assert_eq!(written["before_and_after"], json!([]));
    for (column, summary) in [("before_bytes", &written), ("after_bytes", &moved)] {
        let mut expected = pairs(&summary["types"], "type", "size_in_bytes");
        expected["keyspace tables"] = summary["tables_bytes"].clone();
        expected["total"] = summary["total_bytes"].clone();
        assert_eq!(pairs(&moved["before_and_after"], "type", column), expected);
    }
    assert_ne!(written["total_bytes"], moved["total_bytes"]);
    assert_eq!(written["notes"][1], moved["notes"][1], "used_memory is that of the writer");
}

#[test]
fn the_data_is_reconciled_with_used_memory_and_maxmemory() {
    let scratch = Scratch::new();
    let dump = |used: u64| Dump::redis("7.2.11").aux("used-mem", used.to_string()).string("k", "v");
    let total = of_dump(dump(1))["total_bytes"].as_u64().unwrap();
    assert!(of_dump(dump(1))["notes"].to_string().contains("above the writer's used_memory"));
    assert!(of_dump(dump(4 * total))["notes"].to_string().contains("explains 25.0%"));

    for (limit, share) in [(2 * total, json!(0.5)), (0, Value::Null)] {
        let config = scratch.write("redis.conf", format!("maxmemory {limit}\n"));
        let run = rdbprof("summary - --format json --server-config").arg(config);
        assert_eq!(run.stdin(dump(1).finish()).ok().json()["maxmemory_share"], share);
    }
}

#[test]
fn an_empty_dump_has_a_summary_in_every_format() {
    for format in ["table", "json", "prometheus"] {
        let run = rdbprof("summary - --format").arg(format).stdin(Dump::redis("7.2.11").finish());
        assert!(!run.ok().text().contains("NaN"));
    }
}

#[test]
fn text_from_a_dump_cannot_reach_the_terminal() {
    let dump = Dump::new("REDIS0011").aux("redis-ver", "\x1b[2J").string("\x1b]0;title\x07", "v");
    for format in ["table", "prometheus"] {
        let output = rdbprof("summary - --format").arg(format).stdin(dump.clone().finish()).ok();
        assert!(!output.text().contains(['\x1b', '\x07']) && !output.stderr.contains('\x1b'));
    }
}

#[test]
fn gauges_are_bounded_and_add_up() {
    let mut dump = Dump::redis("7.2.11");
    let mut run = rdbprof("summary - --format prometheus --label service=cart");
    for index in 0..200 {
        dump = dump.select(index).string(format!("k\"{index:03}\\"), "v");
        run = run.arg("--pattern").arg(format!("k\"{index:03}\\\\"));
    }
    let output = run.stdin(dump.finish()).ok();
    for (name, count) in
        [("rdbprof_pattern_keys{", 51), ("rdbprof_database_keys{", 17), ("rdbprof_keys{", 1)]
    {
        let series = Vec::from_iter(output.text().lines().filter(|line| line.starts_with(name)));
        let values =
            series.iter().map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap());
        assert_eq!((series.len(), values.sum()), (count, 200u64), "{name}");
    }
    assert!(
        output.text().contains(r#"rdbprof_pattern_keys{service="cart",pattern="k\"000\\\\"} 1"#)
    );
    rdbprof("summary missing.rdb --format prometheus --label pattern=x").exits(2);
    rdbprof("summary missing.rdb --label a=b").exits(2);
}
