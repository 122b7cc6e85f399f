//! `check` with flags: what passes, what fails, and what must never pass by accident.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::SystemTime;

use crate::support::builder::{Dump, Kind, SAVED_AT};
use crate::support::run::{Via, rdbprof};
use crate::support::verdict::Verdict;
use crate::support::{Scratch, fixture};

/// A string of 5,000 bytes, a list of 300 elements, and a string with an hour to live.
fn three_keys(scratch: &Scratch) -> PathBuf {
    let dump = Dump::redis("7.2.11")
        .string("text", "x".repeat(5000))
        .key(Kind::Quicklist, "queue", &["a"; 300])
        .expiry((SAVED_AT + 3600) * 1000 + 999)
        .string("lock", "1");
    scratch.write("dump.rdb", dump.finish())
}

#[test]
fn a_figure_equal_to_its_limit_passes_and_one_more_fails() {
    let scratch = Scratch::new();
    let dump = three_keys(&scratch);
    let memory = rdbprof("summary --format json").arg(&dump).ok().json()["total_bytes"].as_i64();
    let largest = rdbprof("keys").arg(&dump).ok().rows()[0].number("size_in_bytes");
    for (limit, figure, worst) in [
        ("max-file-size", dump.metadata().unwrap().len() as i64, "text"),
        ("max-memory", memory.unwrap(), "text"),
        ("max-keys", 3, "text"),
        ("max-key-size", largest, "text"),
        ("max-elements", 300, "queue"),
        ("max-ttl", 3600, "lock"),
    ] {
        for via in Via::BOTH {
            let run = |most| rdbprof(&format!("check --{limit} {most}")).input(via, &dump);
            assert_eq!(Verdict::of(run(figure), 0).with("pass"), ["integrity", limit]);
            let broken = Verdict::of(run(figure - 1), 1);
            assert_eq!(broken.with("fail"), [limit]);
            assert_eq!(broken.check(limit)["figure"], figure);
            assert_eq!(broken.check(limit)["allowed"], figure - 1);
            assert_eq!(broken.offenders(limit)[0], worst);
        }
    }
    rdbprof("check --min-keys 3").arg(&dump).ok();
    rdbprof("check --min-keys 4").arg(&dump).exits(1).says("min-keys");
}

#[test]
fn the_text_names_the_limit_the_figure_and_only_the_keys_over_it() {
    let scratch = Scratch::new();
    let output = rdbprof("check --max-elements 299").arg(three_keys(&scratch)).exits(1);
    for part in ["FAIL", "max-elements", "300 is over 299", "queue"] {
        assert!(output.text().contains(part), "{}", output.text());
    }
    assert!(!output.text().contains("text"));
}

#[test]
fn a_stale_dump_and_one_with_no_time_fail_max_age() {
    let scratch = Scratch::new();
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() as i64;
    for (hours_ago, status) in [(Some(25), 0), (Some(27), 1), (Some(-1000), 1), (None, 1)] {
        let time = |dump: Dump, hours: i64| dump.aux("ctime", (now - hours * 3600).to_string());
        let dump = hours_ago.into_iter().fold(Dump::new("REDIS0009"), time).string("k", "v");
        rdbprof("check --max-age 26h").arg(scratch.write("dump.rdb", dump.finish())).exits(status);
    }
}

#[test]
fn an_unknown_time_left_fails_max_ttl() {
    let dump = Dump::new("REDIS0009").expiry(1).string("k", "v").finish();
    let verdict = Verdict::of(rdbprof("check - --max-ttl 50y").stdin(dump), 1);
    assert_eq!(verdict.offenders("max-ttl"), ["k"]);
}

#[test]
fn a_missing_empty_cut_or_changed_dump_is_status_3_whatever_the_limits() {
    let scratch = Scratch::new();
    let whole = std::fs::read(three_keys(&scratch)).unwrap();
    let mut changed = whole.clone();
    changed[1000] ^= 1;
    let report = scratch.path("report.xml");
    rdbprof("check").arg(scratch.path("absent.rdb")).exits(3);
    for bytes in [&[][..], &whole[..whole.len() - 1], &whole[..100], &changed] {
        let dump = scratch.write("dump.rdb", bytes);
        for via in Via::BOTH {
            rdbprof("check --max-keys 1 -o").arg(&report).input(via, &dump).exits(3);
            assert!(!report.exists());
        }
    }
}

