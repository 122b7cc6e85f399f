//! The benchmark's keyspaces. Each is bound by something else, and saves to 300 to 450 MB at scale 1.

use fastrand::Rng;

use super::{Feed, Workload, any_magnitude, expiry, phrase, pick, scaled, several, token};

pub const ALL: [(&str, Workload); 5] = [
    ("small-strings", small_strings),
    ("json-cache", json_cache),
    ("small-collections", small_collections),
    ("big-keys", big_keys),
    ("mixed", mixed),
];

/// Five million sessions, counters and settings: bound by the number of keys.
pub fn small_strings(feed: &mut Feed, rng: &mut Rng, scale: f64) {
    for account in 0..scaled(625_000, scale) {
        for _ in 0..2 {
            let key = format!("login:{}", token(rng, 32));
            feed.send(("SET", key, token(rng, 40), "PXAT", expiry(rng)));
        }
        for route in ["search", "checkout"] {
            let key = format!("quota:{route}:{account}:{}", 29_000_000 + rng.u32(..1440));
            feed.send(("SET", key, rng.u32(..25_000), "PXAT", expiry(rng)));
        }
        for setting in ["nickname", "address", "plan", "greeting"] {
            let words = rng.usize(1..=10);
            feed.send(("SET", format!("account:{account}:{setting}"), phrase(rng, words)));
        }
    }
}

/// Half a million documents with a long tail of sizes, LZF-compressed: bound by bytes.
pub fn json_cache(feed: &mut Feed, rng: &mut Rng, scale: f64) {
    let hits = several(4096, || {
        format!(r#"{{"sku":"{}","title":"{}"}}"#, token(rng, 20), phrase(rng, 11))
    });
    let hits: Vec<_> = hits.iter().map(String::as_str).collect();
    for page in 0..scaled(500_000, scale) {
        let most = if rng.u32(..400) == 0 { 3000 } else { 40 };
        let found = several(any_magnitude(rng, most), || pick(rng, &hits)).join(",");
        let key = format!("cache:search:v2:{}", token(rng, 64));
        let document = format!(r#"{{"page":{page},"hits":[{found}]}}"#);
        feed.send(("SET", key, document, "PXAT", expiry(rng)));
    }
}

/// A million and a half listpacks and intsets, mostly LZF-compressed: bound by decompression.
pub fn small_collections(feed: &mut Feed, rng: &mut Rng, scale: f64) {
    let phrases = phrases(rng, 5);
    let phrases: Vec<_> = phrases.iter().map(String::as_str).collect();
    for owner in 0..scaled(300_000, scale) {
        let lines = |rng: &mut Rng| 0..2 + any_magnitude(rng, 56);
        for family in ["basket", "draft"] {
            let fields: Vec<_> =
                lines(rng).map(|n| (format!("line:{n:03}"), pick(rng, &phrases))).collect();
            feed.send(("HSET", format!("{family}:{owner}:{}", token(rng, 8)), fields));
        }
        let calls: Vec<_> =
            lines(rng).map(|n| (rng.u64(..1 << 41), format!("call-{owner}-{n}"))).collect();
        feed.send(("ZADD", format!("window:{owner}"), calls));
        let liked: Vec<_> = lines(rng).map(|_| rng.u32(..1 << 30)).collect();
        feed.send(("SADD", format!("likes:{{{owner}}}:items"), liked));
        let searches: Vec<_> = lines(rng).map(|_| pick(rng, &phrases)).collect();
        feed.send(("RPUSH", format!("searches:{owner}"), searches));
    }
}

/// Thirty keys of up to 1.6 million elements: bound by the number of elements.
pub fn big_keys(feed: &mut Feed, rng: &mut Rng, scale: f64) {
    const CHUNK: usize = 400;
    let phrases = phrases(rng, 14);
    let phrases: Vec<_> = phrases.iter().map(String::as_str).collect();
    for tier in 0..5 {
        let size = scaled(1_600_000 >> tier, scale);
        for first in (0..size).step_by(CHUNK) {
            let items = || (first..size.min(first + CHUNK)).map(|n| format!("item:{n}"));
            let titles: Vec<_> = items().map(|item| (item, pick(rng, &phrases))).collect();
            feed.send(("HSET", format!("catalog:{tier}:titles"), titles));
            let scores: Vec<_> = items().map(|item| (rng.f64(), item)).collect();
            feed.send(("ZADD", format!("bestsellers:{tier}"), scores));
            let visitors: Vec<_> = items().map(|_| token(rng, 16)).collect();
            feed.send(("SADD", format!("visitors:{tier}"), visitors));
            let notes: Vec<_> = items().map(|_| pick(rng, &phrases)).collect();
            feed.send(("RPUSH", format!("outbox:{tier}"), notes));
        }
        for n in 1..=size / 10 {
            let entry = ("item", n, "note", pick(rng, &phrases));
            feed.send(("XADD", format!("audit:{tier}"), format!("{n}-0"), entry));
        }
        let mut image = vec![0; 4 * size];
        rng.fill(&mut image);
        feed.send(("SET", format!("image:{tier}"), image));
    }
}

/// A quarter of each of the others.
pub fn mixed(feed: &mut Feed, rng: &mut Rng, scale: f64) {
    for part in [small_strings, json_cache, small_collections, big_keys] {
        part(feed, rng, scale / 4.0);
    }
}

fn phrases(rng: &mut Rng, most_words: usize) -> Vec<String> {
    (0..4096).map(|n| phrase(rng, 1 + n % most_words)).collect()
}
