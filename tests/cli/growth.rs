//! `diff`, `trend`, and the limits of `check` that need earlier days.

use std::path::PathBuf;

use serde_json::Value;

use crate::support::Scratch;
use crate::support::builder::{Dump, Kind, SAVED_AT};
use crate::support::run::{rdbprof, row_with};
use crate::support::verdict::Verdict;

fn at_hour(hour: i64) -> Dump {
    Dump::redis("7.2.11").aux("ctime", (SAVED_AT + hour * 3600).to_string())
}

/// Adds keys whose ids, all of one length, differ with `generation`.
fn family(dump: Dump, prefix: &str, generation: i64, keys: i64) -> Dump {
    let name = |id: i64| format!("{prefix}:{}", 10_000_000 + generation * 10_000 + id);
    (0..keys).fold(dump, |dump, id| dump.string(name(id), [b'x'; 100]))
}

/// One dump for each hour and count of jobs, beside 1,000 sessions that are new each time. The
/// files' names run against their times.
fn series(scratch: &Scratch, days: &[(i64, i64)]) -> Vec<PathBuf> {
    let write = |&(hour, jobs): &(i64, i64)| {
        let dump = family(family(at_hour(hour), "session", hour, 1000), "job", 0, jobs);
        scratch.write(&format!("{}.rdb", 999 - hour), dump.finish())
    };
    days.iter().map(write).collect()
}

fn trend(scratch: &Scratch, flags: &str) -> Value {
    rdbprof("trend --format json").arg(scratch.folder()).words(flags).ok().json()
}

/// Each as `rule pattern ongoing`.
fn alerts(days: &[(i64, i64)], flags: &str) -> Vec<String> {
    let scratch = Scratch::new();
    series(&scratch, days);
    let text = |it: &Value| format!("{} {} {}", it["rule"], it["pattern"], it["ongoing"]);
    let report = trend(&scratch, flags);
    report["alerts"].as_array().unwrap().iter().map(|it| text(it).replace('"', "")).collect()
}

#[test]
fn diff_tells_growth_from_churn() {
    let scratch = Scratch::new();
    let old = family(family(family(at_hour(0), "session", 0, 500), "job", 0, 100), "old", 0, 200);
    let new = family(family(at_hour(24), "session", 1, 500), "job", 0, 400).select(2);
    let new = new.key(Kind::Quicklist, "log", &["entry"; 3000]);
    let [old, new] =
        [("old.rdb", old), ("new.rdb", new)].map(|(name, dump)| scratch.write(name, dump.finish()));
    let diff = |flags: &str| rdbprof("diff").arg(&old).arg(&new).words(flags).ok();
    assert_eq!(diff("").column("pattern"), ["job:*", "old:*", "log"]);
    assert_eq!(diff("").column("keys_change"), ["300", "-200", "1"]);
    assert_eq!(diff("").column("status"), ["grew", "vanished", "new"]);
    assert_eq!(row_with(&diff("--all").rows(), "pattern", "session:*").number("bytes_change"), 0);
    assert_eq!(diff("--by type").column("type"), ["list", "string"]);
    assert_eq!(diff("--by database").column("keys_change"), ["1", "100"]);
    assert_eq!(diff("--by big-key").column("key"), ["log"]);
    assert!(!diff("--format table").text().contains("session"));

    let size = |dump| -> i64 {
        rdbprof("keys").arg(dump).ok().rows().iter().map(|row| row.number("size_in_bytes")).sum()
    };
    for flags in ["", "--top 1", "--by type", "--by database", "--depth 1"] {
        let sum: i64 = diff(flags).rows().iter().map(|row| row.number("bytes_change")).sum();
        assert_eq!(sum, size(&new) - size(&old), "{flags}");
    }
    let profile = scratch.write("old.json", rdbprof("profile").arg(&old).ok().stdout);
    assert_eq!(rdbprof("diff").arg(profile).arg(&new).ok().stdout, diff("").stdout);
    rdbprof("diff").arg(&new).arg(&old).ok().says("OLD was saved after NEW");
    rdbprof("diff").arg(&old).arg(&new).arg("-o").arg(&old).exits(2).says("is an input");
}

