//! The manual's examples: every `sh` block of a page runs, in order, beside a `dump.rdb`.

#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::support::run::Run;
use crate::support::{Scratch, fenced_blocks, fixture};

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let entries = fs::read_dir(root).unwrap().chain(fs::read_dir(root.join("docs")).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

#[test]
fn every_example_runs() {
    let binaries = Path::new(env!("CARGO_BIN_EXE_rdbprof")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), env::var("PATH").unwrap());
    let mut examples = 0;
    for page in pages() {
        let scratch = Scratch::new();
        scratch.write("dump.rdb", fs::read(fixture("sample.rdb")).unwrap());
        for script in fenced_blocks(page.to_str().unwrap(), "sh") {
            let shell = Run::of(Command::new("bash")).words("-e -o pipefail -c").arg(script);
            shell.arg(&page).env("PATH", &path).in_folder(scratch.folder()).ok();
            examples += 1;
        }
    }
    assert!(examples > 10);
}

#[test]
fn every_link_leads_to_a_file() {
    for page in pages() {
        for link in fs::read_to_string(&page).unwrap().split("](").skip(1) {
            let target = link.split([')', '#']).next().unwrap();
            let exists = target.contains("://") || page.parent().unwrap().join(target).exists();
            assert!(exists, "{}: {target}", page.display());
        }
    }
}
