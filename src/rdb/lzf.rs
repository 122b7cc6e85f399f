//! A bounded LZF decoder that can stop early and go on later.

use super::error::{Fault, Result};

/// How far back a copy can reach.
pub const HISTORY: usize = 8192;
/// Three input bytes give at most 264.
pub const MAX_RATIO: u64 = 88;
/// The most input that one instruction takes.
pub const LONGEST_INSTRUCTION: usize = 1 + WIDE;
/// Room needed after `stop`: the longest copy, and the overshoot of copying in wide strides.
pub const SLACK: usize = 264 + WIDE;
const WIDE: usize = 32;

/// Decodes from `input[..len]` to `out[*at..]` until `*at` reaches `stop` or no whole instruction
/// is left, and returns the input used. `out` must be `SLACK` longer than `stop`.
///
/// Bytes of `input` past `len` only let literals be copied in fixed strides.
pub fn expand(
    input: &[u8],
    len: usize,
    out: &mut [u8],
    at: &mut usize,
    stop: usize,
) -> Result<usize> {
    let (mut read, mut written) = (0, *at);
    let mut padded = [0; LONGEST_INSTRUCTION];
    while written < stop && read < len {
        let code = input[read..].first_chunk().unwrap_or_else(|| {
            padded[..input.len() - read].copy_from_slice(&input[read..]);
            &padded
        });
        let control = usize::from(code[0]);
        if control < 32 {
            if read + control + 2 > len {
                break;
            }
            out[written..written + WIDE].copy_from_slice(&code[1..]);
            read += control + 2;
            written += control + 1;
            continue;
        }
        let long = usize::from(control >= 0xe0);
        if read + 2 + long > len {
            break;
        }
        let count = (control >> 5) + 2 + long * usize::from(code[1]);
        let distance = ((control & 31) << 8) + usize::from(code[1 + long]) + 1;
        if distance > written {
            return Err(Fault::damaged("an LZF string refers to bytes before its start"));
        }
        if count <= WIDE.min(distance) {
            out.copy_within(written - distance..written - distance + WIDE, written);
        } else {
            copy_long(out, written, distance, count);
        }
        read += 2 + long;
        written += count;
    }
    *at = written;
    Ok(read)
}

/// The first `N` bytes, if the opening literal has them all, as it nearly always does.
#[inline(always)]
pub fn opening_literal<const N: usize>(input: &[u8]) -> Option<[u8; N]> {
    let (control, rest) = input.split_first()?;
    rest.first_chunk().copied().filter(|_| (N - 1..32).contains(&usize::from(*control)))
}

#[inline(never)]
fn copy_long(out: &mut [u8], at: usize, distance: usize, count: usize) {
    let from = at - distance;
    if distance >= WIDE {
        for done in (0..count).step_by(WIDE) {
            out.copy_within(from + done..from + done + WIDE, at + done);
        }
        return;
    }
    // The copy overlaps what it produces, so the repeated part doubles with each round.
    let mut done = 0;
    while done < count {
        let part = (distance + done).min(count - done);
        out.copy_within(from..from + part, at + done);
        done += part;
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;

    use super::*;

    fn whole(input: &[u8], len: usize) -> Option<Vec<u8>> {
        let (mut out, mut at) = (vec![0; len + SLACK], 0);
        let read = expand(input, input.len(), &mut out, &mut at, len).ok()?;
        (read == input.len() && at == len).then(|| out[..len].to_vec())
    }

    #[test]
    fn a_copy_may_overlap_its_output() {
        let input = [0x01, 0x61, 0x61, 0xe0, 0x11, 0x00, 0x01, 0x61, 0x61];
        assert_eq!(whole(&input, 30).unwrap(), [b'a'; 30]);
    }

    #[test]
    fn a_copy_from_before_the_start_is_refused() {
        assert_eq!(whole(&[0x00, b'a', 0x20, 0x01], 4), None);
    }

    proptest::proptest! {
        #[test]
        fn undoes_the_lzf_crate(runs in vec((vec(0..4u8, 1..50), 1..20usize), 1..40)) {
            let plain: Vec<u8> = runs.iter().flat_map(|(unit, times)| unit.repeat(*times)).collect();
            if let Ok(input) = ::lzf::compress(&plain) {
                assert_eq!(whole(&input, plain.len()), Some(plain));
            }
        }

        #[test]
        fn agrees_with_the_lzf_crate_on_arbitrary_input(input in vec(0..40u8, 1..12), len in 1..12usize) {
            let expected = ::lzf::decompress(&input, len).ok().filter(|out| out.len() == len);
            assert_eq!(whole(&input, len), expected);
        }
    }
}
