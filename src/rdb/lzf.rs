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
    let code = &input[..len];
    let (mut read, mut written) = (0, *at);
    while written < stop
        && let Some(&control) = code.get(read)
    {
        let control = usize::from(control);
        if control < 32 {
            let count = control + 1;
            let Some(literal) = code.get(read + 1..read + 1 + count) else { break };
            match input[read + 1..].first_chunk::<WIDE>() {
                Some(stride) => out[written..written + WIDE].copy_from_slice(stride),
                None => out[written..written + count].copy_from_slice(literal),
            }
            read += 1 + count;
            written += count;
            continue;
        }
        let long = usize::from(control >= 0xe0);
        let Some(&low) = code.get(read + 1 + long) else { break };
        let count = (control >> 5) + 2 + long * usize::from(code[read + 1]);
        let distance = ((control & 31) << 8) + usize::from(low) + 1;
        if distance > written {
            return Err(Fault::damaged("an LZF string refers to bytes before its start"));
        }
        if count <= 16 && distance >= count {
            out.copy_within(written - distance..written - distance + 16, written);
        } else {
            copy_long(out, written, distance, count);
        }
        read += 2 + long;
        written += count;
    }
    *at = written;
    Ok(read)
}

#[inline(always)]
fn copy_long(out: &mut [u8], at: usize, distance: usize, count: usize) {
    let from = at - distance;
    if distance >= WIDE.min(count) {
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
