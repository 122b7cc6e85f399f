//! Each saving that `advise` promises, against the fall in `used_memory` when its remedy is followed.
//!
//! With `--nocapture`, each case prints a row for docs/advise.md: server, case, promise, fall, error.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use serde_json::Value;

use crate::support::Scratch;
use crate::support::run::rdbprof;
use crate::support::server::{Feed, Server, Setup};
use crate::support::workload::{expiry, phrase, pick, several, token};

/// Percent of the real fall by which a promise may miss.
const TOLERANCE: f64 = 5.0;

type Fill = fn(&mut Feed, &mut Rng);
/// Follows a finding's remedy.
type Remedy = fn(&mut Server, &Value);

/// The rule, what the keys are, how to make them, and how to change them.
const CASES: [(&str, &str, Fill, Remedy); 17] = [
    ("big-key", "hash", big_hash, split),
    ("big-key", "set", big_set, split),
    ("big-key", "set of integers", big_integer_set, split),
    ("big-key", "sorted set", big_zset, split),
    ("sibling-strings", "no TTL", siblings, merge_siblings),
    ("sibling-strings", "one TTL for each id", expiring_siblings, merge_siblings),
    ("small-strings", "integer ids", statuses, into_buckets),
    ("small-strings", "text ids", links, into_buckets),
    ("small-strings", "flags", flags, into_bitmaps),
    ("lost-encoding", "long hash values", wordy_hashes, raise_limits),
    ("lost-encoding", "many sorted set members", long_zsets, raise_limits),
    ("lost-encoding", "many integers", long_intsets, raise_limits),
    ("lost-encoding", "many set members", long_sets, raise_limits),
    ("long-names", "strings and hashes", long_names, shorten_names),
    ("sparse-bitmap", "30 and 900 bits", sparse_bitmaps, into_sets),
    ("placeholders", "half of a cache", misses, delete_misses),
    ("compressible-values", "JSON", documents, compress),
];

fn big_hash(feed: &mut Feed, rng: &mut Rng) {
    let fields = (0..20_000).map(|n| (format!("sku:{n}"), phrase(rng, 1 + n % 5)));
    feed.send(("HSET", "catalog", Vec::from_iter(fields)));
}

fn big_set(feed: &mut Feed, rng: &mut Rng) {
    feed.send(("SADD", "visitors", several(20_000, || format!("v{}", token(rng, 12)))));
}

fn big_integer_set(feed: &mut Feed, rng: &mut Rng) {
    feed.send(("SADD", "members", several(20_000, || rng.u32(..1 << 30))));
}

fn big_zset(feed: &mut Feed, rng: &mut Rng) {
    let members = (0..15_000).map(|n| (rng.f64(), format!("player:{n}")));
    feed.send(("ZADD", "ranking", Vec::from_iter(members)));
}

fn siblings_with(feed: &mut Feed, rng: &mut Rng, expires: bool) {
    for id in 0..6000 {
        let ttl = expires.then(|| ("PXAT", expiry(rng)));
        // A few mottoes are too long for a compact hash, and some users have none.
        let (motto, age) = (phrase(rng, 1 + id % 10), rng.u8(18..90).to_string());
        let fields =
            [("motto", motto), ("name", phrase(rng, 2)), ("age", age), ("key", token(rng, 20))];
        for (field, value) in &fields[usize::from(id % 3 == 0)..] {
            feed.send(("SET", format!("user:{id}:{field}"), value, ttl));
        }
    }
}

fn siblings(feed: &mut Feed, rng: &mut Rng) {
    siblings_with(feed, rng, false);
}

fn expiring_siblings(feed: &mut Feed, rng: &mut Rng) {
    siblings_with(feed, rng, true);
}

fn many(feed: &mut Feed, pair: impl FnMut(u32) -> (String, String)) {
    feed.send(("MSET", Vec::from_iter((100_000..150_000).map(pair))));
}

fn statuses(feed: &mut Feed, rng: &mut Rng) {
    many(feed, |id| (format!("status:{id}"), pick(rng, &["online", "away", "busy", "7"]).into()));
}

