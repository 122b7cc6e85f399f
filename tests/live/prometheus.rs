//! The gauges of `summary`, through Prometheus's own parser and linter.

use std::collections::BTreeSet;
use std::process::Command;

use crate::support::fixture;
use crate::support::run::{Run, rdbprof};

#[test]
#[ignore = "needs promtool"]
fn promtool_finds_nothing_wrong() {
    let promtool = || Run::of(Command::new("promtool")).words("check metrics");
    promtool().stdin("rdbprof_keys{pattern=\"a\"b\"} 1\n").exits(1);
    for name in ["sample.rdb", "awkward-names.rdb", "cluster", "profiles/version-1.json"] {
        let run = rdbprof("summary --format prometheus --label").arg("service=a \"b\"\n\\");
        let gauges = run.arg(fixture(name)).ok();
        // promtool passes a repeated series, but the node exporter does not.
        let mut seen = BTreeSet::new();
        let series = gauges.text().lines().filter(|line| !line.starts_with('#'));
        series.for_each(|line| assert!(seen.insert(line.rsplit_once(' ').unwrap().0), "{line}"));
        assert!(seen.len() > 30);
        assert_eq!(promtool().stdin(gauges.stdout).ok().stderr, "");
    }
}
