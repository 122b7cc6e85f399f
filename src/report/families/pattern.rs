//! Taking a finished pattern apart.

use std::ops::Range;

use memchr::memmem;

/// Splits `pattern` into the levels of a tree, each with the separator that ends it, so that they
/// add up to the pattern. The separator is the first of `:`, `/`, `|`, `.`, `_` and `-` that it has.
pub fn segments(pattern: &[u8]) -> Vec<&[u8]> {
    let separator = b":/|._-".iter().find(|separator| pattern.contains(separator));
    let is_separator = |at: usize| pattern.get(at) == separator;
    let mut segments = Vec::new();
    let (mut start, mut has_text) = (0, false);
    for at in 0..pattern.len() {
        has_text |= !is_separator(at);
        if at + 1 == pattern.len() || (has_text && is_separator(at) && !is_separator(at + 1)) {
            segments.push(&pattern[start..=at]);
            (start, has_text) = (at + 1, false);
        }
    }
    segments
}

/// The text before a pattern's first star and after its last. `None` if it has no star, or has `?`
/// or `[...]`, which only a user's own can have.
pub fn fixed_ends(pattern: &[u8]) -> Option<(Vec<u8>, Vec<u8>)> {
    let (literals, exact) = literals(pattern);
    let [first, .., last] = &literals[..] else { return None };
    exact.then(|| (first.clone(), last.clone()))
}

/// The text before, between and after a glob's stars, and whether that is all there is to it. If
/// not, the literals describe a wider glob.
pub(super) fn literals(mut glob: &[u8]) -> (Vec<Vec<u8>>, bool) {
    let (mut literals, mut literal, mut exact) = (Vec::new(), Vec::new(), true);
    loop {
        glob = match glob {
            [] => break,
            [mark @ (b'*' | b'?' | b'['), rest @ ..] => {
                literals.push(std::mem::take(&mut literal));
                exact &= *mark == b'*';
                if *mark == b'[' { &[] } else { rest }
            }
            [b'\\', byte, rest @ ..] | [byte, rest @ ..] => {
                literal.push(*byte);
                rest
            }
        };
    }
    literals.push(literal);
    (literals, exact)
}

/// The spans of `text` between `literals`, of which the first must start it and the last end it.
pub(super) fn gaps(literals: &[Vec<u8>], text: &[u8]) -> Option<Vec<Range<usize>>> {
    let [head, middle @ .., tail] = literals else {
        return (literals.first()? == text).then(Vec::new);
    };
    let end = head.len() + text.strip_prefix(&head[..])?.strip_suffix(&tail[..])?.len();
    let mut gaps = Vec::with_capacity(literals.len() - 1);
    let mut at = head.len();
    for literal in middle {
        let found = at + memmem::find(&text[at..end], literal)?;
        gaps.push(at..found);
        at = found + literal.len();
    }
    gaps.push(at..end);
    Some(gaps)
}
