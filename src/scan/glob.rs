//! Redis's glob rules, as `KEYS` and `SCAN MATCH` apply them to bytes.

use memchr::memmem::Finder;

/// A compiled pattern. Any bytes are a valid pattern, as they are to a server.
#[derive(Clone, Debug)]
pub struct Glob {
    source: Box<[u8]>,
    /// What stands before the first `*`.
    head: Run,
    /// What stands between stars, each with a searcher if it is plain text.
    middle: Vec<(Run, Option<Finder<'static>>)>,
    /// What stands after the last `*`, if there is one.
    tail: Option<Run>,
}

impl Glob {
    /// Compiles `pattern`.
    pub fn new(pattern: &[u8]) -> Glob {
        let mut runs = parse(pattern).into_iter();
        let head = runs.next().unwrap_or_default();
        let tail = runs.next_back();
        let middle = runs.filter(|run| !run.text.is_empty()).map(|run| {
            let finder = run.sets.is_empty().then(|| Finder::new(&run.text).into_owned());
            (run, finder)
        });
        Glob { source: pattern.into(), head, middle: middle.collect(), tail }
    }

    /// The pattern as it was given.
    pub fn as_bytes(&self) -> &[u8] {
        &self.source
    }

    /// Orders patterns from wide to narrow: by the bytes that they spell out, then by their `?` and
    /// `[...]`, then by having no star.
    pub fn specificity(&self) -> (usize, usize, bool) {
        let runs = [&self.head].into_iter().chain(self.middle.iter().map(|(run, _)| run));
        let (places, sets) = runs
            .chain(&self.tail)
            .fold((0, 0), |sum, run| (sum.0 + run.text.len(), sum.1 + run.sets.len()));
        (places - sets, sets, self.tail.is_none())
    }

    /// Whether a name that starts with `byte` could match.
    pub fn may_start_with(&self, byte: u8) -> bool {
        match self.head.sets.first() {
            Some((0, set)) => set.contains(byte),
            _ => self.head.text.first().is_none_or(|first| *first == byte),
        }
    }

    /// Whether `KEYS` would list `name`.
    pub fn matches(&self, name: &[u8]) -> bool {
        if name.is_empty() {
            // A server lists the empty name for `*`, but not for `**`.
            return matches!(*self.source, [] | [b'*']);
        }
        let Some(tail) = &self.tail else { return self.head.is(name) };
        let Some((start, rest)) = name.split_at_checked(self.head.text.len()) else { return false };
        let Some(tail_at) = rest.len().checked_sub(tail.text.len()) else { return false };
        let (between, end) = rest.split_at(tail_at);
        self.head.is(start) && tail.is(end) && self.holds_middle(between)
    }

    /// The earliest place for a run leaves the most room for the rest, so nothing backtracks.
    fn holds_middle(&self, mut rest: &[u8]) -> bool {
        for (run, finder) in &self.middle {
            let found = match finder {
                Some(finder) => finder.find(rest),
                None => rest.windows(run.text.len()).position(|window| run.is(window)),
            };
            let Some(at) = found else { return false };
            rest = &rest[at + run.text.len()..];
        }
        true
    }
}

/// Appends the pattern that matches `literal` and nothing else.
pub fn escape(literal: &[u8], out: &mut Vec<u8>) {
    for &byte in literal {
        if matches!(byte, b'*' | b'?' | b'[' | b']' | b'\\') {
            out.push(b'\\');
        }
        out.push(byte);
    }
}

/// A stretch of a pattern without a star, which matches a fixed number of bytes.
#[derive(Clone, Debug, Default)]
struct Run {
    /// One byte for each place; those that `sets` covers are placeholders.
    text: Vec<u8>,
    /// The places of `?` and `[...]`, in order.
    sets: Vec<(usize, ByteSet)>,
}

impl Run {
    fn push_set(&mut self, set: ByteSet) {
        self.sets.push((self.text.len(), set));
        self.text.push(0);
    }

