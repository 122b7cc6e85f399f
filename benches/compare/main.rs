//! Times whole runs of rdbprof and of its peers, and prints Markdown tables.
//!
//! `RDBPROF_SERVERS=FOLDER cargo bench --bench compare -- --case top-100,all-keys`

mod cases;
mod dumps;
mod process;
#[path = "../../tests/support"]
#[allow(dead_code, reason = "the tests use the rest")]
mod support {
    pub mod server;
    pub mod workload;
}

use std::collections::HashMap;
use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use clap::builder::PossibleValuesParser;

use cases::{CASES, Case, Input, Peer, START_UP_SECONDS};
use dumps::{Dump, PEER_RELEASE};
use process::{Job, Outcome, Timing};
use support::server::RELEASES;
use support::workload::production;

/// Holds the cached dumps, and each run's output.
const WORK: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/compare");
const TINY_DUMP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/cases/databases.rdb");

/// Times rdbprof against HDT3213/rdb, which it looks for on PATH as `rdb`.
#[derive(Parser)]
struct Options {
    /// Dumps to time on [default: the workloads, saved by a server under $RDBPROF_SERVERS]
    dumps: Vec<PathBuf>,
    /// Only these cases
    #[arg(long, value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(CASES.iter().map(|case| case.name)))]
    case: Vec<String>,
    /// Only these workloads
    #[arg(long, value_delimiter = ',', value_parser = production::ALL.map(|(name, _)| name))]
    workload: Vec<String>,
    /// The server that saves the workloads for rdbprof
    #[arg(long, default_value = PEER_RELEASE, value_parser = RELEASES)]
    release: String,
    /// The size of the workloads; 1 gives dumps of 300 to 450 MB
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Runs of each command, of which the median counts
    #[arg(long, default_value = "5")]
    runs: NonZeroUsize,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

struct Bench {
    dumps: Vec<Dump>,
    runs: usize,
    /// Each peer is timed once on each dump, whatever the number of cases.
    peers: HashMap<(Peer, usize), Outcome>,
    failed: bool,
}

fn main() -> io::Result<ExitCode> {
    let options = Options::parse();
    std::fs::create_dir_all(WORK)?;
    let dumps = match &*options.dumps {
        [] => Dump::generated(&options)?,
        paths => paths.iter().map(|path| Dump::given(path)).collect::<Result<_, _>>()?,
    };
    let mut bench = Bench { dumps, runs: options.runs.get(), peers: HashMap::new(), failed: false };
    let wanted =
        |case: &&Case| options.case.is_empty() || options.case.iter().any(|c| c == case.name);

    println!("| Case | Dump | Seconds | Peak MiB | Peer's seconds | Peer's MiB | Ratio |");
    println!("|---|---|--:|--:|--:|--:|--:|");
    let verdicts = CASES.iter().filter(wanted).map(|case| bench.case(case));
    let verdicts = verdicts.collect::<io::Result<Vec<_>>>()?;
    println!("\n| Case | Peer | Lowest ratio | Geometric mean | Peak MiB | Tiny dump, ms |");
    println!("|---|---|--:|--:|--:|--:|\n{}", verdicts.join("\n"));
    println!("\nMedians of {} runs. Targets are in brackets; a miss is in bold.", bench.runs);
    Ok(if bench.failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

impl Bench {
    /// Prints a row for each dump, and returns the row that sums them up.
    fn case(&mut self, case: &Case) -> io::Result<String> {
        let (mut ratios, mut peaks) = (Vec::new(), Vec::new());
        for at in 0..self.dumps.len() {
            let file = self.dumps[at].file(case.input)?;
            dumps::warm(&file)?;
            let ours = self.ours(case, &file);
            let theirs = self.peer(case.peer, at)?;
            let ratio = ours.zip(theirs).map(|(ours, theirs)| theirs.seconds / ours.seconds);
            let (name, dump) = (case.name, &self.dumps[at].name);
            let (our_cells, their_cells) = (cells(ours, "failed"), cells(theirs, "no result"));
            let shown = ratio.map_or(String::new(), |ratio| format!("{ratio:.1}"));
            println!("| {name} | {dump} | {our_cells} | {their_cells} | {shown} |");
            ratios.push(ratio);
            peaks.push(ours.map(|timing| timing.mebibytes));
        }
        // A figure over all dumps exists only if every dump gave its own.
        let ratios: Option<Vec<f64>> = ratios.into_iter().collect();
        let lowest = ratios.iter().flatten().copied().reduce(f64::min);
        let mean = ratios.map(|all| all.iter().product::<f64>().powf(1.0 / all.len() as f64));
        let peak = peaks.into_iter().try_fold(0.0, |most, peak| Some(f64::max(most, peak?)));
        let tiny = self.ours(case, Path::new(TINY_DUMP)).map(|timing| 1000.0 * timing.seconds);
        let figures = [
            judged(lowest, case.ratio, f64::ge),
            judged(mean, case.mean_ratio, f64::ge),
            judged(peak, case.mebibytes, f64::le),
            judged(tiny, Some(1000.0 * START_UP_SECONDS), f64::le),
        ];
        Ok(format!("| {} | `{}` | {} |", case.name, case.peer.command(), figures.join(" | ")))
    }

    fn ours(&mut self, case: &Case, dump: &Path) -> Option<Timing> {
        let (program, piped) = (env!("CARGO_BIN_EXE_rdbprof"), case.input == Input::Pipe);
        let outcome = Job { program, arguments: case.arguments, dump, piped }.measure(self.runs);
        self.failed |= outcome.is_err();
        outcome.inspect_err(|error| eprintln!("{} failed: {error}", case.name)).ok()
    }

    fn peer(&mut self, peer: Peer, at: usize) -> io::Result<Option<Timing>> {
        if !self.peers.contains_key(&(peer, at)) {
            let dump = match peer {
                Peer::Decompressor(input) => self.dumps[at].file(input)?,
                Peer::BigKey | Peer::Memory => self.dumps[at].peers.clone(),
            };
            dumps::warm(&dump)?;
            let outcome = time_peer(peer, &dump, self.runs);
            if let Err(error) = &outcome {
                eprintln!("No result from the peer on {}: {error}", self.dumps[at].name);
            }
            self.peers.insert((peer, at), outcome);
        }
        Ok(self.peers[&(peer, at)].clone().ok())
    }
}

fn time_peer(peer: Peer, dump: &Path, runs: usize) -> Outcome {
    let time = |peer: Peer, dump, runs| {
        let command = peer.command();
        let (program, arguments) = command.split_once(' ').unwrap();
        Job { program, arguments, dump, piped: false }.measure(runs)
    };
    if !matches!(peer, Peer::Decompressor(_)) {
        // redis-rdb-tools is called `rdb` too, but has no such command.
        time(Peer::BigKey, Path::new(TINY_DUMP), 1)
            .map_err(|error| format!("HDT3213/rdb is not the `rdb` on PATH ({error})"))?;
    }
    time(peer, dump, runs)
}

fn cells(timing: Option<Timing>, otherwise: &str) -> String {
    timing.map_or(format!("{otherwise} | "), |t| format!("{:.3} | {:.0}", t.seconds, t.mebibytes))
}

fn judged(figure: Option<f64>, target: Option<f64>, meets: fn(&f64, &f64) -> bool) -> String {
    match (figure, target) {
        (None, _) => "no result".into(),
        (Some(figure), None) => format!("{figure:.1}"),
        (Some(figure), Some(target)) if meets(&figure, &target) => {
            format!("{figure:.1} ({target})")
        }
        (Some(figure), Some(target)) => format!("**{figure:.1}** ({target})"),
    }
}
