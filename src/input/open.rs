//! Chooses how to read a dump: map it, or stream it through a decompressor.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use memmap2::Mmap;

use super::compression::Compression;
use super::read_ahead::ReadAhead;
use super::window::Window;

/// The name that stands for standard input.
pub const STDIN: &str = "-";

/// Bytes read so far, counted before any decompression.
pub type Progress = Arc<AtomicU64>;

pub fn open(path: &Path, progress: &Progress) -> io::Result<Window> {
    if path == Path::new(STDIN) {
        widen_pipe(&io::stdin());
        return stream(Counted(io::stdin(), progress.clone()));
    }
    let file = File::open(path)?;
    if file.metadata()?.is_file() {
        // SAFETY: the map is only read, through checked slices, so bytes that change under us can
        // only make the dump look damaged. Truncation raises SIGBUS, which `cli::signals` reports.
        // A failed map (an address-space limit, some network file systems) falls back to reading.
        if let Ok(map) = unsafe { Mmap::map(&file) }
            && Compression::of(&map).is_none()
        {
            return Ok(Window::mapped(map, progress.clone()));
        }
    }
    widen_pipe(&file);
    stream(Counted(file, progress.clone()))
}

/// A window over any reader, decompressed if its first bytes say so.
pub fn stream(reader: impl Read + Send + 'static) -> io::Result<Window> {
    Ok(Window::streamed(ReadAhead::new(decompressed(reader)?)?))
}

pub fn decompressed(mut reader: impl Read + Send + 'static) -> io::Result<Box<dyn Read + Send>> {
    let mut start = Vec::new();
    reader.by_ref().take(8).read_to_end(&mut start)?;
    let compression = Compression::of(&start);
    let whole = Cursor::new(start).chain(reader);
    match compression {
        Some(compression) => compression.decoder(BufReader::with_capacity(256 << 10, whole)),
        None => Ok(Box::new(whole)),
    }
}

/// The default 64 KiB makes writer and reader wake each other for every few hundred keys.
#[cfg(target_os = "linux")]
fn widen_pipe(pipe: &impl std::os::fd::AsRawFd) {
    // SAFETY: the descriptor is open; on anything but a pipe the call fails and changes nothing.
    unsafe { libc::fcntl(pipe.as_raw_fd(), libc::F_SETPIPE_SZ, 1 << 20) };
}

#[cfg(not(target_os = "linux"))]
fn widen_pipe<T>(_: &T) {}

struct Counted<R>(R, Progress);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}
