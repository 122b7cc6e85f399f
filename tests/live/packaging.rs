//! The crate as others get it: as a dependency, and with its completions and man pages.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::answers::Answers;
use crate::support::run::{BINARY, Run, rdbprof};
use crate::support::{Scratch, fenced_blocks, fixture};

#[test]
#[ignore = "builds another crate"]
fn the_documented_example_runs_in_a_crate_of_its_own() {
    let (ours, scratch) = (Path::new(env!("CARGO_MANIFEST_DIR")), Scratch::new());
    let dependency = fenced_blocks("docs/library.md", "toml").remove(0);
    let dependency = dependency.replace("../rdbprof", ours.to_str().unwrap());
    // With our own profile and versions, most dependencies are built already.
    let start =
        "[package]\nname = 'user'\nedition = '2024'\n[profile.dev.package.'*']\ndebug = false";
    scratch.write("Cargo.toml", format!("{start}\n{dependency}"));
    scratch.write("Cargo.lock", fs::read(ours.join("Cargo.lock")).unwrap());
    scratch.write("src/main.rs", &fenced_blocks("docs/library.md", "rust")[0]);
    let dump = fixture("releases/valkey-9.1.0.rdb");
    scratch.write("dump.rdb", fs::read(&dump).unwrap());
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let cargo = |words| {
        let run = Run::of(Command::new(env!("CARGO"))).words(words).arg("--offline");
        run.env("CARGO_TARGET_DIR", target).in_folder(scratch.folder()).ok()
    };

    let top = &rdbprof("keys --as valkey-9.1 --top 1").arg(&dump).ok().rows()[0];
    let hashes = Answers::recorded(&dump).keys.into_iter().filter(|key| key.r#type == "hash");
    let fields: i64 = hashes.filter_map(|key| key.num_elements).sum();
    let expected =
        format!("{} takes {} bytes\n{fields} hash fields\n", &top["key"], &top["size_in_bytes"]);
    assert_eq!(cargo("run").text(), expected);
    let tree = cargo("tree");
    assert!(tree.text().contains("nom"));
    for heavy in ["clap", "rayon", "xlsx", "parquet"] {
        assert!(!tree.text().contains(heavy), "a library user compiles {heavy}");
    }
}

#[test]
#[ignore = "needs bash"]
fn bash_completes_commands_flags_and_values() {
    for (words, completed) in
        [("ke", "keys"), ("keys --sort-m", "--sort-memory"), ("keys --format par", "parquet")]
    {
        let script = format!(
            r#"source <("$0" completions bash); COMP_WORDS=(rdbprof {words})
            COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _rdbprof rdbprof "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}""#
        );
        let bash = Run::of(Command::new("bash")).arg("-c").arg(script).arg(BINARY);
        assert_eq!(bash.ok().text().trim(), completed);
    }
}

#[test]
#[ignore = "needs groff"]
fn groff_shows_the_man_pages_without_a_warning() {
    let scratch = Scratch::new();
    rdbprof("man --dir").arg(scratch.path("man1")).ok();
    assert!(rdbprof("man").ok().text().contains("rdbprof\\-keys(1)"));
    for (page, words) in [("rdbprof.1", "big-keys.csv"), ("rdbprof-keys.1", "--sort-memory")] {
        let groff = Run::of(Command::new("groff")).words("-k -man -Tascii -P-cbou");
        let shown = groff.arg(scratch.path("man1").join(page)).ok();
        assert!(shown.text().contains(words), "{}", shown.text());
        assert_eq!(shown.stderr, "");
    }
}

/// Runs with a terminal for all three streams, beside `sample.rdb`.
fn on_terminal(words: &str, no_color: &str) -> Run {
    let script = Run::of(Command::new("script")).arg("-qec").arg(format!("\"$BINARY\" {words}"));
    let script = script.arg("/dev/null").env("BINARY", BINARY).in_folder(&fixture(""));
    script.env("TERM", "xterm").env("NO_COLOR", no_color)
}

#[test]
#[ignore = "needs script"]
fn no_color_takes_the_style_from_tables_help_and_errors() {
    for words in ["keys sample.rdb --top 1", "--help", "keys --wrong"] {
        let is_styled = |no_color| on_terminal(words, no_color).finish().stdout.contains(&0x1b);
        assert!(is_styled("") && !is_styled("1"), "{words}");
    }
}

#[test]
#[ignore = "needs script"]
fn a_terminal_gets_no_binary_format() {
    for flags in ["--format xlsx", "--format parquet", "--format xlsx -o /dev/stdout"] {
        let refused = on_terminal(&format!("keys sample.rdb {flags}"), "").exits(2);
        assert!(refused.text().contains("not for a terminal"));
    }
}
