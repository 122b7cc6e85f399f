//! Reads a dump one key at a time, on the caller's thread.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::{fmt, iter, mem};

use super::entry::{Entry, Key, Size};
use crate::input::{self, Window};
use crate::model::{Assumptions, Meter, Model, Needs};
use crate::rdb::{self, Decoder, Error, Fault, KeyHead, Metadata, Record, Skip, Text};

/// A dump that is being read. The checksum is verified after the last key.
///
/// After an error, it has no more keys. It is `Send`, so shards can be read side by side.
pub struct Dump {
    window: Window,
    decoder: Decoder,
    next: Next,
    /// It tells the model whether the writer kept LRU or LFU clocks.
    first_key: Option<KeyHead>,
    /// The name of the key whose value is next.
    name: Vec<u8>,
    last_good_key: Option<Vec<u8>>,
    pub(super) model: Model,
    pub(super) meter: Box<Meter>,
}

/// What the window is at.
enum Next {
    Records,
    Name(KeyHead),
    Value(KeyHead),
    Nothing,
}

impl Dump {
    /// Opens a file, plain or compressed with gzip, zstd, xz or LZ4, and reads up to its first key.
    ///
    /// The file is read, not mapped, so one that shrinks meanwhile is an error and not a signal.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_reader(File::open(path).map_err(unreadable)?)
    }

    /// The same for any reader, which needs no buffer. A thread reads a few MiB ahead in it.
    ///
    /// ```
    /// use rdbprof::{Dump, Fault};
    ///
    /// let mut bytes = std::fs::read("fixtures/sample.rdb")?;
    /// bytes.truncate(5000);
    /// let mut dump = Dump::from_reader(std::io::Cursor::new(bytes))?;
    /// let error = dump.keys().find_map(Result::err).unwrap();
    /// assert!(matches!(error.fault, Fault::Truncated));
    /// assert_eq!(error.offset, 5000);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_reader(reader: impl Read + Send + 'static) -> Result<Self, Error> {
        let mut window = input::stream(reader).map_err(unreadable)?;
        let mut start = || {
            let mut decoder = Decoder::start(&mut window, true)?;
            rdb::Result::Ok((next_head(&mut decoder, &mut window)?, decoder))
        };
        let (first_key, decoder) = start().map_err(|fault| Error::at(&window, *fault, None))?;
        let model = Model::new(&Assumptions::default(), &decoder.metadata, first_key.as_ref());
        let next = first_key.map_or(Next::Nothing, Next::Name);
        let (name, meter) = (Vec::new(), meter_for(&model));
        Ok(Self { window, decoder, next, first_key, name, last_good_key: None, model, meter })
    }

    /// What the dump has said about itself so far. Most of that precedes the first key.
    pub fn metadata(&self) -> &Metadata {
        &self.decoder.metadata
    }

    /// Sizes the keys from here on for another release, allocator or configuration.
    ///
    /// ```
    /// use rdbprof::{Assumptions, Dump};
    ///
    /// let mut dump = Dump::open("fixtures/sample.rdb")?;
    /// dump.assume(&Assumptions { release: Some("valkey-9.1".parse()?), ..Default::default() });
    /// assert!(dump.server().to_string().starts_with("Valkey 9.1"));
    /// let mut bytes = 0;
    /// for sized in dump.sizes() {
    ///     bytes += sized?.1.cost.size_in_bytes;
    /// }
    /// println!("{bytes} bytes on {}", dump.server());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn assume(&mut self, assumptions: &Assumptions) {
        self.model = Model::new(assumptions, &self.decoder.metadata, self.first_key.as_ref());
        self.meter = meter_for(&self.model);
    }

    /// The release and allocator that sizes are for, in words. By default, the dump's writer.
    pub fn server(&self) -> impl fmt::Display {
        &self.model
    }

    /// One sentence for each reason why sizes may be less than exact, such as an unknown release.
    pub fn caveats(&self) -> &[String] {
        &self.model.caveats
    }

    /// The next key, whose value can then be sized or visited. One that is left unread is skipped.
    pub fn next_entry(&mut self) -> Result<Option<Entry<'_>>, Error> {
        if let Next::Value(head) = self.next {
            self.read_value(|window, _| rdb::walk(head.value_type, window, &mut Skip))?;
        }
        let mut read = || {
            let head = match mem::replace(&mut self.next, Next::Nothing) {
                Next::Records => next_head(&mut self.decoder, &mut self.window)?,
                Next::Name(head) => Some(head),
                Next::Value(_) | Next::Nothing => None,
            };
            if let Some(head) = head {
                Text::read(&mut self.window, |text| text.copy_to(&mut self.name))?;
                self.next = Next::Value(head);
            }
            rdb::Result::Ok(head)
        };
        let head = read().map_err(|fault| self.error(*fault))?;
        Ok(head.map(|head| Entry { key: Key::new(&head, self.name.clone()), head, dump: self }))
    }

    /// The remaining keys, without their values.
    pub fn keys(&mut self) -> impl Iterator<Item = Result<Key, Error>> {
        iter::from_fn(|| self.next_entry().transpose().map(|entry| Ok(entry?.key)))
    }

    /// The remaining keys that a server would load, each with its size.
    pub fn sizes(&mut self) -> impl Iterator<Item = Result<(Key, Size), Error>> {
        let sized = |mut entry: Entry<'_>| Ok(entry.measure()?.map(|size| (entry.key, size)));
        iter::from_fn(move || self.next_entry().transpose().map(|entry| entry.and_then(sized)))
            .filter_map(Result::transpose)
    }

    /// `read` has to take the whole of the value that is next.
    pub(super) fn read_value(
        &mut self,
        read: impl FnOnce(&mut Window, &mut Meter) -> rdb::Result<()>,
    ) -> Result<(), Error> {
        self.next = Next::Nothing;
        read(&mut self.window, &mut self.meter)
            .map_err(|fault| self.error(*fault).in_key(&self.name))?;
        mem::swap(self.last_good_key.get_or_insert_default(), &mut self.name);
        self.next = Next::Records;
        Ok(())
    }

    fn error(&self, fault: Fault) -> Error {
        Error::at(&self.window, fault, self.last_good_key.as_deref())
    }
}

impl fmt::Debug for Dump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dump").field("metadata", self.metadata()).finish_non_exhaustive()
    }
}

/// Reads up to the name of the next key or, after the last, to the end.
fn next_head(decoder: &mut Decoder, window: &mut Window) -> rdb::Result<Option<KeyHead>> {
    loop {
        match decoder.record(window)? {
            Record::Key(head) => return Ok(Some(head)),
            Record::Other => {}
            Record::End => return decoder.finish(window).map(|()| None),
        }
    }
}

fn meter_for(model: &Model) -> Box<Meter> {
    Box::new(Meter::new(Needs { largest: true, ..model.needs() }))
}

fn unreadable(error: io::Error) -> Error {
    Error::new(Fault::Io(error), 0, None)
}
