//! The jobs of docs/ci.md and docs/nightly.md, on a good day and on a bad one.

#![cfg(unix)]

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::support::builder::{Dump, SAVED_AT};
use crate::support::run::{BINARY, Run};
use crate::support::{Scratch, fenced_blocks};

fn shell(script: &str, scratch: &Scratch) -> Run {
    let binaries = Path::new(BINARY).parent().unwrap().display();
    let run = Run::of(Command::new("bash")).words("-e -c").arg(script);
    run.env("PATH", format!("{binaries}:{}", env::var("PATH").unwrap()))
        .env("GITHUB_STEP_SUMMARY", scratch.path("summary.md"))
        .in_folder(scratch.folder())
}

fn save(scratch: &Scratch, day: i64, jobs: u32) {
    let start = Dump::redis("7.2.11").aux("ctime", (SAVED_AT + day * 86_400).to_string());
    let dump = (0..jobs).fold(start, |dump, id| dump.string(format!("job:{id}"), "x"));
    scratch.write("dump.rdb", dump.finish());
}

/// A folder in which the page's `sh` blocks have run, on 200 keys.
fn set_up(page: &str) -> Scratch {
    let scratch = Scratch::new();
    save(&scratch, 0, 200);
    shell(&fenced_blocks(page, "sh").concat(), &scratch).ok();
    scratch
}

#[test]
fn the_ci_jobs_fail_on_growth_and_leave_a_report() {
    let scratch = set_up("docs/ci.md");
    let jobs = fenced_blocks("docs/ci.md", "yaml");
    assert_eq!(jobs.len(), 2);
    for (job, report) in jobs.iter().zip(["summary.md", "rdbprof.xml"]) {
        let is_command =
            |line: &&str| ["rdbprof ", "-o ", "--"].iter().any(|it| line.starts_with(it));
        let script = Vec::from_iter(job.lines().map(str::trim).filter(is_command)).join("\n");
        for (keys, status) in [(200, 0), (220, 1)] {
            save(&scratch, 1, keys);
            shell(&script, &scratch).exits(status);
        }
        assert!(fs::read_to_string(scratch.path(report)).unwrap().contains("job:*"));
    }
}

#[test]
fn the_nightly_job_fails_on_the_night_of_a_jump() {
    let scratch = set_up("docs/nightly.md");
    for (day, keys, status) in [(1, 201, 0), (2, 220, 1)] {
        // The job names a profile by the clock, which does not move on here.
        shell(&format!("mv profiles/????-*.json profiles/{day}.json"), &scratch).ok();
        save(&scratch, day, keys);
        shell("./nightly.sh dump.rdb", &scratch).exits(status);
    }
    assert!(fs::read_to_string(scratch.path("trend.md")).unwrap().contains("key-growth"));
}
