//! When each rule of `advise` speaks, and when it keeps quiet. `live` checks the savings.

use fastrand::Rng;
use serde_json::Value;

use crate::support::builder::{Dump, Kind, SAVED_AT};
use crate::support::run::{Run, Via, rdbprof};
use crate::support::workload::{several, token};
use crate::support::{Scratch, fixture};

const HOUR: i64 = 3_600_000;
const NOW: i64 = SAVED_AT * 1000;

fn start() -> Dump {
    Dump::redis("7.2.11")
}

/// Text that does not compress.
fn noise(len: usize) -> String {
    token(&mut Rng::with_seed(len as u64), len)
}

fn words(count: usize) -> Vec<String> {
    (0..count).map(|n| format!("w{n}")).collect()
}

fn findings(run: Run) -> Vec<Value> {
    run.words("--format json").ok().json()["findings"].as_array().unwrap().clone()
}

fn advise(dump: Dump) -> Vec<Value> {
    findings(rdbprof("advise -").stdin(dump.finish()))
}

fn with_thresholds(run: Run, thresholds: &str) -> Vec<Value> {
    let scratch = Scratch::new();
    let budget = scratch.write("budget.toml", format!("[advise]\n{thresholds}"));
    findings(run.arg("--budget").arg(budget))
}

/// `rule severity subject` of each.
fn heads(findings: &[Value]) -> Vec<String> {
    let head = |finding: &Value| {
        ["rule", "severity", "subject"].map(|field| finding[field].as_str().unwrap()).join(" ")
    };
    findings.iter().map(head).collect()
}

fn has(findings: &[Value], rule: &str) -> bool {
    findings.iter().any(|finding| finding["rule"] == rule)
}

#[test]
fn a_healthy_keyspace_has_no_findings() {
    let (mut dump, mut rng) = (start().compressed(true), Rng::with_seed(1));
    for id in 0..5000 {
        let session = format!("session:{}", token(&mut rng, 32));
        dump = dump.expiry(NOW + rng.i64(0..24 * HOUR)).string(session, noise(90));
        dump = dump.key(Kind::HashListpack, format!("user:{id}"), &["name", "Ada", "plan", "free"]);
        dump = dump.key(Kind::Intset, format!("user:{id}:roles"), &["1", "4"]);
        dump = dump.expiry(NOW + id * 50).string(format!("miss:{id}"), "null");
        dump = dump.string(format!("counter:{id}"), id.to_string());
    }
    let dense_hyperloglog = [&b"HYLL"[..], &[0; 12_299], &[1]].concat();
    let dump = dump.string("visitors", dense_hyperloglog).key(Kind::Zset, "top", &words(1000));
    for dump in [dump, start()] {
        let text = rdbprof("advise -").stdin(dump.clone().finish()).ok();
        assert!(text.text().starts_with("No findings"), "{}", text.text());
        assert_eq!(advise(dump), [Value::Null; 0]);
    }
}

#[test]
fn big_keys_are_graded_from_just_over_each_threshold() {
    let strings = [("at", 10_240), ("over", 10_241), ("long", 102_401), ("huge", 11 << 20)];
    let dump =
        strings.iter().fold(start(), |dump, (name, len)| dump.string(name, "x".repeat(*len)));
    let lists = [("short", 5000), ("queue", 5001), ("backlog", 10_001)];
    let dump =
        lists.iter().fold(dump, |dump, (name, n)| dump.key(Kind::Quicklist, name, &words(*n)));
    let dump = dump.key(Kind::Set, "heavy", &several(2, || "m".repeat(600_000)));
    let expected = [
        "big-key urgent huge",
        "big-key warning long",
        "big-key warning backlog",
        "big-key notice heavy",
        "big-key notice queue",
        "big-key notice over",
    ];
    assert_eq!(heads(&advise(dump)), expected);
}

#[test]
fn many_big_keys_alike_are_one_finding() {
    let dump = (0..30).fold(start(), |dump, id| dump.string(format!("blob:{id}"), noise(20_000)));
    let findings = advise(dump);
    assert_eq!(heads(&findings), ["big-key notice blob:*"]);
    assert_eq!(findings[0]["keys"], 30);
}

