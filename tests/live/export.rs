//! `export`, held against servers that loaded the dump themselves.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;
use redis::Value;
use serde_json::Value as Json;

use crate::support::run::{Run, Via, rdbprof};
use crate::support::server::{Feed, RELEASES, Server, Setup, program};
use crate::support::workload::{FAR_FUTURE_MS, names, shapes};
use crate::support::{Scratch, fixture};

/// What the shared workloads lack: binary and very long elements, odd scores and odd streams.
fn oddities(feed: &mut Feed, rng: &mut Rng, _: f64) {
    let binary: Vec<u8> = (0..300_000).map(|_| rng.u8(..)).collect();
    let text = "库存\"\n".repeat(300_000);
    feed.send(("SET", "long:text", &text));
    feed.send(("SET", "long:binary", &binary, "PXAT", FAR_FUTURE_MS));
    feed.send(("RPUSH", "long:list", "a", &binary, b"\xff", &text));
    feed.send(("HSET", "long:hash", "a", &binary, "b", b"\xff", "c", &text));
    feed.send(("ZADD", "long:zset", 1, "a", 2.5, &binary, "-inf", &text, 7, "z"));
    feed.send(("ZADD", "scores", "inf", "a", "5e-324", "b", "1e300", "c", "0.1", "d", "1e15", "e"));
    feed.send(("XGROUP", "CREATE", "never-written", "g", "$", "MKSTREAM"));
    feed.send(("XADD", "emptied", "MAXLEN", 0, "5-5", "a", "b"));
    (1..=6).for_each(|at| feed.send(("XADD", "holes", format!("{at}-0"), "f", b"\xff", "f", at)));
    feed.send(("XGROUP", "CREATE", "holes", "g", 0));
    feed.send(("XGROUP", "CREATECONSUMER", "holes", "g", "idle"));
    feed.send(("XREADGROUP", "GROUP", "g", "c", "STREAMS", "holes", ">"));
    feed.send(("XCLAIM", "holes", "g", "other", 0, "3-0"));
    if feed.knows("XNACK") {
        feed.send(("XNACK", "holes", "g", "FAIL", "IDS", 2, "2-0", "4-0"));
        feed.send(("ARINSERT", "inserted", "x", "3.0", "-0.0", b"\xff"));
        feed.send(("VADD", "vectors", "VALUES", 2, 1, 2, "a"));
    }
    feed.send(("XTRIM", "holes", "MAXLEN", 5));
    feed.send(("XDEL", "holes", "4-0", "6-0"));
}

fn every_type(setup: &Setup, scratch: &Scratch) -> PathBuf {
    let mut server = setup.start();
    server.fill(shapes::every_shape, 1, 0.03);
    server.fill(shapes::special_shapes, 1, 0.1);
    server.fill(shapes::field_ttls, 1, 0.02);
    server.fill(oddities, 1, 1.0);
    // The digest of an array takes time for each index, used or not.
    for key in server.call::<Vec<String>>(("KEYS", "array:*")) {
        if server.call::<u64>(("ARLEN", &key)) > 100_000 {
            server.run(("DEL", key));
        }
    }
    server.run(("SELECT", 3));
    server.fill(shapes::thresholds, 1, 1.0);
    server.fill(names::awkward_names, 1, 1.0);
    server.save(&scratch.path("dump.rdb"));
    scratch.path("dump.rdb")
}

fn pipe(commands: &[u8], release: &str, server: &Server) -> Run {
    let cli = Run::of(Command::new(program(release, "cli")));
    cli.arg("-s").arg(server.socket()).arg("--pipe").stdin(commands)
}

/// Drops from `XINFO` what no command can set.
fn settable(reply: Value) -> Value {
    let Value::Array(items) = reply else { return reply };
    let unsettable = ["radix-tree-keys", "radix-tree-nodes", "seen-time", "active-time"];
    let statistics = ["iids-added", "iids-duplicates"];
    let (mut items, mut kept) = (items.into_iter(), Vec::new());
    while let Some(item) = items.next() {
        let is_item = |name: &&str| item == Value::BulkString(name.as_bytes().into());
        match unsettable.iter().chain(&statistics).any(is_item) {
            true => drop(items.next()),
            false => kept.push(settable(item)),
        }
    }
    Value::Array(kept)
}

