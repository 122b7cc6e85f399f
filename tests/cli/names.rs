//! A key's name stays text, and stays exact.

use std::collections::BTreeMap;

use crate::support::answers::hex;
use crate::support::fixture;
use crate::support::run::{Run, rdbprof};
use crate::support::workload::names::{PLAIN, QUOTED};

fn keys(flags: &str) -> Run {
    rdbprof("keys --columns key_hex,key").words(flags).arg(fixture("awkward-names.rdb"))
}

/// Every name, with how a table or CSV must spell it.
fn spellings() -> impl Iterator<Item = (&'static [u8], &'static str)> {
    PLAIN.into_iter().map(|name| (name.as_bytes(), name)).chain(QUOTED)
}

#[test]
fn csv_quotes_what_a_spreadsheet_or_terminal_would_alter() {
    let rows = keys("").ok().rows();
    let found: BTreeMap<_, _> =
        rows.iter().map(|row| (row["key_hex"].to_owned(), &row["key"])).collect();
    assert_eq!(found, spellings().map(|(name, spelled)| (hex(name), spelled)).collect());
}

#[test]
fn a_table_has_one_line_for_each_name_and_no_control_character() {
    let output = keys("--format table").ok();
    assert!(!output.text().contains(|letter: char| letter.is_control() && letter != '\n'));
    for (_, spelled) in spellings() {
        assert!(output.text().contains(spelled), "{spelled}");
    }
}

#[test]
fn json_quotes_only_names_that_are_not_utf8_or_start_with_a_quote() {
    let lines = keys("--format jsonl").ok().json_lines();
    for (name, spelled) in spellings() {
        let text = std::str::from_utf8(name).ok().filter(|text| !text.starts_with('"'));
        let line = lines.iter().find(|line| line["key_hex"] == hex(name)).unwrap();
        assert_eq!(line["key"], text.unwrap_or(spelled));
    }
}

#[test]
fn escape_raw_writes_the_bytes_themselves() {
    let output = keys("--escape raw").ok();
    let mut reader = csv::Reader::from_reader(&*output.stdout);
    let records: Vec<_> = reader.byte_records().map(Result::unwrap).collect();
    assert_eq!(records.len(), spellings().count());
    for record in records {
        assert_eq!(hex(&record[1]).as_bytes(), &record[0]);
    }
}

#[test]
fn explain_takes_a_name_as_keys_spells_it() {
    for (_, spelled) in spellings() {
        let output = rdbprof("explain").arg(fixture("awkward-names.rdb")).arg(spelled).ok();
        assert!(output.text().contains(spelled), "{spelled}");
    }
}
