//! Times as text.

use jiff::Timestamp;
use jiff::tz::Offset;

/// In Unix milliseconds: where the dates of spreadsheets and most programs end.
pub const YEAR_10000: i64 = 253_402_300_800_000;
/// The calendar repeats every 400 years, which brings any time into the library's range.
const CYCLE: i64 = 146_097 * 86_400;

/// RFC 3339 in UTC, always with milliseconds so that it sorts as text. Outside the years 0 to 9999,
/// the year is expanded as in ISO 8601.
#[inline]
pub fn rfc3339(milliseconds: i64, out: &mut Vec<u8>) {
    let (seconds, fraction) = (milliseconds.div_euclid(1000), milliseconds.rem_euclid(1000));
    let time = Offset::UTC
        .to_datetime(Timestamp::from_second(seconds.rem_euclid(CYCLE)).unwrap_or_default());
    let year = i64::from(time.year()) + 400 * seconds.div_euclid(CYCLE);
    let mut text = *b"0000-00-00T00:00:00.000Z";
    let mut put = |at: usize, number: u8| {
        text[at..at + 2].copy_from_slice(&[b'0' + number / 10, b'0' + number % 10])
    };
    put(0, (year.rem_euclid(10_000) / 100) as u8);
    put(2, year.rem_euclid(100) as u8);
    for (at, number) in [
        (5, time.month()),
        (8, time.day()),
        (11, time.hour()),
        (14, time.minute()),
        (17, time.second()),
    ] {
        put(at, number as u8);
    }
    put(20, (fraction / 10) as u8);
    put(21, (fraction % 100) as u8);
    if (0..10_000).contains(&year) {
        return out.extend_from_slice(&text);
    }
    out.extend_from_slice(format!("{year:+07}").as_bytes());
    out.extend_from_slice(&text[4..]);
}

#[cfg(test)]
mod tests {
    /// The expected texts are JavaScript's `toISOString`.
    #[test]
    fn years_past_9999_are_expanded() {
        for (milliseconds, expected) in [
            (1_900_000_000_999, "2030-03-17T17:46:40.999Z"),
            (-1, "1969-12-31T23:59:59.999Z"),
            (8_640_000_000_000_000, "+275760-09-13T00:00:00.000Z"),
            (-8_640_000_000_000_000, "-271821-04-20T00:00:00.000Z"),
        ] {
            let mut text = Vec::new();
            super::rfc3339(milliseconds, &mut text);
            assert_eq!(text, expected.as_bytes());
        }
    }
}
