//! Where the command line of redis-rdb-tools goes beyond the original. The live tests have the rest.

use crate::support::builder::{Dump, Kind};
use crate::support::run::rdbprof;
use crate::support::{Scratch, fixture};

fn dump() -> Vec<u8> {
    let dump = Dump::redis("7.4.7").expiry(1_900_000_000_999).string("a,b", "v").string("=1", "v");
    let dump = dump.key(Kind::ZsetListpack, "用户", &["x".repeat(60)]).string("", "v");
    dump.key(Kind::Stream3, "x", &["f", "v"]).key(Kind::HashWithTtls, "h", &["f", "v"]).finish()
}

#[test]
fn memory_is_a_plain_csv_whatever_the_order_of_options() {
    let (scratch, header) = (Scratch::new(), "database,type,key,size_in_bytes,encoding,");
    let (dump, file) = (scratch.write("dump.rdb", dump()), scratch.path("memory.csv"));
    let output = rdbprof("-c memory").arg(&dump).ok();
    assert_eq!(output.column("key"), ["a,b", "\"=1\"", "用户", "\"\"", "x", "h"]);
    assert_eq!(output.column("expiry")[0], "2030-03-17T17:46:40.999000");
    assert_eq!(output.column("type")[2], "sortedset");
    rdbprof("-f").arg(&file).arg(&dump).arg("--command=memory").ok();
    assert_eq!(std::fs::read(file).unwrap(), output.stdout);
    assert!(output.text().starts_with(header));
    let escaped = rdbprof("-c memory -e utf8 -k .").arg(&dump).ok();
    assert_eq!(escaped.column("key"), ["a,b", "=1", "用户", "x", "h"]);
}

#[test]
fn largest_and_bytes_select_as_keys_does() {
    let names = |words| rdbprof(words).arg(fixture("sample.rdb")).ok().column("key");
    assert_eq!(names("-c memory -l 5"), names("keys --top 5"));
    assert_eq!(names("-c memory -b 5000"), names("keys --min-size 5000 --sort none"));
}

#[test]
fn no_stream_or_field_expiry_goes_missing_in_silence() {
    let protocol = rdbprof("-c protocol -").stdin(dump()).ok();
    assert!(protocol.text().contains("XADD") && protocol.text().contains("HPEXPIREAT"));
    assert!(!rdbprof("-c protocol -x -").stdin(dump()).ok().text().contains("EXPIREAT"));
    rdbprof("-c json -").stdin(dump()).ok().says("rdbprof export");
}

#[test]
fn json_is_whole_across_batches_and_when_empty() {
    let keys = (0..4000).fold(Dump::redis("7.2.11"), |dump, n| {
        dump.select(n / 1500).string(format!("k{n}"), "v".repeat(600))
    });
    let json = rdbprof("-c json - -k k(14|39)..$").stdin(keys.finish()).ok().json();
    let counts = json.as_array().unwrap().iter().map(|keys| keys.as_object().unwrap().len());
    assert_eq!(Vec::from_iter(counts), [100, 0, 100]);
    assert_eq!(rdbprof("-c json -").stdin(Dump::redis("7.2.11").finish()).ok().text(), "[]");
}

#[test]
fn wrong_use_is_refused() {
    for words in ["-c nothing", "-c protocol -x -a 5", "-c json -k (?!a)", "-c json -t text"] {
        rdbprof(words).arg(fixture("sample.rdb")).exits(2);
    }
}
