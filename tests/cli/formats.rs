//! xlsx and Parquet as files. The live tests open them in the programs that they are for.

use std::fs;
use std::process::Stdio;

use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::RowAccessor;

use crate::support::builder::Dump;
use crate::support::run::{rdbprof, rdbprof_limited};
use crate::support::{Scratch, fixture};

const BOTH: [&str; 2] = ["xlsx", "parquet"];

fn parquet(bytes: Vec<u8>) -> SerializedFileReader<bytes::Bytes> {
    SerializedFileReader::new(bytes.into()).unwrap()
}

#[test]
fn row_groups_keep_the_order_and_are_the_same_at_any_thread_count() {
    let names = Vec::from_iter((0..2500).map(|id| format!("{id:08000}")));
    let dump = names.iter().fold(Dump::redis("7.2.11"), |dump, name| dump.string(name, "v"));
    let scratch = Scratch::new();
    let dump = scratch.write("dump.rdb", dump.finish_unchecked());
    let [one, two] = ["1", "2"].map(|threads| {
        rdbprof("keys --format parquet --sort none --threads").arg(threads).arg(&dump).ok().stdout
    });
    assert!(one == two);
    let file = parquet(one);
    assert!(file.num_row_groups() > 2);
    let rows = file.get_row_iter(None).unwrap();
    assert!(rows.map(|row| row.unwrap().get_string(2).unwrap().clone()).eq(names));
}

#[test]
fn no_keys_make_a_parquet_file_with_columns_and_no_rows() {
    let run = rdbprof("keys --format parquet --match nothing").arg(fixture("sample.rdb"));
    let file = parquet(run.ok().stdout);
    let about = file.metadata().file_metadata();
    assert_eq!((about.num_rows(), about.schema_descr().column(18).name()), (0, "saved_at"));
}

#[test]
fn a_workbook_is_the_same_in_a_pipe_and_needs_no_temporary_folder() {
    let scratch = Scratch::new();
    let keys = |words| rdbprof("keys --top 100").arg(fixture("sample.rdb")).words(words);
    keys("-o").arg(scratch.path("keys.xlsx")).env("TMPDIR", scratch.path("absent")).ok();
    let piped = keys("--format xlsx --threads 1").ok().stdout;
    assert!(piped.starts_with(b"PK") && piped == fs::read(scratch.path("keys.xlsx")).unwrap());
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_one_message_and_keeps_the_old_file() {
    for format in BOTH {
        let (scratch, name) = (Scratch::new(), format!("keys.{format}"));
        let old = scratch.write(&name, "yesterday's result");
        let keys = rdbprof_limited("-f 8", "keys").arg(fixture("sample.rdb")).arg("-o").arg(&old);
        assert_eq!(keys.exits(3).says("too large").stderr.lines().count(), 1);
        assert_eq!(fs::read_to_string(old).unwrap(), "yesterday's result");
        assert_eq!(scratch.names(), [name]);
    }
}

#[test]
fn a_reader_that_went_away_is_no_failure() {
    let formats = BOTH.map(|format| format!("keys sample.rdb --format {format}"));
    for words in formats.iter().map(String::as_str).chain(["completions bash", "man"]) {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = rdbprof(words).in_folder(&fixture("")).into_command();
        let output = command.stdout(closed).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{words}: {output:?}");
    }
}
