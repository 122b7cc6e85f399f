//! Awkward names through a real spreadsheet: LibreOffice opens the CSV and saves what it shows.

use std::fs;
use std::process::Command;

use crate::support::run::{Run, csv_rows, rdbprof};
use crate::support::workload::names::{PLAIN, QUOTED};
use crate::support::{Scratch, fixture};

/// Commas, double quotes, UTF-8 and US English. Quoted cells get no protection, dates and other
/// special numbers are detected, and formulas are evaluated: the most that an import can alter.
const IMPORT: &str = "--infilter=CSV:44,34,76,1,,1033,false,true,false,false,false,-1,true";
const EXPORT: &str = "csv:Text - txt - csv (StarCalc):44,34,76";

/// Converts the files that follow by `filter`, into the folder `out`.
pub fn libreoffice(scratch: &Scratch, filter: &str) -> Run {
    let profile = format!("-env:UserInstallation=file://{}", scratch.path("profile").display());
    let office = Run::of(Command::new("soffice")).arg(profile).words("--headless --convert-to");
    office.arg(filter).arg("--outdir").arg(scratch.path("out"))
}

/// The names that `keys` writes with `flags`, as LibreOffice then shows them, sorted.
fn names_in_libreoffice(flags: &str) -> Vec<String> {
    let scratch = Scratch::new();
    let written = scratch.path("keys.csv");
    rdbprof("keys -o").arg(&written).words(flags).arg(fixture("awkward-names.rdb")).ok();
    libreoffice(&scratch, EXPORT).arg(IMPORT).arg(written).ok();
    let rows = csv_rows(&fs::read(scratch.path("out/keys.csv")).unwrap());
    let mut names: Vec<_> = rows.iter().map(|row| row["key"].to_owned()).collect();
    names.sort();
    names
}

#[test]
#[ignore = "needs LibreOffice"]
fn awkward_names_survive_libreoffice_as_text() {
    let mut expected: Vec<_> = PLAIN.into_iter().chain(QUOTED.map(|(_, quoted)| quoted)).collect();
    expected.sort_unstable();
    assert_eq!(names_in_libreoffice(""), expected);
}

#[test]
#[ignore = "needs LibreOffice"]
fn unquoted_names_would_not_survive() {
    assert_eq!(names_in_libreoffice("--escape raw --match =1+1 --match 007"), ["2", "7"]);
}
