//! The checksum, and what may follow it.

use super::error::{Fault, Result};
use super::metadata::{Checksum, Metadata};
use super::source::Source;
use crate::input::Window;

/// Reads from just after the EOF opcode to the end of the input.
pub(super) fn read(window: &mut Window, metadata: &mut Metadata) -> Result<()> {
    // One changed digit turns version 11 into 1, which has no checksum, but no aux fields either.
    if metadata.format.version >= 5 || metadata.bits.is_some() {
        let stored = u64::from_le_bytes((&mut Source::peek(window, 8)?).array()?);
        metadata.checksum = match window.checksum_is(stored) {
            _ if stored == 0 => Checksum::Absent,
            Some(true) => Checksum::Verified,
            Some(false) => return Err(Box::new(Fault::Checksum)),
            None => Checksum::NotChecked,
        };
        window.consume(8);
    } else {
        metadata.checksum = Checksum::Absent;
    }
    match window.fill(64)? {
        [b'*', b'0'..=b'9', ..] | [b'#', b'T', b'S', b':', ..] => metadata.commands_follow = true,
        rest if rest.starts_with(b"REDIS0") || rest.starts_with(b"VALKEY0") => {
            let what = "a second dump follows the first; pass each as a file of its own";
            return Err(Box::new(Fault::Unsupported(what.into())));
        }
        _ if metadata.checksum == Checksum::Verified => {}
        _ => only_padding(window)?,
    }
    Ok(window.drain()?)
}

/// With no checksum to vouch for the end, a changed byte could pass for the EOF opcode. So only
/// the mark of diskless replication and padding may follow.
fn only_padding(window: &mut Window) -> Result<()> {
    if window.ready().first_chunk::<40>().is_some_and(|mark| mark.iter().all(u8::is_ascii_hexdigit))
    {
        window.consume(40);
    }
    while !window.fill(1)?.is_empty() {
        if window.ready().iter().any(|byte| *byte != 0 && !byte.is_ascii_whitespace()) {
            return Err(Fault::damaged(
                "data follows the end of a dump that has no verified checksum",
            ));
        }
        window.consume(window.ready().len());
    }
    Ok(())
}
