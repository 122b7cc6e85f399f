//! A private Redis or Valkey, as the source of dumps and of true sizes.
//!
//! `Setup::of("redis-7.2.11").set("maxmemory", "1gb").load(&dump).call(("GET", "k"))`

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpListener};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::Duration;

use fastrand::Rng;
use redis::{
    Cmd, Connection, FromRedisValue, InfoDict, IntoConnectionInfo, Pipeline, RedisConnectionInfo,
    RedisResult, ToRedisArgs, Value,
};
use tempfile::TempDir;

/// The releases that `.ci/run` installs, each as `$RDBPROF_SERVERS/RELEASE/bin`.
pub const RELEASES: [&str; 8] = [
    "redis-6.2.6",
    "redis-7.0.12",
    "redis-7.2.11",
    "redis-7.4.7",
    "redis-8.6.2",
    "redis-8.8.0",
    "valkey-9.0.3",
    "valkey-9.1.0",
];

/// Stands for Debian's package, which is linked with the system's jemalloc.
pub const DEBIAN: &str = "debian";

pub const ALL_SLOTS: RangeInclusive<u16> = 0..=16383;

/// At `hz 500` the server's timer fires at least once in this time.
const TICK: Duration = Duration::from_millis(2);

/// A program of a release, such as `server` or `cli`.
pub fn program(release: &str, name: &str) -> PathBuf {
    let path = if release == DEBIAN {
        PathBuf::from(format!("/usr/bin/redis-{name}"))
    } else {
        let folder = std::env::var_os("RDBPROF_SERVERS")
            .expect("RDBPROF_SERVERS names the folder of servers, which .ci/run installs");
        let (family, _) = release.split_once('-').expect("a release such as redis-7.2.11");
        Path::new(&folder).join(format!("{release}/bin/{family}-{name}"))
    };
    assert!(path.exists(), "{} is missing; .ci/run installs it", path.display());
    path
}

/// Which server to start, and its settings.
#[derive(Clone)]
#[must_use]
pub struct Setup {
    program: PathBuf,
    /// As `--as` spells it, for Debian's server too.
    pub release: String,
    /// Lines of a `redis.conf`: only those that the test asked for.
    pub config: String,
    slots: Option<RangeInclusive<u16>>,
}

impl Setup {
    pub fn of(release: &str) -> Self {
        let program = program(release, "server");
        let release = if release == DEBIAN { redis_release(&program) } else { release.to_owned() };
        Self { program, release, config: String::new(), slots: None }
    }

    pub fn set(mut self, name: &str, value: impl std::fmt::Display) -> Self {
        self.config += &format!("{name} {value}\n");
        self
    }

    /// Makes it a cluster node on loopback that owns `slots`.
    pub fn cluster(mut self, slots: RangeInclusive<u16>) -> Self {
        self.slots = Some(slots);
        self.set("cluster-enabled", "yes")
    }

    /// Starts an empty server.
    pub fn start(&self) -> Server {
        let mut server = self.spawn(None);
        server.await_cluster();
        server
    }

    /// Starts a cluster node on loopback that has no slots and knows no other node.
    pub fn start_unjoined(self) -> Server {
        self.cluster(RangeInclusive::new(1, 0)).spawn(None)
    }

    /// Starts a server on a copy of `dump`.
    pub fn load(&self, dump: &Path) -> Server {
        let mut server = self.spawn(Some(dump));
        server.await_cluster();
        server
    }

    /// What [`Server::used_memory`] is with no keys.
    pub fn empty_memory(&self) -> i64 {
        self.spawn(None).used_memory()
    }