    fn is(&self, bytes: &[u8]) -> bool {
        if bytes.len() != self.text.len() {
            return false;
        }
        let mut from = 0;
        for (at, set) in &self.sets {
            if !set.contains(bytes[*at]) || bytes[from..*at] != self.text[from..*at] {
                return false;
            }
            from = at + 1;
        }
        bytes[from..] == self.text[from..]
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct ByteSet([u64; 4]);

impl ByteSet {
    fn insert(&mut self, byte: u8) {
        self.0[usize::from(byte / 64)] |= 1 << (byte % 64);
    }

    fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] & (1 << (byte % 64)) != 0
    }

    fn complement(self) -> ByteSet {
        ByteSet(self.0.map(|word| !word))
    }
}

/// The runs before, between and after the stars.
fn parse(mut pattern: &[u8]) -> Vec<Run> {
    let mut runs = Vec::new();
    let mut run = Run::default();
    loop {
        pattern = match pattern {
            [] => break,
            [b'*', rest @ ..] => {
                runs.push(std::mem::take(&mut run));
                rest
            }
            [b'?', rest @ ..] => {
                run.push_set(ByteSet::default().complement());
                rest
            }
            [b'[', b'^', rest @ ..] => {
                let (set, rest) = parse_set(rest);
                run.push_set(set.complement());
                rest
            }
            [b'[', rest @ ..] => {
                let (set, rest) = parse_set(rest);
                run.push_set(set);
                rest
            }
            [b'\\', byte, rest @ ..] | [byte, rest @ ..] => {
                run.text.push(*byte);
                rest
            }
        };
    }
    runs.push(run);
    runs
}

/// Reads up to the closing bracket. The end of the pattern closes a set too, and `a-]` is a range.
fn parse_set(mut pattern: &[u8]) -> (ByteSet, &[u8]) {
    let mut set = ByteSet::default();
    loop {
        pattern = match pattern {
            [] => return (set, pattern),
            [b']', rest @ ..] => return (set, rest),
            [b'\\', byte, rest @ ..] => {
                set.insert(*byte);
                rest
            }
            [first, b'-', last, rest @ ..] => {
                // A server compares C's `char`, which is signed on x86-64.
                let (first, last) = (first.cast_signed(), last.cast_signed());
                (first.min(last)..=first.max(last)).for_each(|at| set.insert(at.cast_unsigned()));
                rest
            }
            [byte, rest @ ..] => {
                set.insert(*byte);
                rest
            }
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// Each answer is that of `KEYS` on Redis 7.2.11.
    #[test]
    fn agrees_with_keys() {
        let cases: &[(&[u8], &[u8], bool)] = &[
            (b"user:*:name", b"user:1:2:name", true),
            (b"user:*:name", b"user:name", false),
            (b"*a?c*c", b"abcc", true),
            (b"*a?c*c", b"abc", false),
            (b"h[^e]llo", b"hello", false),
            (b"h[z-a]llo", b"hello", true),
            (b"[!a]", b"!", true),
            (b"[]", b"]", false),
            (b"[^]", b"x", true),
            (b"[ab", b"b", true),
            (b"[a-]", b"_", true),
            (b"[a-]", b"-", false),
            (b"[\\]]", b"]", true),
            (b"[a-\xff]", b"0", true),
            (b"[a-\xff]", b"z", false),
            (b"a\\", b"a\\", true),
            (b"\\*", b"a", false),
            (b"?", "é".as_bytes(), false),
            (b"*", b"", true),
            (b"**", b"", false),
            (b"", b"", true),
        ];
        for &(pattern, name, listed) in cases {
            assert_eq!(Glob::new(pattern).matches(name), listed, "{}", pattern.escape_ascii());
        }
    }

    #[test]
    fn many_stars_do_not_backtrack() {
        let glob = Glob::new(&[b"*a?".repeat(200), b"*b*".to_vec()].concat());
        assert!(!glob.matches(&[b'a'; 100_000]));
    }

    proptest! {
        #[test]
        fn an_escaped_name_matches_only_itself(name in r"[a*?\[\]\\]{0,3}", other in r"[a*\\]{0,3}") {
            let mut pattern = Vec::new();
            escape(name.as_bytes(), &mut pattern);
            let glob = Glob::new(&pattern);
            prop_assert!(glob.matches(name.as_bytes()));
            prop_assert_eq!(glob.matches(other.as_bytes()), name == other);
        }
    }
}
