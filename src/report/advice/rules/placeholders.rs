//! `placeholders`: strings that only say that there is nothing, and stay for long.

use crate::model::shape::Item;
use crate::rdb::{self, Source, Text, Visitor};
use crate::report::advice::Finding;
use crate::report::advice::keyspace::Keyspace;
use crate::report::advice::notes::{Lot, Notes};
use crate::scan::Key;

/// How common languages and serialisers write that there is nothing. The empty string is not
/// among them: it is how a key marks something by being there, such as a revoked token.
const WORDS: [&[u8]; 6] = [b"N;", b"nil", b"null", b"NULL", b"None", b"undefined"];
/// Remembering a miss for up to this many milliseconds is sound practice.
const BRIEF: i64 = 3_600_000;

/// Returns whether the string is one.
#[inline(always)]
pub fn note(key: &Key<'_>, notes: &mut Notes) -> rdb::Result<bool> {
    let may_be = |word: &&[u8]| key.shape.string == Item::Text(word.len() as u64);
    let mut word = Word(false);
    if WORDS.iter().any(may_be) && key.time_left().is_none_or(|left| left > BRIEF) {
        key.visit(&mut word)?;
    }
    if word.0 {
        notes[Lot::Placeholders].count(key);
    }
    Ok(word.0)
}

struct Word(bool);

impl Visitor for Word {
    fn string<S: Source>(&mut self, text: &mut Text<'_, S>) -> rdb::Result<()> {
        self.0 = text.whole(&mut Vec::new(), |value| Ok(WORDS.contains(&value)))?;
        Ok(())
    }
}

pub fn findings(keyspace: &Keyspace<'_>) -> Vec<Finding> {
    let lots = keyspace.lots(Lot::Placeholders).filter(|(_, group)| keyspace.matters(group.bytes));
    lots.map(|(family, group)| Finding {
        rule: "placeholders",
        evidence: format!(
            "{} that are only a word for nothing, with no TTL or over an hour to live.",
            group.counted("string")
        ),
        remedy: "Delete them and stop writing them, or remember a miss for a minute or so only."
            .into(),
        catch: "If they shield a database from look-ups of what does not exist, more of those get \
                through. If the key itself is the mark, they have to stay.",
        ..keyspace.changing(family, group, group.bytes, group.replaced_by(0, 0))
    })
    .collect()
}
