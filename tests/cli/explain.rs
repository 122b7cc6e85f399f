//! `explain`: the bill for one key.

use crate::support::builder::{Dump, Kind};
use crate::support::fixture;
use crate::support::run::rdbprof;

fn sum(lines: &serde_json::Value, field: &str) -> i64 {
    lines.as_array().unwrap().iter().map(|line| line[field].as_i64().unwrap()).sum()
}

#[test]
fn the_bill_adds_up_to_the_row_of_keys_for_every_encoding() {
    for release in ["redis-6.2.6", "redis-7.4.7", "redis-8.8.0", "valkey-9.1.0"] {
        let dump = fixture(&format!("releases/{release}.rdb"));
        let mut rows = rdbprof("keys").arg(&dump).ok().rows();
        let mut seen = std::collections::BTreeSet::new();
        rows.retain(|row| seen.insert((row["type"].to_owned(), row["encoding"].to_owned())));
        assert!(rows.len() >= 10, "{release}");
        for row in rows {
            let run = rdbprof("explain --format json --db").arg(&row["database"]).arg(&dump);
            let bill = run.arg("--").arg(&row["key"]).ok().json();
            assert_eq!(bill["encoding"], row["encoding"]);
            assert!(!bill["encoding_reason"].as_str().unwrap().is_empty());
            for column in ["size_in_bytes", "data_bytes", "sds_bytes", "padding_bytes"] {
                assert_eq!(
                    sum(&bill["allocations"], column),
                    row.number(column),
                    "{}",
                    &row["key"]
                );
            }
        }
    }
}

#[test]
fn it_names_the_limit_and_the_element_that_broke_it() {
    let long = "x".repeat(70);
    let dump = Dump::redis("7.2.11").key(Kind::Hash, "h", &["a", "1", "bio", &long]).finish();
    let bill = rdbprof("explain - h --format json").stdin(dump).ok().json();
    assert!(bill["encoding_reason"].as_str().unwrap().contains("hash-max-listpack-value (64)"));
    assert_eq!(bill["largest_elements"][0], serde_json::json!({"element": "bio", "length": 70}));
    assert!(!bill.to_string().contains(&long), "values are not shown");
}

#[test]
fn it_takes_each_name_as_keys_spells_it() {
    let dump = fixture("awkward-names.rdb");
    for row in rdbprof("keys").arg(&dump).ok().rows() {
        let bill =
            rdbprof("explain --format json").arg(&dump).arg("--").arg(&row["key"]).ok().json();
        assert_eq!(bill["size_in_bytes"], row.number("size_in_bytes"));
    }
}

#[test]
fn a_missing_key_gets_the_nearest_names() {
    let names = ["user:1842:cart", "user:9999:cart", "USER:1842:CARTS", "order:7"];
    let dump =
        names.iter().fold(Dump::redis("7.2.11"), |dump, name| dump.string(name, "v")).finish();
    rdbprof("explain - user:1824:cart")
        .stdin(dump)
        .exits(2)
        .says("the nearest names are:\n  user:1842:cart\n  USER:1842:CARTS\n");
}
