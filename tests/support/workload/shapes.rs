//! Keyspaces that test the memory model. Each takes a few MB to a few dozen at scale 1.
//!
//! Those that need a newer command send nothing to a server that lacks it.

use fastrand::Rng;

use super::{Feed, any_magnitude, expiry, phrase, pick, scaled, several, token};

/// On both sides of the default limits on entries.
const COUNTS: [usize; 4] = [128, 129, 512, 513];

#[derive(Clone, Copy, Debug)]
enum Collection {
    Hash,
    Set,
    Zset,
    List,
}

const COLLECTIONS: [Collection; 4] =
    [Collection::Hash, Collection::Set, Collection::Zset, Collection::List];

impl Collection {
    fn name(self, suffix: impl std::fmt::Display) -> String {
        format!("{self:?}:{suffix}").to_lowercase()
    }

    /// A hash gets each member as a value, under a field that is its position.
    fn add(self, feed: &mut Feed, rng: &mut Rng, key: &str, members: &[String]) {
        match self {
            Self::Hash => feed.send(("HSET", key, members.iter().enumerate().collect::<Vec<_>>())),
            Self::Set => feed.send(("SADD", key, members)),
            Self::List => feed.send(("RPUSH", key, members)),
            Self::Zset => {
                let scored: Vec<_> = members.iter().map(|member| (score(rng), member)).collect();
                feed.send(("ZADD", key, scored));
            }
        }
    }
}

fn score(rng: &mut Rng) -> f64 {
    match rng.u8(..3) {
        0 => f64::from(rng.i32(-5000..2_000_000)),
        1 => f64::from(rng.i32(0..100_000)) / 100.0,
        _ => rng.f64(),
    }
}

/// An integer of any width that a packed container knows.
fn integer(rng: &mut Rng) -> String {
    (rng.i64(..) >> (64 - pick(rng, &[4, 8, 13, 16, 24, 32, 64]))).to_string()
}

/// What the elements of one key look like.
#[derive(Clone, Copy)]
struct Style {
    percent_integers: u8,
    longest: usize,
}

impl Style {
    fn any(rng: &mut Rng) -> Self {
        let percent_integers = pick(rng, &[0, 0, 30, 100]);
        Self { percent_integers, longest: pick(rng, &[6, 24, 64, 65, 280]) }
    }

    fn element(self, rng: &mut Rng) -> String {
        if rng.u8(..100) < self.percent_integers {
            return integer(rng);
        }
        let length = rng.usize(1..=self.longest);
        token(rng, length)
    }
}

fn maybe_expire(feed: &mut Feed, rng: &mut Rng, key: &str) {
    if rng.u8(..3) == 0 {
        feed.send(("PEXPIREAT", key, expiry(rng)));
    }
}

/// Every core type, with names, counts and lengths of every magnitude.
pub fn every_shape(feed: &mut Feed, rng: &mut Rng, scale: f64) {
    for n in 0..scaled(2400, scale) {
        let padding = any_magnitude(rng, 320);
        let key = format!("shape:{n}:{}", token(rng, padding));
        let style = Style::any(rng);
        let count = if rng.u8(..10) == 0 { pick(rng, &COUNTS) } else { any_magnitude(rng, 1500) };
        let mut elements = |count| several(count, || style.element(rng));
        match n % 6 {
            0 => feed.send(("HSET", &key, elements(2 * count))),
            1 => {
                for (at, value) in elements(1 + count / 8).iter().enumerate() {
                    feed.send(("XADD", &key, entry_id(at), "reading", value));
                }
            }
            2 => {
                let style = Style { longest: any_magnitude(rng, 100_000), ..style };
                feed.send(("SET", &key, style.element(rng)));
            }
            other => {
                let members = elements(count);
                COLLECTIONS[other - 2].add(feed, rng, &key, &members);
            }
        }
        maybe_expire(feed, rng, &key);
    }
}

