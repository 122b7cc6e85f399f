//! The rows of `patterns`, and its flags.

use crate::support::builder::{Dump, Kind, SAVED_AT};
use crate::support::fixture;
use crate::support::run::{Run, rdbprof, row_with};

fn shop(words: &str) -> Run {
    let mut dump = Dump::redis("7.2.11");
    for id in 0..100 {
        dump = dump.string(format!("user:{id}:name"), "n".repeat(id + 1));
        dump = if id < 30 { dump } else { dump.expiry(SAVED_AT * 1000 + 5000) };
        dump = dump.key(Kind::SetListpack, format!("cart:{id}"), &["a", "b", "c"]);
    }
    rdbprof(words).arg("-").stdin(dump.string("config", "c".repeat(50_000)).finish())
}

#[test]
fn a_row_has_the_figures_of_the_keys_that_its_glob_selects() {
    let rows = shop("patterns").ok().rows();
    assert_eq!(rows.len(), 3);
    for row in &rows {
        let keys = shop(&format!("keys --match {}", &row["pattern"])).ok().rows();
        let bytes = |without_ttl: bool| -> i64 {
            let keys = keys.iter().filter(|key| !without_ttl || key["expiry"].is_empty());
            keys.map(|key| key.number("size_in_bytes")).sum()
        };
        assert_eq!(row.number("keys"), keys.len() as i64);
        assert_eq!(row.number("size_in_bytes"), bytes(false));
        assert_eq!(row.number("bytes_without_ttl"), bytes(true));
        assert_eq!(row["largest_bytes"], keys[0]["size_in_bytes"]);
        assert_eq!(row_with(&keys, "key", &row["example"])["size_in_bytes"], row["largest_bytes"]);
    }
    let carts = row_with(&rows, "pattern", "cart:*");
    let figures = ["keys_without_ttl", "elements", "types", "overlaps"].map(|name| &carts[name]);
    assert_eq!(figures, ["30", "300", "set", "0"]);
}

#[test]
fn what_top_cuts_is_one_visible_row() {
    let output = shop("patterns --top 1").ok();
    assert_eq!(output.column("pattern"), ["config", "(2 more)"]);
    assert_eq!(output.column("keys"), ["1", "200"]);
    assert_eq!(shop("patterns --top 3").ok().rows().len(), 3);
    assert_eq!(shop("patterns --top 0").ok().column("keys"), ["201"]);
}

#[test]
fn rows_can_be_ranked_and_columns_chosen() {
    assert_eq!(shop("patterns --sort elements").ok().column("pattern")[0], "cart:*");
    let by_name = shop("patterns --sort name --columns keys,pattern").ok();
    assert_eq!(by_name.text(), "keys,pattern\n100,cart:*\n1,config\n100,user:*:name\n");
    let by_type = shop("patterns --by type --columns type,keys").ok();
    assert_eq!(by_type.text(), "type,keys\nstring,101\nset,100\n");
}

#[test]
fn wrong_flags_are_refused_before_any_dump_is_read() {
    rdbprof("patterns missing.rdb --columns size").exits(2).says("size_in_bytes");
    rdbprof("patterns missing.rdb --columns keys,keys").exits(2).says("twice");
    rdbprof("patterns missing.rdb --by type --sort largest").exits(2);
    rdbprof("patterns missing.rdb --depth 0").exits(2);
    rdbprof("patterns missing.rdb --separator").arg("").exits(2);
}

#[test]
fn prefixes_and_own_patterns_replace_the_automatic_ones() {
    let patterns = |flags| shop(&format!("patterns --sort name {flags}")).ok();
    assert_eq!(patterns("--depth 1").column("keys"), ["1", "100", "100"]);
    assert_eq!(patterns("--depth 1").column("pattern")[1..], ["cart:*", "user:*"]);
    let rows = patterns("--pattern user:1?:*").rows();
    assert_eq!(row_with(&rows, "pattern", "user:1?:*").number("keys"), 10);
    let others = row_with(&rows, "pattern", "user:*:name");
    assert_eq!((others.number("keys"), others.number("overlaps")), (90, 1));
}

#[test]
fn folded_stacks_have_one_line_a_row_and_one_frame_a_segment() {
    let stacks = shop("patterns --format folded --sort keys").ok();
    let mut lines = Vec::from_iter(stacks.text().lines());
    lines.sort();
    assert_eq!(lines, ["cart:;* 100", "config 1", "user:;*:;name 100"]);

    let dump = Dump::redis("7.2.11").string("#a;b c\nd", "v").finish();
    let stacks = rdbprof("patterns - --format folded --sort keys").stdin(dump).ok();
    assert_eq!(stacks.text().matches([';', '#', ' ', '\n']).collect::<String>(), " \n");
}

#[test]
fn the_varying_part_may_come_first_and_separators_may_repeat() {
    let first = rdbprof("patterns").arg(fixture("cases/varying-part-first.rdb")).ok();
    assert_eq!(first.column("pattern"), ["*:cart"]);
    let repeated = rdbprof("patterns").arg(fixture("cases/repeated-separators.rdb")).ok();
    assert_eq!(repeated.rows().iter().map(|row| row.number("keys")).sum::<i64>(), 3);
}
