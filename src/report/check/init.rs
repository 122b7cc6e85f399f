//! Writes a first budget, which today's dump passes with room to grow.

use super::Evidence;
use crate::rdb::quoting;
use crate::report::budget::limit::{PERCENT, share};
use crate::report::budget::{Budget, Limit, Unit};
use crate::report::families::Family;
use crate::report::profile::{Shard, Usage};

const MOST_RULES: usize = 12;

const HEAD: &str = r#"# A budget for `rdbprof check DUMP --budget FILE`. A figure equal to its limit passes.
# Each limit is today's figure and a quarter more, rounded up; tiny ones get more room.
# Any limit can have two levels: max-memory = { warn = "6gb", fail = "8gb" }
"#;

const UNSET: &str = r#"
# max-age = "26h"        # the backup is stale after this
# maxmemory = "16gb"     # of each server
# max-share = "80%"      # of maxmemory
# max-skew = "25%"       # the fullest shard, above the mean
# max-growth = "5%"      # needs --baseline

# Where rules overlap, the most specific one owns the key. A rule takes match, type and db, and
# max-memory, max-keys, max-key-size, max-elements, require-ttl and max-ttl.
"#;

const TAIL: &str = r#"
# Known keys can be let off the limits on single keys:
# [[exception]]
# match = "leaderboard:all-time"
# reason = "to be split by season"
# until = 2030-01-31
"#;

/// The budget to scan under: it breaks nothing, but finds the highest figures.
pub fn survey() -> Budget {
    Budget { max_elements: Some(Limit::default()), ..Budget::default() }
}

pub fn first_budget(evidence: &Evidence<'_>) -> String {
    let whole = &evidence.ledger.accounts[0];
    let [size, elements] = [&whole.largest, &whole.gauges[1].worst]
        .map(|worst| worst.0.first().map_or(0, |key| key.figure));
    let memory = evidence.sum(Shard::total_bytes);
    let mut text = format!("{HEAD}\n");
    text.extend([
        setting("max-file-size", Unit::Bytes, evidence.sum(|shard| shard.file_size)),
        setting("max-memory", Unit::Bytes, memory),
        setting("max-keys", Unit::Count, evidence.sum(|shard| shard.tally.keys)),
        setting("max-key-size", Unit::Bytes, size),
        setting("max-elements", Unit::Count, elements),
    ]);
    text += UNSET;
    // A glob that overlaps would own more keys than its row has, and a bare `*` every new family.
    let deserves_one = |row: &&Family<Usage>| {
        !row.overlaps
            && row.pattern != b"*"
            && share(row.totals.tally.size_in_bytes, memory) >= Some(PERCENT)
    };
    text.extend(evidence.patterns.iter().filter(deserves_one).take(MOST_RULES).map(rule));
    text + TAIL
}

fn rule(row: &Family<Usage>) -> String {
    let Usage { tally, without_ttl, largest_bytes, .. } = row.totals;
    // The quoted form keeps control characters off the terminal, whatever TOML would allow.
    let mut pattern = quoting::typed(&row.pattern).into_owned().into_bytes();
    if String::from_utf8_lossy(&pattern).contains(quoting::is_control) {
        pattern.clear();
        quoting::quote(&row.pattern, &mut pattern);
    }
    let pattern = toml::Value::from(&*String::from_utf8_lossy(&pattern));
    let mut text = format!("\n[[rule]]\nmatch = {pattern}\n");
    text += &setting("max-memory", Unit::Bytes, tally.size_in_bytes);
    if tally.keys > 1 {
        text += &setting("max-keys", Unit::Count, tally.keys);
        text += &setting("max-key-size", Unit::Bytes, largest_bytes);
    }
    text + if without_ttl.keys == 0 { "require-ttl = true\n" } else { "" }
}

fn setting(name: &str, unit: Unit, today: u64) -> String {
    // A quarter of a tiny figure is no room: one longer value or a few more keys would use it up.
    let least = if unit == Unit::Bytes { 1000 } else { 100 };
    let roomy = today.saturating_add(today.div_ceil(4)).max(least);
    let value = if unit == Unit::Bytes {
        let units = [(1 << 30, "gb"), (1 << 20, "mb"), (1 << 10, "kb")];
        let (size, suffix) = units.into_iter().find(|it| roomy >= 10 * it.0).unwrap_or((1, "b"));
        format!(r#""{}{suffix}""#, two_digits(roomy.div_ceil(size)))
    } else {
        unit.exact(two_digits(roomy)).replace(',', "_")
    };
    format!("{:24} # today: {}\n", format!("{name} = {value}"), unit.rounded(today))
}

/// Rounds up.
fn two_digits(number: u64) -> u64 {
    number.next_multiple_of(10u64.pow(number.max(10).ilog10() - 1))
}
