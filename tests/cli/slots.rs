//! `slots`. The live tests compare it with a real cluster.

use crate::support::builder::Dump;
use crate::support::fixture;
use crate::support::run::{rdbprof, row_with};

#[test]
fn each_shard_of_a_cluster_has_the_keys_of_its_range() {
    let planned = rdbprof("slots --shards 3 --sort shard").arg(fixture("cluster")).ok();
    assert_eq!(planned.column("first_slot"), ["0", "5461", "10923"]);
    assert_eq!(planned.column("last_slot"), ["5460", "10922", "16383"]);
    let real = rdbprof("slots --by shard --sort shard").arg(fixture("cluster")).ok();
    for column in ["keys", "size_in_bytes", "heaviest_slot"] {
        assert_eq!(planned.column(column), real.column(column));
    }
}

#[test]
fn a_heavy_slot_names_its_key_or_its_tag() {
    // The cluster specification gives the CRC16 of `123456789`: 0x31C3.
    let mut dump = Dump::redis("7.2.11").string("big", "v".repeat(90_000));
    for index in 0..500 {
        dump = dump.string(format!("{{123456789}}:{index}"), "v");
    }
    let dump = dump.string("123456789", "v".repeat(500)).string("small", "v").finish();
    let rows = rdbprof("slots - --top 2").stdin(dump).ok().rows();
    assert_eq!((&rows[0]["largest_key"], &rows[0]["heaviest_tag"]), ("big", ""));
    let tagged = row_with(&rows, "slot", &0x31C3.to_string());
    assert_eq!((tagged.number("keys"), &tagged["heaviest_tag"]), (501, "\"123456789\""));
    let rest = tagged.number("size_in_bytes") - tagged.number("largest_bytes");
    assert_eq!((tagged.number("tag_bytes"), tagged.number("tag_sampled")), (rest, 0));
    assert_eq!(
        [&rows[2]["slot"], &rows[2]["keys"], &rows[2]["largest_key"]],
        ["", "1", "(1 more)"]
    );
}

#[test]
fn any_number_of_shards_covers_every_slot_once() {
    for count in [1, 7, 16_384] {
        let run = rdbprof(&format!("slots --sort shard --shards {count}"));
        let rows = run.arg(fixture("lru.rdb")).ok().rows();
        let mut next = 0;
        for row in &rows {
            assert_eq!(row.number("first_slot"), next);
            next = row.number("last_slot") + 1;
        }
        assert_eq!((rows.len(), next), (count, 16_384));
    }
    rdbprof("slots --shards 0").arg(fixture("lru.rdb")).exits(2);
}
