//! The dumps to time on: made on a real server or given, and their compressed copies.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::UNIX_EPOCH;

use crate::cases::Input;
use crate::support::server::Setup;
use crate::support::workload::{Workload, production};
use crate::{Options, WORK};

/// HDT3213/rdb cannot read every release, so it always gets this one's dump of a workload.
pub const PEER_RELEASE: &str = "redis-7.2.11";

pub struct Dump {
    pub name: String,
    pub ours: PathBuf,
    /// The same keys, for HDT3213/rdb.
    pub peers: PathBuf,
}

impl Dump {
    pub fn given(path: &Path) -> io::Result<Self> {
        let named = |error| io::Error::other(format!("{}: {error}", path.display()));
        let path = path.canonicalize().map_err(named)?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, ours: path.clone(), peers: path })
    }

    /// The five workloads, or those asked for.
    pub fn generated(options: &Options) -> io::Result<Vec<Self>> {
        let wanted =
            |name: &str| options.workload.is_empty() || options.workload.iter().any(|w| w == name);
        let dump = |(name, workload): (&str, Workload)| {
            let ours = saved(&options.release, name, workload, options)?;
            let peers = saved(PEER_RELEASE, name, workload, options)?;
            Ok(Self { name: name.into(), ours, peers })
        };
        production::ALL.into_iter().filter(|(name, _)| wanted(name)).map(dump).collect()
    }

    /// The file that rdbprof reads for that kind of input.
    pub fn file(&self, input: Input) -> io::Result<PathBuf> {
        let Some(compressor) = input.compressor() else { return Ok(self.ours.clone()) };
        let modified = self.ours.metadata()?.modified()?.duration_since(UNIX_EPOCH);
        let stamp = modified.map_err(io::Error::other)?.as_nanos();
        let extension = if input == Input::Gzip { "gz" } else { "zst" };
        cached(&format!("{}-{stamp}.rdb.{extension}", self.name), |path| {
            let mut command = Command::new(compressor);
            let status = command.arg("-c").arg(&self.ours).stdout(File::create(path)?).status()?;
            status
                .success()
                .then_some(())
                .ok_or(io::Error::other(format!("{compressor}: {status}")))
        })
    }
}

fn saved(release: &str, name: &str, workload: Workload, options: &Options) -> io::Result<PathBuf> {
    let Options { scale, seed, .. } = *options;
    cached(&format!("{release}-{name}-x{scale}-seed{seed}.rdb"), |path| {
        let mut server = Setup::of(release).start();
        server.fill(workload, seed, scale);
        server.save(path);
        Ok(())
    })
}

fn cached(name: &str, make: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<PathBuf> {
    let path = Path::new(WORK).join(name);
    if !path.exists() {
        eprintln!("Making {name}");
        let partial = path.with_extension("partial");
        make(&partial)?;
        // Writing it out now keeps the disk quiet during the timings.
        File::open(&partial)?.sync_all()?;
        fs::rename(partial, &path)?;
    }
    Ok(path)
}

/// Reads a file once, so that every timing starts with it in the page cache.
pub fn warm(path: &Path) -> io::Result<()> {
    io::copy(&mut File::open(path)?, &mut io::sink()).map(drop)
}
