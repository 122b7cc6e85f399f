//! Saved profiles: they agree with their dumps, merge, and are not trusted.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::shards::server;
use crate::support::builder::Dump;
use crate::support::run::rdbprof;
use crate::support::{Scratch, fixture};

const REPORTS: [&str; 4] =
    ["summary", "summary --format json", "summary --format prometheus", "patterns"];

fn save(scratch: &Scratch, name: &str, dump: &Path, flags: &str) -> PathBuf {
    rdbprof("profile").arg(dump).words(flags).arg("-o").arg(scratch.path(name)).ok();
    scratch.path(name)
}

#[track_caller]
fn assert_agree(profile: &Path, dump: &Path, flags: &str) {
    for report in REPORTS {
        let expected = rdbprof(report).arg(dump).words(flags).ok();
        assert_eq!(rdbprof(report).arg(profile).ok().text(), expected.text(), "{report} {flags}");
    }
}

#[test]
fn reports_on_a_profile_are_those_on_its_dump() {
    let scratch = Scratch::new();
    for (dump, flags) in [
        ("sample.rdb", "--as valkey-9.1 --type hash,string --pattern user:*"),
        ("awkward-names.rdb", ""),
        ("releases/redis-8.8.0.rdb", "--depth 1"),
        ("lfu.rdb", ""),
        ("lru.rdb", ""),
    ] {
        assert_agree(&save(&scratch, "day", &fixture(dump), flags), &fixture(dump), flags);
    }
}

#[test]
fn profiles_of_shards_merge_into_that_of_the_deployment() {
    let scratch = Scratch::new();
    let dumps = [1, 2, 3].map(|number| fixture(&format!("cluster/shard-{number}.rdb")));
    for (number, dump) in dumps.iter().enumerate() {
        save(&scratch, &format!("{number}.json"), dump, "");
    }
    let whole = rdbprof("profile").arg(fixture("cluster")).ok();
    assert_eq!(rdbprof("profile").arg(scratch.folder()).ok().text(), whole.text());
    let mixed = rdbprof("profile").arg(scratch.path("0.json")).arg(&dumps[1]).arg(&dumps[2]);
    assert_eq!(mixed.ok().text(), whole.text());

    scratch.write("1.json", "");
    rdbprof("summary").arg(scratch.folder()).exits(3).says("1.json");
}

#[test]
fn a_profile_may_be_piped_compressed_or_reformatted() {
    let scratch = Scratch::new();
    let text = rdbprof("profile").arg(fixture("sample.rdb")).ok().stdout;
    let expected = rdbprof("summary").arg(fixture("sample.rdb")).ok().stdout;
    assert_eq!(rdbprof("summary -").stdin(text.clone()).ok().stdout, expected);

    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&text).unwrap();
    let pretty = format!("\u{feff}\n{:#}\n", serde_json::from_slice::<Value>(&text).unwrap());
    for bytes in [gzip.finish().unwrap(), pretty.replace('\n', "\r\n").into()] {
        assert_eq!(rdbprof("summary").arg(scratch.write("day", bytes)).ok().stdout, expected);
    }
}

#[test]
fn a_profile_has_names_but_no_values_and_stays_small() {
    let mut dump = Dump::redis("7.2.11").string("n".repeat(2_000_000), "v");
    for id in 0..20_000 {
        dump = dump.string(format!("token:{id}"), "s3cr3t");
    }
    let profile = rdbprof("profile -").stdin(dump.finish()).ok();
    assert!(profile.text().contains("token:0") && !profile.text().contains("s3cr3t"));
    assert!(profile.stdout.len() < 100_000);
}

#[test]
fn flags_that_need_the_keys_are_refused() {
    let scratch = Scratch::new();
    let profile = save(&scratch, "day.json", &fixture("sample.rdb"), "--type hash --db 0");
    for flags in ["--type set", "--match x", "--as redis-8.8", "--allocator libc", "--depth 1"] {
        rdbprof("patterns").arg(&profile).words(flags).exits(2).says("saved profile");
    }
    rdbprof("patterns --db 0 --type HASH").arg(&profile).ok();
    rdbprof("patterns").arg(&profile).ok().says("only the keys of --db 0 --type hash");
    rdbprof("patterns").arg(&profile).arg(fixture("lru.rdb")).exits(2).says("select keys");
    rdbprof("profile").arg(&profile).arg("-o").arg(&profile).exits(2).says("is an input");
    for command in ["keys", "slots"] {
        rdbprof(command).arg(&profile).exits(3).says("profile");
    }
}

