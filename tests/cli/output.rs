//! Formats, and `-o`: nothing is lost or left half-written.

use std::fs;

use crate::support::run::{Run, rdbprof};
use crate::support::{Scratch, fixture};

const BOM: &[u8] = b"\xef\xbb\xbf";

fn keys(flags: &str) -> Run {
    rdbprof("keys").arg(fixture("sample.rdb")).words(flags)
}

#[test]
fn a_csv_file_starts_with_a_byte_order_mark_and_standard_output_does_not() {
    let scratch = Scratch::new();
    let file = scratch.write("keys.csv", "yesterday's result");
    assert!(keys("-o").arg(&file).ok().stdout.is_empty());
    let piped = keys("").ok().stdout;
    assert!(piped.starts_with(b"database,"));
    assert!(fs::read(file).unwrap() == [BOM, &piped].concat());
    assert_eq!(scratch.names(), ["keys.csv"]);
}

#[test]
fn the_extension_picks_the_format_unless_a_flag_does() {
    let scratch = Scratch::new();
    let cases =
        [("a.json", "", "json"), ("a.jsonl", "", "jsonl"), ("a.csv", "--format=json", "json")];
    for (name, flag, format) in cases {
        keys(flag).arg("-o").arg(scratch.path(name)).ok();
        let expected = keys("--format").arg(format).ok().stdout;
        assert!(fs::read(scratch.path(name)).unwrap() == expected, "{name}");
    }
}

#[test]
fn json_has_the_cells_of_the_csv_with_their_types() {
    let (rows, lines) = (keys("").ok().rows(), keys("--format jsonl").ok().json_lines());
    assert_eq!(rows.len(), lines.len());
    for (row, line) in rows.iter().zip(&lines) {
        assert_eq!(line["key"], row["key"]);
        assert_eq!(line["size_in_bytes"], row.number("size_in_bytes"));
        let expiry = Some(&row["expiry"]).filter(|cell| !cell.is_empty());
        assert_eq!(line["expiry"], serde_json::json!(expiry));
    }
    assert!(keys("--format json").ok().json() == serde_json::json!(lines));
}

#[test]
fn a_failed_run_keeps_the_old_file() {
    let scratch = Scratch::new();
    let cut = scratch.write("cut.rdb", &fs::read(fixture("sample.rdb")).unwrap()[..200_000]);
    let old = scratch.write("keys.csv", "yesterday's result");
    for sort in ["size", "none"] {
        rdbprof("keys --sort").arg(sort).arg(&cut).arg("-o").arg(&old).exits(3);
        assert_eq!(fs::read_to_string(&old).unwrap(), "yesterday's result");
        assert_eq!(scratch.names(), ["cut.rdb", "keys.csv"]);
    }
}

#[test]
fn a_missing_folder_is_exit_status_3() {
    let scratch = Scratch::new();
    keys("-o").arg(scratch.path("absent/keys.csv")).exits(3).says("keys.csv");
}

#[cfg(unix)]
mod unix {
    use std::io::{self, Write};
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::process::{Child, Stdio};

    use super::*;
    use crate::support::builder::Dump;
    use crate::support::run::rdbprof_limited;

