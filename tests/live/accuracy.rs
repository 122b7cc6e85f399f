//! The model against real servers that have loaded a dump afresh.
//!
//! With `--nocapture`, each case prints a row for docs/accuracy.md: server, keyspace, keys, share
//! of them that is exact, error of `memory_usage` by bytes, error of `total_bytes`.
//! `RDBPROF_SEED` gives other keyspaces.

use std::convert::identity;
use std::path::PathBuf;

use fastrand::Rng;

use crate::support::Scratch;
use crate::support::answers::{Answers, unhex};
use crate::support::run::{Run, rdbprof};
use crate::support::score::Score;
use crate::support::server::{ALL_SLOTS, DEBIAN, Feed, Server, Setup};
use crate::support::workload::{
    Workload, any_magnitude, phrase, production, several, shapes, token,
};

/// Percent by which `memory_usage` may miss, summed over keys.
const USAGE_TOLERANCE: f64 = 0.3;
/// The same for nothing but hashes with field TTLs, on which two loads differ by more.
const FIELD_TTL_TOLERANCE: f64 = 1.0;
/// Percent by which `total_bytes` may miss the growth of `used_memory`.
const TOTAL_TOLERANCE: f64 = 0.5;

fn every_shape(feed: &mut Feed, rng: &mut Rng, scale: f64) {
    shapes::thresholds(feed, rng, scale);
    shapes::every_shape(feed, rng, scale);
}

fn small_strings(feed: &mut Feed, rng: &mut Rng, scale: f64) {
    production::small_strings(feed, rng, 0.004 * scale);
}

/// Every type, in a keyspace where small keys weigh as much as large ones.
fn blend(feed: &mut Feed, rng: &mut Rng, scale: f64) {
    shapes::every_shape(feed, rng, 0.3 * scale);
    shapes::special_shapes(feed, rng, 0.3 * scale);
    small_strings(feed, rng, 0.5 * scale);
}

/// A dump, and the server that wrote it.
struct Written {
    dump: PathBuf,
    writer: Server,
    scratch: Scratch,
}

impl Written {
    fn by(setup: &Setup, workload: Workload) -> Self {
        let seed = std::env::var("RDBPROF_SEED").map_or(1, |seed| seed.parse().unwrap());
        let (scratch, mut writer) = (Scratch::new(), setup.start());
        let dump = scratch.path("dump.rdb");
        writer.fill(workload, seed, 1.0);
        writer.save(&dump);
        Self { dump, writer, scratch }
    }

    fn answers(&mut self, loader: &Setup) -> Answers {
        Answers::ask(loader, &self.dump).with_writer(&mut self.writer)
    }
}

/// Prints each case's figures, and keeps its failures until all have run.
#[derive(Default)]
struct Table(String);

impl Table {
    fn row(&mut self, server: &str, keyspace: &str, score: &Score, usage_tolerance: f64) {
        println!("| {server} | {keyspace} | {score} |");
        self.note(keyspace, score.failures(usage_tolerance, TOTAL_TOLERANCE));
    }

    fn note(&mut self, case: &str, failures: Vec<String>) {
        self.0.extend(failures.iter().map(|failure| format!("{case}: {failure}\n")));
    }

    #[track_caller]
    fn assert_passed(self) {
        assert!(self.0.is_empty(), "\n{}", self.0);
    }
}

/// Each keyspace on one release, with `--as` that release and without.
fn standalone(release: &str) {
    let setup = Setup::of(release);
    let allocator = if release == DEBIAN { "--allocator system-jemalloc" } else { "" };
    let flags = |run: Run| run.words(allocator);
    let mut keyspaces: Vec<(&str, Workload, f64)> = vec![
        ("every shape", every_shape, USAGE_TOLERANCE),
        ("small strings", small_strings, USAGE_TOLERANCE),
        ("special shapes", shapes::special_shapes, USAGE_TOLERANCE),
    ];
    if setup.start().knows("HPEXPIREAT") {
        keyspaces.push(("field TTLs", shapes::field_ttls, FIELD_TTL_TOLERANCE));
    }
    let mut table = Table::default();
    for (name, workload, tolerance) in keyspaces {
        let mut written = Written::by(&setup, workload);
        let answers = written.answers(&setup);
        table.row(release, name, &Score::of_load(&written.dump, &answers, flags), tolerance);
        let unasked = Score::of_writer(&written.dump, &answers, flags);
        table.note(&format!("{name}, without --as"), unasked.failures(tolerance, f64::INFINITY));
    }
    table.assert_passed();
}

/// One keyspace, written with one setup and loaded with another, which `--server-config` tells.
fn configured(case: &str, writer: &Setup, loader: &Setup, workload: Workload) {
    let written = Written::by(writer, workload);
    let answers = Answers::ask(loader, &written.dump);
    let config = written.scratch.write("redis.conf", &loader.config);
    let score = Score::of_load(&written.dump, &answers, |run| match loader.config.is_empty() {
        true => run,
        false => run.arg("--server-config").arg(&config),
    });
    let mut table = Table::default();
    table.row(&loader.release, case, &score, USAGE_TOLERANCE);
    table.assert_passed();
}

fn cluster(release: &str) {
    let node = Setup::of(release).cluster(ALL_SLOTS);
    configured("cluster mode", &node, &node, blend);
}