#[test]
fn a_dump_with_no_checksum_has_its_values_opened() {
    let scratch = Scratch::new();
    // A compressed string of 100 bytes whose only instruction copies from before its start.
    let start = Dump::redis("7.2.11").raw([0]).text("broken");
    let dump = start.raw([0xc3]).length(3).length(100).raw([0xe0, 0x5b, 0x10]);
    let summed = scratch.write("summed.rdb", dump.clone().finish());
    rdbprof("check").arg(&summed).ok();
    rdbprof("check --deep").arg(&summed).exits(3).says("broken");
    let unsummed = scratch.write("unsummed.rdb", dump.finish_unchecked());
    for via in Via::BOTH {
        for flags in ["", "--max-keys 5", "--match other", "--init"] {
            rdbprof("check").words(flags).input(via, &unsummed).exits(3).says("broken");
        }
    }
    rdbprof("check").arg(three_keys(&scratch)).arg(&unsummed).exits(3).says("unsummed.rdb");
    let sound = Dump::redis("7.2.11").compressed(true).string("k", "x".repeat(99));
    rdbprof("check").arg(scratch.write("sound.rdb", sound.finish_unchecked())).ok();
}

#[test]
fn flags_that_would_weaken_the_gate_or_do_nothing_are_refused() {
    let scratch = Scratch::new();
    let dump = three_keys(&scratch);
    for (flags, cause) in [
        ("--no-checksum", "always verifies"),
        ("--salvage", "always verifies"),
        ("--max-growth 5%", "--baseline"),
        ("--baseline old.rdb", "--max-growth"),
        ("--baseline old.rdb --max-growth 0.05", "percentage"),
        ("--max-pattern-growth 5%", "--history"),
        ("--max-share 50%", "--maxmemory"),
        ("--maxmemory 0", "above 0"),
        ("--max-keys 1kb", "not a count"),
        ("--budget absent.toml", "absent.toml"),
        ("--init --max-keys 1", "cannot be used"),
    ] {
        rdbprof("check").arg(&dump).words(flags).exits(2).says(cause);
    }
    rdbprof("check --max-growth 5% --baseline absent.json").arg(&dump).exits(3).says("absent.json");
    let profile = rdbprof("profile").arg(&dump).ok().stdout;
    rdbprof("check").arg(scratch.write("day.json", profile)).exits(3).says("profile");
}

#[test]
fn checking_no_key_at_all_is_a_warning() {
    let run = || rdbprof("check --max-memory 1kb --match sesion:*").arg(fixture("sample.rdb"));
    assert_eq!(Verdict::of(run(), 0).with("warn"), ["min-keys"]);
    run().words("--strict").exits(1);
}

#[test]
fn a_broken_limit_survives_a_closed_pipe() {
    for (most, status) in [("1", 1), ("1gb", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = rdbprof("check --max-memory").arg(most).arg(fixture("sample.rdb"));
        let ended = run.into_command().stdout(writer).stderr(Stdio::null()).status().unwrap();
        assert_eq!(ended.code(), Some(status));
    }
}

#[test]
fn skew_and_maxmemory_go_by_the_fullest_shard() {
    let scratch = Scratch::new();
    let sizes = [("a", 300_000), ("b", 100_000)].map(|(name, len)| {
        let dump = Dump::redis("7.2.11").string(name, "x".repeat(len)).finish();
        let path = scratch.write(&format!("shards/{name}.rdb"), dump);
        rdbprof("summary --format json").arg(path).ok().json()["total_bytes"].as_f64().unwrap()
    });
    let run = |flags: &str| rdbprof("check").arg(scratch.path("shards")).words(flags);
    let verdict = Verdict::of(run("--max-skew 25%"), 1);
    let skew = 2.0 * sizes[0] / (sizes[0] + sizes[1]) - 1.0;
    assert!((verdict.check("max-skew")["figure"].as_f64().unwrap() - skew).abs() < 1e-5);
    assert!(verdict.offenders("max-skew")[0].ends_with("a.rdb"));
    run(&format!("--maxmemory {} --max-share 50%", 2.0 * sizes[0])).ok();
    run(&format!("--maxmemory {} --max-share 50%", 2.0 * sizes[0] - 1.0)).exits(1);
    let config = scratch.write("redis.conf", "maxmemory 350kb\n");
    run("--max-share 80% --server-config").arg(config).exits(1).says("max-share");
}

#[test]
fn offenders_are_the_same_at_any_thread_count() {
    let key = |dump: Dump, id: u32| dump.string(format!("k:{id:05}"), "x".repeat(200));
    let dump = (0..10_000).fold(Dump::redis("7.2.11"), key).finish();
    for threads in ["1", "4"] {
        let run = rdbprof("check - --require-ttl --threads").arg(threads).stdin(dump.clone());
        let verdict = Verdict::of(run, 1);
        assert_eq!(verdict.check("require-ttl")["figure"], 10_000);
        let first = ["k:00000", "k:00001", "k:00002", "k:00003", "k:00004"];
        assert_eq!(verdict.offenders("require-ttl"), first);
    }
}
