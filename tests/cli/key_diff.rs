//! `diff --keys`.

use crate::support::builder::{Dump, Kind};
use crate::support::run::{Output, Via, rdbprof};
use crate::support::workload::FAR_FUTURE_MS;
use crate::support::{Scratch, fixture};

fn diff(old: Dump, new: Dump) -> Output {
    let scratch = Scratch::new();
    let (old, new) = (scratch.write("old", old.finish()), scratch.write("new", new.finish()));
    rdbprof("diff --keys").arg(old).input(Via::Pipe, &new).ok()
}

#[test]
fn encoding_and_the_order_of_unordered_types_do_not_count() {
    let long = "x".repeat(300_000);
    let old = Dump::redis("6.2.6")
        .key(Kind::Intset, "s", &["1", "2"])
        .key(Kind::HashZiplist, "h", &["a", "1", "b", "2"])
        .key(Kind::ZsetZiplist, "z", &["a", "b"])
        .key(Kind::List, "l", &["7", &long])
        .key(Kind::Stream1, "x", &["f", "v"]);
    let new = Dump::redis("8.8.0")
        .compressed(true)
        .key(Kind::Stream5, "x", &["f", "v"])
        .key(Kind::Quicklist, "l", &["7", &long])
        .key(Kind::Zset, "z", &["a", "b"])
        .key(Kind::Hash, "h", &["b", "2", "a", "1"])
        .key(Kind::Set, "s", &["2", "1"]);
    assert!(diff(old, new).says("unchanged 5").rows().is_empty());
}

#[test]
fn each_kind_of_change_is_named() {
    type Value = (Kind, &'static [&'static str]);
    let changed: [(Value, Value); 8] = [
        ((Kind::String, &["ab"]), (Kind::String, &["ba"])),
        ((Kind::List, &["a", "b"]), (Kind::List, &["b", "a"])),
        ((Kind::List, &["ab", "c"]), (Kind::List, &["a", "bc"])),
        ((Kind::List, &["a"]), (Kind::Set, &["a"])),
        ((Kind::Hash, &["a", "1", "b", "2"]), (Kind::Hash, &["a", "2", "b", "1"])),
        ((Kind::Hash, &["a", "1"]), (Kind::HashWithTtls, &["a", "1"])),
        ((Kind::Zset, &["a", "b"]), (Kind::Zset, &["b", "a"])),
        ((Kind::Stream3, &["f", "1"]), (Kind::Stream3, &["f", "2"])),
    ];
    for (old, new) in changed {
        let dump = |(kind, elements): Value| Dump::redis("7.4.7").key(kind, "k", elements);
        assert_eq!(diff(dump(old), dump(new)).column("change"), ["changed"], "{old:?}");
    }

    let old = Dump::redis("7.2.11").string("grown", "v").string("timed", "v").string("same", "v");
    let new = Dump::redis("7.2.11").string("grown", "v".repeat(999)).string("same", "v");
    let new = new.expiry(FAR_FUTURE_MS).string("timed", "v").select(1).string("moved", "v");
    let output = diff(old.string("moved", "v"), new);
    assert_eq!(output.column("key"), ["grown", "moved", "moved", "timed"]);
    assert_eq!(output.column("change"), ["resized", "removed", "added", "expiry"]);
    let grown = &output.rows()[0];
    assert_eq!([&grown["old_num_elements"], &grown["new_num_elements"]], ["1", "999"]);
    let sizes = grown.number("new_size_in_bytes") - grown.number("old_size_in_bytes");
    assert_eq!(grown.number("bytes_change"), sizes);
}

#[test]
fn a_folder_of_shards_is_one_side() {
    let shard = fixture("cluster/shard-2.rdb");
    let output = rdbprof("diff --keys").arg(fixture("cluster")).arg(&shard).ok();
    let keys = |path| rdbprof("keys").arg(path).ok().rows().len();
    assert_eq!(output.column("change"), ["removed"].repeat(keys(fixture("cluster")) - keys(shard)));
}
