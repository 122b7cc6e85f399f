//! Other people's dumps, from the folder in `RDBPROF_CORPUS`.
//!
//! Beside each `NAME.rdb` lies `NAME.keys.jsonl`, with a line for each key:
//! `{"db":0,"key_hex":"6b","type":"string","elements":5,"expires_at_ms":null}`.

use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::support::run::{Row, Via, rdbprof};

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
struct Key {
    db: i64,
    key_hex: String,
    r#type: String,
    elements: Option<i64>,
    expires_at_ms: Option<i64>,
}

impl Key {
    fn of(row: &Row) -> Self {
        Self {
            db: row.number("database"),
            key_hex: row["key_hex"].to_owned(),
            r#type: row["type"].to_owned(),
            elements: row.optional_number("num_elements"),
            expires_at_ms: row.optional_number("expiry_ms"),
        }
    }
}

fn failure(dump: &Path, via: Via) -> Option<String> {
    let lines = fs::read_to_string(dump.with_extension("keys.jsonl")).unwrap();
    let mut expected: Vec<Key> = lines.lines().map(|l| serde_json::from_str(l).unwrap()).collect();
    // The longest element is asked for so that every container is opened.
    let columns = "database,key_hex,type,num_elements,expiry_ms,len_largest_element";
    let output = rdbprof("keys --columns").arg(columns).input(via, dump).finish();
    if output.status != Some(0) {
        return Some(format!("status {:?}: {}", output.status, output.stderr));
    }
    let mut found: Vec<_> = output.rows().iter().map(Key::of).collect();
    expected.sort();
    found.sort();
    let differs = |&at: &usize| found.get(at) != expected.get(at);
    let at = (0..found.len().max(expected.len())).find(differs)?;
    Some(format!("{:?} should be {:?}", found.get(at), expected.get(at)))
}

#[test]
#[ignore = "needs a folder of dumps in RDBPROF_CORPUS"]
fn every_dump_gives_its_expected_keys() {
    let folder = std::env::var_os("RDBPROF_CORPUS").expect("RDBPROF_CORPUS names a folder");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let dumps: Vec<_> = paths.filter(|path| path.extension() == Some("rdb".as_ref())).collect();
    assert!(!dumps.is_empty(), "the folder holds no dump");
    let mut report = String::new();
    for (dump, via) in dumps.iter().flat_map(|dump| Via::BOTH.map(|via| (dump, via))) {
        if let Some(failure) = failure(dump, via) {
            report += &format!("{} ({via:?}): {failure}\n", dump.display());
        }
    }
    assert!(report.is_empty(), "\n{report}");
    println!("{} dumps gave their expected keys", dumps.len());
}
