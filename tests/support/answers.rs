//! What a real server says about a dump: asked live, or recorded beside a fixture.

use std::collections::HashMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use redis::{InfoDict, Value};
use serde::{Deserialize, Serialize};

use super::server::{Server, Setup};

type Bytes = Vec<u8>;
type StreamEntry = (Bytes, Vec<Bytes>);

/// One key, after a fresh load. Fields are named as the columns of `keys`.
#[derive(Debug, Serialize, Deserialize)]
pub struct KeyAnswer {
    pub database: i64,
    pub key_hex: String,
    pub r#type: String,
    pub encoding: String,
    /// The encoding on the server that wrote the dump.
    pub writer_encoding: Option<String>,
    pub num_elements: Option<i64>,
    pub len_largest_element: Option<i64>,
    pub expiry_ms: Option<i64>,
    /// `MEMORY USAGE key SAMPLES 0`.
    pub memory_usage: i64,
}

impl KeyAnswer {
    /// Whether the dump shows another encoding than the one that the loader chose.
    pub fn is_re_encoded(&self) -> bool {
        match (self.r#type.as_str(), self.writer_encoding.as_deref()) {
            // Nothing in a dump tells these from their more compact twins.
            ("string", _) | ("list", Some("quicklist")) => false,
            (_, writer) => writer != Some(&self.encoding),
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Answers {
    pub release: String,
    /// The settings of that server, as lines of a `redis.conf`.
    pub config: String,
    /// By how much the dump makes `used_memory` grow.
    pub growth: i64,
    #[serde(skip)]
    pub keys: Vec<KeyAnswer>,
}

impl Answers {
    /// Loads `dump` afresh and asks for the sizes.
    pub fn ask(setup: &Setup, dump: &Path) -> Self {
        Self::from_load(setup, &mut setup.load(dump))
    }

    /// As [`Self::ask`], and also reads every element to find the longest.
    pub fn ask_in_full(setup: &Setup, dump: &Path) -> Self {
        let mut server = setup.load(dump);
        let mut answers = Self::from_load(setup, &mut server);
        for key in &mut answers.keys {
            key.len_largest_element = longest_element(&mut server, key);
        }
        answers
    }

    fn from_load(setup: &Setup, server: &mut Server) -> Self {
        let growth = server.used_memory() - setup.empty_memory();
        let keys = databases(server).into_iter().flat_map(|db| ask_database(server, db)).collect();
        Self { release: setup.release.clone(), config: setup.config.clone(), growth, keys }
    }

    /// Notes how the server that wrote the dump holds each key.
    pub fn with_writer(mut self, writer: &mut Server) -> Self {
        let mut encodings = HashMap::new();
        for database in databases(writer) {
            let names = names(writer, database);
            let found = writer.call_each(names.iter().map(|name| ("OBJECT", "ENCODING", name)));
            encodings.extend(names.iter().map(|name| (database, hex(name))).zip::<Vec<_>>(found));
        }
        for key in &mut self.keys {
            key.writer_encoding = encodings.remove(&(key.database, key.key_hex.clone()));
        }
        self
    }

    /// The answers recorded beside a fixture.
    pub fn recorded(dump: &Path) -> Self {
        let server = fs::read(dump.with_extension("server.json")).unwrap();
        let mut keys = csv::Reader::from_path(dump.with_extension("keys.csv")).unwrap();
        let keys = keys.deserialize().map(Result::unwrap).collect();
        Self { keys, ..serde_json::from_slice(&server).unwrap() }
    }

    pub fn record(&self, dump: &Path) {
        let server = serde_json::to_string(self).unwrap() + "\n";
        fs::write(dump.with_extension("server.json"), server).unwrap();
        let mut keys = csv::Writer::from_path(dump.with_extension("keys.csv")).unwrap();
        self.keys.iter().for_each(|key| keys.serialize(key).unwrap());
        keys.flush().unwrap();
    }
}

pub fn hex(bytes: impl AsRef<[u8]>) -> String {
    bytes.as_ref().iter().fold(String::new(), |mut text, byte| {
        write!(text, "{byte:02x}").unwrap();
        text
    })
}

pub fn unhex(text: &str) -> Bytes {
    let byte = |at| u8::from_str_radix(&text[at..at + 2], 16).unwrap();
    (0..text.len()).step_by(2).map(byte).collect()
}

fn databases(server: &mut Server) -> Vec<i64> {
    let keyspace: InfoDict = server.call(("INFO", "keyspace"));
    (0..16).filter(|number| keyspace.contains_key(&format!("db{number}").as_str())).collect()
}

/// Selects the database, and lists its keys.
fn names(server: &mut Server, database: i64) -> Vec<Bytes> {
    server.run(("SELECT", database));
    let mut names: Vec<Bytes> = server.call(("KEYS", "*"));
    names.sort();
    names
}

fn ask_database(server: &mut Server, database: i64) -> Vec<KeyAnswer> {
    let names = names(server, database);
    let each = || names.iter();
    // Sizes come first, since reading a key can advance its rehash.
    let sizes: Vec<i64> = server.call_each(each().map(|k| ("MEMORY", "USAGE", k, "SAMPLES", 0)));
    let types: Vec<String> = server.call_each(each().map(|k| ("TYPE", k)));
    let encodings: Vec<String> = server.call_each(each().map(|k| ("OBJECT", "ENCODING", k)));
    let counters = types.iter().map(|name| count_command(name));
    let counts: Vec<i64> = server.call_each(counters.map(|c| c.unwrap_or("EXISTS")).zip(each()));
    let expiries = expiries(server, &names);
    let answer = |(at, name): (usize, &Bytes)| KeyAnswer {
        database,
        key_hex: hex(name),
        r#type: types[at].clone(),
        encoding: encodings[at].clone(),
        writer_encoding: None,
        num_elements: count_command(&types[at]).map(|_| counts[at]),
        len_largest_element: None,
        expiry_ms: expiries[at],
        memory_usage: sizes[at],
    };
    each().enumerate().map(answer).collect()
}

/// `None` for a module's type.
fn count_command(type_name: &str) -> Option<&'static str> {
    match type_name {
        "string" => Some("STRLEN"),
        "list" => Some("LLEN"),
        "set" => Some("SCARD"),
        "zset" => Some("ZCARD"),
        "hash" => Some("HLEN"),
        "stream" => Some("XLEN"),
        "array" => Some("ARCOUNT"),
        _ => None,
    }
}

fn expiries(server: &mut Server, names: &[Bytes]) -> Vec<Option<i64>> {
    if server.knows("PEXPIRETIME") {
        let times = server.call_each(names.iter().map(|name| ("PEXPIRETIME", name)));
        return times.into_iter().map(|time: i64| (time >= 0).then_some(time)).collect();
    }
    let left: Vec<i64> = server.call_each(names.iter().map(|name| ("PTTL", name)));
    names.iter().zip(left).map(|(name, left)| (left >= 0).then(|| expiry(server, name))).collect()
}

/// Redis 6.2 tells only the time left, so ask until the clock reads the same on both sides.
fn expiry(server: &mut Server, name: &[u8]) -> i64 {
    let now = || std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as i64;
    loop {
        let before = now();
        let left: i64 = server.call(("PTTL", name));
        if now() == before {
            return before + left;
        }
    }
}

/// The longest string, member, field or value. Scores and stream ids are not elements.
fn longest_element(server: &mut Server, key: &KeyAnswer) -> Option<i64> {
    server.run(("SELECT", key.database));
    let name = unhex(&key.key_hex);
    let elements: Vec<Bytes> = match key.r#type.as_str() {
        "string" => return key.num_elements,
        "list" => server.call(("LRANGE", name, 0, -1)),
        "set" => server.call(("SMEMBERS", name)),
        "zset" => server.call(("ZRANGE", name, 0, -1)),
        "hash" => server.call(("HGETALL", name)),
        "stream" => {
            let entries: Vec<Value> = server.call(("XRANGE", name, "-", "+"));
            let fields = |entry| redis::from_redis_value::<StreamEntry>(entry).unwrap().1;
            entries.into_iter().flat_map(fields).collect()
        }
        _ => return None,
    };
    elements.iter().map(|element| element.len() as i64).max()
}
