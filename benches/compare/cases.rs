//! What is timed, against what, and the targets.

use Input::{File, Gzip, Pipe, Zstd};
use Peer::{BigKey, Decompressor, Memory};

/// How the dump reaches the command.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Input {
    File,
    Pipe,
    Gzip,
    Zstd,
}

impl Input {
    pub fn compressor(self) -> Option<&'static str> {
        match self {
            File | Pipe => None,
            Gzip => Some("gzip"),
            Zstd => Some("zstd"),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Peer {
    /// HDT3213/rdb, ranking the 100 biggest keys.
    BigKey,
    /// HDT3213/rdb, listing every key unsorted.
    Memory,
    /// The program that made the compressed input, only checking it.
    Decompressor(Input),
}

impl Peer {
    pub fn command(self) -> String {
        match self {
            BigKey => "rdb -c bigkey -n 100 -o out.csv DUMP".into(),
            Memory => "rdb -c memory -o out.csv DUMP".into(),
            Decompressor(input) => format!("{} -tv DUMP", input.compressor().unwrap()),
        }
    }
}

pub struct Case {
    pub name: &'static str,
    /// `DUMP` stands for the input. The command runs in an empty folder.
    pub arguments: &'static str,
    pub input: Input,
    pub peer: Peer,
    /// How many times as fast as the peer, on every dump.
    pub ratio: Option<f64>,
    /// The same, in the geometric mean.
    pub mean_ratio: Option<f64>,
    /// The most that peak RSS may be.
    pub mebibytes: Option<f64>,
}

/// Every command starts and ends within this on a tiny dump.
pub const START_UP_SECONDS: f64 = 0.010;

const TOP_100: &str = "keys DUMP --top 100 -o out.csv";

pub const CASES: &[Case] = &[
    case("top-100", TOP_100).against(BigKey).target(10.0, 100.0).mean(20.0),
    case("all-keys", "keys DUMP -o out.csv").target(3.0, 512.0).mean(6.0),
    case("top-100-pipe", TOP_100).from(Pipe).target(5.0, 100.0),
    case("top-100-gzip", TOP_100).from(Gzip).against(Decompressor(Gzip)).target(0.9, 100.0),
    case("top-100-zstd", TOP_100).from(Zstd).against(Decompressor(Zstd)).target(0.9, 100.0),
    case("summary", "summary DUMP").target(5.0, 256.0),
    case("patterns", "patterns DUMP -o out.csv").target(5.0, 256.0),
    case("slots", "slots DUMP -o out.csv").target(8.0, 100.0),
    case("check", "check DUMP --max-memory 1000gb").target(8.0, 100.0),
    case("profile", "profile DUMP -o out.json").target(4.0, 256.0),
    case("advise", "advise DUMP").target(3.0, 256.0),
    case("report", "report DUMP -o out.html").target(3.0, 256.0),
    case("export", "export DUMP -o out.jsonl").target(2.0, 100.0),
    case("export-resp", "export DUMP --format resp -o out.resp").target(2.0, 100.0),
    case("all-keys-pipe", "keys DUMP -o out.csv").from(Pipe),
    case("all-keys-unsorted", "keys DUMP --sort none -o out.csv"),
    case("all-keys-jsonl", "keys DUMP -o out.jsonl"),
    case("all-keys-xlsx", "keys DUMP -o out.xlsx"),
    case("all-keys-parquet", "keys DUMP -o out.parquet"),
    case("summary-pipe", "summary DUMP").from(Pipe),
    case("summary-as", "summary DUMP --as redis-8.8"),
    case("check-deep", "check DUMP --deep"),
    case("diff", "diff DUMP DUMP -o out.csv"),
    case("diff-keys", "diff DUMP DUMP --keys -o out.csv"),
    case("rdbtools", "-c memory DUMP -f out.csv"),
];

const fn case(name: &'static str, arguments: &'static str) -> Case {
    Case {
        name,
        arguments,
        input: File,
        peer: Memory,
        ratio: None,
        mean_ratio: None,
        mebibytes: None,
    }
}

impl Case {
    const fn from(self, input: Input) -> Self {
        Self { input, ..self }
    }

    const fn against(self, peer: Peer) -> Self {
        Self { peer, ..self }
    }

    const fn target(self, ratio: f64, mebibytes: f64) -> Self {
        Self { ratio: Some(ratio), mebibytes: Some(mebibytes), ..self }
    }

    const fn mean(self, ratio: f64) -> Self {
        Self { mean_ratio: Some(ratio), ..self }
    }
}