fn siblings(fields: &[String], expiry: impl Fn(i64, usize) -> Option<i64>) -> Vec<Value> {
    let mut dump = start();
    for id in 0..6000 / fields.len() as i64 {
        for (at, field) in fields.iter().enumerate() {
            dump = expiry(id, at).into_iter().fold(dump, Dump::expiry);
            dump = dump.string(format!("user:{id}:{field}"), "value");
        }
    }
    advise(dump)
}

#[test]
fn siblings_need_one_lifetime_and_a_bounded_number_of_fields() {
    let fields = ["name", "city", "plan"].map(String::from);
    assert_eq!(heads(&siblings(&fields, |_, _| None)), ["sibling-strings warning user:*:*"]);
    assert!(has(&siblings(&fields, |id, _| Some(NOW + id * 9000)), "sibling-strings"));
    let apart = siblings(&fields, |id, at| Some(NOW + id * 9000 + at as i64 * HOUR));
    assert!(!has(&apart, "sibling-strings"));
    assert!(!has(&siblings(&words(3000), |_, _| None), "sibling-strings"));
}

#[test]
fn small_strings_become_bitmaps_only_if_they_are_dense_flags() {
    let remedy = |step: u64, value: &str, expires: bool| {
        let dump = (0..2000).fold(start(), |dump, id| {
            let dump = if expires { dump.expiry(NOW + HOUR) } else { dump };
            dump.string(format!("seen:{}", id * step), value)
        });
        let run = rdbprof("advise -").stdin(dump.finish());
        let findings = with_thresholds(run, "small-strings-from = 2000");
        findings.first().map(|finding| finding["remedy"].as_str().unwrap().to_owned())
    };
    assert!(remedy(2, "1", false).unwrap().contains("SETBIT"));
    assert!(remedy(2, "2", false).unwrap().contains("compact hashes"));
    assert!(remedy(1_000_003, "1", false).unwrap().contains("compact hashes"));
    assert_eq!(remedy(2, "1", true), None);
}

#[test]
fn a_limit_is_never_lowered() {
    let commands = |first: Dump| {
        let dump =
            (0..20).fold(first, |dump, id| dump.key(Kind::Hash, format!("h:{id}"), &words(1200)));
        advise(dump)[0]["commands"].as_str().unwrap().to_owned()
    };
    assert_eq!(commands(start()), "redis-cli CONFIG SET hash-max-listpack-entries 1024");
    let with_proof = commands(start().key(Kind::HashListpack, "packed", &words(4000)));
    assert!(with_proof.starts_with("redis-cli OBJECT ENCODING h:"), "{with_proof}");
}

#[test]
fn doubtful_ttls_are_found() {
    let absurd = findings(rdbprof("advise").arg(fixture("cases/absurd-expiry.rdb")));
    assert_eq!(heads(&absurd), ["timestamp-ttl warning k"]);

    let mut dump =
        start().expiry(2 * NOW).string("seconds", "v").expiry(i64::MAX).string("end", "v");
    dump = dump.expiry(NOW + 168 * HOUR).string("week", "v");
    dump = dump.expiry(NOW + 169 * HOUR).string("longer", "v");
    for id in 0..40 {
        dump = if id < 37 { dump.expiry(NOW + HOUR) } else { dump }.string(format!("s:{id}"), "v");
        dump = if id < 15 { dump.expiry(NOW + HOUR) } else { dump }.string(format!("t:{id}"), "v");
    }
    let findings = advise(dump);
    let expected = [
        "missing-ttl warning s:*",
        "timestamp-ttl warning seconds",
        "timestamp-ttl warning end",
        "long-ttl notice longer",
    ];
    assert_eq!(heads(&findings), expected);
    assert_eq!(findings[0]["keys"], 3);
}

