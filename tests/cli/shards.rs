//! Several dumps, or a folder, as one deployment.

use std::fs;
use std::ops::Range;

use crate::support::builder::{Dump, SAVED_AT};
use crate::support::run::rdbprof;
use crate::support::{Scratch, fixture};

const COMMANDS: [&str; 5] = ["keys", "summary", "patterns", "slots", "profile"];

pub fn server(day: i64, replication_id: &str, ids: Range<u32>) -> Vec<u8> {
    let saved_at = (SAVED_AT + day * 86_400).to_string();
    let dump = Dump::redis("7.2.11").aux("ctime", saved_at).aux("repl-id", replication_id);
    ids.fold(dump, |dump, id| dump.string(format!("k:{id}"), "v")).finish()
}

#[test]
fn a_folder_gives_each_shard_its_share_and_the_skew() {
    let summary = rdbprof("summary --format json").arg(fixture("cluster")).ok().json();
    let alone = |number| {
        let run =
            rdbprof("summary --format json").arg(fixture(&format!("cluster/shard-{number}.rdb")));
        run.ok().json()["total_bytes"].as_f64().unwrap()
    };
    let bytes = [1, 2, 3].map(alone);
    let total: f64 = bytes.iter().sum();
    assert_eq!(summary["total_bytes"].as_f64(), Some(total));
    for (shard, bytes) in summary["shards"].as_array().unwrap().iter().zip(bytes) {
        assert!((shard["share"].as_f64().unwrap() - bytes / total).abs() < 1e-6);
    }
    let skew = bytes.into_iter().fold(0.0, f64::max) / (total / 3.0);
    assert!((summary["skew"].as_f64().unwrap() - skew).abs() < 1e-6);
}

#[test]
fn each_release_gets_its_own_model() {
    let scratch = Scratch::new();
    scratch.write("a.rdb", Dump::redis("6.2.6").string("a", "v").finish());
    scratch.write("b.rdb", Dump::valkey("9.1.0").string("b", "v").finish());
    let shards = &rdbprof("summary --format json").arg(scratch.folder()).ok().json()["shards"];
    assert_eq!(shards[0]["model"], "Redis 6.2.6, bundled jemalloc");
    assert_eq!(shards[1]["model"], "Valkey 9.1.0, bundled jemalloc");
    assert_ne!(shards[0]["size_in_bytes"], shards[1]["size_in_bytes"]);
}

#[test]
fn shards_may_lie_in_subfolders_among_other_files() {
    let scratch = Scratch::new();
    scratch.write("7000/dump.rdb", server(0, "a", 0..10));
    scratch.write("7000/temp-123.rdb", "REDIS0011");
    scratch.write("7000/nodes.conf", "");
    scratch.write("7001/data/snapshot", server(0, "b", 10..30));
    scratch.write("notes.json", "{}");
    assert_eq!(rdbprof("summary --format json").arg(scratch.folder()).ok().json()["keys"], 30);
}

#[test]
fn one_bad_file_fails_the_run_by_name_and_so_does_an_empty_folder() {
    let scratch = Scratch::new();
    scratch.write("shards/good.rdb", server(0, "a", 0..10));
    scratch.write("shards/cut.rdb", &server(0, "b", 10..20)[..100]);
    fs::create_dir(scratch.path("empty")).unwrap();
    for command in COMMANDS {
        let output = rdbprof(command).arg(scratch.path("shards")).exits(3);
        assert!(output.says("cut.rdb").stdout.is_empty());
        rdbprof(command).arg(scratch.path("empty")).exits(3).says("no dump");
    }
}

#[test]
fn backups_of_one_server_are_not_added_up_unless_asked() {
    let scratch = Scratch::new();
    // A restart has changed the id; all keys have been replaced; both, but for a few keys.
    let mondays = [("a", 500..1500), ("b", 5000..6000), ("c", 950..1950)];
    for (case, (id, ids)) in mondays.into_iter().enumerate() {
        let folder = scratch.path(&case.to_string());
        scratch.write(&format!("{case}/sunday.rdb"), server(0, "b", 0..1000));
        scratch.write(&format!("{case}/monday.rdb"), server(1, id, ids));
        for command in COMMANDS {
            rdbprof(command).arg(&folder).exits(2).says("trend").says("--shards-anyway");
        }
        let summary = rdbprof("summary --format json --shards-anyway").arg(&folder).ok().json();
        assert_eq!(summary["keys"], 2000);
    }
}

#[test]
fn servers_with_a_few_names_alike_are_shards() {
    let scratch = Scratch::new();
    scratch.write("a.rdb", server(0, "a", 0..1000));
    scratch.write("b.rdb", server(0, "b", 990..1990));
    assert_eq!(rdbprof("summary --format json").arg(scratch.folder()).ok().json()["keys"], 2000);
}

#[test]
fn backups_with_no_key_in_common_are_told_by_their_times() {
    let scratch = Scratch::new();
    scratch.write("monday.rdb", server(0, "a", 0..100));
    scratch.write("tuesday.rdb", server(1, "b", 100..200));
    rdbprof("summary").arg(scratch.folder()).exits(2).says("12 hours or more apart");
}
