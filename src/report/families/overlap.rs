//! Whether a glob could match a key of another row. The keys are gone by now, so this asks whether
//! it could match anything that their template allows: it may warn in vain, but never stays silent.

use super::ids::LONGEST_WORD;
use super::pattern::literals;
use super::template::{ANY, ID, RAW, REST, TEXT, TOKEN, is_wildcard};
use super::vocabulary::is_common;

/// The template that allows all that a user's `glob` matches.
pub fn template_of(glob: &[u8]) -> Vec<u8> {
    let mut template = literals(glob).0.join(&REST);
    template.iter_mut().for_each(|byte| *byte = if *byte >= ID { REST } else { *byte });
    template
}

/// A row's glob, ready to be tried on templates.
pub struct Probe<'a> {
    /// A template in which every wildcard is a star.
    glob: &'a [u8],
    /// For each byte of the glob, the wildcards that cannot hold it where it stands.
    barred: Vec<u8>,
}

fn bit(wildcard: u8) -> u8 {
    1 << (wildcard - ID)
}

impl<'a> Probe<'a> {
    pub fn new(glob: &'a [u8]) -> Self {
        let mut barred = Vec::with_capacity(glob.len() + 1);
        for segment in glob.split(|&byte| byte == b':') {
            let small = !segment.iter().any(|&byte| byte.is_ascii_uppercase() || is_wildcard(byte));
            let whole = (u8::from(small) * bit(TOKEN)) | (u8::from(is_common(segment)) * bit(ANY));
            let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || is_wildcard(*byte);
            for word in segment.chunk_by(|a, b| in_word(a) == in_word(b)) {
                let plain = word.len() <= LONGEST_WORD
                    && word.iter().all(u8::is_ascii_lowercase)
                    && (!word.iter().all(u8::is_ascii_hexdigit) || is_common(word));
                let no_id = plain || word.iter().all(|byte| (0x80..ID).contains(byte));
                barred.extend(word.iter().map(|_| whole | (u8::from(no_id) * bit(ID))));
            }
            barred.push(bit(ID) | bit(TOKEN) | bit(TEXT) | bit(ANY));
        }
        debug_assert!(barred.iter().all(|barred| barred & (bit(RAW) | bit(REST)) == 0));
        Probe { glob, barred }
    }

    /// Whether the glob matches some name that `template` allows.
    pub fn meets(&self, template: &[u8]) -> bool {
        if clash(self.glob.iter(), template.iter())
            || clash(self.glob.iter().rev(), template.iter().rev())
        {
            return false;
        }
        // `reached[at]`: the glob up to `at` can match the template so far.
        let mut reached = vec![false; self.glob.len() + 1];
        reached[0] = true;
        let mut next = reached.clone();
        self.skip_stars(&mut reached);
        for &symbol in template {
            self.step(&reached, symbol, &mut next);
            std::mem::swap(&mut reached, &mut next);
            if !reached.contains(&true) {
                return false;
            }
        }
        reached[self.glob.len()]
    }

    fn step(&self, reached: &[bool], symbol: u8, next: &mut [bool]) {
        if symbol == REST {
            next.copy_from_slice(reached);
        } else {
            next.fill(false);
        }
        for (at, &byte) in self.glob.iter().enumerate() {
            if is_wildcard(byte) {
                next[at] |= reached[at];
                next[at + 1] |= next[at];
            } else if is_wildcard(symbol) {
                next[at + 1] |= (reached[at] || next[at]) && self.barred[at] & bit(symbol) == 0;
            } else {
                next[at + 1] |= reached[at] && byte == symbol;
            }
        }
    }

    fn skip_stars(&self, reached: &mut [bool]) {
        for (at, &byte) in self.glob.iter().enumerate() {
            reached[at + 1] |= reached[at] && is_wildcard(byte);
        }
    }
}

/// Whether two templates differ before either has a wildcard, which settles most pairs.
fn clash<'a>(a: impl Iterator<Item = &'a u8>, b: impl Iterator<Item = &'a u8>) -> bool {
    a.zip(b).take_while(|&(&a, &b)| !is_wildcard(a) && !is_wildcard(b)).any(|(a, b)| a != b)
}