#[test]
fn a_storm_is_a_surge_and_not_a_steady_rate() {
    let storms = |spread: i64| {
        let dump = (0..12_000).fold(start(), |dump, id| {
            dump.expiry(NOW + HOUR + id % spread * 1000).string(format!("cache:{id}"), "v")
        });
        let run = rdbprof("advise -").stdin(dump.finish());
        with_thresholds(run, "storm-keys-from = 10")
    };
    let storm = storms(1);
    assert_eq!(heads(&storm), ["expiry-storm warning cache:*"]);
    assert_eq!(storm[0]["keys"], 12_000);
    assert_eq!(storms(1024), [Value::Null; 0]);

    let big = (0..4).fold(start(), |dump, id| {
        dump.expiry(NOW + HOUR).string(format!("video:{id}"), "x".repeat(3 << 20))
    });
    assert!(heads(&advise(big)).contains(&"expiry-storm warning video:*".into()));
}

#[test]
fn expired_cold_and_hot_keys_are_found() {
    let dump = (0..300).fold(start(), |dump, id| {
        let dump = dump.expiry(NOW - 1).string(format!("old:{id}"), noise(200));
        let dump = dump.idle(86_401).string(format!("cold:{id}"), noise(200));
        dump.idle(86_400).string(format!("warm:{id}"), noise(200))
    });
    assert_eq!(heads(&advise(dump)), ["expired-keys warning old:*", "cold-keys notice cold:*"]);

    let dump =
        start().frequency(200).string("busy", noise(20_000)).frequency(200).string("tiny", "v");
    let found = heads(&advise(dump.frequency(5).string("quiet", noise(20_000))));
    assert_eq!(found, ["hot-big-key warning busy", "big-key notice busy", "big-key notice quiet"]);
}

#[test]
fn a_long_prefix_is_named_only_if_a_shorter_one_saves_memory() {
    // Names of 339 and 375 bytes are in the size class of 384, and so is the second less 28 bytes.
    let with_tail = |len: usize| {
        let name = |id| format!("storefront:production:customers:{id:0len$}");
        let dump = (0..3000).fold(start(), |dump, id| dump.string(name(id), "1"));
        heads(&advise(dump))
    };
    assert_eq!(with_tail(307), ["long-names warning storefront:production:customers:*"]);
    assert_eq!(with_tail(343), [""; 0]);
}

#[test]
fn the_shops_mistakes_are_found_and_none_of_its_values_shown() {
    let run = || rdbprof("advise").arg(fixture("sample.rdb"));
    let found = with_thresholds(run(), "stream-entries = 1000\npending-entries = 149");
    for head in [
        "sparse-bitmap warning newsletter:opened",
        "missing-ttl warning session:*",
        "untrimmed-stream warning orders:events",
        "pending-entries warning orders:events",
        "compressible-values notice cache:page:home",
        "big-key notice visitors:all-time",
        "lost-encoding notice product:*",
        "sibling-strings notice user:*:*",
    ] {
        assert!(heads(&found).contains(&head.into()), "{head}");
    }
    let text = run().ok();
    for value in ["example.com", "Lisbon", "csrf", "product-card"] {
        assert!(!text.text().contains(value), "{value}");
    }
    assert_eq!(run().words("--top 2 --format csv").ok().rows().len(), 2);
}

#[test]
fn a_stream_that_lost_an_entry_counts_as_trimmed() {
    let run = rdbprof("advise").arg(fixture("cases/stream-tombstone.rdb"));
    assert_eq!(with_thresholds(run, "stream-entries = 1"), [Value::Null; 0]);
}

#[test]
fn skewed_and_crowded_shards_are_found() {
    let scratch = Scratch::new();
    for (file, tag, keys) in [("a.rdb", "{acme}", 3000), ("b.rdb", "b", 300), ("c.rdb", "c", 300)] {
        let dump =
            (0..keys).fold(start(), |dump, id| dump.string(format!("{tag}:{id}"), noise(900)));
        scratch.write(&format!("shards/{file}"), dump.finish());
    }
    let found = with_thresholds(rdbprof("advise").arg(scratch.path("shards")), "shard-keys = 2999");
    let heavy = scratch.path("shards/a.rdb");
    let expected = [
        format!("too-many-keys warning {}", heavy.display()),
        format!("skewed-shards warning {}", heavy.display()),
        "skewed-slot warning *{acme}*".into(),
    ];
    assert_eq!(heads(&found), expected);
}

