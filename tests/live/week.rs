//! A week of one real server's backups, with churn everywhere and one leak.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use fastrand::Rng;

use crate::support::Scratch;
use crate::support::builder::{Dump, SAVED_AT};
use crate::support::run::rdbprof;
use crate::support::server::{Feed, Setup};
use crate::support::verdict::Verdict;

const LEAK: &str = "export:result:*";
/// The keys that it gains on each day. Until the fourth it is as good as absent.
const LEAKED: [u32; 7] = [3, 0, 0, 900, 1200, 1500, 1800];

/// Every session and cached page is replaced, and the other families drift.
fn one_day(feed: &mut Feed, rng: &mut Rng, short_lived: &mut Vec<String>, leaked: u32) {
    short_lived.drain(..).for_each(|key| feed.send(("DEL", key)));
    for (prefix, keys, len) in [("session", 5940..6060, 100..300), ("page", 1980..2020, 400..900)] {
        for _ in 0..rng.u32(keys) {
            let key = format!("{prefix}:{:032x}", rng.u128(..));
            feed.send(("SET", &key, "x".repeat(rng.usize(len.clone())), "EX", 86_400));
            short_lived.push(key);
        }
    }
    for user in 0..3000 {
        feed.send(("HSET", format!("user:{user}:profile"), "visits", rng.u32(..100_000)));
    }
    for player in 0..500 {
        feed.send(("ZADD", "leaderboard", rng.u32(..), format!("player-{player}")));
        feed.send(("LPUSH", "recent-orders", format!("order-{:08}", rng.u32(..100_000_000))));
    }
    feed.send(("LTRIM", "recent-orders", 0, 499));
    for _ in 0..leaked {
        feed.send(("SET", format!("export:result:{:032x}", rng.u128(..)), "y".repeat(350)));
    }
}

/// The server's clock cannot be wound on, so the dump's `ctime` is, with a new checksum.
fn redate(path: &Path, day: usize) {
    let mut bytes = std::fs::read(path).unwrap();
    let field = b"\x05ctime\xc2";
    let at = bytes.windows(field.len()).position(|window| window == field).unwrap() + field.len();
    bytes[at..at + 4].copy_from_slice(&(SAVED_AT as u32 + 86_400 * day as u32).to_le_bytes());
    std::fs::write(path, Dump::new("").raw(&bytes[..bytes.len() - 9]).finish()).unwrap();
}

/// The dumps, and the server's `used_memory` at each. Their profiles go to `profiles/`.
fn play(release: &str, scratch: &Scratch) -> (Vec<PathBuf>, Vec<i64>) {
    let mut server = Setup::of(release).start();
    let (mut rng, mut short_lived) = (Rng::with_seed(5), Vec::new());
    let day = |(day, leaked): (usize, u32)| {
        server.feed(|feed| one_day(feed, &mut rng, &mut short_lived, leaked));
        let dump = scratch.path(&format!("{day}.rdb"));
        server.save(&dump);
        redate(&dump, day);
        scratch.write(&format!("profiles/{day}.json"), rdbprof("profile").arg(&dump).ok().stdout);
        (dump, server.used_memory())
    };
    LEAKED.into_iter().enumerate().map(day).unzip()
}

#[test]
#[ignore = "needs real servers"]
fn diff_trend_and_check_name_the_leak_and_nothing_else() {
    for release in ["redis-7.2.11", "valkey-9.1.0"] {
        let scratch = Scratch::new();
        let (dumps, used_memory) = play(release, &scratch);
        let profile = |day: usize| scratch.path(&format!("profiles/{day}.json"));
        let profiles = scratch.path("profiles");

        let diff = |flags: &str| rdbprof("diff").arg(profile(0)).arg(&dumps[6]).words(flags).ok();
        let rows = diff("").rows();
        let moved = Vec::from_iter(rows.iter().filter(|row| &row["status"] != "steady"));
        assert_eq!(moved, [&rows[0]], "{release}");
        assert_eq!((&rows[0]["pattern"], rows[0].number("keys_change")), (LEAK, 5400));
        let text = diff("--format table").text().to_owned();
        let others = ["session", "page", "user", "leaderboard", "orders"];
        assert!(text.contains(LEAK) && !others.iter().any(|name| text.contains(name)), "{text}");

        let report = rdbprof("trend --format json").arg(&profiles).ok().json();
        let alerts = report["alerts"].as_array().unwrap().iter();
        let named =
            alerts.map(|it| (it["rule"].as_str().unwrap(), it["pattern"].as_str().unwrap()));
        assert_eq!(
            BTreeSet::from_iter(named),
            [("key-growth", LEAK), ("pattern-growth", LEAK)].into()
        );
        let of_dumps = dumps.iter().rev().fold(rdbprof("trend"), |run, dump| run.arg(dump)).ok();
        assert_eq!(of_dumps.stdout, rdbprof("trend").arg(&profiles).ok().stdout);
        let (ours, real) =
            (report["bytes_per_day"].as_f64().unwrap(), used_memory[6] - used_memory[0]);
        println!("{release}: grew by {} bytes; used_memory by {real}", 6.0 * ours);
        assert!((6.0 * ours / real as f64 - 1.0).abs() < 0.02);

        let gate = |day: usize| {
            let run = rdbprof("check --max-growth 5% --baseline").arg(profile(day - 1));
            run.arg(&dumps[day]).arg("--history").arg(&profiles)
        };
        gate(1).ok();
        gate(2).ok();
        gate(3).exits(1);
        let verdict = Verdict::of(gate(6), 1);
        let broken = verdict.with("fail");
        assert_eq!(broken.len(), 4, "{broken:?}");
        broken.iter().for_each(|limit| assert_eq!(verdict.offenders(limit), [LEAK], "{limit}"));
    }
}