/// What `DEBUG DIGEST` does not cover, for each key of database 0.
fn details(server: &mut Server) -> BTreeMap<String, Vec<Value>> {
    let (has_times, has_field_times) = (server.knows("PEXPIRETIME"), server.knows("HPEXPIRETIME"));
    let keys: Vec<String> = server.call(("KEYS", "*"));
    let of_key = |key: String| {
        let mut details = Vec::from_iter(has_times.then(|| server.call(("PEXPIRETIME", &key))));
        match &*server.call::<String>(("TYPE", &key)) {
            "stream" => {
                details.push(settable(server.call(("XINFO", "STREAM", &key, "FULL", "COUNT", 0))))
            }
            "array" => details.push(server.call(("ARNEXT", &key))),
            "vectorset" => details.push(server.call(("VEMB", &key, "a"))),
            "hash" if has_field_times => {
                let mut fields: Vec<Vec<u8>> = server.call(("HKEYS", &key));
                fields.sort();
                details.push(server.call(("HPEXPIRETIME", &key, "FIELDS", fields.len(), fields)));
            }
            _ => {}
        }
        (key, details)
    };
    keys.into_iter().map(of_key).collect()
}

#[test]
#[ignore = "needs real servers"]
fn a_server_rebuilt_from_resp_equals_one_that_loaded_the_dump() {
    for release in RELEASES {
        let (setup, scratch) = (Setup::of(release), Scratch::new());
        let dump = every_type(&setup, &scratch);
        let commands = rdbprof("export --format resp").arg(&dump).ok().stdout;
        let (mut loaded, mut rebuilt) = (setup.load(&dump), setup.start());
        rebuilt.run(("SET", "long:list", "of another type", "PXAT", FAR_FUTURE_MS));
        let digest: String = loaded.call(("DEBUG", "DIGEST"));
        for round in 1..=2 {
            pipe(&commands, release, &rebuilt).ok();
            assert_eq!(rebuilt.call::<String>(("DEBUG", "DIGEST")), digest, "{release}, {round}");
        }
        for (found, expected) in details(&mut rebuilt).iter().zip(&details(&mut loaded)) {
            assert_eq!(found, expected, "{release}");
        }
    }
}

#[test]
#[ignore = "needs real servers"]
fn resp_moves_keys_to_a_server_that_cannot_load_their_dump() {
    let dump = fixture("releases/redis-7.4.7.rdb");
    let commands = rdbprof("export --format resp").arg(&dump).ok().stdout;
    let (scratch, mut valkey) = (Scratch::new(), Setup::of("valkey-9.1.0").start());
    pipe(&commands, "valkey-9.1.0", &valkey).ok();
    let mut redis = Setup::of("redis-7.4.7").load(&dump);
    assert_eq!(valkey.call::<u64>("DBSIZE"), redis.call::<u64>("DBSIZE"));
    valkey.save(&scratch.path("moved.rdb"));
    redis.save(&scratch.path("loaded.rdb"));
    let diff =
        rdbprof("diff --keys").arg(scratch.path("loaded.rdb")).arg(scratch.path("moved.rdb"));
    assert_eq!(diff.ok().column("key"), [""; 0]);
}

#[test]
#[ignore = "needs real servers"]
fn redis_cli_fails_on_the_export_of_a_damaged_dump() {
    let (scratch, release) = (Scratch::new(), "redis-7.2.11");
    let whole = std::fs::read(fixture("sample.rdb")).unwrap();
    let cut = scratch.write("cut.rdb", &whole[..whole.len() / 2]);
    for via in Via::BOTH {
        let commands = rdbprof("export --format resp").input(via, &cut).exits(3).stdout;
        let mut server = Setup::of(release).start();
        pipe(&commands, release, &server).exits(1).says("this-export-is-incomplete");
        assert_eq!(server.call::<u64>("DBSIZE") > 0, matches!(via, Via::Pipe));
    }
}

