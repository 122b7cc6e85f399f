//! The model against the answers that real servers gave for the fixtures.

use std::convert::identity;
use std::path::Path;

use crate::support::answers::Answers;
use crate::support::run::rdbprof;
use crate::support::score::Score;
use crate::support::server::RELEASES;
use crate::support::{Scratch, fixture};

/// In percent. These dumps take about 1 MB, so one table that the server happened to leave in
/// mid-rehash weighs 0.5%. The live tests hold larger keyspaces to less.
const TOLERANCE: f64 = 1.0;

const PARTS: [&str; 6] = [
    "data_bytes",
    "dict_entry_bytes",
    "robj_bytes",
    "sds_bytes",
    "structure_bytes",
    "padding_bytes",
];

fn releases() -> [String; 8] {
    RELEASES.map(|release| format!("releases/{release}.rdb"))
}

/// Scores each fixture, and reports the failures of all.
fn assert_scores(names: &[impl AsRef<str>], failures: impl Fn(&Path, &Answers) -> Vec<String>) {
    let mut report = String::new();
    for name in names.iter().map(AsRef::as_ref) {
        let dump = fixture(name);
        for failure in failures(&dump, &Answers::recorded(&dump)) {
            report += &format!("{name}: {failure}\n");
        }
    }
    assert!(report.is_empty(), "\n{report}");
}

#[test]
fn a_fresh_load_is_sized_as_each_release_sized_it() {
    assert_scores(&releases(), |dump, answers| {
        Score::of_load(dump, answers, identity).failures(TOLERANCE, TOLERANCE)
    });
}

#[test]
fn without_flags_only_keys_that_the_loader_re_encodes_differ() {
    assert_scores(&releases(), |dump, answers| {
        Score::of_writer(dump, answers, identity).failures(TOLERANCE, f64::INFINITY)
    });
}

#[test]
fn the_sample_shards_and_raised_limits_need_no_flags() {
    let names = [
        "sample.rdb",
        "raised-limits.rdb",
        "valkey-shard.rdb",
        "cluster/shard-1.rdb",
        "cluster/shard-2.rdb",
        "cluster/shard-3.rdb",
    ];
    assert_scores(&names, |dump, answers| {
        Score::of_writer(dump, answers, identity).failures(TOLERANCE, TOLERANCE)
    });
}

#[test]
fn a_load_keeps_the_raised_limits_of_the_server_config() {
    assert_scores(&["raised-limits.rdb"], |dump, answers| {
        let scratch = Scratch::new();
        // As a file from Redis 6.2 spells two of them, saved on Windows.
        let old = answers.config.replace("hash-max-listpack", "hash-max-ziplist");
        let config = scratch.write("redis.conf", old.replace('\n', "\r\n"));
        let score = Score::of_load(dump, answers, |run| run.arg("--server-config").arg(&config));
        score.failures(TOLERANCE, TOLERANCE)
    });
}

#[test]
fn the_six_parts_add_up_to_the_size_and_the_sizes_to_the_summary() {
    for name in releases() {
        let rows = rdbprof("keys").arg(fixture(&name)).ok().rows();
        for row in &rows {
            let parts: i64 = PARTS.iter().map(|part| row.number(part)).sum();
            assert_eq!(parts, row.number("size_in_bytes"), "{name}: {row:?}");
        }
        let summary = rdbprof("summary --format json").arg(fixture(&name)).ok().json();
        let sizes: i64 = rows.iter().map(|row| row.number("size_in_bytes")).sum();
        assert_eq!(summary["keys"], rows.len(), "{name}");
        assert_eq!(summary["size_in_bytes"], sizes, "{name}");
    }
}