fn links(feed: &mut Feed, rng: &mut Rng) {
    many(feed, |id| (format!("link:{}", token(rng, 16)), token(rng, 10 + id as usize % 50)));
}

fn flags(feed: &mut Feed, rng: &mut Rng) {
    many(feed, |id| (format!("seen:{}", 3 * id), rng.u8(..2).to_string()));
}

/// The fields differ between keys. Equal ones would collide in all tables or in none, by the server's
/// random seed, which in Redis 8 moves the truth by more than the tolerance.
fn wordy_hashes(feed: &mut Feed, rng: &mut Rng) {
    for id in 0..3000 {
        let (title, stock) = ((token(rng, 5), phrase(rng, 3)), (token(rng, 6), rng.u8(..)));
        feed.send((
            "HSET",
            format!("product:{id}"),
            title,
            stock,
            "text",
            token(rng, 70 + id % 50),
        ));
    }
}

fn long_zsets(feed: &mut Feed, rng: &mut Rng) {
    for id in 0..100 {
        let members = several(130 + id, || (rng.u32(..), token(rng, 12)));
        feed.send(("ZADD", format!("feed:{id}"), members));
    }
}

fn long_intsets(feed: &mut Feed, rng: &mut Rng) {
    for id in 0..40 {
        feed.send(("SADD", format!("follows:{id}"), several(600 + 30 * id, || rng.u32(..1 << 30))));
    }
}

fn long_sets(feed: &mut Feed, rng: &mut Rng) {
    for id in 0..150 {
        feed.send(("SADD", format!("tags:{id}"), several(130 + id, || token(rng, 9))));
    }
}

const LONG_PREFIX: &str = "storefront:production:checkout:basket:";

fn long_names(feed: &mut Feed, rng: &mut Rng) {
    for id in 0..20_000 {
        let (key, value) = (format!("{LONG_PREFIX}{id}"), token(rng, 1 + id % 90));
        match id % 4 {
            0 => feed.send(("HSET", key, "n", id)),
            1 => feed.send(("SET", key, value, "PXAT", expiry(rng))),
            _ => feed.send(("SET", key, value)),
        }
    }
}

fn sparse_bitmaps(feed: &mut Feed, rng: &mut Rng) {
    for day in 0..6 {
        for offset in several([30, 900][day % 2], || rng.u32(..2_000_000)) {
            feed.send(("SETBIT", format!("opened:{day}"), offset, 1));
        }
    }
}

fn misses(feed: &mut Feed, rng: &mut Rng) {
    for id in 0..20_000 {
        let value = if id % 2 == 0 { "null".into() } else { token(rng, 80) };
        feed.send(("SET", format!("lookup:{id}"), value, "PXAT", expiry(rng)));
    }
}

fn documents(feed: &mut Feed, rng: &mut Rng) {
    for id in 0..300 {
        let line =
            || format!(r#"{{"sku":{},"title":"{}","in_stock":true}}"#, rng.u16(..), phrase(rng, 2));
        feed.send(("SET", format!("page:{id}"), several(30 + id % 100, line).join(",")));
    }
}

fn text<'a>(finding: &'a Value, field: &str) -> &'a str {
    finding[field].as_str().unwrap()
}

/// The first number that the remedy divides by.
fn divisor(finding: &Value) -> u32 {
    let (_, rest) = text(finding, "remedy").split_once("% ").unwrap();
    rest.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse().unwrap()
}

fn bucket(id: &str, buckets: u32) -> u32 {
    const CRC32: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
    CRC32.checksum(id.as_bytes()) % buckets
}

/// The names and values of the strings that the finding is about.
fn strings(server: &mut Server, finding: &Value) -> Vec<(String, Vec<u8>)> {
    let keys: Vec<String> = server.call(("KEYS", text(finding, "subject")));
    let values: Vec<Vec<u8>> = server.call(("MGET", &keys));
    keys.into_iter().zip(values).collect()
}

fn take_strings(server: &mut Server, finding: &Value) -> Vec<(String, Vec<u8>)> {
    let strings = strings(server, finding);
    server.run(("DEL", Vec::from_iter(strings.iter().map(|(key, _)| key))));
    strings
}

