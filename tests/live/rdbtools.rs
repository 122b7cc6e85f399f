//! The command line of redis-rdb-tools, held against the real one on a dump of Redis 6.2.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::Scratch;
use crate::support::run::{Output, Run, rdbprof};
use crate::support::server::Setup;
use crate::support::workload::{FAR_FUTURE_MS, shapes};

fn dump(scratch: &Scratch) -> PathBuf {
    let mut server = Setup::of("redis-6.2.6").start();
    server.fill(shapes::every_shape, 1, 0.01);
    server.fill(shapes::thresholds, 1, 1.0);
    server.run(("SELECT", 2));
    server.run(("SET", b"bin\xff", b"\x7f\xe4\xb8\xad\xff\xf0\x9f\x98\x80\n\\\""));
    server.run(("SET", "user:{tag}", "v", "PXAT", FAR_FUTURE_MS));
    server.run(("HSET", "user:2", b"\xff", 1, "用户", ""));
    for (key, member) in [("scores:small", "m".into()), ("scores:large", "m".repeat(99))] {
        let scores =
            ["inf", "-0", "1e17", "1e16", "1e-7", "0.0001", "0.1", "5000000000", "1.5e300"];
        server.run(("ZADD", key, Vec::from_iter(scores.iter().zip(0..)), 1, member));
    }
    server.save(&scratch.path("dump.rdb"));
    scratch.path("dump.rdb")
}

/// Theirs, then ours.
fn both(dump: &Path, words: &str) -> [Output; 2] {
    let theirs = Run::of(Command::new("python3")).words("-m rdbtools.cli.rdb");
    [theirs, rdbprof("")].map(|run| run.arg(dump).words(words).ok())
}

#[test]
#[ignore = "needs real servers and rdbtools"]
fn values_come_out_byte_for_byte_the_same() {
    let scratch = Scratch::new();
    let dump = dump(&scratch);
    let no_streams = "-t string -t hash -t set -t sortedset -t list";
    for words in [
        "-c json",
        "-c diff",
        "-c justkeyvals",
        &format!("-c protocol {no_streams}"),
        "--c json -e raw -n 2",
        "-cjson -e base64 --db=2",
        "-c json -e print -k user:{tag}|bin -o nothing",
        "-c json -k nothing",
        "-c diff -e utf8 -n 2 -o user:\\d{,3}\\Z",
        "-c justkeys -t string -k ser|num|volatile",
        "-c justkeyvals -e base64 -n 2 -t hash",
        "-c protocol -a 90 -n 0 -n 2 -t string",
        "-c protocol -a -90 -n 2 -e print",
        "-xc protocol -n 2",
    ] {
        let [theirs, ours] = both(&dump, words);
        assert!(!theirs.stdout.is_empty() && theirs.stdout == ours.stdout, "{words}");
    }
    let [theirs, ours] = both(&dump, "-c justkeys -e print");
    let mut once = Vec::from_iter(theirs.text().lines());
    once.dedup();
    assert_eq!(Vec::from_iter(ours.text().lines()), once);
}

#[test]
#[ignore = "needs real servers and rdbtools"]
fn memory_has_the_same_rows_and_spellings() {
    let scratch = Scratch::new();
    let [theirs, ours] = both(&dump(&scratch), "-c memory -e print");
    assert_eq!(theirs.text().lines().next(), ours.text().lines().next());
    assert_eq!(theirs.rows().len(), ours.rows().len());
    for (theirs, ours) in theirs.rows().iter().zip(ours.rows()) {
        let mut columns = vec!["database", "type", "key", "encoding", "expiry"];
        // It counts a stream as one element, and an integer as 8 bytes long.
        let is_integer = &theirs["type"] == "string" && &theirs["num_elements"] == "8";
        if &theirs["type"] != "stream" && !is_integer {
            columns.push("num_elements");
        }
        if &theirs["type"] != "stream" && ours.number("len_largest_element") > 20 {
            columns.push("len_largest_element");
        }
        columns.iter().for_each(|column| assert_eq!(theirs[column], ours[column], "{ours:?}"));
    }
}