#[test]
fn drift_is_steady_unless_it_is_what_grew() {
    let scratch = Scratch::new();
    let dump = |name: &str, sessions, jobs| {
        let dump = family(family(at_hour(0), "session", 0, sessions), "job", 0, jobs);
        scratch.write(name, dump.finish())
    };
    let old = dump("old.rdb", 1000, 10);
    for (sessions, jobs, expected) in
        [(1005, 10, "steady"), (1030, 10, "grew"), (1030, 500, "steady"), (1060, 900, "grew")]
    {
        let rows = rdbprof("diff").arg(&old).arg(dump("new.rdb", sessions, jobs)).ok().rows();
        assert_eq!(&row_with(&rows, "pattern", "session:*")["status"], expected, "{sessions}");
    }
}

#[test]
fn a_big_key_that_one_side_does_not_list_moved_by_at_least_so_much() {
    let scratch = Scratch::new();
    let [old, new] = [10, 50_000].map(|len| {
        let dump = family(at_hour(0), "session", 0, 300).string("log", "x".repeat(len));
        scratch.write(&format!("{len}.rdb"), dump.finish())
    });
    let size = |dump| rdbprof("keys --match log").arg(dump).ok().rows()[0].number("size_in_bytes");
    let rows = rdbprof("diff --by big-key").arg(&old).arg(&new).ok().rows();
    assert_eq!((rows.len(), &rows[0]["at_least"], &rows[0]["old_size_in_bytes"]), (1, "1", ""));
    assert!((50_000..=size(&new) - size(&old)).contains(&rows[0].number("bytes_change")));
}

#[test]
fn a_family_that_is_small_on_one_day_is_grouped_as_on_the_other() {
    let scratch = Scratch::new();
    let [old, new] = [3u32, 2000].map(|keys| {
        let name = |id: u32| {
            let letters = [id % 20, id / 20 % 20, id / 400].map(|it| (b'b' + it as u8) as char);
            format!("cart:{}a{}o{}:items", letters[0], letters[1], letters[2])
        };
        let dump = (0..keys).fold(at_hour(0), |dump, id| dump.string(name(id), "x"));
        let profile = rdbprof("profile -").stdin(dump.finish()).ok().stdout;
        scratch.write(&format!("{keys}.json"), profile)
    });
    let rows = rdbprof("diff").arg(old).arg(new).ok().rows();
    assert_eq!(rows.len(), 1);
    assert_eq!((&rows[0]["pattern"], rows[0].number("keys_change")), ("cart:*:items", 1997));
}

#[test]
fn profiles_made_with_other_flags_are_not_compared() {
    let scratch = Scratch::new();
    let dumps = series(&scratch, &[(0, 10), (24, 20)]);
    let profile = |name: &str, flags: &str| {
        scratch.write(name, rdbprof("profile").arg(&dumps[0]).words(flags).ok().stdout)
    };
    let (jobs, deep) = (profile("jobs.json", "--match job:*"), profile("deep.json", "--depth 1"));
    rdbprof("diff").arg(&jobs).arg(&dumps[1]).exits(2).says("select other keys");
    rdbprof("diff --match job:*").arg(&jobs).arg(&dumps[1]).ok();
    rdbprof("check --max-growth 5% --baseline").arg(&jobs).arg(&dumps[1]).exits(2);
    rdbprof("diff").arg(&deep).arg(profile("all.json", "")).exits(2).says("group names");
    assert_eq!(rdbprof("diff").arg(&dumps[1]).arg(&deep).ok().column("keys_change"), ["-10"]);
}

#[test]
fn growth_of_exactly_the_limit_passes() {
    let scratch = Scratch::new();
    let dumps = series(&scratch, &[(0, 200), (24, 260), (48, 261)]);
    let run =
        |day: usize| rdbprof("check --max-growth 5% --baseline").arg(&dumps[0]).arg(&dumps[day]);
    run(1).ok();
    assert_eq!(Verdict::of(run(2), 1).offenders("max-growth keys"), ["job:*"]);
}