fn split(server: &mut Server, finding: &Value) {
    let (key, buckets) = (text(finding, "subject"), divisor(finding));
    let (add, width, words): (_, _, Vec<String>) = match &server.call::<String>(("TYPE", key))[..] {
        "hash" => ("HSET", 2, server.call(("HGETALL", key))),
        "set" => ("SADD", 1, server.call(("SMEMBERS", key))),
        _ => ("ZADD", 2, server.call(("ZRANGE", key, 0, -1, "WITHSCORES"))),
    };
    server.feed(|feed| {
        for element in words.chunks(width) {
            let part = format!("{key}:{}", bucket(&element[0], buckets));
            match add {
                "ZADD" => feed.send((add, part, &element[1], &element[0])),
                _ => feed.send((add, part, element)),
            }
        }
        feed.send(("DEL", key));
    });
}

fn merge_siblings(server: &mut Server, finding: &Value) {
    let script = "for _, key in ipairs(redis.call('KEYS', ARGV[1])) do
        local hash, field = string.match(key, '(.*):(.*)')
        local expiry = redis.call('PEXPIRETIME', key)
        redis.call('HSET', hash, field, redis.call('GETDEL', key))
        if expiry > 0 then redis.call('PEXPIREAT', hash, expiry) end
    end";
    server.run(("EVAL", script, 0, text(finding, "subject")));
}

fn into_buckets(server: &mut Server, finding: &Value) {
    let (strings, buckets) = (take_strings(server, finding), divisor(finding));
    server.feed(|feed| {
        for (key, value) in strings {
            let (prefix, id) = key.split_once(':').unwrap();
            feed.send(("HSET", format!("{prefix}:b{}", bucket(id, buckets)), id, value));
        }
    });
}

fn into_bitmaps(server: &mut Server, finding: &Value) {
    assert!(text(finding, "remedy").contains("SETBIT"), "{finding}");
    let (strings, bits) = (take_strings(server, finding), divisor(finding));
    server.feed(|feed| {
        for (key, value) in strings {
            let id: u32 = key.strip_prefix("seen:").unwrap().parse().unwrap();
            feed.send(("SETBIT", format!("seen:b{}", id / bits), id % bits, value));
        }
    });
}

/// Runs the printed commands, and then loads the keys again.
fn raise_limits(server: &mut Server, finding: &Value) {
    for command in text(finding, "commands").lines() {
        server.run(Vec::from_iter(command.split(' ').skip(1)));
    }
    server.run(("DEBUG", "RELOAD"));
}

fn shorten_names(server: &mut Server, _: &Value) {
    let keys: Vec<String> = server.call(("KEYS", format!("{LONG_PREFIX}*")));
    let rename = |key: &String| ("RENAME", key.clone(), key.replace(LONG_PREFIX, "bsk:"));
    server.feed(|feed| keys.iter().for_each(|key| feed.send(rename(key))));
}

fn into_sets(server: &mut Server, finding: &Value) {
    for (key, bitmap) in take_strings(server, finding) {
        let bytes = (0..).zip(bitmap).filter(|(_, byte)| *byte != 0);
        let offsets = bytes.flat_map(|(at, byte): (u32, u8)| {
            (0..8).filter(move |bit| byte & (0x80 >> bit) != 0).map(move |bit| 8 * at + bit)
        });
        server.run(("SADD", key, Vec::from_iter(offsets)));
    }
}

fn delete_misses(server: &mut Server, finding: &Value) {
    let misses = strings(server, finding).into_iter().filter(|(_, value)| value == b"null");
    server.run(("DEL", Vec::from_iter(misses.map(|(key, _)| key))));
}

fn compress(server: &mut Server, finding: &Value) {
    for (key, value) in strings(server, finding) {
        server.run(("SET", key, lzf::compress(&value).unwrap()));
    }
}

/// The cases of one release. Failures are kept until all have run.
struct Trial {
    setup: Setup,
    scratch: Scratch,
    failures: Vec<String>,
}