    fn spawn(&self, dump: Option<&Path>) -> Server {
        let folder = tempfile::tempdir().unwrap();
        if let Some(dump) = dump {
            fs::copy(dump, folder.path().join("dump.rdb")).unwrap();
        }
        let mut port = 0;
        if let Some(slots) = &self.slots {
            port = free_cluster_port();
            if !slots.is_empty() {
                fs::write(folder.path().join("nodes.conf"), nodes_conf(slots)).unwrap();
            }
        }
        let config = folder.path().join("redis.conf");
        fs::write(&config, self.base_config(port) + &self.config).unwrap();
        let log = File::create(folder.path().join("log")).unwrap();
        let mut command = Command::new(&self.program);
        command.arg(config).current_dir(&folder).stderr(log.try_clone().unwrap()).stdout(log);
        let process = command.spawn().unwrap();
        let mut server = Server { process, folder, port, connection: None };
        server.await_load();
        server
    }

    /// A fast timer settles the tables soon. The logs that are off would count as used memory.
    fn base_config(&self, port: u16) -> String {
        let mut config = format!(
            "bind 127.0.0.1\nport {port}\nunixsocket socket\nsave \"\"\nhz 500\n\
             slowlog-log-slower-than -1\ncluster-require-full-coverage no\n"
        );
        if !self.release.starts_with("redis-6") {
            config += "latency-tracking no\nenable-debug-command local\n";
        }
        config
    }
}

fn redis_release(program: &Path) -> String {
    let banner = Command::new(program).arg("--version").output().unwrap().stdout;
    let banner = String::from_utf8(banner).unwrap();
    format!("redis-{}", banner.split(' ').find_map(|word| word.strip_prefix("v=")).unwrap())
}

/// A node also listens 10,000 above its port. Both lie below the ports that the system hands out.
fn free_cluster_port() -> u16 {
    let free = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok();
    let mut ports = std::iter::repeat_with(|| fastrand::u16(12_000..22_000));
    ports.find(|&port| free(port) && free(port + 10_000)).unwrap()
}

fn nodes_conf(slots: &RangeInclusive<u16>) -> String {
    let (id, first, last) = (fastrand::u128(..), slots.start(), slots.end());
    format!(
        "{id:040x} :0@0 myself,master - 0 0 0 connected {first}-{last}\n\
         vars currentEpoch 0 lastVoteEpoch 0\n"
    )
}

/// A running server, which ends when this is dropped. A command is a tuple: `("SET", key, 1)`.
pub struct Server {
    process: Child,
    folder: TempDir,
    /// 0 unless it is a cluster node.
    pub port: u16,
    connection: Option<Connection>,
}

