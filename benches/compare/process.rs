//! Timing a whole process.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Instant;

use crate::WORK;

#[derive(Clone, Copy)]
pub struct Timing {
    pub seconds: f64,
    /// Peak RSS.
    pub mebibytes: f64,
}

/// A timing, or why there is none.
pub type Outcome = Result<Timing, String>;

pub struct Job<'a> {
    pub program: &'a str,
    /// Split at blanks, with `DUMP` for the dump.
    pub arguments: &'a str,
    pub dump: &'a Path,
    pub piped: bool,
}

impl Job<'_> {
    /// The median time and the highest peak.
    pub fn measure(&self, runs: usize) -> Outcome {
        let run = |_| self.run().map_err(|error| format!("{}: {error}", self.program));
        let mut timings = (0..runs).map(run).collect::<Result<Vec<_>, _>>()?;
        timings.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let seconds = (timings[(runs - 1) / 2].seconds + timings[runs / 2].seconds) / 2.0;
        Ok(Timing { seconds, mebibytes: timings.iter().map(|t| t.mebibytes).fold(0.0, f64::max) })
    }

    /// Each run gets a new folder, made and removed outside the timing.
    fn run(&self) -> io::Result<Timing> {
        let folder = tempfile::tempdir_in(WORK)?;
        let log = |name: &str| folder.path().join(name);
        let mut command = Command::new(self.program);
        let dump = if self.piped { Path::new("-") } else { self.dump };
        command
            .args(self.arguments.split(' ').map(|w| if w == "DUMP" { dump } else { w.as_ref() }));
        command.current_dir(&folder).stdin(Stdio::null());
        command.stdout(File::create(log("stdout"))?).stderr(File::create(log("stderr"))?);
        // SAFETY: the hook does nothing. Having one makes this a real fork; otherwise the child
        // would start with our own peak RSS as its peak.
        unsafe { command.pre_exec(|| Ok(())) };

        let start = Instant::now();
        let mut cat = None;
        if self.piped {
            let child = Command::new("cat").arg(self.dump).stdout(Stdio::piped()).spawn()?;
            command.stdin(cat.insert(child).stdout.take().unwrap());
        }
        let (status, mebibytes) = wait(command)?;
        let seconds = start.elapsed().as_secs_f64();
        cat.map(|mut cat| cat.wait()).transpose()?;

        self.verify(status, folder.path())?;
        Ok(Timing { seconds, mebibytes })
    }

    /// A run that fails or writes nothing is quick, but has no timing.
    fn verify(&self, status: ExitStatus, folder: &Path) -> io::Result<()> {
        let first_line = |name| -> io::Result<String> {
            let line = BufReader::new(File::open(folder.join(name))?).lines().next();
            Ok(line.transpose()?.unwrap_or_default())
        };
        if !status.success() {
            return Err(io::Error::other(format!("{status}: {}", first_line("stderr")?)));
        }
        // HDT3213/rdb prints its errors to standard output, and exits with 0.
        if self.program == "rdb" && first_line("stdout")?.starts_with("error") {
            return Err(io::Error::other(first_line("stdout")?));
        }
        let sizes = fs::read_dir(folder)?.map(|entry| Ok(entry?.metadata()?.len()));
        match sizes.sum::<io::Result<u64>>()? {
            0 => Err(io::Error::other("it wrote nothing")),
            _ => Ok(()),
        }
    }
}

/// Runs to the end, and returns the peak RSS in MiB as well.
fn wait(mut command: Command) -> io::Result<(ExitStatus, f64)> {
    let id = command.spawn()?.id() as libc::pid_t;
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live values, and the id is our own child's.
    if unsafe { libc::wait4(id, &mut status, 0, &mut usage) } < 0 {
        return Err(io::Error::last_os_error());
    }
    let units_in_mebibyte = if cfg!(target_os = "macos") { 1 << 20 } else { 1 << 10 };
    Ok((ExitStatus::from_raw(status), usage.ru_maxrss as f64 / f64::from(units_in_mebibyte)))
}
