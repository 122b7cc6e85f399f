//! Commands to paste into a shell, in which a key stays one argument and stays exact.

use super::notes::Group;
use crate::rdb::quoting::{is_control, quote};

/// `redis-cli BEFORE key AFTER` for the group's example, unless its name was too long to keep.
pub fn on_example(group: &Group, before: &str, after: &str) -> Vec<String> {
    let command = group.worst.as_ref().and_then(|example| {
        let (flag, key) = argument(example.name()?);
        let db = if example.db == 0 { String::new() } else { format!(" -n {}", example.db) };
        Some(format!("redis-cli{db}{flag} {before} {key} {after}").trim_end().to_owned())
    });
    Vec::from_iter(command)
}

/// The key as a shell and redis-cli's own prompt both read it. Where they would differ, or it
/// cannot be typed, it is escaped once more, for a flag of redis-cli to undo.
fn argument(name: &[u8]) -> (&'static str, String) {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || ":_-./@+,".contains(c);
    match str::from_utf8(name) {
        Ok(text) if !text.is_empty() && text.chars().all(is_bare) => ("", text.to_owned()),
        Ok(text) if !text.contains(|c| is_control(c) || "'\\".contains(c)) => {
            ("", format!("'{text}'"))
        }
        _ => {
            let mut quoted = Vec::new();
            quote(name, &mut quoted);
            let quoted = String::from_utf8_lossy(&quoted).replace('\'', "\\x27");
            (" --quoted-input", format!("'{quoted}'"))
        }
    }
}
