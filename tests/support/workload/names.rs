//! Key names that break CSV readers, terminals and spreadsheets.

use fastrand::Rng;

use super::Feed;

/// Names that a table or CSV shows as they are.
pub const PLAIN: [&str; 10] = [
    "plain",
    "a,b",
    "a;b",
    "two words",
    "in\"side",
    "back\\slash",
    "用户",
    "Müller",
    "user:007",
    "</script><img onerror=alert(1)>",
];

/// Names that a table or CSV quotes, each with the way that redis-cli would.
pub const QUOTED: [(&[u8], &str); 26] = [
    (b"", r#""""#),
    (b"\"open", r#""\"open""#),
    (b"line1\nline2", r#""line1\nline2""#),
    (b"tab\tand\rreturn", r#""tab\tand\rreturn""#),
    (b"\x1b[31mred", r#""\x1b[31mred""#),
    (b"\xff\xfe\x00bin", r#""\xff\xfe\x00bin""#),
    (b"\xff\xfd\x00bin", r#""\xff\xfd\x00bin""#),
    (b"=1+1", r#""=1+1""#),
    (b"=SUM(A1:A9)", r#""=SUM(A1:A9)""#),
    (b"+1", r#""+1""#),
    (b"-1+2", r#""-1+2""#),
    (b"@x", r#""@x""#),
    (b"007", r#""007""#),
    (b"1e5", r#""1e5""#),
    (b"1.50", r#""1.50""#),
    (b"1,000", r#""1,000""#),
    (b"50%", r#""50%""#),
    (b"1234567890123456789", r#""1234567890123456789""#),
    (b"2027-01-02", r#""2027-01-02""#),
    (b"2027-01-02T03:04:05", r#""2027-01-02T03:04:05""#),
    (b"1/2", r#""1/2""#),
    (b"12:30", r#""12:30""#),
    (b"TRUE", r#""TRUE""#),
    (b"false", r#""false""#),
    (b" leading", r#"" leading""#),
    (b"trailing ", r#""trailing ""#),
];

pub fn awkward_names(feed: &mut Feed, _: &mut Rng, _: f64) {
    let names = PLAIN.iter().map(|name| name.as_bytes()).chain(QUOTED.map(|(name, _)| name));
    names.for_each(|name| feed.send(("SET", name, "v")));
}
