//! The flags that select keys. What each must select is worked out from a server's answers.

use crate::support::answers::{Answers, KeyAnswer, unhex};
use crate::support::builder::{Dump, SAVED_AT};
use crate::support::fixture;
use crate::support::run::rdbprof;

const VARIED: &str = "releases/redis-7.2.11.rdb";

#[track_caller]
fn assert_selects(flags: &str, wanted: impl Fn(&KeyAnswer, &str) -> bool) {
    let dump = fixture(VARIED);
    let all = Answers::recorded(&dump).keys;
    let name = |key: &KeyAnswer| String::from_utf8(unhex(&key.key_hex)).unwrap();
    let mut expected: Vec<_> = all.iter().filter(|key| wanted(key, &name(key))).map(name).collect();
    assert!((1..all.len()).contains(&expected.len()), "{flags} should select some keys, not all");
    let mut found = rdbprof("keys").words(flags).arg(&dump).ok().column("key");
    expected.sort();
    found.sort();
    assert_eq!(found, expected, "{flags}");
    let summary = rdbprof("summary --format json").words(flags).arg(dump).ok().json();
    assert_eq!(summary["keys"], expected.len(), "{flags}");
}

#[test]
fn by_database_and_type() {
    assert_selects("--db 3", |key, _| key.database == 3);
    assert_selects("--type zset", |key, _| key.r#type == "zset");
    assert_selects("--type set --type list", |key, _| key.r#type == "set" || key.r#type == "list");
}

#[test]
fn by_name() {
    assert_selects("--match hash:*", |_, name| name.starts_with("hash:"));
    assert_selects("--exclude *:count:*", |_, name| !name.contains(":count:"));
    assert_selects("--regex :51[23]$", |_, name| name.ends_with(":512") || name.ends_with(":513"));
}

#[test]
fn by_elements_with_the_limit_included() {
    let flags = "--type hash --min-elements 129";
    assert_selects(flags, |key, _| key.r#type == "hash" && key.num_elements >= Some(129));
}

#[test]
fn by_ttl() {
    assert_selects("--ttl none", |key, _| key.expiry_ms.is_none());
    assert_selects("--ttl any", |key, _| key.expiry_ms.is_some());
}

#[test]
fn by_time_left_with_the_limits_included() {
    let lives = [("minute", 60), ("hour", 3600), ("week", 7 * 86_400)];
    let dump =
        lives.iter().fold(Dump::redis("7.2.11").string("never", "v"), |dump, (name, left)| {
            dump.expiry(1000 * (SAVED_AT + left)).string(name, "v")
        });
    let keys = |flags| rdbprof("keys - --sort none").words(flags).stdin(dump.clone().finish());
    assert_eq!(keys("--max-ttl 1h").ok().column("key"), ["minute", "hour"]);
    assert_eq!(keys("--min-ttl 60m").ok().column("key"), ["hour", "week"]);
    assert_eq!(keys("--min-ttl 61s --max-ttl 6d").ok().column("key"), ["hour"]);
}

#[test]
fn flags_of_different_kinds_must_all_hold() {
    assert_selects("--db 3 --ttl any --exclude login:*", |key, name| {
        key.database == 3 && key.expiry_ms.is_some() && !name.starts_with("login:")
    });
}

#[test]
fn by_size_in_the_units_of_redis_conf() {
    let sizes = |flags: &[&str]| -> Vec<i64> {
        let run = flags.iter().fold(rdbprof("keys"), |run, flag| run.arg(flag));
        let rows = run.arg(fixture(VARIED)).ok().rows();
        rows.iter().map(|row| row.number("size_in_bytes")).collect()
    };
    let all = sizes(&[]);
    let exact = all[20].to_string();
    let limits = [("5k", 5000), ("5KB", 5120), ("1.5 KiB", 1536), (exact.as_str(), all[20])];
    for (spelled, limit) in limits {
        let expected: Vec<_> = all.iter().copied().filter(|&size| size >= limit).collect();
        assert_eq!(sizes(&["--min-size", spelled]), expected, "{spelled}");
    }
}

#[test]
fn globs_follow_the_rules_of_redis() {
    let names = ["h*llo", "hallo", "hbllo", "heeeello", "hello", "hllo", "h{a,b}llo", "x/y/hello"];
    let dump = names.iter().fold(Dump::redis("7.2.11"), |dump, name| dump.string(name, "v"));
    let cases: [(&str, &[&str]); 8] = [
        ("h?llo", &["h*llo", "hallo", "hbllo", "hello"]),
        ("h*e*llo", &["heeeello", "hello"]),
        ("h[ae]llo", &["hallo", "hello"]),
        ("h[^e]llo", &["h*llo", "hallo", "hbllo"]),
        ("h[a-b]llo", &["hallo", "hbllo"]),
        (r"h\*llo", &["h*llo"]),
        ("h{a,b}llo", &["h{a,b}llo"]),
        ("*hello", &["hello", "x/y/hello"]),
    ];
    for (glob, expected) in cases {
        let run = rdbprof("keys - --sort none --match").arg(glob).stdin(dump.clone().finish());
        assert_eq!(run.ok().column("key"), expected, "{glob}");
    }
}

#[test]
fn a_wrong_flag_or_value_is_exit_status_2_and_is_named() {
    let cases = [
        ("--no-such-flag", "--no-such-flag"),
        ("--type table", "table"),
        ("--min-size 5parsecs", "5parsecs"),
        ("--regex (open", "(open"),
        ("--ttl soon", "soon"),
        ("--columns key,colour", "colour"),
        ("--sort colour", "colour"),
        ("--format docx", "docx"),
        ("--top many", "many"),
        ("--as memcached-1.6", "memcached"),
        ("--allocator hoard", "hoard"),
        ("--server-config absent.conf", "absent.conf"),
    ];
    for (flags, named) in cases {
        let output = rdbprof("keys").words(flags).arg(fixture(VARIED)).exits(2);
        assert!(output.says(named).stdout.is_empty());
    }
    rdbprof("keys").exits(2);
}
