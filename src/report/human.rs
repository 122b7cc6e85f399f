//! Figures as people read them.

/// `1,234,567`
pub fn count(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `512 B`, `1.5 KiB`, `10.2 MiB`
pub fn size(bytes: u64) -> String {
    let mut value = bytes as f64;
    for unit in ["B", "KiB", "MiB", "GiB"] {
        if value < 1023.95 {
            return format!("{value:.*} {unit}", usize::from(unit != "B"));
        }
        value /= 1024.0;
    }
    format!("{value:.1} TiB")
}

/// `45 s`, `12 min`, `3.5 h`, `7 d`
pub fn duration(seconds: u64) -> String {
    let units = [(365 * 86_400, "y"), (86_400, "d"), (3600, "h"), (60, "min")];
    let (length, unit) =
        units.into_iter().find(|(length, _)| seconds >= *length).unwrap_or((1, "s"));
    format!("{} {unit}", (seconds as f64 / length as f64 * 10.0).round() / 10.0)
}

/// `12.3%`, from 0.123
pub fn percent(share: f64) -> String {
    // Adding zero drops the sign of a fall too small to show.
    format!("{:.1}%", (share * 1000.0).round() / 10.0 + 0.0)
}

/// A difference in one of the forms above, with its sign.
pub fn signed(change: i64, form: fn(u64) -> String) -> String {
    let sign = ["-", "", "+"][(change.signum() + 1) as usize];
    format!("{sign}{}", form(change.unsigned_abs()))
}

/// Breaks at blanks only. The indents are for the first line, and for the others.
pub fn wrap([first, later]: [&str; 2], text: &str, width: usize) -> Vec<String> {
    let options = textwrap::Options::new(width)
        .initial_indent(first)
        .subsequent_indent(later)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).into_iter().map(String::from).collect()
}