/// One small key on each side of each limit on an encoding. It has no scale.
pub fn thresholds(feed: &mut Feed, rng: &mut Rng, _: f64) {
    for collection in COLLECTIONS {
        for count in COUNTS {
            let members: Vec<_> = (0..count).map(|n| format!("{}{n}", rng.lowercase())).collect();
            collection.add(feed, rng, &collection.name(format!("count:{count}")), &members);
        }
        for length in [1, 63, 64, 65, 254, 4096] {
            let key = collection.name(format!("length:{length}"));
            let members = [integer(rng), "x".repeat(length), token(rng, 1)];
            collection.add(feed, rng, &key, &members);
            maybe_expire(feed, rng, &key);
        }
    }
    for (count, step) in [(3, 1), (3, 1 << 20), (3, 1 << 40), (512, 7), (513, 7)] {
        let members: Vec<i64> = (0..count).map(|n| n * step).collect();
        feed.send(("SADD", format!("integers:{count}:{step}"), members));
    }
    for length in [0, 1, 12, 20, 21, 31, 32, 44, 45, 64, 252, 255, 256, 65_535, 65_536] {
        feed.send(("SET", format!("string:{length}"), "s".repeat(length)));
        feed.send(("SET", format!("volatile:{length}"), "v".repeat(length), "PXAT", expiry(rng)));
    }
    for length in [1, 30, 31, 32, 127, 128, 255, 256] {
        feed.send(("SET", "k".repeat(length), token(rng, 8)));
    }
    for number in ["0", "9999", "10000", "-1", "2147483648", "9223372036854775808", "007"] {
        feed.send(("SET", format!("number:{number}"), number));
    }
    feed.send(("RPUSH", "list:nodes", several(300, || phrase(rng, 12))));
}

fn entry_id(position: usize) -> String {
    format!("{}-{}", 1_800_000_000_000 + position / 3 * 41, position % 3)
}

/// Small and large hashes in which one field, some or all have a TTL.
pub fn field_ttls(feed: &mut Feed, rng: &mut Rng, scale: f64) {
    if !feed.knows("HPEXPIREAT") {
        return;
    }
    for n in 0..scaled(500, scale) {
        let (key, style) = (format!("leases:{n}"), Style::any(rng));
        let count = any_magnitude(rng, 900);
        let fields: Vec<_> = (0..count).map(|at| format!("{n}:{at}")).collect();
        let pairs: Vec<_> = fields.iter().map(|field| (field, style.element(rng))).collect();
        feed.send(("HSET", &key, pairs));
        let volatile = pick(rng, &[1, count.div_ceil(2), count]);
        for batch in fields[..volatile].chunks(pick(rng, &[1, 5, 1000])) {
            feed.send(("HPEXPIREAT", &key, expiry(rng), "FIELDS", batch.len(), batch));
        }
        maybe_expire(feed, rng, &key);
    }
}

pub fn bitmaps(feed: &mut Feed, rng: &mut Rng, scale: f64) {
    for n in 0..scaled(60, scale) {
        let bits = any_magnitude(rng, 4_000_000);
        for _ in 0..any_magnitude(rng, 50) {
            feed.send(("SETBIT", format!("bitmap:{n}"), rng.usize(..bits), 1));
        }
    }
}

/// Sparse ones and dense ones.
pub fn hyperloglogs(feed: &mut Feed, rng: &mut Rng, scale: f64) {
    for n in 0..scaled(60, scale) {
        let seen = several(any_magnitude(rng, 6000), || rng.u32(..));
        feed.send(("PFADD", format!("unique:{n}"), seen));
    }
}

pub fn geo_sets(feed: &mut Feed, rng: &mut Rng, scale: f64) {
    for n in 0..scaled(60, scale) {
        let places = several(any_magnitude(rng, 600), || {
            (rng.f64() * 360.0 - 180.0, rng.f64() * 160.0 - 80.0, token(rng, 10))
        });
        feed.send(("GEOADD", format!("places:{n}"), places));
    }
}

/// Elements around the size of a list node, and at the edge of a listpack's back-length.
pub fn long_list_elements(feed: &mut Feed, rng: &mut Rng, scale: f64) {
    const LENGTHS: [usize; 10] = [9, 700, 4095, 4096, 8150, 8192, 8193, 16_378, 16_379, 70_000];
    for n in 0..scaled(60, scale) {
        for _ in 0..any_magnitude(rng, 10) {
            let element = token(rng, 1).repeat(pick(rng, &LENGTHS));
            feed.send((pick(rng, &["LPUSH", "RPUSH"]), format!("payloads:{n}"), element));
        }
    }
}

