//! A progress bar on a terminal, for runs long enough to need one.

use std::io::{self, IsTerminal};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::scan::Scan;

const FIRST: Duration = Duration::from_millis(500);
const EVERY: Duration = Duration::from_millis(100);

pub fn show_during<T>(scan: &Scan, quiet: bool, work: impl FnOnce() -> T) -> T {
    if quiet || !io::stderr().is_terminal() {
        return work();
    }
    let read_before = scan.progress.load(Ordering::Relaxed);
    thread::scope(|scope| {
        // The bar ends when the sender is dropped, after the work.
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let mut bar = None;
            while ended.recv_timeout(if bar.is_none() { FIRST } else { EVERY })
                == Err(RecvTimeoutError::Timeout)
            {
                bar.get_or_insert_with(|| new_bar(scan))
                    .set_position(scan.progress.load(Ordering::Relaxed) - read_before);
            }
            bar.inspect(ProgressBar::finish_and_clear);
        });
        work()
    })
}

fn new_bar(scan: &Scan) -> ProgressBar {
    let sizes = scan
        .dumps
        .iter()
        .map(|path| path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len()));
    let (bar, template) = match sizes.sum() {
        Some(total) => (ProgressBar::new(total), "{wide_bar} {bytes} of {total_bytes}, {eta} left"),
        None => (ProgressBar::no_length(), "{bytes} read, {bytes_per_sec}"),
    };
    bar.with_style(
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
    )
}
