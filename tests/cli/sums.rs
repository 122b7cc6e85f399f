//! For any keyspace, the rows of every report add up to its keys, at any number of threads.

use fastrand::Rng;
use proptest::prelude::*;
use serde_json::Value;

use crate::support::Scratch;
use crate::support::builder::{Dump, Kind, SAVED_AT};
use crate::support::run::rdbprof;

/// Long values spread the keys over several batches.
fn keyspace(seed: u64, count: usize) -> Vec<u8> {
    let (mut rng, mut dump) = (Rng::with_seed(seed), Dump::redis("7.2.11"));
    for index in 0..count {
        let word = String::from_iter((0..2).map(|_| rng.lowercase()));
        let name = match rng.u8(..5) {
            0 => format!("user:{index}:{}", ["name", "city"][index % 2]).into(),
            1 => format!("{word}:{index}").into(),
            2 => format!("{{{word}}}::{index}").into(),
            3 => format!("tag/{word}/{index}").into(),
            _ => [&rng.u64(..).to_le_bytes()[..], b":x"].concat(),
        };
        if index % 500 == 0 {
            dump = dump.select(index as u64 / 500);
        }
        if rng.bool() {
            dump = dump.expiry(SAVED_AT * 1000 + (rng.i64(-9..99) << rng.u8(..32)));
        }
        dump = dump.idle(rng.u64(..4) * 5000);
        dump = match rng.u8(..8) {
            0 => dump.key(Kind::HashListpack, name, &["f", &word]),
            1 => dump.string(name, vec![b'v'; 20_000]),
            _ => dump.string(name, word),
        };
    }
    dump.finish()
}

fn sums(rows: &Value) -> [u64; 2] {
    let rows = rows.as_array().unwrap();
    ["keys", "size_in_bytes"]
        .map(|name| rows.iter().map(|row| row[name].as_u64().unwrap_or(1)).sum())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3, max_shrink_iters: 8, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn rows_add_up_and_do_not_change_with_threads(seed: u64, count in 1000..2000usize, top in 0..40u64, threads in 2..9u8) {
        let scratch = Scratch::new();
        let dump = scratch.write("dump.rdb", keyspace(seed, count));
        let report = |words: &str| {
            let [one, many] = [1, threads].map(|n| rdbprof(&format!("{words} --threads {n}")).arg(&dump).ok());
            assert_eq!(one.text(), many.text(), "{words}");
            one.json()
        };
        let all = sums(&report("keys --format json --columns size_in_bytes"));
        assert_eq!(all[0], count as u64);
        for words in ["patterns", "patterns --depth 2", "slots", "slots --shards 50"] {
            assert_eq!(sums(&report(&format!("{words} --format json --top {top}"))), all, "{words}");
        }
        let summary = report("summary --format json");
        for table in ["shards", "types", "encodings", "databases", "time_left", "idle", "patterns"] {
            assert_eq!(sums(&summary[table]), all, "{table}");
        }
        assert_eq!(summary["total_bytes"], sums(&summary["parts"])[1]);
        assert_eq!(sums(&report("profile")["patterns"]["parts"]), all);
    }
}