#[test]
fn days_of_one_server_are_not_added_up() {
    let scratch = Scratch::new();
    let sunday = scratch.write("sunday.rdb", server(0, "a", 0..3000));
    let monday = scratch.write("monday.rdb", server(1, "restarted", 2500..5500));
    let saved = [("sunday.json", &sunday), ("monday.json", &monday)];
    let [first, second] = saved.map(|(name, dump)| save(&scratch, name, dump, ""));
    for later in [&second, &monday] {
        rdbprof("summary").arg(&first).arg(later).exits(2).says("sunday.json").says("trend");
    }
    let anyway = rdbprof("summary --format json --shards-anyway").arg(&first).arg(&second);
    assert_eq!(anyway.ok().json()["keys"], 6000);
}

#[test]
fn a_salvaged_profile_stays_marked() {
    let cut = server(0, "a", 0..100)[..500].to_vec();
    let profile = rdbprof("profile - --salvage").stdin(cut).exits(3).stdout;
    assert!(
        rdbprof("summary -").stdin(profile.clone()).exits(3).says("salvaged").stdout.is_empty()
    );
    let summary = rdbprof("summary - --salvage --format json").stdin(profile).exits(3);
    assert_eq!(summary.json()["partial"], 1);
}

#[test]
fn the_sample_of_version_1_opens_whole() {
    let sample = fixture("profiles/version-1.json");
    let saved: Value = serde_json::from_slice(&fs::read(&sample).unwrap()).unwrap();
    assert_eq!(rdbprof("profile").arg(&sample).ok().json(), saved);
    let summary = rdbprof("summary --format json").arg(&sample).ok().json();
    for field in ["before_and_after", "idle", "lfu", "hottest_keys", "extensions", "patterns"] {
        assert_ne!(summary[field], json!([]), "{field}");
    }

    // Its families still join those of the same names today.
    let dumps = "sample lru lfu cases/function cases/vector-set cases/expired".split(' ');
    let both = rdbprof("patterns --sort name --shards-anyway --exclude tmp:*").arg(&sample);
    let both = dumps.fold(both, |run, name| run.arg(fixture(&format!("{name}.rdb")))).ok();
    let alone = rdbprof("patterns --sort name").arg(&sample).ok();
    assert_eq!(both.column("pattern"), alone.column("pattern"));
    // And its sample of names still means what it did.
    rdbprof("summary").arg(&sample).arg(fixture("sample.rdb")).exits(2).says("keys are the same");
}

#[test]
fn a_newer_version_or_other_json_is_named() {
    let newer = r#"{"rdbprof_profile": 2, "shards": "in a new form"}"#;
    rdbprof("summary -").stdin(newer).exits(3).says("version 2").says("upgrade");
    let summary = rdbprof("summary --format json").arg(fixture("lru.rdb")).ok().stdout;
    rdbprof("summary -").stdin(summary).exits(3).says("not a profile");
    let whole = rdbprof("profile").arg(fixture("lru.rdb")).ok().stdout;
    rdbprof("summary -").stdin(&whole[..whole.len() / 2]).exits(3).says("damaged");
}

/// Every number and text of a profile, but only in the first item of each list.
fn leaves(value: &Value, path: String, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| leaves(field, format!("{path}/{name}"), found));
        }
        Value::Array(items) => {
            items.first().into_iter().for_each(|item| leaves(item, format!("{path}/0"), found));
        }
        _ => found.push(path),
    }
}

#[test]
fn no_altered_field_makes_a_panic_or_reaches_the_terminal() {
    let dump =
        Dump::redis("7.2.11").aux("used-mem", "999").expiry(1 << 41).idle(5).string("k:1", "v");
    let profile = rdbprof("profile - --as redis-8.8").stdin(dump.finish()).ok().json();
    let mut paths = Vec::new();
    leaves(&profile, String::new(), &mut paths);
    assert!(paths.len() > 80);
    for path in paths {
        let values = match profile.pointer(&path).unwrap() {
            Value::String(_) => vec![json!("\x1b[2J")],
            _ => vec![json!(0), json!(u64::MAX), json!(i64::MIN)],
        };
        for value in values {
            let mut altered = profile.clone();
            *altered.pointer_mut(&path).unwrap() = value;
            let output = rdbprof("summary -").stdin(altered.to_string()).finish();
            assert!(matches!(output.status, Some(0 | 3)), "{path}: {}", output.stderr);
            assert!(!output.text().contains('\x1b') && !output.stderr.contains('\x1b'), "{path}");
        }
    }
    let mut altered = profile;
    altered["groups"][0]["keys"] = json!(2);
    rdbprof("summary -").stdin(altered.to_string()).exits(3).says("`groups` does not add up");
}