impl Trial {
    /// A server with the keys, and its dump.
    fn written(&self, fill: impl FnOnce(&mut Feed, &mut Rng)) -> (Server, PathBuf) {
        let (mut server, dump) = (self.setup.start(), self.scratch.path("before.rdb"));
        server.feed(|feed| fill(feed, &mut Rng::with_seed(1)));
        server.save(&dump);
        (server, dump)
    }

    /// The fall in memory from a start on `dump` to a restart after `change`, which sizes the
    /// keyspace tables anew. Limits that were raised stay so.
    fn fall(&self, dump: &Path, change: impl FnOnce(&mut Server)) -> i64 {
        let (mut server, changed) = (self.setup.load(dump), self.scratch.path("after.rdb"));
        let before = server.used_memory();
        change(&mut server);
        server.save(&changed);
        let limits: Vec<(String, String)> = server.call(("CONFIG", "GET", "*-max-*t*-[ev]*"));
        let limits = limits.iter().filter(|(name, _)| !name.contains("ziplist"));
        let setup = limits.fold(self.setup.clone(), |setup, (name, value)| setup.set(name, value));
        before - setup.load(&changed).used_memory()
    }

    fn judge(&mut self, case: &str, promise: &Value, fall: i64) {
        let promise = promise["saving_bytes"].as_i64().unwrap();
        let error = 100.0 * (promise - fall) as f64 / fall as f64;
        let row =
            format!("| {} | {case} | {promise} | {fall} | {error:+.1}% |", self.setup.release);
        println!("{row}");
        if !(-TOLERANCE..=TOLERANCE).contains(&error) {
            self.failures.push(row);
        }
    }

    fn change(&mut self, (rule, case, fill, remedy): (&str, &str, Fill, Remedy)) {
        let (_, dump) = self.written(fill);
        let finding = finding(&advise(&dump, None), rule);
        let fall = self.fall(&dump, |server| remedy(server, &finding));
        self.judge(&format!("{rule}: {case}"), &finding, fall);
    }

    /// Only the server that saw the long values still has the tables.
    fn reload(&mut self) {
        let (mut writer, dump) = self.written(|feed, rng| {
            wordy_hashes(feed, rng);
            (0..3000).for_each(|id| feed.send(("HSET", format!("product:{id}"), "text", "none")));
        });
        let finding = finding(&advise(&dump, None), "lost-encoding");
        let fall = writer.used_memory() - self.setup.load(&dump).used_memory();
        self.judge("lost-encoding: values that shrank", &finding, fall);
    }

    fn expired(&mut self) {
        let (mut writer, dump) = self.written(|feed, rng| {
            feed.send(("DEBUG", "SET-ACTIVE-EXPIRE", 0));
            (0..10_000)
                .for_each(|id| feed.send(("SET", format!("old:{id}"), token(rng, 90), "PX", 1)));
        });
        // A dump's time is in whole seconds.
        std::thread::sleep(std::time::Duration::from_millis(1010));
        writer.save(&dump);
        let (finding, before) =
            (finding(&advise(&dump, None), "expired-keys"), writer.used_memory());
        let mut cursor = None;
        while cursor != Some(0) {
            let reply: (u64, Vec<String>) =
                writer.call(("SCAN", cursor.unwrap_or(0), "COUNT", 1000));
            cursor = Some(reply.0);
        }
        let fall = before - writer.used_memory();
        self.judge("expired-keys", &finding, fall);
    }

    /// The names of the siblings are long too, which the total must not count again.
    fn total(&mut self) {
        let (_, dump) = self.written(|feed, rng| {
            [big_hash, misses, wordy_hashes, documents].iter().for_each(|fill| fill(feed, rng));
            for (id, field) in (0..4000).flat_map(|id| [(id, "sum"), (id, "tax"), (id, "tip")]) {
                feed.send(("SET", format!("{LONG_PREFIX}{id}:{field}"), token(rng, 12)));
            }
        });
        let advice = advise(&dump, None);
        assert_eq!(finding(&advice, "long-names")["in_total"], 0);
        let fall = self.fall(&dump, |server| {
            for finding in findings(&advice).filter(|finding| finding["in_total"] == 1) {
                let (.., remedy) = CASES.iter().find(|case| finding["rule"] == case.0).unwrap();
                remedy(server, finding);
            }
        });
        self.judge("the total of five changes", &advice, fall);
    }
}

