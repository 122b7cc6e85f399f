//! Reads on a thread of its own, so that a pipe or a decompressor never waits for the decoder.

use std::io::{self, BufRead, ErrorKind, Read};
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::{mem, thread};

const BLOCK: usize = 512 << 10;
const BLOCKS_AHEAD: usize = 4;

#[derive(Default)]
struct Block {
    bytes: Vec<u8>,
    filled: usize,
}

pub struct ReadAhead {
    full: Receiver<io::Result<Block>>,
    spent: Sender<Block>,
    block: Block,
    position: usize,
    /// Kept, so that asking again gives the error again and not a clean end.
    failure: Option<io::Error>,
}

impl ReadAhead {
    pub fn new(reader: impl Read + Send + 'static) -> io::Result<Self> {
        let (deliver, full) = sync_channel(BLOCKS_AHEAD);
        let (spent, recycled) = channel();
        thread::Builder::new().spawn(move || pump(reader, &deliver, &recycled))?;
        Ok(Self { full, spent, block: Block::default(), position: 0, failure: None })
    }
}

fn pump(mut reader: impl Read, deliver: &SyncSender<io::Result<Block>>, spent: &Receiver<Block>) {
    loop {
        let mut block = spent.try_recv().unwrap_or_default();
        let outcome = fill(&mut reader, &mut block);
        let ended = block.filled < BLOCK;
        if deliver.send(Ok(block)).is_err() {
            return;
        }
        if let Err(error) = outcome {
            // Nobody is left to tell if the receiver has gone.
            let _ = deliver.send(Err(error));
        }
        if ended {
            return;
        }
    }
}

fn fill(reader: &mut impl Read, block: &mut Block) -> io::Result<()> {
    if block.bytes.is_empty() {
        block.bytes = vec![0; BLOCK];
    }
    block.filled = 0;
    while block.filled < BLOCK {
        match reader.read(&mut block.bytes[block.filled..]) {
            Ok(0) => break,
            Ok(count) => block.filled += count,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

impl BufRead for ReadAhead {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.position == self.block.filled {
            if let Some(error) = &self.failure {
                return Err(io::Error::new(error.kind(), error.to_string()));
            }
            match self.full.recv() {
                Ok(Ok(block)) => {
                    let _ = self.spent.send(mem::replace(&mut self.block, block));
                    self.position = 0;
                }
                Ok(Err(error)) => self.failure = Some(error),
                Err(_) => break,
            }
        }
        Ok(&self.block.bytes[self.position..self.block.filled])
    }

    fn consume(&mut self, count: usize) {
        self.position += count;
    }
}

impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