#[test]
fn the_total_leaves_out_savings_that_overlap() {
    let dump = (0..3000).fold(start(), |dump, id| {
        let stem = format!("storefront:production:customers:{id}");
        dump.string(format!("{stem}:name"), "Ada").string(format!("{stem}:city"), "Osaka")
    });
    let advice = rdbprof("advise - --format json").stdin(dump.finish()).ok().json();
    let found = advice["findings"].as_array().unwrap();
    let rules = Vec::from_iter(
        found.iter().map(|one| (one["rule"].as_str().unwrap(), one["in_total"] == 1)),
    );
    assert_eq!(rules, [("sibling-strings", true), ("long-names", false), ("long-names", false)]);
    assert_eq!(advice["saving_bytes"], found[0]["saving_bytes"]);
}

/// There are more keys than the samples hold, in many batches.
#[test]
fn advice_is_the_same_in_any_order_by_any_threads() {
    let mut rng = Rng::with_seed(1);
    let fields = (0..12_000).flat_map(|id| ["name", "city", "note"].map(|field| (id, field)));
    let mut keys = Vec::from_iter(fields.map(|(id, field)| {
        let len = rng.usize(1..70);
        (format!("storefront:production:user:{id}:{field}"), token(&mut rng, len))
    }));
    keys.extend((0..3).map(|id| (format!("blob:{id}"), noise(20_000))));
    let scratch = Scratch::new();
    let outputs = [(1, Via::File), (3, Via::Pipe), (4, Via::File)].map(|(threads, via)| {
        rng.shuffle(&mut keys);
        let dump = keys.iter().fold(start(), |dump, (name, value)| dump.string(name, value));
        let dump = scratch.write("dump.rdb", dump.finish());
        rdbprof(&format!("advise --format json --threads {threads}")).input(via, &dump).ok().json()
    });
    assert!(has(outputs[0]["findings"].as_array().unwrap(), "sibling-strings"));
    assert_eq!(outputs[0], outputs[1]);
    assert_eq!(outputs[0], outputs[2]);
}

#[test]
fn a_name_cannot_act_on_the_terminal_or_the_shell() {
    let dump = start().select(3).string(b"a\x1b[2J'; $(id)\n", noise(20_000)).finish();
    let output = rdbprof("advise -").stdin(dump).ok();
    assert!(!output.text().contains('\x1b'));
    let command = r#"redis-cli -n 3 --quoted-input STRLEN '"a\x1b[2J\x27; $(id)\n"'"#;
    assert!(output.text().contains(command), "{}", output.text());
}

#[test]
fn a_misspelt_threshold_is_refused_and_the_budget_never_overwritten() {
    let scratch = Scratch::new();
    let run = |text: &str| {
        let budget = scratch.write("budget.toml", text);
        rdbprof("advise").arg(fixture("sample.rdb")).arg("--budget").arg(budget)
    };
    run("[advise]\nbig-strings = \"1mb\"").exits(2).says("big-strings").says("line 2");
    run("[advise]\nshard-skew = 5").exits(2).says("percentage");
    run("").arg("-o").arg(scratch.path("budget.toml")).exits(2).says("is an input");
    let typed = findings(run("\u{feff}max-keys = 5\r\n[advise]\r\nlong-ttl = \"20 Years\"\r\n"));
    assert!(!has(&typed, "long-ttl") && has(&typed, "missing-ttl"));
}

#[test]
fn marks_locks_and_neighbours_of_another_type_are_left_alone() {
    let mut dump = start().key(Kind::Quicklist, "app:outbox", &words(3));
    for id in 0..3000 {
        dump = dump.expiry(NOW + 20 * HOUR + id * 999).string(format!("revoked:{id}"), "");
        dump = dump.expiry(NOW + 10_000).string(format!("user:{id}:lock"), "1");
        dump = dump.expiry(NOW + 60_000).string(format!("user:{id}:otp"), "123456");
    }
    for word in
        "ant bee cow doe elk fox gnu hen ibis jay koi lark mole newt owl pig quail ram sow toad"
            .split(' ')
    {
        dump = dump.expiry(NOW + HOUR).string(format!("app:{word}"), "on");
    }
    let findings = advise(dump);
    for rule in ["placeholders", "sibling-strings", "missing-ttl"] {
        assert!(!has(&findings, rule), "{rule}");
    }
}
