//! Scores and stream ids as text, without the cost of `format!`.

use crate::rdb::StreamId;

/// Writes a finite score in the fewest digits that read back as it, and an infinite one as `inf`.
#[inline]
pub fn write_score(score: f64, out: &mut Vec<u8>) {
    // Comparing bits keeps the sign of -0.
    if score.abs() < 1e15 && (score as i64 as f64).to_bits() == score.to_bits() {
        return out.extend_from_slice(itoa::Buffer::new().format(score as i64).as_bytes());
    }
    out.extend_from_slice(zmij::Buffer::new().format(score).as_bytes());
}

pub fn write_id(id: StreamId, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(id.milliseconds).as_bytes());
    out.push(b'-');
    out.extend_from_slice(itoa::Buffer::new().format(id.sequence).as_bytes());
}
