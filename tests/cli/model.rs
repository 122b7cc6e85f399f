//! Which server is modelled, and what is said when that is not certain.

use crate::support::builder::{Dump, Kind};
use crate::support::run::{Output, rdbprof};
use crate::support::{Scratch, fixture};

#[test]
fn a_writer_without_a_model_gets_the_nearest_and_one_line_says_which() {
    let cases = [
        (Dump::new("REDIS0006"), "does not name the release that wrote it; sized as Redis 4.0"),
        (
            Dump::new("REDIS0007").aux("redis-ver", "3.2.13"),
            "no model of Redis 3.2.13; sized as Redis 4.0",
        ),
        (
            Dump::new("REDIS0015").aux("redis-ver", "8.10.0"),
            "no model of Redis 8.10.0; sized as Redis 8.8",
        ),
        (
            Dump::new("REDIS0012").aux("redis-ver", "255.255.255"),
            "development build; sized as Redis 7.4",
        ),
        (
            Dump::new("REDIS0012").aux("redis-ver", "7.3.240"),
            "development build; sized as Redis 7.4",
        ),
        (Dump::new("REDIS0012").aux("redis-ver", "8.2.1"), "Redis 8.2 follows its source"),
        (Dump::new("REDIS0009").aux("redis-ver", "6.2.11").aux("df-ver", "1"), "Dragonfly"),
        (Dump::redis("7.2.11").aux("redis-bits", "32"), "32-bit"),
    ];
    for (dump, words) in cases {
        let output = rdbprof("keys -").stdin(dump.string("k", "v").finish()).ok();
        assert_eq!(output.says(words).stderr.lines().count(), 1, "{words}");
    }
    assert_eq!(rdbprof("keys").arg(fixture("sample.rdb")).ok().stderr, "");
}

#[test]
fn a_target_that_could_not_load_the_dump_is_named() {
    let forecast = |dump: &str, release: &str| {
        rdbprof("keys --top 1 --as").arg(release).arg(fixture(&format!("releases/{dump}.rdb"))).ok()
    };
    forecast("redis-7.4.7", "valkey-9.1").says("Valkey 9.1 cannot load this dump (RDB 12)");
    forecast("valkey-9.1.0", "redis-8.8").says("Redis 8.8 cannot load this dump (Valkey RDB 80)");
    forecast("redis-8.8.0", "redis-6.2").says("cannot load");
    assert_eq!(forecast("redis-7.2.11", "valkey-9.1").stderr, "");
    rdbprof("keys - --as memcached").exits(2).says("redis-8.8");
}

/// The encoding of a three-field listpack hash under a configuration.
fn encoding_under(config: &[u8], scratch: &Scratch) -> Output {
    let dump = Dump::redis("7.2.11").key(Kind::HashListpack, "h", &["a", "1", "b", "2", "c", "3"]);
    let config = scratch.write("redis.conf", config);
    rdbprof("keys - --columns encoding --server-config").arg(config).stdin(dump.finish()).finish()
}

#[test]
fn a_server_config_is_read_as_a_server_reads_it() {
    let scratch = Scratch::new();
    scratch.write("limits.conf", "hash-max-listpack-entries 2");
    for config in [
        "hash-max-listpack-entries 2",
        "hash-max-ziplist-entries 2\n",
        "\u{feff}HASH-MAX-LISTPACK-ENTRIES\t\"2\" \r\n\r\n# hash-max-listpack-entries 9\r\n",
        "save \"\"\nhash-max-listpack-entries 9\nhash-max-listpack-entries '2'",
        "include limits.conf",
        "include lim*.conf",
    ] {
        assert_eq!(
            encoding_under(config.as_bytes(), &scratch).text(),
            "encoding\nhashtable\n",
            "{config}"
        );
    }
    assert_eq!(
        encoding_under(b"hash-max-listpack-entries 3", &scratch).text(),
        "encoding\nlistpack\n"
    );
}

#[test]
fn a_server_config_that_a_server_would_refuse_is_refused_with_its_line() {
    let scratch = Scratch::new();
    for (line, cause) in [
        ("hash-max-listpack-entries many", "not a size"),
        ("hash-max-listpack-entries 2 # tuned", "one value"),
        ("hash-max-listpack-entrys 2", "no server knows"),
        ("hash-max-listpack-entries=2", "is no directive"),
        ("requirepass \"secret", "unbalanced quotes"),
        ("maxmemory-policy lru", "no maxmemory-policy"),
        ("h\0a\0s\0h\0", "UTF-8"),
    ] {
        let output = encoding_under(format!("port 0\n{line}\n").as_bytes(), &scratch);
        assert_eq!(output.says("redis.conf, line 2").says(cause).status, Some(2));
        assert!(!output.stderr.contains("secret"));
    }
    encoding_under(b"include redis.conf", &scratch).says("includes itself");
}
