//! Lets threads that work on numbered pieces write them out in order.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, ErrorKind, Write};
use std::sync::{Condvar, Mutex, PoisonError};

use super::lock;

/// Bytes that come before their turn are copied aside up to this total; past it, their thread waits.
const MOST_PARKED: usize = 10 << 20;
/// What a parked part counts for beside its bytes, so that empty ones are bounded too.
const OVERHEAD: usize = 256;

/// A writer that is also told something about each part. Any [`Write`] is one.
pub trait Receiver {
    type Label;

    fn receive(&mut self, label: Self::Label, bytes: &[u8]) -> io::Result<()>;
}

impl<W: Write> Receiver for W {
    type Label = ();

    fn receive(&mut self, _: (), bytes: &[u8]) -> io::Result<()> {
        self.write_all(bytes)
    }
}

pub struct InOrder<R: Receiver> {
    turn: Mutex<Turn<R>>,
    changed: Condvar,
}

struct Turn<R: Receiver> {
    number: u64,
    /// Away while a thread writes. That thread brings it back once nothing parked is due.
    receiver: Option<R>,
    parked: BTreeMap<u64, VecDeque<Part<R::Label>>>,
    parked_bytes: usize,
    /// Once a write has failed, every later one gives the same error and nobody waits.
    failure: Option<(ErrorKind, String)>,
}

struct Part<L> {
    label: L,
    bytes: Vec<u8>,
    ends: bool,
}

impl<R: Receiver<Label = ()>> InOrder<R> {
    pub fn write(&self, number: u64, bytes: &[u8], ends: bool) -> io::Result<()> {
        self.write_labelled(number, (), bytes, ends)
    }
}

impl<R: Receiver> InOrder<R> {
    pub fn new(receiver: R) -> Self {
        let (receiver, parked) = (Some(receiver), BTreeMap::new());
        let turn = Turn { number: 0, receiver, parked, parked_bytes: 0, failure: None };
        Self { turn: Mutex::new(turn), changed: Condvar::new() }
    }

    /// Adds a part to piece `number`, which follows every piece before it. Each piece has to end,
    /// even if empty. A failure to write may be reported to another thread.
    pub fn write_labelled(
        &self,
        number: u64,
        label: R::Label,
        bytes: &[u8],
        ends: bool,
    ) -> io::Result<()> {
        let mut turn = lock(&self.turn);
        let mut receiver = loop {
            turn.outcome()?;
            let is_due = turn.number == number;
            if let Some(receiver) = turn.receiver.take_if(|_| is_due) {
                break receiver;
            }
            if turn.parked_bytes + bytes.len() + OVERHEAD <= MOST_PARKED {
                turn.parked_bytes += bytes.len() + OVERHEAD;
                let part = Part { label, bytes: bytes.to_vec(), ends };
                turn.parked.entry(number).or_default().push_back(part);
                return Ok(());
            }
            turn = self.changed.wait(turn).unwrap_or_else(PoisonError::into_inner);
        };
        drop(turn);

        let (mut written, mut ends) = (receiver.receive(label, bytes), ends);
        loop {
            let mut turn = lock(&self.turn);
            turn.number += u64::from(ends);
            turn.failure = written.err().map(|error| (error.kind(), error.to_string()));
            self.changed.notify_all();
            let Some(part) = turn.next_due() else {
                turn.receiver = Some(receiver);
                return turn.outcome();
            };
            drop(turn);
            (written, ends) = (receiver.receive(part.label, &part.bytes), part.ends);
        }
    }

    /// `None` if a thread panicked while it wrote.
    pub fn into_receiver(self) -> Option<R> {
        lock(&self.turn).receiver.take()
    }
}

impl<R: Receiver> Turn<R> {
    fn outcome(&self) -> io::Result<()> {
        self.failure.clone().map_or(Ok(()), |(kind, message)| Err(io::Error::new(kind, message)))
    }

    fn next_due(&mut self) -> Option<Part<R::Label>> {
        let is_due = |number| self.failure.is_none() && number == self.number;
        let mut piece = self.parked.first_entry().filter(|piece| is_due(*piece.key()))?;
        let part = piece.get_mut().pop_front()?;
        if piece.get().is_empty() {
            piece.remove();
        }
        self.parked_bytes -= part.bytes.len() + OVERHEAD;
        Some(part)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn early_pieces_are_parked_or_wait() {
        let (mut out, large) = (Vec::new(), vec![b'x'; MOST_PARKED]);
        let order = InOrder::new(&mut out);
        order.write(3, b"d", true).unwrap();
        order.write(1, b"b", false).unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| order.write(2, &large, true).unwrap());
            order.write(0, b"a", true).unwrap();
            order.write(1, b"c", true).unwrap();
        });
        assert!(out == [b"abc", &large[..], b"d"].concat());
    }

    #[test]
    fn a_failure_to_write_a_parked_piece_is_reported() {
        let mut room = [0; 1];
        let order = InOrder::new(&mut room[..]);
        order.write(1, b"b", true).unwrap();
        assert!(order.write(0, b"a", true).is_err());
        assert!(order.write(5, b"", true).is_err());
    }
}
