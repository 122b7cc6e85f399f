//! `missing-ttl`, `long-ttl` and `timestamp-ttl`: keys that will stay longer than was meant.

use crate::report::advice::keyspace::Keyspace;
use crate::report::advice::notes::{Lot, Notes};
use crate::report::advice::{Finding, Severity, Thresholds, command};
use crate::report::human;
use crate::scan::Key;

/// Every Unix time since 2001 is above this, and as a duration it is over 31 years.
const TIMESTAMP: u64 = 1_000_000_000;
/// A family needs this many keys with a TTL, and two in three, for that to be its habit.
const HABIT: u64 = 10;

#[inline(always)]
pub fn note(key: &Key<'_>, notes: &mut Notes, thresholds: &Thresholds) {
    if key.head.expiry().is_none() {
        return notes[Lot::WithoutTtl].add(key, key.cost.size_in_bytes);
    }
    let seconds = key.time_left().unwrap_or(0).unsigned_abs() / 1000;
    if seconds > TIMESTAMP {
        notes[Lot::TimestampTtl].add(key, seconds);
    } else if seconds > thresholds.long_ttl {
        notes[Lot::LongTtl].add(key, seconds);
    }
}

pub fn findings(keyspace: &Keyspace<'_>) -> Vec<Finding> {
    missing(keyspace).chain(timestamps(keyspace)).chain(long(keyspace)).collect()
}

fn missing(keyspace: &Keyspace<'_>) -> impl Iterator<Item = Finding> {
    keyspace.lots(Lot::WithoutTtl).filter_map(|(family, group)| {
        let all = &keyspace.notes(family)[Lot::All];
        // A list among strings that expire is another kind of thing, and has lost nothing.
        let [lasting, expiring] = all.types;
        (lasting & expiring != 0 && all.expiring >= HABIT && all.expiring >= 2 * group.keys).then(
            || Finding {
                rule: "missing-ttl",
                severity: Severity::Warning,
                subject: keyspace.pattern(family).to_vec(),
                evidence: format!(
                    "{} with no TTL, where the other {} of the family have one.",
                    group.counted("key"),
                    human::count(all.expiring)
                ),
                remedy:
                    "Find the write that loses it: a SET without EX or KEEPTTL clears a TTL, and \
                     an INCR or HSET just after the expiry makes a key with none. Then give these \
                     keys a TTL with EXPIRE."
                        .into(),
                catch: "Some may be meant to last.",
                commands: command::on_example(group, "TTL", ""),
                ..keyspace.about(family, group)
            },
        )
    })
}

fn timestamps(keyspace: &Keyspace<'_>) -> impl Iterator<Item = Finding> {
    keyspace.lots(Lot::TimestampTtl).map(|(family, group)| Finding {
        rule: "timestamp-ttl",
        severity: Severity::Warning,
        evidence: format!(
            "{} with up to {} years to live. That is what a Unix time gives where a duration was \
             expected, or milliseconds where seconds were.",
            group.counted("key"),
            human::count(group.figure() / (365 * 86_400))
        ),
        remedy:
            "Pass a duration to EXPIRE, seconds to EXPIREAT and milliseconds to PEXPIREAT. Then \
                 set the TTL of these keys again."
                .into(),
        catch: "Those whose intended time has passed will go at once.",
        commands: command::on_example(group, "TTL", ""),
        ..keyspace.about(family, group)
    })
}

fn long(keyspace: &Keyspace<'_>) -> impl Iterator<Item = Finding> {
    keyspace.lots(Lot::LongTtl).map(|(family, group)| Finding {
        rule: "long-ttl",
        evidence: format!(
            "{} with over {} to live, and up to {}.",
            group.counted("key"),
            human::duration(keyspace.thresholds.long_ttl),
            human::duration(group.figure())
        ),
        remedy: "Use a shorter TTL, and renew it on each use with GETEX or EXPIRE.".into(),
        catch: "Keys that are seldom read will be missed more often.",
        commands: command::on_example(group, "TTL", ""),
        ..keyspace.about(family, group)
    })
}
