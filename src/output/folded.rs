//! Folded stacks, which flame graph tools read: the segments of a name, and its bytes.

use std::io::{self, BufWriter, Write};

use crate::rdb::quoting::is_control;
use crate::report::families::segments;
use crate::report::{Cell, Rows};

/// Each row starts with a name and a weight.
pub fn write(rows: &impl Rows, out: &mut impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    rows.each(|row| {
        let [Cell::Text(name), Cell::Integer(weight), ..] = row else { return Ok(()) };
        let frames = Vec::from_iter(segments(name).into_iter().map(frame)).join(";");
        writeln!(out, "{} {weight}", if frames.is_empty() { "\"\"" } else { &frames })
    })?;
    out.flush()
}

/// The format has no quoting. A blank could be read as the start of a second weight, and `#` as
/// that of a comment.
fn frame(segment: &[u8]) -> String {
    let hex = |bytes: &[u8]| String::from_iter(bytes.iter().map(|byte| format!("\\x{byte:02x}")));
    let mut frame = String::new();
    for chunk in segment.utf8_chunks() {
        for c in chunk.valid().chars() {
            match is_control(c) || c.is_whitespace() || c == ';' || c == '#' && frame.is_empty() {
                true => frame += &hex(c.to_string().as_bytes()),
                false => frame.push(c),
            }
        }
        frame += &hex(chunk.invalid());
    }
    frame
}
