//! The budget file: rules, levels, exceptions, the ways people type it, and `--init`.

use crate::support::builder::{Dump, Kind, SAVED_AT};
use crate::support::run::{Run, rdbprof};
use crate::support::verdict::Verdict;
use crate::support::{Scratch, fixture};

fn check(scratch: &Scratch, budget: impl AsRef<[u8]>) -> Run {
    let dump = Dump::redis("7.2.11")
        .string("user:1:name", "Ada")
        .string("user:2:name", "Bo")
        .string("user:1:photo", "x".repeat(9000))
        .key(Kind::Hash, "user:1:cart", &["a", "1", "b", "2"])
        .key(Kind::Hash, "settings", &["a", "1"])
        .expiry((SAVED_AT + 8 * 86_400) * 1000)
        .string("session:1", "x")
        .select(3)
        .string("session:2", "x");
    let budget = scratch.write("budget.toml", budget);
    rdbprof("check - --budget").arg(budget).stdin(dump.finish())
}

#[test]
fn the_most_specific_rule_owns_a_key_in_whatever_order_they_stand() {
    let scratch = Scratch::new();
    let mut rules = [
        ("type = 'hash'", "type hash", 1),
        ("match = 'user:*'", r#""user:*""#, 1),
        ("match = 'user:*'\ntype = 'hash'", r#""user:*", type hash"#, 1),
        ("match = 'user:*:name'", r#""user:*:name""#, 2),
        ("match = '[rs]ession:*'", r#""[rs]ession:*""#, 1),
        ("match = '*ession:?'\ndb = 3", r#""*ession:?", db 3"#, 1),
    ];
    for _ in 0..2 {
        let text = rules.map(|(scope, ..)| format!("[[rule]]\n{scope}\nmax-keys = 2\n")).concat();
        let verdict = Verdict::of(check(&scratch, text), 0);
        for (_, scope, keys) in rules {
            assert_eq!(verdict.check(&format!("max-keys {scope}"))["figure"], keys, "{scope}");
        }
        rules.reverse();
    }
}

#[test]
fn a_rule_keeps_the_top_level_limits_that_it_does_not_set() {
    let scratch = Scratch::new();
    let budget = |own| format!("max-key-size = '1kb'\n[[rule]]\nmatch = '*:photo'\n{own}");
    let verdict = Verdict::of(check(&scratch, budget("max-keys = 1")), 1);
    assert_eq!(verdict.offenders("max-key-size"), ["user:1:photo"]);
    check(&scratch, budget("max-key-size = '20kb'")).ok();
    check(&scratch, budget("max-key-size = '20kb'")).words("--max-key-size 2kb").exits(1);
    check(&scratch, budget("max-key-size = { warn = '500' }")).exits(1);
    check(&scratch, budget("max-key-size = { warn = '20kb' }")).ok();
    let lifted = "require-ttl = true\n[[rule]]\nmatch = 'user:*'\nrequire-ttl = false";
    assert_eq!(Verdict::of(check(&scratch, lifted), 1).check("require-ttl")["figure"], 2);
}

#[test]
fn ttl_rules_name_the_keys_that_break_them() {
    let budget = "[[rule]]\nmatch = 'session:*'\nrequire-ttl = true\nmax-ttl = '7d'";
    let verdict = Verdict::of(check(&Scratch::new(), budget), 1);
    assert_eq!(verdict.offenders(r#"require-ttl "session:*""#), ["session:2"]);
    assert_eq!(verdict.offenders(r#"max-ttl "session:*""#), ["session:1"]);
}

#[test]
fn a_warning_passes_unless_strict_and_flags_win_over_the_file() {
    let scratch = Scratch::new();
    let budget = "max-keys = { warn = 6, fail = 7 }\nrequire-ttl = 'warn'\n\
                  [[rule]]\nmatch = 'sesion:*'\nmax-keys = 1";
    let verdict = Verdict::of(check(&scratch, budget), 0);
    assert_eq!(verdict.with("warn"), ["max-keys", "require-ttl", r#"rule "sesion:*""#]);
    assert_eq!(verdict.0["status"], "warn");
    check(&scratch, budget).words("--format junit").ok().says("matches no key");
    check(&scratch, budget).words("--strict").exits(1);
    check(&scratch, budget).words("--max-keys 6").exits(1);
}

#[test]
fn an_exception_holds_through_its_last_day_and_not_for_sums() {
    let scratch = Scratch::new();
    let budget = |top: &str, until: &str| {
        format!("{top}\n[[exception]]\nmatch = 'user:1:photo'\nreason = 'known'\nuntil = {until}")
    };
    let verdict = Verdict::of(check(&scratch, budget("max-key-size = '1kb'", "2027-01-01")), 0);
    assert_eq!(verdict.0["status"], "pass");
    let verdict = Verdict::of(check(&scratch, budget("max-key-size = '1kb'", "2026-12-31")), 1);
    assert_eq!(verdict.with("warn"), [r#"exception "user:1:photo""#]);
    let verdict = Verdict::of(check(&scratch, budget("max-memory = '5kb'", "2027-01-01")), 1);
    assert_eq!(verdict.with("warn"), [r#"exception "user:1:photo""#]);
}

#[test]
fn a_budget_gives_the_same_result_however_it_was_saved() {
    let scratch = Scratch::new();
    let clean = "max-memory = \"1536kb\"\n[[rule]]\ntype = \"string\"\nmax-key-size = \"2kb\"\n";
    for variant in [
        clean.to_owned(),
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        format!("\u{feff}# 预算\r\n\r\n{}", clean.trim_end()),
        clean.replace("kb", "KB").replace("string", "String"),
        clean.replace("kb", " KiB").replace(" = ", "\t=\t"),
        clean.replace("1536kb", "1.5Mb").replace("\"2kb\"", "2_048"),
    ] {
        let verdict = Verdict::of(check(&scratch, &variant), 1);
        assert_eq!(verdict.check("max-memory")["allowed"], 1536 * 1024, "{variant}");
        assert_eq!(verdict.check("max-key-size type string")["allowed"], 2048, "{variant}");
    }
}

#[test]
fn a_wrong_budget_is_status_2_with_its_cause() {
    let scratch = Scratch::new();
    for (budget, cause) in [
        ("max-memroy = '1gb'", "max-memroy"),
        ("\n\nmax-memory = '1,5gb'", "line 3"),
        ("max-memory = 1gb", "line 1"),
        ("max-keys = 1.000", "whole number"),
        ("max-keys = -1", "not a count"),
        ("max-keys = { warn = 9, fail = 1 }", "above"),
        ("max-keys = { error = 1 }", "error"),
        ("max-keys = {}", "`warn`, `fail` or both"),
        ("max-growth = 5", "percentage"),
        ("max-growth = '5%'", "--baseline"),
        ("require-ttl = 'yes'", "true, false"),
        ("", "no limit"),
        ("[[rules]]\nmatch = 'a'", "rules"),
        ("[[rule]]\nmatch = 'a'\nmax-key = 1", "max-key"),
        ("[[rule]]\nmatch = 'a'", "no limit"),
        ("[[rule]]\nmax-keys = 1", "needs `match`"),
        ("[[rule]]\ntype = 'map'\nmax-keys = 1", "hash"),
        ("[[rule]]\ndb = 1\nmax-keys = 1\n[[rule]]\ndb = 1\nmax-keys = 2", "repeats"),
        ("max-keys = 1\n[[exception]]\nreason = 'all'", "needs `match`"),
    ] {
        check(&scratch, budget).exits(2).says(cause);
    }
    check(&scratch, b"\xff\xfem\0a\0x\0").exits(2).says("UTF-8");
    let budget = scratch.path("budget.toml");
    check(&scratch, "max-keys = 9").arg("-o").arg(budget).exits(2).says("is an input");
}

#[test]
fn a_baseline_in_the_file_lies_beside_the_file() {
    let scratch = Scratch::new();
    scratch.write("old.rdb", Dump::redis("7.2.11").string("settings", "x").finish());
    let verdict = Verdict::of(check(&scratch, "baseline = 'old.rdb'\nmax-growth = '5%'"), 1);
    assert_eq!(verdict.check("max-growth keys")["figure"], 6);
}

#[test]
fn a_dump_passes_its_own_first_budget_with_no_warning() {
    let scratch = Scratch::new();
    let budget = scratch.path("budget.toml");
    for name in ["sample.rdb", "awkward-names.rdb", "cluster", "cases/expired.rdb"] {
        rdbprof("check --init -o").arg(&budget).arg(fixture(name)).ok();
        rdbprof("check --strict --budget").arg(&budget).arg(fixture(name)).ok();
    }
}

#[test]
fn a_first_budget_leaves_room_for_a_fifth_more_but_not_for_half() {
    let scratch = Scratch::new();
    let dump = |keys: u32| {
        let key = |dump: Dump, id| {
            dump.expiry((SAVED_AT + 60) * 1000)
                .string(format!("会话\"\u{202e}:{id:04}"), [b'x'; 500])
        };
        (0..keys).fold(Dump::redis("7.2.11"), key)
    };
    let text = rdbprof("check - --init").stdin(dump(1000).finish()).ok().stdout;
    assert!(!str::from_utf8(&text).unwrap().contains('\u{202e}'));
    let budget = scratch.write("budget.toml", text);
    let run = |dump: Dump| rdbprof("check - --strict --budget").arg(&budget).stdin(dump.finish());
    run(dump(1200)).ok();
    run(dump(1000).key(Kind::Hash, "first-collection", &["a", "1"])).ok();
    assert_eq!(Verdict::of(run(dump(1500)), 1).with("fail").len(), 5);
    run(dump(1000).string("会话\"\u{202e}:9999", "x")).exits(1).says("require-ttl");
}
