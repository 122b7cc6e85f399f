//! Keeps text from a dump both exact and harmless, by quoting it as redis-cli would where needed.

use std::borrow::Cow;

use crate::rdb::quoting::{is_control, quoted};
pub use crate::rdb::quoting::{parse, typed};
use crate::report::Kind;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Escape {
    /// Quote, as redis-cli would, a name that a terminal or spreadsheet would run or alter
    #[default]
    Auto,
    /// Write the bytes as they are
    Raw,
}

/// For a table or CSV.
pub fn in_text(name: &[u8], escape: Escape) -> Cow<'_, [u8]> {
    if escape == Escape::Raw || str::from_utf8(name).is_ok_and(stays_text) {
        name.into()
    } else {
        quoted(name).into()
    }
}

/// The same for a cell, whose text may be our own.
#[inline]
pub fn typed_as(kind: Kind, text: &[u8]) -> Cow<'_, str> {
    if kind == Kind::Name { typed(text) } else { String::from_utf8_lossy(text) }
}

/// A quick test that nearly every name passes, and that proves it needs no quoting of any kind.
#[inline(always)]
pub fn is_ordinary(name: &[u8]) -> bool {
    let Some(start) = name.first_chunk::<3>() else { return false };
    let start = start.map(|byte| byte | 0x20);
    let is_odd = |byte: &u8| !(b'#'..=b'~').contains(byte) | matches!(byte, b',' | b';');
    name[0].is_ascii_alphabetic()
        && !matches!(&start, b"jan" | b"feb" | b"mar" | b"apr" | b"may" | b"jun" | b"jul" | b"aug")
        && !matches!(&start, b"sep" | b"oct" | b"nov" | b"dec" | b"tru" | b"fal")
        && !name.iter().fold(false, |odd, byte| odd | is_odd(byte))
}

fn stays_text(name: &str) -> bool {
    // Excel takes the full-width forms for the signs too, and hides a leading apostrophe.
    let starts_formula = name.starts_with(['"', '\'', '=', '+', '-', '@', '＝', '＋', '－', '＠']);
    !(name.is_empty()
        || starts_formula
        || name.trim() != name
        || name.chars().any(is_control)
        || is_constant(name)
        || is_number_or_date(name))
}

fn is_constant(name: &str) -> bool {
    let errors =
        ["#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#SPILL!", "#CALC!"];
    ["TRUE", "FALSE"].iter().chain(&errors).any(|constant| name.eq_ignore_ascii_case(constant))
}

/// Whether it is only digits with the signs and words that go into numbers, dates and times.
/// Locales differ in which of those a spreadsheet converts, so all are quoted.
fn is_number_or_date(name: &str) -> bool {
    const MONTHS: [&str; 12] = [
        "january",
        "february",
        "march",
        "april",
        "may",
        "june",
        "july",
        "august",
        "september",
        "october",
        "november",
        "december",
    ];
    let is_digit = |c: char| c.is_ascii_digit() || ('０'..='９').contains(&c);
    let is_sign = |c: char| " .,:/-+%()$€£¥￥．：年月日时分秒".contains(c);
    let is_month = |word: &str| {
        word.len() >= 3
            && MONTHS.iter().any(|month| {
                month.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
            })
    };
    let is_suffix = |word: &str| {
        ["e", "t", "z", "a", "p", "am", "pm"].iter().any(|suffix| suffix.eq_ignore_ascii_case(word))
    };

    let mut words = name.split(|c| is_digit(c) || is_sign(c)).filter(|word| !word.is_empty());
    let opens_with_word = name.starts_with(|c: char| c.is_alphabetic());
    name.contains(is_digit)
        && (!opens_with_word || words.next().is_some_and(is_month))
        && words.all(|word| is_month(word) || is_suffix(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_spreadsheet_would_alter_is_quoted() {
        let altered = [
            "",
            "=1+1",
            "@x",
            "007",
            "1e5",
            "2027-01-02",
            "true",
            " a",
            "a ",
            "SEPT2",
            "3:30 pm",
            "50%",
            "#N/A",
        ];
        for name in altered {
            assert_eq!(*in_text(name.as_bytes(), Escape::Auto), *format!("\"{name}\"").as_bytes());
        }
        for name in
            ["user:1", "17:cart", "用户", "Müller", "a b", "a:1", "e5", "market:1", "a\"b", "{1}:x"]
        {
            assert_eq!(in_text(name.as_bytes(), Escape::Auto), name.as_bytes());
        }
    }

    proptest::proptest! {
        #[test]
        fn every_spelling_leads_back_to_its_name(name in proptest::string::bytes_regex("(?s-u)(may|true|[ -~])?([0-9 :e\"]|.){0,3}").unwrap()) {
            let shown = in_text(&name, Escape::Auto);
            assert_eq!(parse(&shown).unwrap(), name);
            assert_eq!(parse(typed(&name).as_bytes()).unwrap(), name);
            assert!(!is_ordinary(&name) || shown == name);
        }
    }
}
