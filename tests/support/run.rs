//! Running the binary, and reading what it wrote.
//!
//! `rdbprof("keys --top 5").arg(fixture("sample.rdb")).ok().rows()`

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::ops::Index;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

pub const BINARY: &str = env!("CARGO_BIN_EXE_rdbprof");

/// Turns a hang into a failure. It is no measure of speed.
const PATIENCE: Duration = Duration::from_secs(300);

/// The two ways into the decoder: mapped and streamed.
#[derive(Clone, Copy, Debug)]
pub enum Via {
    File,
    Pipe,
}

impl Via {
    pub const BOTH: [Self; 2] = [Self::File, Self::Pipe];
}

/// A run that has not started yet.
#[must_use]
pub struct Run {
    command: Command,
    stdin: Vec<u8>,
}

/// Starts a command line with `words`, split at blanks.
pub fn rdbprof(words: &str) -> Run {
    Run::of(Command::new(BINARY)).words(words)
}

/// As [`rdbprof`], under the shell's `ulimit` with that option, such as `-d 65536`.
pub fn rdbprof_limited(limit: &str, words: &str) -> Run {
    // With the signal ignored, a write past `-f` fails as it does on a full disk.
    let script = format!(r#"trap '' XFSZ; ulimit {limit} && exec "$0" "$@""#);
    Run::of(Command::new("sh")).arg("-c").arg(script).arg(BINARY).words(words)
}

impl Run {
    /// A run of any program.
    pub fn of(command: Command) -> Self {
        Self { command, stdin: Vec::new() }
    }

    /// Adds one argument as it is.
    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    /// Adds `words`, split at blanks.
    pub fn words(mut self, words: &str) -> Self {
        self.command.args(words.split_whitespace());
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn in_folder(mut self, folder: &Path) -> Self {
        self.command.current_dir(folder);
        self
    }

    /// Sends `bytes` through a pipe to standard input.
    pub fn stdin(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.stdin = bytes.into();
        self
    }

    /// Adds `dump` as the input, by the given way.
    pub fn input(self, via: Via, dump: &Path) -> Self {
        match via {
            Via::File => self.arg(dump),
            Via::Pipe => self.arg("-").stdin(std::fs::read(dump).unwrap()),
        }
    }

    /// For a test that must hold the process while it runs.
    pub fn into_command(self) -> Command {
        self.command
    }

    /// Runs to the end, whatever the exit status.
    pub fn finish(self) -> Output {
        let line = format!("{:?}", self.command);
        let mut command = assert_cmd::Command::from_std(self.command);
        let output = command.write_stdin(self.stdin).timeout(PATIENCE).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        Output { line, status: output.status.code(), stdout: output.stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Output {
        let output = self.finish();
        assert_eq!(output.status, Some(status), "{}\n{}", output.line, output.stderr);
        output
    }

    #[track_caller]
    pub fn ok(self) -> Output {
        self.exits(0)
    }
}

pub struct Output {
    line: String,
    /// `None` after a signal.
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Output {
    #[track_caller]
    pub fn text(&self) -> &str {
        std::str::from_utf8(&self.stdout).expect("standard output is UTF-8")
    }

    #[track_caller]
    pub fn rows(&self) -> Vec<Row> {
        csv_rows(&self.stdout)
    }

    /// One column of the CSV, top to bottom.
    #[track_caller]
    pub fn column(&self, name: &str) -> Vec<String> {
        self.rows().iter().map(|row| row[name].to_owned()).collect()
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(&self.stdout).expect("standard output is JSON")
    }

    pub fn json_lines(&self) -> Vec<serde_json::Value> {
        self.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Asserts that standard error holds `words`, in any letter case.
    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        let found = self.stderr.to_lowercase().contains(&words.to_lowercase());
        assert!(found, "{} does not say {words:?}:\n{}", self.line, self.stderr);
        self
    }
}

/// A CSV record, indexed by column name.
#[derive(Debug, Clone, PartialEq, Eq, serde::Deserialize)]
#[serde(transparent)]
pub struct Row(BTreeMap<String, String>);

impl Row {
    #[track_caller]
    pub fn number(&self, column: &str) -> i64 {
        self.optional_number(column).expect("the cell is not empty")
    }

    /// `None` for an empty cell.
    #[track_caller]
    pub fn optional_number(&self, column: &str) -> Option<i64> {
        let cell = &self[column];
        (!cell.is_empty()).then(|| cell.parse().expect("the cell is an integer"))
    }
}

impl Index<&str> for Row {
    type Output = str;

    #[track_caller]
    fn index(&self, column: &str) -> &str {
        self.0.get(column).unwrap_or_else(|| panic!("no column {column} in {self:?}"))
    }
}

pub fn csv_rows(bytes: &[u8]) -> Vec<Row> {
    csv::Reader::from_reader(bytes).deserialize().map(|row| row.expect("valid CSV")).collect()
}

/// The row whose `column` holds `value`.
#[track_caller]
pub fn row_with<'a>(rows: &'a [Row], column: &str, value: &str) -> &'a Row {
    let found = rows.iter().find(|row| &row[column] == value);
    found.unwrap_or_else(|| panic!("no row has {column} {value:?}"))
}
