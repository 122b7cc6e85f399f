//! What ids look like: the tests that the lexer applies to a stretch of a name.

use std::ops::Range;

use super::vocabulary::is_common;

/// Letters and digits in a row beyond this length are an id, unless they read as camel case.
pub const LONGEST_WORD: usize = 27;

/// Whether the letters' cases look drawn by chance, as camel case and acronyms do not.
pub fn has_random_case(word: &[u8]) -> bool {
    let capitals = word.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    let small = word.iter().filter(|byte| byte.is_ascii_lowercase()).count();
    let runs = word.chunk_by(|a, b| a.is_ascii_lowercase() == b.is_ascii_lowercase());
    let (short, long) = runs.filter(|run| run[0].is_ascii_lowercase()).fold((0, 0), |sum, run| {
        if run.len() < 3 { (sum.0 + 1, sum.1) } else { (sum.0, sum.1 + 1) }
    });
    word.len() >= 6 && capitals >= 2 && short >= 2 && short > long && small * 3 < word.len() * 2
}

/// The part of a word of letters and digits that is an id, if any.
pub fn id_within(word: &[u8]) -> Option<Range<usize>> {
    let whole = Some(0..word.len());
    let camel_case = word.iter().any(u8::is_ascii_uppercase) && reads_as_camel_case(word);
    let Some(start) = word.iter().position(u8::is_ascii_digit) else {
        return whole.filter(|_| word.len() > LONGEST_WORD && !camel_case);
    };
    let end = start + word[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (before, after) = (&word[..start], &word[end..]);
    if after.iter().any(u8::is_ascii_digit) {
        return whole.filter(|_| word.len() >= 5);
    }
    match (before, after) {
        // An ISO week, and the end of a time in UTC.
        (b"W", b"") | (b"", b"Z") if end - start >= 2 => whole,
        // A resolution such as `1080p`.
        (b"", [_]) if end - start <= 4 => None,
        _ if end - start >= 4 && before.len() + after.len() <= 20 => Some(start..end),
        // A short number between two words, as in `user17name`.
        ([.., b'a'..=b'z'], [_, _, _, ..])
            if end - start >= 2
                && (3..=20).contains(&before.len())
                && (camel_case || word.len() < 16) =>
        {
            Some(start..end)
        }
        _ => whole.filter(|_| word.len() >= 16 && !camel_case),
    }
}

fn reads_as_camel_case(word: &[u8]) -> bool {
    let small = word.iter().filter(|byte| byte.is_ascii_lowercase()).count();
    small * 4 >= word.len() * 3 || small * 5 >= word.len() * 3 && !has_random_case(word)
}

/// The length of a usual word that a long token follows with no separator, as in `session<token>`.
pub fn label_len(word: &[u8]) -> usize {
    let letters = word.iter().take(12).take_while(|byte| byte.is_ascii_lowercase()).count();
    let longest = letters.min(word.len().saturating_sub(20));
    let len = (4..=longest).rfind(|&len| is_common(&word[..len])).unwrap_or(0);
    // The `s` of a plural may be the token's first letter.
    len - usize::from(len > 4 && word[len - 1] == b's' && is_common(&word[..len - 1]))
}

pub fn starts_with_uuid(text: &[u8]) -> bool {
    text.get(..36).is_some_and(|uuid| {
        [8, 13, 18, 23].iter().all(|&at| uuid[at] == b'-')
            && uuid.iter().fold(0, |sum, byte| sum + u8::from(byte.is_ascii_hexdigit())) == 32
    }) && !text.get(36).is_some_and(u8::is_ascii_alphanumeric)
}

/// The length of the IPv6 or MAC address that `text` starts with.
pub fn address_len(text: &[u8]) -> Option<usize> {
    let (mut at, mut end, mut groups, mut pairs, mut shortened) = (0, 0, 0, 0, false);
    while groups < 8 {
        let len = text[at..].iter().take(5).take_while(|byte| byte.is_ascii_hexdigit()).count();
        if len == 0 || len > 4 || text.get(at + len).is_some_and(u8::is_ascii_alphanumeric) {
            break;
        }
        end = at + len;
        groups += 1;
        pairs += usize::from(len == 2);
        match text[end..] {
            [b':', b':', ..] if !shortened => (shortened, end, at) = (true, end + 2, end + 2),
            [b':', ..] => at = end + 1,
            _ => break,
        }
    }
    let routable = matches!(text, [b'2' | b'f' | b'F', _, _, _, b':', ..]);
    ((routable && (shortened || groups == 8)) || (groups == 6 && pairs == 6)).then_some(end)
}

/// The length of the host name that `text` starts with, if it has a dot.
pub fn domain_len(text: &[u8]) -> Option<usize> {
    let run =
        text.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
    let run = &text[..run.count()];
    let dot = run.windows(2).rposition(|pair| pair[0] == b'.' && pair[1].is_ascii_alphabetic())?;
    Some(dot + 1 + run[dot + 1..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count())
}

/// Whether base64, in either alphabet, has `byte` besides letters and digits.
pub fn is_base64_mark(byte: u8) -> bool {
    matches!(byte, b'-' | b'_' | b'+' | b'/' | b'=')
}

/// Widens `word` to the base64 token around it, short of plain words at either end and of `floor`.
pub fn widen_token(name: &[u8], word: Range<usize>, floor: usize) -> Range<usize> {
    let inside = |byte: &&u8| byte.is_ascii_alphanumeric() || is_base64_mark(**byte);
    let plain = |piece: &&[u8]| {
        let letters = piece.iter().filter(|byte| byte.is_ascii_alphanumeric());
        letters.clone().count() >= 2 && letters.skip(1).all(u8::is_ascii_lowercase)
    };
    let start = word.start - name[floor..word.start].iter().rev().take_while(inside).count();
    let before = name[start..word.start].split_inclusive(|&byte| is_base64_mark(byte));
    let kept_before = before.enumerate().take_while(|(index, piece)| {
        // A mark that follows an id is a separator.
        plain(piece) || (*index == 0 && piece.len() == 1 && start == floor)
    });
    let end = word.end + name[word.end..].iter().take_while(inside).count();
    let kept_after = name[word.end..end].rsplit(|&byte| is_base64_mark(byte)).take_while(plain);
    start + kept_before.map(|(_, piece)| piece.len()).sum::<usize>()
        ..end - kept_after.map(|piece| piece.len() + 1).sum::<usize>()
}

/// The stretch of `name` that is not text. Binary ids hold letters and colons by chance, so it
/// reaches out to the nearest separators that have a word beyond them.
pub fn binary_span(name: &[u8]) -> Option<Range<usize>> {
    let (mut first, mut last, mut at) = (None, 0, 0);
    for chunk in name.utf8_chunks() {
        let controls = chunk.valid().bytes().map(|byte| byte.is_ascii_control());
        for bad in controls.chain(chunk.invalid().iter().map(|_| true)) {
            if bad {
                first = first.or(Some(at));
                last = at;
            }
            at += 1;
        }
    }
    let head = &name[..first?];
    let after_word = |at: usize| match head[..at] {
        [_] | [.., b'0'..=b'9'] => true,
        [.., a, b] => [a, b].iter().all(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii()),
        [] => false,
    };
    let colon = (0..head.len()).rfind(|&at| head[at] == b':' && after_word(at));
    let other = || (0..head.len()).find(|&at| b"_-./|".contains(&head[at]) && after_word(at));
    let before_word = |&at: &usize| match name[at..] {
        [b':', a, b, c, ..] => [a, b, c].iter().all(u8::is_ascii_lowercase),
        _ => false,
    };
    let start = colon.or_else(other).map_or(0, |at| at + 1);
    Some(start..(last..name.len()).find(before_word).unwrap_or(name.len()))
}
