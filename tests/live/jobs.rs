//! The commands of docs/nightly.md that fetch a dump through a pipe.

use std::path::Path;
use std::process::Command;

use crate::support::run::{BINARY, Run, rdbprof};
use crate::support::server::{Setup, program};
use crate::support::{Scratch, fenced_blocks, fixture};

/// The page's bucket is a local file, and its replica is a server on a socket.
const STAND_INS: &str = r#"
rdbprof() { "$RDBPROF" "$@"; }
aws() { gzip -c "$DUMP"; }
redis-cli() { shift 2; "$CLI" -s "$SOCKET" "$@"; }
"#;

#[test]
#[ignore = "needs real servers"]
fn a_dump_can_be_piped_from_storage_and_from_a_server() {
    let (release, dump) = ("redis-7.2.11", fixture("sample.rdb"));
    let server = Setup::of(release).set("repl-diskless-sync-delay", 0).load(&dump);
    let keys = |path: &Path| rdbprof("summary --format json").arg(path).ok().json()["keys"].clone();
    let scripts = fenced_blocks("docs/nightly.md", "bash");
    assert_eq!(scripts.len(), 2);
    for script in scripts {
        let scratch = Scratch::new();
        std::fs::create_dir(scratch.path("profiles")).unwrap();
        rdbprof("check --init -o").arg(scratch.path("budget.toml")).arg(&dump).ok();
        Run::of(Command::new("bash"))
            .words("-e -o pipefail -c")
            .arg(format!("{STAND_INS}{script}"))
            .env("RDBPROF", BINARY)
            .env("DUMP", &dump)
            .env("CLI", program(release, "cli"))
            .env("SOCKET", server.socket())
            .in_folder(scratch.folder())
            .ok();
        assert_eq!(keys(&scratch.path("profiles")), keys(&dump));
    }
}