#[test]
fn trend_flags_a_pattern_only_after_three_days_running() {
    let daily = |jobs: &[i64]| Vec::from_iter((0..).step_by(24).zip(jobs.iter().copied()));
    let none = [""; 0];
    assert_eq!(alerts(&daily(&[100, 111, 123, 136]), ""), ["pattern-growth job:* 1"]);
    assert_eq!(alerts(&daily(&[100, 111, 123, 136, 136]), ""), ["pattern-growth job:* 0"]);
    assert_eq!(alerts(&daily(&[100, 110, 123, 136]), ""), none);
    assert_eq!(alerts(&daily(&[100, 120, 140, 140, 160]), ""), none);
    assert_eq!(alerts(&daily(&[100, 120, 140]), "--rising-days 2"), ["pattern-growth job:* 1"]);
    assert_eq!(alerts(&daily(&[100, 111, 123, 136]), "--max-pattern-growth 11%"), none);
    assert_eq!(alerts(&daily(&[1, 2, 3, 4]), "--min-pattern-share 1%"), none);
}

#[test]
fn growth_is_by_the_day_however_often_dumps_are_saved() {
    let (flagged, none) = (["key-growth job:* 1"], [""; 0]);
    assert_eq!(alerts(&[(0, 0), (24, 50)], ""), none);
    assert_eq!(alerts(&[(0, 0), (25, 51)], ""), flagged);
    assert_eq!(alerts(&[(0, 0), (72, 150)], ""), none);
    assert_eq!(alerts(&[(0, 0), (72, 160)], ""), flagged);
    assert_eq!(alerts(&[(0, 0), (8, 20), (16, 40), (24, 60)], ""), flagged);
}

#[test]
fn days_left_follow_from_the_rate_and_the_dumps_own_times() {
    let scratch = Scratch::new();
    let dumps = series(&scratch, &[(0, 100), (24, 110), (96, 140)]);
    let memory = |day: usize| {
        let summary = rdbprof("summary --format json").arg(&dumps[day]).ok().json();
        summary["total_bytes"].as_i64().unwrap()
    };
    let (last, rate) = (memory(2), (memory(2) - memory(0)) / 4);
    let report = trend(&scratch, &format!("--maxmemory {}", last + 100 * rate));
    assert_eq!((&report["bytes_per_day"], &report["days_left"]), (&rate.into(), &100.into()));
    assert_eq!(report["alerts"], Value::Array(Vec::new()));
    assert_eq!(report["patterns"][0]["sparkline"], "▁▂█");
    assert_eq!(report["patterns"][1]["sparkline"], "▁▁▁");
    let report = trend(&scratch, &format!("--maxmemory {}", last - 1));
    assert_eq!(
        (&report["alerts"][0]["rule"], &report["days_left"]),
        (&"maxmemory".into(), &0.into())
    );

    let rows = |by: &str| rdbprof("trend --by").arg(by).arg(scratch.folder()).ok();
    assert_eq!(rows("day").column("keys"), ["1100", "1110", "1140"]);
    assert_eq!(rows("pattern-day").column("keys"), ["100", "110", "140", "1000", "1000", "1000"]);
    scratch.write("timeless.rdb", Dump::new("REDIS0009").finish());
    rdbprof("trend").arg(scratch.folder()).exits(3).says("timeless.rdb");
}

#[test]
fn check_fails_on_the_alerts_of_its_own_day_only() {
    let scratch = Scratch::new();
    let dumps = series(&scratch, &[(0, 100), (24, 111), (48, 123), (72, 136), (96, 136)]);
    let run = |day: usize| rdbprof("check").arg(&dumps[day]).arg("--history").arg(scratch.folder());
    run(0).exits(2).says("no day before");
    assert_eq!(Verdict::of(run(2), 0).with("warn"), ["max-pattern-growth"]);
    assert_eq!(Verdict::of(run(3), 1).offenders("max-pattern-growth"), ["job:*"]);
    assert_eq!(Verdict::of(run(4), 0).0["status"], "pass");
    run(1).words("--max-daily-key-growth 0.5%").exits(1).says("max-daily-key-growth");
}

#[test]
fn diff_and_trend_take_columns() {
    let scratch = Scratch::new();
    let days = series(&scratch, &[(0, 100), (24, 200)]);
    for command in ["diff", "trend"] {
        let run = || rdbprof(command).arg(&days[0]).arg(&days[1]);
        let output = run().words("--columns keys_change,pattern").ok();
        assert!(output.text().starts_with("keys_change,pattern\n100,"), "{}", output.text());
        run().words("--columns colour").exits(2);
    }
}