impl Server {
    /// The server's `dir`.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn socket(&self) -> PathBuf {
        self.folder().join("socket")
    }

    fn connect(&self) -> RedisResult<Connection> {
        let settings = RedisConnectionInfo::default().set_skip_set_lib_name();
        let address = redis::ConnectionAddr::Unix(self.socket()).into_connection_info()?;
        redis::Client::open(address.set_redis_settings(settings))?.get_connection()
    }

    fn connection(&mut self) -> &mut Connection {
        if self.connection.is_none() {
            self.connection = Some(self.connect().unwrap());
        }
        self.connection.as_mut().unwrap()
    }

    fn await_load(&mut self) {
        let loaded = |server: &Self| -> RedisResult<bool> {
            let info: InfoDict = command(("INFO", "persistence")).query(&mut server.connect()?)?;
            Ok(info.get("loading") == Some(0))
        };
        while !loaded(self).unwrap_or(false) {
            if let Some(status) = self.process.try_wait().unwrap() {
                let log = fs::read(self.folder().join("log")).unwrap();
                panic!("the server ended with {status}:\n{}", String::from_utf8_lossy(&log));
            }
            sleep(5 * TICK);
        }
    }

    /// A cluster node serves no key for its first two seconds.
    pub fn await_cluster(&mut self) {
        while self.port != 0 && !self.call::<String>(("CLUSTER", "INFO")).contains("state:ok") {
            sleep(25 * TICK);
        }
    }

    #[track_caller]
    pub fn call<T: FromRedisValue>(&mut self, words: impl ToRedisArgs) -> T {
        command(words).query(self.connection()).unwrap()
    }

    /// Runs a command whose reply does not matter, unless it is an error.
    #[track_caller]
    pub fn run(&mut self, words: impl ToRedisArgs) {
        self.call::<Value>(words);
    }

    /// One reply for each command, pipelined.
    pub fn call_each<T: FromRedisValue>(
        &mut self,
        commands: impl IntoIterator<Item = impl ToRedisArgs>,
    ) -> Vec<T> {
        let mut pipeline = Pipeline::new();
        for words in commands {
            pipeline.add_command(command(words));
        }
        if pipeline.is_empty() {
            return Vec::new();
        }
        let replies: Vec<Value> = pipeline.query(self.connection()).unwrap();
        replies.into_iter().map(|reply| T::from_redis_value(reply).unwrap()).collect()
    }

    pub fn knows(&mut self, name: &str) -> bool {
        self.call::<Vec<Value>>(("COMMAND", "INFO", name)) != [Value::Nil]
    }

    /// Runs a workload, or any closure that sends commands.
    pub fn fill(&mut self, workload: impl FnOnce(&mut Feed, &mut Rng, f64), seed: u64, scale: f64) {
        self.feed(|feed| workload(feed, &mut Rng::with_seed(seed), scale));
    }

    /// Pipelines what `commands` sends.
    pub fn feed(&mut self, commands: impl FnOnce(&mut Feed)) {
        let mut feed = Feed { server: self, packed: Vec::new(), unanswered: 0 };
        commands(&mut feed);
        feed.flush();
    }

    /// Saves, and copies the dump to `target`.
    pub fn save(&mut self, target: &Path) {
        self.run("SAVE");
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::copy(self.folder().join("dump.rdb"), target).unwrap();
    }

    /// `used_memory` once the timer has finished resizing the keyspace tables.
    ///
    /// Each reading comes from a new, sole client, so that client buffers weigh the same in all.
    /// The database selected before is forgotten.
    pub fn used_memory(&mut self) -> i64 {
        // The timer looks at the tables of 16 slots each time that it fires.
        if self.port != 0 && self.call::<u64>("DBSIZE") > 0 {
            for _ in 0..16384 / 16 {
                sleep(TICK);
                self.call::<u64>("DBSIZE");
            }
        }
        let (mut last, mut unchanged) = (0, 0);
        for _ in 0..100_000 {
            self.connection = None;
            sleep(TICK);
            let info: InfoDict = self.call(("INFO", "memory"));
            let used = info.get("used_memory").unwrap();
            let rehashing = info.get("mem_overhead_db_hashtable_rehashing").unwrap_or(0) > 0;
            unchanged = if used == last && !rehashing { unchanged + 1 } else { 0 };
            last = used;
            if unchanged == 20 {
                return used;
            }
        }
        panic!("used_memory never settled");
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // An error means that it has ended already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn command(words: impl ToRedisArgs) -> Cmd {
    let mut command = Cmd::new();
    command.arg(words);
    command
}

/// Commands on their way to a server. A cluster node takes those for its own slots.
pub struct Feed<'a> {
    server: &'a mut Server,
    packed: Vec<u8>,
    unanswered: usize,
}

impl Feed<'_> {
    pub fn send(&mut self, words: impl ToRedisArgs) {
        command(words).write_packed_command(&mut self.packed);
        self.unanswered += 1;
        if self.packed.len() > 256 << 10 {
            self.flush();
        }
    }

    pub fn knows(&mut self, name: &str) -> bool {
        self.server.knows(name)
    }

    fn flush(&mut self) {
        if self.packed.is_empty() {
            return;
        }
        let connection = self.server.connection();
        connection.send_packed_command(&self.packed).unwrap();
        for _ in 0..self.unanswered {
            if let Value::ServerError(error) = connection.recv_response().unwrap() {
                let elsewhere =
                    error.code() == "MOVED" || error.details() == Some("Hash slot not served");
                assert!(elsewhere, "the server refused a command: {error:?}");
            }
        }
        self.packed.clear();
        self.unanswered = 0;
    }
}