fn upgrade((from, to): (&str, &str)) {
    configured(&format!("dump of {from}"), &Setup::of(from), &Setup::of(to), blend);
}

fn compressed_lists(release: &str) {
    let setup = Setup::of(release).set("list-compress-depth", 1);
    configured("list-compress-depth 1", &setup, &setup, |feed, rng, scale| {
        shapes::long_list_elements(feed, rng, scale);
        for n in 0..200 {
            // Prose compresses and random digits do not.
            let make = if n % 4 == 0 { token } else { phrase };
            let elements = several(any_magnitude(rng, 3000), || make(rng, 12));
            feed.send(("RPUSH", format!("log:{n}"), elements));
        }
    });
}

/// With these settings a server does not share its objects for small integers.
fn lru(release: &str) {
    let setup = Setup::of(release).set("maxmemory", "1gb").set("maxmemory-policy", "allkeys-lru");
    configured("maxmemory with LRU", &setup, &setup, small_strings);
}

/// With no flags, the dump is sized as its writer held it.
fn raised_limits(release: &str) {
    // Later releases still take these names.
    let setup =
        ["hash-max-ziplist", "zset-max-ziplist"].iter().fold(Setup::of(release), |s, limit| {
            s.set(&format!("{limit}-entries"), 1000).set(&format!("{limit}-value"), 256)
        });
    let setup = setup.set("set-max-intset-entries", 2000);
    let mut written = Written::by(&setup, every_shape);
    // A load stands in for the writer only without the few keys that it would re-encode.
    for key in written.answers(&setup).keys.iter().filter(|key| key.is_re_encoded()) {
        written.writer.run(("DEL", unhex(&key.key_hex)));
    }
    written.writer.save(&written.dump);
    let answers = written.answers(&setup);
    let score = Score::of_writer(&written.dump, &answers, identity);
    let mut table = Table::default();
    table.row(release, "raised limits", &score, USAGE_TOLERANCE);
    table.assert_passed();
}

/// A vector set has no formula, only an estimate from its graph.
#[test]
#[ignore = "needs real servers"]
fn vector_sets_are_estimated_within_5_percent() {
    let setup = Setup::of("redis-8.8.0");
    let written = Written::by(&setup, |feed, rng, _| {
        for (key, count, dimension, option) in
            [("small", 10, 8, "Q8"), ("exact", 400, 48, "NOQUANT"), ("bits", 500, 384, "BIN")]
        {
            for n in 0..count {
                let vector = several(dimension, || rng.f32());
                let attributes = format!(r#"{{"year":{}}}"#, 1900 + n);
                feed.send((
                    "VADD",
                    key,
                    "VALUES",
                    dimension,
                    vector,
                    token(rng, 12),
                    option,
                    ("EF", 10, "SETATTR", attributes),
                ));
            }
        }
    });
    let growth = setup.load(&written.dump).used_memory() - setup.empty_memory();
    let summary = rdbprof("summary --format json").arg(&written.dump).ok().json();
    let error = 100.0 * (summary["total_bytes"].as_f64().unwrap() / growth as f64 - 1.0);
    let size = written.dump.metadata().unwrap().len();
    println!("vector sets: {growth} bytes in memory and {size} in the dump; estimate {error:+.1}%");
    assert!(error.abs() < 5.0);
}

/// A module of tests for each function, with a test for each of its arguments.
macro_rules! cases {
    ($($check:ident { $($name:ident: $argument:expr,)* })*) => {$(
        mod $check {$(
            #[test]
            #[ignore = "needs real servers"]
            fn $name() {
                super::$check($argument);
            }
        )*}
    )*};
}

cases! {
    standalone {
        redis_6_2: "redis-6.2.6",
        redis_7_0: "redis-7.0.12",
        redis_7_2: "redis-7.2.11",
        redis_7_4: "redis-7.4.7",
        redis_8_6: "redis-8.6.2",
        redis_8_8: "redis-8.8.0",
        valkey_9_0: "valkey-9.0.3",
        valkey_9_1: "valkey-9.1.0",
        debian: super::DEBIAN,
    }
    cluster {
        redis_6_2: "redis-6.2.6",
        redis_7_0: "redis-7.0.12",
        redis_7_2: "redis-7.2.11",
        redis_7_4: "redis-7.4.7",
        redis_8_6: "redis-8.6.2",
        redis_8_8: "redis-8.8.0",
        valkey_9_0: "valkey-9.0.3",
        valkey_9_1: "valkey-9.1.0",
    }
    upgrade {
        redis_6_2_to_redis_7_4: ("redis-6.2.6", "redis-7.4.7"),
        redis_6_2_to_valkey_9_1: ("redis-6.2.6", "valkey-9.1.0"),
        redis_7_2_to_redis_8_8: ("redis-7.2.11", "redis-8.8.0"),
        redis_7_2_to_valkey_9_0: ("redis-7.2.11", "valkey-9.0.3"),
    }
    raised_limits {
        redis_6_2: "redis-6.2.6",
        redis_7_2: "redis-7.2.11",
        redis_8_8: "redis-8.8.0",
        valkey_9_1: "valkey-9.1.0",
    }
    compressed_lists {
        redis_7_2: "redis-7.2.11",
        redis_8_8: "redis-8.8.0",
        valkey_9_1: "valkey-9.1.0",
    }
    lru {
        redis_6_2: "redis-6.2.6",
        redis_7_4: "redis-7.4.7",
    }
}
