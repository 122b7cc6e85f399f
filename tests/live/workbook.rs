//! xlsx through a real spreadsheet: LibreOffice opens it, and saves it as flat XML or as CSV.

use std::fs;
use std::path::Path;

use crate::spreadsheet::libreoffice;
use crate::support::builder::Dump;
use crate::support::run::{csv_rows, rdbprof, row_with};
use crate::support::workload::names::{PLAIN, QUOTED};
use crate::support::{Scratch, fixture};

/// Every sheet, with cells as they are shown.
const AS_CSV: &str =
    "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,true,true,false,false,-1";

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

#[test]
#[ignore = "needs LibreOffice"]
fn names_are_exact_text_and_a_cut_one_is_reported() {
    let scratch = Scratch::new();
    let (longest, too_long) = ("é".repeat(32_767), "😀".repeat(16_384));
    let more = ["_x0041_", &longest, &too_long];
    let dump = more.iter().fold(Dump::redis("7.2.11"), |dump, name| dump.string(name, "v"));
    let (dump, book) = (scratch.write("more.rdb", dump.finish()), scratch.path("keys.xlsx"));
    let keys = rdbprof("keys --shards-anyway").arg(fixture("awkward-names.rdb")).arg(dump);
    keys.arg("-o").arg(&book).ok().says("1 in sheet rdbprof had to be cut");
    libreoffice(&scratch, AS_CSV).arg(book).ok();

    let typed = QUOTED.map(|(name, quoted)| {
        str::from_utf8(name).ok().filter(|name| !name.starts_with('"')).unwrap_or(quoted)
    });
    let cut = "😀".repeat(16_383) + "…";
    let mut expected = [&PLAIN[..], &typed, &more[..2], &[&cut]].concat();
    let rows = csv_rows(read(&scratch.path("out/keys-rdbprof.csv")).as_bytes());
    let mut names = Vec::from_iter(rows.iter().map(|row| &row["key"]));
    names.sort_unstable();
    expected.sort_unstable();
    assert_eq!(names, expected);
    assert!(read(&scratch.path("out/keys-notes.csv")).contains("a cell holds 32,767 characters"));
}

#[test]
#[ignore = "needs LibreOffice"]
fn sizes_are_numbers_and_times_are_dates_under_a_header_with_filters() {
    let scratch = Scratch::new();
    let dump = Dump::redis("7.2.11").expiry(1_900_000_000_250).string("007", "v".repeat(12_345));
    let dump = dump.expiry(8_640_000_000_000_001).string("=1+1", "v").finish();
    let (dump, book) = (scratch.write("dump.rdb", dump), scratch.path("keys.xlsx"));
    rdbprof("keys --columns key,num_elements,expiry,expiry_ms").arg(dump).arg("-o").arg(&book).ok();
    libreoffice(&scratch, "fods").arg(book).ok();
    let sheet = read(&scratch.path("out/keys.fods"));
    for expected in [
        "<text:p>007<",
        "<text:p>=1+1<",
        r#"office:value-type="float" office:value="12345""#,
        "<text:p>12,345<",
        r#"office:date-value="2030-03-17T17:46:40.25""#,
        "<text:p>2030-03-17 17:46:40<",
        "<text:p>+275760-09-13T00:00:00.001Z<",
        "<text:p>8640000000000001<",
        r#"rdbprof.A1:rdbprof.D3" table:display-filter-buttons="true""#,
    ] {
        assert!(sheet.contains(expected), "{expected} is not in {sheet}");
    }
    assert!(!sheet.contains("table:formula"));
}

#[test]
#[ignore = "needs LibreOffice"]
fn a_full_sheet_keeps_the_biggest_keys_and_says_so() {
    let scratch = Scratch::new();
    let keys = (0..1 << 20).fold(Dump::redis("7.2.11"), |dump, id| dump.string(id.to_string(), ""));
    let dump = scratch.write("dump.rdb", keys.string("big", "v".repeat(999)).finish_unchecked());
    let (book, said) = (scratch.path("keys.xlsx"), "the first 1,048,575 of 1,048,577 rows");
    rdbprof("keys --columns num_elements").arg(dump).arg("-o").arg(&book).ok().says(said);
    libreoffice(&scratch, AS_CSV).arg(book).ok();
    let sheet = read(&scratch.path("out/keys-rdbprof.csv"));
    assert!(sheet.starts_with("num_elements\n999\n0\n"));
    assert_eq!(sheet.lines().count(), 1 << 20);
    assert!(read(&scratch.path("out/keys-notes.csv")).contains(said));
}

#[test]
#[ignore = "needs LibreOffice"]
fn a_report_has_a_sheet_each_for_summary_keys_patterns_and_findings() {
    let scratch = Scratch::new();
    let book = scratch.path("report.xlsx");
    rdbprof("report").arg(fixture("sample.rdb")).arg("-o").arg(&book).ok();
    libreoffice(&scratch, AS_CSV).arg(book).ok();
    let sheet = |name: &str| read(&scratch.path(&format!("out/report-{name}.csv")));
    let rows = |name: &str| csv_rows(sheet(name).as_bytes());
    let on_the_server = csv_rows(&fs::read(fixture("sample.keys.csv")).unwrap());
    assert_eq!(rows("keys").len(), on_the_server.len());
    assert_eq!(&row_with(&rows("patterns"), "pattern", "session:*")["keys"], "300");
    assert_eq!(&row_with(&rows("findings"), "subject", "visitors:all-time")["rule"], "big-key");
    assert!(sheet("summary").contains("Redis 7.2.11"));
}