/// Streams with deleted and trimmed entries, and groups with several consumers and pending lists.
pub fn trimmed_streams(feed: &mut Feed, rng: &mut Rng, scale: f64) {
    for n in 0..scaled(80, scale) {
        let (key, count) = (format!("jobs:{n}"), any_magnitude(rng, 500));
        for at in 0..count {
            let field = if rng.u8(..8) == 0 { "retry" } else { "job" };
            feed.send(("XADD", &key, entry_id(at), field, integer(rng), "by", phrase(rng, 2)));
        }
        for group in (0..n % 4).map(|number| format!("group-{number}")) {
            feed.send(("XGROUP", "CREATE", &key, &group, 0));
            for consumer in several(rng.usize(..4), || token(rng, 6)) {
                let reader = ("XREADGROUP", "GROUP", &group, consumer);
                feed.send((reader, "COUNT", any_magnitude(rng, 40), "STREAMS", &key, ">"));
            }
            feed.send(("XACK", &key, &group, several(5, || entry_id(rng.usize(..count)))));
        }
        feed.send(("XDEL", &key, several(1 + count / 20, || entry_id(rng.usize(..count)))));
        feed.send(("XTRIM", &key, "MAXLEN", pick(rng, &["=", "~"]), rng.usize(count / 2..=count)));
    }
}

/// Streams that remember their producers' ids (Redis 8.6).
pub fn idempotent_streams(feed: &mut Feed, rng: &mut Rng, scale: f64) {
    if !feed.knows("XCFGSET") {
        return;
    }
    for n in 0..scaled(60, scale) {
        let key = format!("payments:{n}");
        feed.send(("XADD", &key, "1-0", "amount", 0));
        // The longest window that the server allows, since ids are dropped after it.
        feed.send(("XCFGSET", &key, "IDMP-DURATION", 86_400));
        for _ in 0..any_magnitude(rng, 200) {
            let producer = format!("till-{}", rng.usize(..=n % 5));
            feed.send(("XADD", &key, "IDMP", producer, token(rng, 16), "*", "amount", rng.u16(..)));
        }
    }
}

/// Dense and sparse arrays of every kind of value (Redis 8.8).
pub fn arrays(feed: &mut Feed, rng: &mut Rng, scale: f64) {
    if !feed.knows("ARSET") {
        return;
    }
    for n in 0..scaled(80, scale) {
        let style = Style::any(rng);
        let span = pick(rng, &[10, 5000, 1 << 20, 1 << 34]);
        for _ in 0..any_magnitude(rng, 12) {
            let values = several(any_magnitude(rng, 80), || match rng.u8(..8) {
                0 => format!("{}.5", rng.u8(..)),
                _ => style.element(rng),
            });
            feed.send(("ARSET", format!("array:{n}"), rng.u64(..span), values));
        }
    }
}

/// Keys that outgrew their compact encoding and then shrank, which only a load undoes.
pub fn shrunken_keys(feed: &mut Feed, rng: &mut Rng, scale: f64) {
    for n in 0..scaled(200, scale) {
        let collection = COLLECTIONS[n % 4];
        let key = collection.name(format!("shrunken:{n}"));
        let style = Style { longest: 20, ..Style::any(rng) };
        let mut members = several(any_magnitude(rng, 100), || style.element(rng));
        let long = "x".repeat(9000);
        members.push(long.clone());
        collection.add(feed, rng, &key, &members);
        match collection {
            Collection::Hash => feed.send(("HDEL", key, members.len() - 1)),
            Collection::Set => feed.send(("SREM", key, long)),
            Collection::Zset => feed.send(("ZREM", key, long)),
            Collection::List => feed.send(("RPOP", key)),
        }
    }
}

/// All the shapes that `every_shape` and `field_ttls` leave out.
pub fn special_shapes(feed: &mut Feed, rng: &mut Rng, scale: f64) {
    let strings = [bitmaps, hyperloglogs];
    let collections = [geo_sets, long_list_elements, shrunken_keys, arrays];
    let streams = [trimmed_streams, idempotent_streams];
    for part in strings.iter().chain(&collections).chain(&streams) {
        part(feed, rng, scale);
    }
}
