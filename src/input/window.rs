//! The part of the input that is in view. It only moves forward, and checksums what enters it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, Write};
use std::mem;
use std::ops::{Deref, Range};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use crc_fast::{CrcAlgorithm, Digest};
use memmap2::Mmap;

use super::open::Progress;

/// Small enough that the checksum leaves the bytes in the core's own cache for the decoder.
const STEP: usize = 256 << 10;
/// Mapped pages count as resident, so they are given back this far behind the window.
const KEPT_BEHIND: usize = 8 << 20;

enum Bytes {
    Mapped(Arc<Mmap>),
    Buffered(Vec<u8>),
}

impl Default for Bytes {
    fn default() -> Self {
        Self::Buffered(Vec::new())
    }
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Buffered(buffer) => buffer,
        }
    }
}

#[derive(Default)]
pub struct Window {
    bytes: Bytes,
    /// The unread part of `bytes`.
    view: Range<usize>,
    /// The offset in the input of `bytes[0]`.
    base: u64,
    reader: Option<Box<dyn BufRead + Send>>,
    /// Covers everything up to the end of the view.
    digest: Option<Digest>,
    released: usize,
    /// No other thread reads behind a replay, so it gives pages back sooner.
    is_replay: bool,
    progress: Progress,
    /// Where in `bytes` a recording goes on, and the file that has its earlier part.
    recording: Option<(usize, Option<File>)>,
}

impl Window {
    pub(super) fn mapped(map: Mmap, progress: Progress) -> Self {
        // Doubles the kernel's read-ahead when the page cache is cold; only a hint.
        #[cfg(unix)]
        let _ = map.advise(memmap2::Advice::Sequential);
        Self { bytes: Bytes::Mapped(Arc::new(map)), progress, ..Self::default() }
    }

    pub(super) fn streamed(reader: impl BufRead + Send + 'static) -> Self {
        Self { reader: Some(Box::new(reader)), ..Self::default() }
    }

    #[inline(always)]
    pub fn ready(&self) -> &[u8] {
        &self.bytes[self.view.clone()]
    }

    /// Moves past `count` ready bytes and returns them.
    #[inline(always)]
    pub fn consume(&mut self, count: usize) -> &[u8] {
        self.view.start += count;
        &self.bytes[self.view.start - count..self.view.start]
    }

    /// The offset of the next unread byte, after any decompression.
    #[inline(always)]
    pub fn offset(&self) -> u64 {
        self.base + self.view.start as u64
    }

    /// Brings more bytes into view, keeping the unread ones. False at the end of the input.
    #[cold]
    pub fn refill(&mut self) -> io::Result<bool> {
        let unread = self.view.len();
        match self.bytes {
            Bytes::Mapped(_) => self.slide(),
            Bytes::Buffered(_) => self.read()?,
        }
        if let Some(digest) = &mut self.digest {
            digest.update(&self.bytes[self.view.start + unread..self.view.end]);
        }
        Ok(self.view.len() > unread)
    }

    /// Refills until `count` bytes are ready or the input ends.
    pub fn fill(&mut self, count: usize) -> io::Result<&[u8]> {
        while self.view.len() < count && self.refill()? {}
        Ok(self.ready())
    }

    fn slide(&mut self) {
        let end = self.bytes.len().min(self.view.end + STEP);
        self.progress.fetch_add((end - self.view.end) as u64, Ordering::Relaxed);
        self.view.end = end;
        let kept = if self.is_replay { 2 * STEP } else { KEPT_BEHIND };
        let behind = self.view.start.saturating_sub(kept);
        if let Bytes::Mapped(map) = &self.bytes
            && behind >= self.released + kept
        {
            // A slow worker may have touched pages again after they were given back.
            release(map, self.released.saturating_sub(kept)..behind);
            self.released = behind;
        }
    }

    fn read(&mut self) -> io::Result<()> {
        let (Bytes::Buffered(buffer), Some(reader)) = (&mut self.bytes, &mut self.reader) else {
            return Ok(());
        };
        if let Some((from, file)) = &mut self.recording {
            spool(file, &buffer[mem::take(from)..self.view.start])?;
        }
        buffer.drain(..self.view.start);
        self.base += self.view.start as u64;
        self.view = 0..buffer.len();
        let fresh = reader.fill_buf()?;
        let count = fresh.len().min(STEP);
        buffer.try_reserve(count)?;
        buffer.extend_from_slice(&fresh[..count]);
        reader.consume(count);
        self.view.end += count;
        Ok(())
    }

    /// Checksums everything from the next unread byte on.
    pub fn start_checksum(&mut self) {
        let mut digest = Digest::new(CrcAlgorithm::Crc64Redis);
        digest.update(self.ready());
        self.digest = Some(digest);
    }

