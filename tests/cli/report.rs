//! What `report` puts into its page. tests/live/page.rs tries the page in a browser.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::builder::{Dump, Kind, SAVED_AT};
use crate::support::run::{Output, Via, csv_rows, rdbprof};
use crate::support::{Scratch, fixture};

fn section(page: &Output, id: &str) -> Option<Value> {
    let (_, rest) = page.text().split_once(r#"id="data">"#).unwrap();
    let sections: Vec<Value> = serde_json::from_str(rest.split('<').next().unwrap()).unwrap();
    sections.into_iter().find(|section| section["id"] == id)
}

/// The number of each cell, or else its text.
fn column(page: &Output, id: &str, name: &str) -> Vec<Value> {
    let section = section(page, id).unwrap();
    let place = section["columns"].as_array().unwrap().iter().position(|it| it["name"] == name);
    let cells = section["rows"].as_array().unwrap().iter().map(|row| &row[place.unwrap()]);
    cells.map(|cell| cell.get(1).unwrap_or(cell).clone()).collect()
}

fn sum(figures: Vec<Value>) -> usize {
    figures.iter().map(|figure| figure.as_u64().unwrap() as usize).sum()
}

fn day(scratch: &Scratch, name: &str, days_ago: i64, keys: u32) -> PathBuf {
    let dump = Dump::redis("7.2.11").aux("ctime", (SAVED_AT - days_ago * 86_400).to_string());
    let dump = (0..keys).fold(dump, |dump, id| dump.string(format!("job:{id}"), "v"));
    scratch.write(name, dump.finish())
}

#[test]
fn every_chart_adds_up_to_the_keys_of_the_servers() {
    let recorded = |shard| fs::read(fixture(&format!("cluster/shard-{shard}.keys.csv"))).unwrap();
    let keys = Vec::from_iter((1..=3).flat_map(|shard| csv_rows(&recorded(shard))));
    let page = rdbprof("report").arg(fixture("cluster")).ok();
    for id in ["", "types", "time_left", "shards", "slot_ranges", "slots", "patterns"] {
        assert_eq!(sum(column(&page, id, "keys")), keys.len(), "{id}");
    }
    let expiring = keys.iter().filter(|key| !key["expiry_ms"].is_empty());
    assert_eq!(sum(column(&page, "timeline", "keys")), expiring.count());

    let (parents, counts) = (column(&page, "treemap", "parent"), column(&page, "treemap", "keys"));
    assert_eq!(counts[0], keys.len());
    for (place, count) in counts.iter().enumerate() {
        let children = parents.iter().zip(&counts).filter(|(parent, _)| **parent == place);
        let below = sum(children.map(|(_, count)| count.clone()).collect());
        assert!(*count == below || (below == 0 && place > 0), "group {place}");
    }
}

#[test]
fn the_timeline_puts_a_key_in_the_step_that_includes_its_last_second() {
    let dump = [300, 301, 400 * 86_400].iter().fold(Dump::redis("7.2.11"), |dump, left| {
        dump.expiry((SAVED_AT + left) * 1000).string(left.to_string(), "v")
    });
    let page = rdbprof("report -").stdin(dump.finish()).ok();
    let steps = column(&page, "timeline", "time_left").into_iter();
    let used = steps.zip(column(&page, "timeline", "keys")).filter(|(_, keys)| *keys == 1);
    let used = Vec::from_iter(used.map(|(step, _)| step));
    assert_eq!(used, ["up to 5 min", "up to 10 min", "over 1 y"]);
}

#[test]
fn a_cluster_node_has_slots_and_a_lone_server_has_none() {
    let page = |dump| rdbprof("report").arg(fixture(dump)).ok();
    let keys = csv_rows(&fs::read(fixture("valkey-shard.keys.csv")).unwrap());
    assert_eq!(sum(column(&page("valkey-shard.rdb"), "slot_ranges", "keys")), keys.len());
    assert_eq!(section(&page("sample.rdb"), "slot_ranges"), None);
}

#[test]
fn the_page_is_the_same_at_any_thread_count() {
    let page = |flags| rdbprof(flags).arg(fixture("cluster")).ok().stdout;
    assert!(page("report --threads 1") == page("report --threads 3"));
}

#[test]
fn no_value_field_or_member_appears() {
    let (scratch, secret) = (Scratch::new(), "hunter2");
    let elements = Vec::from_iter((0..12_000).map(|id| format!("{secret}-{id}")));
    let dump = Dump::redis("7.2.11").string("big", secret.repeat(50_000)).string("small", secret);
    let dump = dump.key(Kind::Hash, "hash", &elements).key(Kind::List, "list", &elements);
    let dump = scratch.write("dump.rdb", dump.key(Kind::Set, "set", &elements).finish());
    for via in Via::BOTH {
        let page = rdbprof("report").input(via, &dump).ok();
        assert!(column(&page, "findings", "subject").contains(&"hash".into()));
        assert!(!page.text().contains(secret));
    }
}

#[test]
fn a_page_stays_under_2_mb_and_says_what_it_cut() {
    let mut random = fastrand::Rng::with_seed(1);
    let dump = (0..3000).fold(Dump::redis("7.2.11"), |dump, _| {
        let word = String::from_iter((0..8).map(|_| random.lowercase()));
        dump.string(format!("{word}:{}", "<".repeat(400)), "v".repeat(11_000))
    });
    let page = rdbprof("report - --top 1000000 --depth 1").stdin(dump.finish()).ok();
    assert!(page.stdout.len() < 2_000_000, "{}", page.stdout.len());
    let notes = section(&page, "keys").unwrap()["notes"].to_string();
    let listed = column(&page, "keys", "key").len();
    assert!(listed > 50 && notes.contains(&format!("first {listed} of 3,000")), "{notes}");
    assert!(notes.contains("Long names are cut"));
}

#[test]
fn growth_runs_from_the_earliest_day_to_the_dump() {
    let scratch = Scratch::new();
    let today = day(&scratch, "days/b.rdb", 0, 70);
    day(&scratch, "days/a.rdb", -1, 500);
    day(&scratch, "days/c.rdb", 1, 40);
    let first = scratch.path("days/d.json");
    rdbprof("profile").arg(day(&scratch, "first.rdb", 2, 20)).arg("-o").arg(&first).ok();

    let page = rdbprof("report").arg(&today).arg("--history").arg(scratch.path("days")).ok();
    page.says("a.rdb: left out, as it is newer");
    assert_eq!(column(&page, "days", "keys"), [20, 40, 70]);
    assert_eq!(column(&page, "change", "keys_change"), [50]);
    let page = rdbprof("report").arg(&today).arg("--baseline").arg(&today).ok();
    assert_eq!(section(page.says("no earlier day"), "change"), None);

    let report = || rdbprof("report --format html").arg(&today).arg("--baseline").arg(&first);
    report().arg("-o").arg(&first).exits(2).says("is an input");
    report().words("--match job:1*").exits(2).says("saved profile");
    rdbprof("report").arg(&first).exits(2).says("needs the keys of a dump");
}

#[test]
fn a_damaged_dump_gives_no_page_or_one_marked_as_partial() {
    let scratch = Scratch::new();
    let dump = scratch.write("dump.rdb", &fs::read(fixture("sample.rdb")).unwrap()[..100_000]);
    rdbprof("report").arg(&dump).arg("-o").arg(scratch.path("report.html")).exits(3);
    assert_eq!(scratch.names(), ["dump.rdb"]);
    let page = rdbprof("report --salvage").arg(&dump).exits(3);
    assert!(section(&page, "damage").unwrap()["title"].to_string().contains("partial"));
}
