//! Lets threads that work on numbered pieces write them out in order.

use std::io::{self, ErrorKind, Write};
use std::sync::{Condvar, Mutex, PoisonError};

pub struct InOrder<W> {
    turn: Mutex<Turn<W>>,
    changed: Condvar,
}

struct Turn<W> {
    number: u64,
    writer: W,
    /// Once a write has failed, every later one gives the same error and nobody waits.
    failure: Option<(ErrorKind, String)>,
}

impl<W: Write> InOrder<W> {
    pub fn new(writer: W) -> Self {
        Self {
            turn: Mutex::new(Turn { number: 0, writer, failure: None }),
            changed: Condvar::new(),
        }
    }

    /// Waits until every piece before `number` has ended. Each piece has to end, even if empty.
    pub fn write(&self, number: u64, bytes: &[u8], ends: bool) -> io::Result<()> {
        let turn = super::lock(&self.turn);
        let waiting = |turn: &mut Turn<W>| turn.number != number && turn.failure.is_none();
        let mut turn =
            self.changed.wait_while(turn, waiting).unwrap_or_else(PoisonError::into_inner);
        if turn.failure.is_none() {
            turn.failure =
                turn.writer.write_all(bytes).err().map(|error| (error.kind(), error.to_string()));
        }
        turn.number += u64::from(ends);
        self.changed.notify_all();
        turn.failure.clone().map_or(Ok(()), |(kind, message)| Err(io::Error::new(kind, message)))
    }
}