    /// Whether the bytes read so far have this CRC-64; `None` if no checksum was started.
    ///
    /// The digest runs ahead of the reader. A CRC is a bijection of its state, so the states
    /// agree after the unread bytes exactly if they agreed before them.
    pub fn checksum_is(&self, expected: u64) -> Option<bool> {
        let mut continued = Digest::new_with_init_state(CrcAlgorithm::Crc64Redis, expected);
        continued.update(self.ready());
        Some(self.digest?.finalize() == continued.finalize())
    }

    /// Reads a stream to its end: its decompressor checks itself, and its writer is not cut off.
    pub fn drain(&mut self) -> io::Result<()> {
        match &mut self.reader {
            Some(reader) => io::copy(reader, &mut io::sink()).map(drop),
            None => {
                let rest = self.bytes.len() - self.view.end;
                self.progress.fetch_add(rest as u64, Ordering::Relaxed);
                Ok(())
            }
        }
    }

    /// Moves the next `count` ready bytes into `chunk`, whose old buffer is reused.
    pub fn hand_over(&mut self, count: usize, chunk: &mut Chunk) {
        // Its worker may have come so late that it brought back pages which were given back for good.
        if let Bytes::Mapped(map) = &chunk.bytes
            && chunk.range.start < self.released
        {
            release(map, chunk.range.clone());
        }
        chunk.range = self.view.start..self.view.start + count;
        self.view.start += count;
        match &self.bytes {
            Bytes::Mapped(map) => chunk.bytes = Bytes::Mapped(map.clone()),
            Bytes::Buffered(_) => {
                let mut spare = match mem::take(&mut chunk.bytes) {
                    Bytes::Buffered(spare) => spare,
                    Bytes::Mapped(_) => Vec::new(),
                };
                self.ready().clone_into(&mut spare);
                self.base = self.offset();
                self.view = 0..spare.len();
                chunk.bytes = mem::replace(&mut self.bytes, Bytes::Buffered(spare));
            }
        }
    }

    pub fn is_mapped(&self) -> bool {
        matches!(self.bytes, Bytes::Mapped(_))
    }

    /// Keeps what is read from here on: in place if mapped, else in a private temporary file.
    pub fn start_recording(&mut self) {
        self.recording = Some((self.view.start, None));
    }

    pub fn finish_recording(&mut self) -> io::Result<Option<Recording>> {
        let Some((from, mut file)) = self.recording.take() else { return Ok(None) };
        Ok(match &self.bytes {
            Bytes::Mapped(map) => Some(Recording::Mapped(map.clone(), from..self.view.start)),
            Bytes::Buffered(buffer) if file.is_none() => {
                Some(Recording::Held(buffer[from..self.view.start].into()))
            }
            Bytes::Buffered(buffer) => {
                spool(&mut file, &buffer[from..self.view.start])?;
                file.map(Recording::Spooled)
            }
        })
    }
}

fn spool(file: &mut Option<File>, bytes: &[u8]) -> io::Result<()> {
    let mut write = || match file {
        Some(file) => file.write_all(bytes),
        None => file.insert(tempfile::tempfile()?).write_all(bytes),
    };
    write().map_err(in_temporary_file)
}

/// Says where the disk is full, as it is not the one that the output goes to.
pub fn in_temporary_file(error: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    let folder = folder.display();
    io::Error::other(format!("a temporary file in {folder} (set TMPDIR for another): {error}"))
}

#[cfg(unix)]
fn release(map: &Mmap, range: Range<usize>) {
    let advice = memmap2::UncheckedAdvice::DontNeed;
    // SAFETY: the map is shared and read-only, so a page that is touched again is read anew from
    // the file, with the same bytes. If the hint fails, the pages merely stay.
    let _ = unsafe { map.unchecked_advise_range(advice, range.start, range.len()) };
}

#[cfg(not(unix))]
fn release(_: &Mmap, _: Range<usize>) {}

/// Bytes that have left the window, for another thread to read.
#[derive(Default)]
pub struct Chunk {
    bytes: Bytes,
    range: Range<usize>,
}

impl Deref for Chunk {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[self.range.clone()]
    }
}

/// A stretch of the input that can be read again.
pub enum Recording {
    Mapped(Arc<Mmap>, Range<usize>),
    Held(Arc<[u8]>),
    Spooled(File),
}

/// The window that made it has moved on, and will not give back what a replay has touched.
impl Drop for Recording {
    fn drop(&mut self) {
        if let Self::Mapped(map, range) = self {
            release(map, range.start..map.len().min(range.end + STEP));
        }
    }
}

impl Recording {
    /// A window at the start of the recording. It may reach past the end.
    pub fn replay(&self) -> io::Result<Window> {
        Ok(match self {
            Self::Mapped(map, Range { start, .. }) => Window {
                bytes: Bytes::Mapped(map.clone()),
                view: *start..*start,
                released: *start,
                is_replay: true,
                ..Window::default()
            },
            Self::Held(bytes) => Window::streamed(io::Cursor::new(bytes.clone())),
            Self::Spooled(file) => {
                let mut file = file.try_clone()?;
                file.rewind()?;
                Window::streamed(BufReader::with_capacity(STEP, file))
            }
        })
    }
}
