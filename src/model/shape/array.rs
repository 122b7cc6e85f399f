//! The shape of a sparse array: slices of 4096 indexes, under a directory.

use super::{Node, Tally};

const SLICE_BITS: u32 = 12;
/// A flat directory has up to 2048 slices. Past that, it is blocks of that many.
const BLOCK_BITS: u32 = SLICE_BITS + 11;

#[derive(Clone, Copy)]
struct Slice {
    first: u64,
    last: u64,
    count: u64,
}

#[derive(Default)]
pub struct ArrayShape {
    /// The bytes that each slice asks for.
    pub slices: Tally<Node>,
    pub highest_slice: u64,
    pub blocks: u64,
    open: Option<Slice>,
    inline: bool,
}

impl ArrayShape {
    pub const FLAT_SLICES: u64 = 1 << (BLOCK_BITS - SLICE_BITS);

    pub(super) fn begin(&mut self) {
        self.slices.clear();
        (self.highest_slice, self.blocks, self.open) = (0, 0, None);
    }

    /// Indexes come in rising order.
    pub(super) fn add(&mut self, index: u64, inline: bool) {
        match &mut self.open {
            Some(slice) if slice.last >> SLICE_BITS == index >> SLICE_BITS => {
                (slice.last, slice.count) = (index, slice.count + 1);
            }
            open => {
                self.blocks += u64::from(
                    open.is_none_or(|slice| slice.last >> BLOCK_BITS != index >> BLOCK_BITS),
                );
                self.end();
                self.open = Some(Slice { first: index, last: index, count: 1 });
                self.highest_slice = index >> SLICE_BITS;
            }
        }
        self.inline = inline;
    }

    /// Whether the element being read has no allocation of its own.
    #[inline(always)]
    pub(super) fn is_inline(&self) -> bool {
        self.inline
    }

    pub(super) fn end(&mut self) {
        self.inline = false;
        let Some(Slice { first, last, count }) = self.open.take() else { return };
        let len = match count {
            // A sparse slice has a 2-byte offset and an 8-byte value for each place.
            ..=4 => 32 + 10 * 4,
            5..=8 => 32 + 10 * 8,
            9..=10 => 32 + 10 * 10,
            _ => 32 + 8 * (last.abs_diff(first) + 1).next_power_of_two(),
        };
        self.slices.add(Node { len, ..Node::default() }, 1);
    }
}