    fn spawn(run: Run) -> Child {
        let mut command = run.into_command();
        // SAFETY: `signal` may be called between fork and exec.
        unsafe {
            // A shell makes its background jobs ignore Ctrl-C, and children inherit that.
            command.pre_exec(|| {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                Ok(())
            });
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// About a kilobyte for each key.
    fn long_dump(keys: usize) -> Dump {
        (0..keys).fold(Dump::redis("7.2.11"), |dump, n| dump.string(format!("k{n}"), [b'v'; 1000]))
    }

    #[test]
    fn an_input_is_never_replaced_under_any_of_its_names() {
        let (scratch, bytes) = (Scratch::new(), long_dump(1).finish());
        let dump = scratch.write("shards/dump.rdb", &bytes);
        symlink(&dump, scratch.path("link.csv")).unwrap();
        fs::hard_link(&dump, scratch.path("twin.csv")).unwrap();
        for target in ["shards/dump.rdb", "shards/../shards/dump.rdb", "link.csv", "twin.csv"] {
            let run = || rdbprof("keys --format csv -o").arg(scratch.path(target));
            run().arg(&dump).exits(2);
            run().arg(scratch.path("shards")).exits(2);
            let mut redirected = run().arg("-").into_command();
            let output = redirected.stdin(fs::File::open(&dump).unwrap()).output().unwrap();
            assert_eq!(output.status.code(), Some(2), "{target} as standard input");
            assert_eq!(fs::read(&dump).unwrap(), bytes, "{target}");
        }
    }

    #[test]
    fn a_replaced_file_keeps_its_permissions_and_the_link_to_it() {
        let scratch = Scratch::new();
        let file = scratch.write("keys.csv", "old");
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, scratch.path("latest.csv")).unwrap();
        keys("-o").arg(scratch.path("latest.csv")).ok();
        assert!(scratch.path("latest.csv").is_symlink());
        assert!(fs::read(&file).unwrap().starts_with(BOM));
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
    }

    #[test]
    fn dev_stdout_is_standard_output() {
        assert!(keys("-o /dev/stdout").ok().stdout == keys("").ok().stdout);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_full_device_is_exit_status_3() {
        for flags in ["", "--top 1"] {
            keys(flags).words("-o /dev/full").exits(3).says("no space");
            let full = fs::File::options().write(true).open("/dev/full").unwrap();
            let output = keys(flags).into_command().stdout(full).output().unwrap();
            assert_eq!(output.status.code(), Some(3), "{flags}");
        }
    }

    #[test]
    fn a_write_that_fails_midway_keeps_the_old_file() {
        let scratch = Scratch::new();
        let old = scratch.write("keys.csv", "old");
        rdbprof_limited("-f 16", "keys -o").arg(&old).arg(fixture("sample.rdb")).exits(3);
        assert_eq!(fs::read_to_string(old).unwrap(), "old");
        assert_eq!(scratch.names(), ["keys.csv"]);
    }

    #[test]
    fn a_closed_pipe_ends_the_run_quietly() {
        for flags in ["", "--sort none", "--format jsonl", "--format table"] {
            let (reader, writer) = io::pipe().unwrap();
            drop(reader);
            let output = keys(flags).into_command().stdout(writer).output().unwrap();
            assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{flags}");
            assert_eq!(output.status.code(), Some(0), "{flags}");
        }
    }

    #[test]
    fn ctrl_c_leaves_the_old_file_and_no_other() {
        let start = long_dump(4000).unfinished();
        for sort in ["size", "none"] {
            let scratch = Scratch::new();
            let old = scratch.write("keys.csv", "old");
            let run = rdbprof("keys - --sort").arg(sort).arg("-o").arg(&old);
            let mut child = spawn(run.env("TMPDIR", scratch.folder()));
            // This is far more than a pipe holds, so the run is under way once it is written.
            let mut input = child.stdin.take().unwrap();
            input.write_all(&start).unwrap();
            // SAFETY: the id is that of our own child, which has not been waited for.
            assert_eq!(unsafe { libc::kill(child.id() as i32, libc::SIGINT) }, 0);
            let status = child.wait().unwrap();
            assert!(
                status.signal() == Some(libc::SIGINT) || status.code() == Some(130),
                "{status}"
            );
            assert_eq!(fs::read_to_string(old).unwrap(), "old");
            assert_eq!(scratch.names(), ["keys.csv"]);
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_file_truncated_while_it_is_mapped_is_an_error_not_a_crash() {
        let scratch = Scratch::new();
        let dump = scratch.write("dump.rdb", long_dump(1).unfinished());
        let file = fs::File::options().write(true).open(&dump).unwrap();
        // Three zero bytes make a key, so this hole holds more of them than the test will wait for.
        file.set_len(8 << 30).unwrap();
        let mut child = spawn(rdbprof("keys --top 1 -o").arg(scratch.path("keys.csv")).arg(&dump));
        let maps = format!("/proc/{}/maps", child.id());
        while !fs::read_to_string(&maps).unwrap().contains("dump.rdb") {
            assert_eq!(child.try_wait().unwrap(), None, "it ended without mapping the dump");
            std::thread::yield_now();
        }
        file.set_len(0).unwrap();
        let output = child.wait_with_output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(3), "{}: {message}", output.status);
        assert!(message.contains("truncated"), "{message}");
        assert_eq!(scratch.names(), ["dump.rdb"]);
    }
}

#[test]
fn an_extension_that_promises_another_format_is_refused() {
    let scratch = Scratch::new();
    let write = |name| rdbprof("keys -o").arg(scratch.path(name)).arg(fixture("sample.rdb"));
    write("keys.tsv").exits(2).says("csv");
    write("keys.csv.gz").exits(2);
    write("keys.txt").ok();
    assert_eq!(scratch.names(), ["keys.txt"]);
}
