//! Finds key boundaries. This is the part of a scan that cannot run in parallel, so it does least.

use std::ops::Range;

use crate::input::{Chunk, Recording, Window};
use crate::model::Meter;
use crate::rdb::{self, Decoder, Error, Fault, KeyHead, Metadata, Record, Skip, Text};

/// A key that does not end within this many bytes is measured as it streams by.
const BATCH: usize = 512 << 10;

/// One key of a batch.
pub struct Cut {
    pub head: KeyHead,
    /// Where its name starts, where its value starts, and where that ends.
    pub name: u32,
    pub value: u32,
    pub end: u32,
    /// The length of its name, if that is in the dump as it is.
    pub plain_name: Option<u16>,
}

/// A run of whole keys.
#[derive(Default)]
pub struct Batch {
    pub bytes: Chunk,
    pub offset: u64,
    pub cuts: Vec<Cut>,
    /// The key before the first, for an error message.
    pub previous_key: Option<Vec<u8>>,
}

/// A key that has been measured as it streamed by.
pub struct Streamed {
    pub head: KeyHead,
    pub name: Vec<u8>,
    pub bytes: Range<u64>,
    pub recording: Option<(Recording, u64)>,
    pub previous_key: Option<Vec<u8>>,
}

pub enum Piece {
    Batch,
    /// Call [`Cutter::stream`].
    Oversized(KeyHead),
    End,
}

pub struct Cutter {
    window: Window,
    decoder: Decoder,
    /// A record that was read ahead, to learn what precedes the first key.
    first: Option<Record>,
    last_key: Option<Vec<u8>>,
}

impl Cutter {
    /// Reads up to the first key.
    pub fn start(mut window: Window, verify_checksum: bool) -> Result<Self, Error> {
        let decoder = Decoder::start(&mut window, verify_checksum);
        let decoder = decoder.map_err(|fault| Error::new(*fault, window.offset(), None))?;
        let mut cutter = Self { window, decoder, first: None, last_key: None };
        while let None | Some(Record::Other) = cutter.first {
            cutter.first = Some(
                cutter.decoder.record(&mut cutter.window).map_err(|fault| cutter.error(*fault))?,
            );
        }
        Ok(cutter)
    }

    pub fn metadata(&self) -> &Metadata {
        &self.decoder.metadata
    }

    pub fn first_key(&self) -> Option<&KeyHead> {
        if let Some(Record::Key(head)) = &self.first { Some(head) } else { None }
    }

    pub fn is_mapped(&self) -> bool {
        self.window.is_mapped()
    }

    pub fn next(&mut self, batch: &mut Batch) -> Result<Piece, Error> {
        loop {
            let record = match self.first.take() {
                Some(record) => record,
                None if self.cut(batch) => return Ok(Piece::Batch),
                // What stopped the batch comes first now. It is too long for one, or it is wrong.
                None => {
                    self.decoder.record(&mut self.window).map_err(|fault| self.error(*fault))?
                }
            };
            match record {
                Record::Key(head) => return Ok(Piece::Oversized(head)),
                Record::Other => {}
                Record::End => {
                    self.decoder.finish(&mut self.window).map_err(|fault| self.error(*fault))?;
                    return Ok(Piece::End);
                }
            }
        }
    }

    /// Fills `batch` with the keys that lie wholly in view. False if there are none.
    fn cut(&mut self, batch: &mut Batch) -> bool {
        // A read that fails now fails again when its bytes are needed.
        let _ = self.window.fill(BATCH);
        let ready = self.window.ready();
        let ready = &ready[..ready.len().min(2 * BATCH)];
        batch.cuts.clear();
        let used = whole_records(&mut self.decoder, ready, &mut batch.cuts);
        let Some(last) = batch.cuts.last() else {
            self.window.consume(used);
            return false;
        };
        batch.previous_key = self.last_key.replace(name_at(ready, last));
        batch.offset = self.window.offset();
        self.window.hand_over(used, &mut batch.bytes);
        true
    }

    /// Measures the key that follows `head`; with `record`, its value can be read again.
    pub fn stream(
        &mut self,
        head: KeyHead,
        meter: &mut Meter,
        record: bool,
    ) -> Result<Streamed, Error> {
        let (start, mut name) = (self.window.offset(), Vec::new());
        Text::read(&mut self.window, |text| text.copy_to(&mut name))
            .map_err(|fault| self.error(*fault))?;
        let value_start = self.window.offset();
        let mut read = || {
            if record {
                self.window.start_recording();
            }
            meter.measure(head.value_type, &mut self.window)?;
            rdb::Result::Ok(self.window.finish_recording()?)
        };
        let recording = read().map_err(|fault| self.error(*fault).in_key(&name))?;

        let end = self.window.offset();
        let recording = recording.map(|recording| (recording, end - value_start));
        Ok(Streamed {
            head,
            previous_key: self.last_key.replace(name.clone()),
            name,
            bytes: start..end,
            recording,
        })
    }

    fn error(&self, fault: Fault) -> Error {
        Error::at(&self.window, fault, self.last_key.as_deref())
    }
}

/// Returns the bytes used. Any error only ends the run; the streaming path then reports it.
#[inline(never)]
fn whole_records(decoder: &mut Decoder, ready: &[u8], cuts: &mut Vec<Cut>) -> usize {
    let offset = |rest: &[u8]| (ready.len() - rest.len()) as u32;
    let mut rest = ready;
    loop {
        let used = ready.len() - rest.len();
        let head = match decoder.record(&mut rest) {
            Ok(Record::Key(head)) => head,
            Ok(Record::Other) => continue,
            Ok(Record::End) | Err(_) => return used,
        };
        let name = offset(rest);
        let plain =
            |text: &mut Text<'_, &[u8]>| Ok(text.plain_len().and_then(|len| len.try_into().ok()));
        let plain_name = Text::read(&mut rest, plain);
        let value = offset(rest);
        let skipped = plain_name
            .and_then(|len| rdb::walk(head.value_type, &mut rest, &mut Skip).map(|()| len));
        let Ok(plain_name) = skipped else {
            decoder.unread(head);
            return name as usize - 1;
        };
        cuts.push(Cut { head, name, value, end: offset(rest), plain_name });
    }
}

/// The name of a key of a batch; empty if it cannot be decompressed, which its worker reports.
pub fn name_at(bytes: &[u8], cut: &Cut) -> Vec<u8> {
    let mut name = Vec::new();
    let _ = Text::read(&mut &bytes[cut.name as usize..], |text| text.copy_to(&mut name));
    name
}