fn bytes(data: &Json) -> Vec<u8> {
    match data.as_str() {
        Some(text) => text.into(),
        None => BASE64_STANDARD.decode(data["base64"].as_str().unwrap()).unwrap(),
    }
}

/// Rebuilds one key as a reader of the documented JSON would.
fn send_line(line: &Json, feed: &mut Feed) {
    let (key, value) = (line["key"].as_str().unwrap(), &line["value"]);
    let items = |array: &Json| array.as_array().unwrap().clone();
    let pairs = |object: &Json| object.as_object().cloned().unwrap_or_default();
    match line["type"].as_str().unwrap() {
        "string" => feed.send(("SET", key, bytes(value))),
        "list" => feed.send(("RPUSH", key, Vec::from_iter(items(value).iter().map(bytes)))),
        "set" => feed.send(("SADD", key, Vec::from_iter(items(value).iter().map(bytes)))),
        "hash" => pairs(value)
            .iter()
            .for_each(|(field, data)| feed.send(("HSET", key, field, bytes(data)))),
        "module" => feed.send(("RESTORE", key, 0, bytes(&value["dump"]))),
        "zset" => {
            for item in items(value) {
                feed.send(("ZADD", key, item["score"].as_str().unwrap(), bytes(&item["member"])));
            }
        }
        "array" => {
            for item in items(&value["elements"]) {
                feed.send(("ARSET", key, item["index"].as_u64().unwrap(), bytes(&item["value"])));
            }
            if value["next_index"] != 0 {
                feed.send(("ARSEEK", key, value["next_index"].as_u64().unwrap()));
            }
        }
        _ => {
            feed.send(("XGROUP", "CREATE", key, "g", 0, "MKSTREAM"));
            for entry in items(&value["entries"]) {
                let fields = Vec::from_iter(items(&entry["fields"]).iter().flat_map(items));
                feed.send((
                    "XADD",
                    key,
                    bytes(&entry["id"]),
                    Vec::from_iter(fields.iter().map(bytes)),
                ));
            }
        }
    }
    for (field, time) in pairs(&line["field_expiry_ms"]) {
        feed.send(("HPEXPIREAT", key, time.as_i64().unwrap(), "FIELDS", 1, field));
    }
    line["expiry_ms"].as_i64().into_iter().for_each(|time| feed.send(("PEXPIREAT", key, time)));
}

/// Scores are turned into strings first, as serde_json may round the last digit of a float.
fn lines_of(dump: &Path) -> Vec<Json> {
    let output = rdbprof("export --db 0").arg(dump).ok();
    let score = regex::Regex::new(r#","score":([-0-9][^}]*)\}"#).unwrap();
    let text = score.replace_all(output.text(), r#","score":"$1"}"#);
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
#[ignore = "needs real servers"]
fn json_lines_hold_enough_to_rebuild_every_value() {
    let (setup, scratch) = (Setup::of("redis-8.8.0"), Scratch::new());
    let dump = every_type(&setup, &scratch);
    let (mut loaded, mut rebuilt, lines) = (setup.load(&dump), setup.start(), lines_of(&dump));
    rebuilt.feed(|feed| lines.iter().for_each(|line| send_line(line, feed)));
    loaded.run(("SELECT", 3));
    loaded.run("FLUSHDB");
    assert_eq!(
        rebuilt.call::<String>(("DEBUG", "DIGEST")),
        loaded.call::<String>(("DEBUG", "DIGEST"))
    );

    let holes = lines.iter().find(|line| line["key"] == "holes").unwrap();
    let group = &holes["value"]["groups"][0];
    assert_eq!(group["pending"].as_array().unwrap().len(), 6);
    assert_eq!(group["pending"][2]["deliveries"], 2);
    assert_eq!(group["released"], serde_json::json!(["2-0", "4-0"]));
    let owned = group["consumers"].as_array().unwrap().iter().map(|one| one["pending"].to_string());
    assert_eq!(Vec::from_iter(owned), [r#"["1-0","5-0","6-0"]"#, "[]", r#"["3-0"]"#]);
}