fn advise(dump: &Path, budget: Option<&Path>) -> Value {
    let run = rdbprof("advise --format json").arg(dump);
    budget.into_iter().fold(run, |run, budget| run.arg("--budget").arg(budget)).ok().json()
}

fn findings(advice: &Value) -> impl Iterator<Item = &Value> {
    advice["findings"].as_array().unwrap().iter()
}

#[track_caller]
fn finding(advice: &Value, rule: &str) -> Value {
    let found = findings(advice).find(|finding| finding["rule"] == rule);
    found.unwrap_or_else(|| panic!("no {rule} in {advice:#}")).clone()
}

fn on(release: &str, cases: impl FnOnce(&mut Trial)) {
    let mut trial = Trial { setup: Setup::of(release), scratch: Scratch::new(), failures: vec![] };
    cases(&mut trial);
    assert!(trial.failures.is_empty(), "\n{}", trial.failures.join("\n"));
}

fn every_remedy(trial: &mut Trial) {
    CASES.into_iter().for_each(|case| trial.change(case));
    trial.reload();
    trial.expired();
    trial.total();
}

#[test]
#[ignore = "needs real servers"]
fn promises_hold_on_redis_7_2() {
    on("redis-7.2.11", every_remedy);
}

#[test]
#[ignore = "needs real servers"]
fn promises_hold_on_redis_8_8() {
    on("redis-8.8.0", every_remedy);
}

#[test]
#[ignore = "needs real servers"]
fn promises_hold_on_valkey_9_1() {
    on("valkey-9.1.0", every_remedy);
}

#[test]
#[ignore = "needs real servers"]
fn the_cheaper_release_takes_as_much_less_as_promised() {
    on("redis-7.2.11", |trial| {
        let (_, dump) = trial.written(expiring_siblings);
        let budget = trial.scratch.write("budget.toml", "[advise]\nmin-release-saving = 0");
        let finding = finding(&advise(&dump, Some(&budget)), "cheaper-release");
        let is_valkey = text(&finding, "remedy").contains("Valkey 9.1");
        let cheaper = Setup::of(if is_valkey { "valkey-9.1.0" } else { "redis-8.8.0" });
        let growth = |setup: &Setup| setup.load(&dump).used_memory() - setup.empty_memory();
        let fall = growth(&trial.setup) - growth(&cheaper);
        trial.judge(&format!("cheaper-release: {}", cheaper.release), &finding, fall);
    });
}

/// Each printed command goes through a shell to redis-cli, and has to find its key.
#[test]
#[ignore = "needs real servers"]
fn printed_commands_reach_their_keys() {
    let names: [&[u8]; 12] = [
        b"plain:name",
        b"two words",
        b"it's",
        b"\"quoted\"",
        b"$HOME `id` !x",
        b"back\\slash",
        b"line\nbreak",
        b"\xff\x00binary",
        b"",
        b"-n",
        b"{a,b}*~#;",
        "用户 Müller".as_bytes(),
    ];
    let (mut server, scratch) = (Setup::of("redis-7.2.11").start(), Scratch::new());
    let cli = crate::support::server::program("redis-7.2.11", "cli");
    for (db, name) in names.into_iter().enumerate() {
        server.feed(|feed| {
            feed.send("FLUSHALL");
            feed.send(("SELECT", db));
            feed.send(("SET", name, token(&mut Rng::with_seed(1), 20_000)));
        });
        server.save(&scratch.path("dump.rdb"));
        let finding = finding(&advise(&scratch.path("dump.rdb"), None), "big-key");
        let arguments = text(&finding, "commands").strip_prefix("redis-cli").unwrap();
        let shell = crate::support::run::Run::of(std::process::Command::new("sh")).arg("-c");
        let run = shell.arg(format!(r#""$0" -s "$1"{arguments}"#)).arg(&cli).arg(server.socket());
        assert_eq!(run.ok().text(), "20000\n", "{arguments}");
    }
}
