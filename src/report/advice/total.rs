//! Prices each finding, ranks them, and adds up the savings so that no byte counts twice.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::Advice;
use super::finding::{Finding, Scope, Severity};
use super::keyspace::Keyspace;

pub fn settle(mut findings: Vec<Finding>, keyspace: &Keyspace<'_>) -> Advice {
    for finding in &mut findings {
        finding.saving_bytes = keyspace.saving(&[&finding.change]);
        if finding.saving_bytes > keyspace.total_bytes / 10 {
            finding.severity = finding.severity.max(Severity::Warning);
        }
    }
    // The sort is stable, and the rules yield their findings in a fixed order.
    findings.sort_by_key(|finding| {
        Reverse((finding.severity, finding.saving_bytes, finding.size_in_bytes))
    });
    Advice {
        saving_bytes: add_up(&mut findings, keyspace),
        findings,
        keys: keyspace.keys(),
        total_bytes: keyspace.total_bytes,
        model: keyspace.dumps[0].model.to_string(),
    }
}

/// Lots never overlap. A change to a whole family counts if none of its lots does, and a change to
/// everything counts alone, if it saves more than all the rest.
fn add_up(findings: &mut [Finding], keyspace: &Keyspace<'_>) -> u64 {
    let mut savers = Vec::from_iter(findings.iter_mut().filter(|found| found.saving_bytes > 0));
    let mut touched = BTreeSet::new();
    for finding in &savers {
        if let Scope::Lot(families) = &finding.change.scope {
            touched.extend(families.iter().copied());
        }
    }
    for finding in &mut savers {
        finding.in_total = match finding.change.scope {
            Scope::Lot(_) => true,
            Scope::Family(family) => touched.insert(family),
            Scope::Nothing | Scope::Everything => false,
        };
    }
    let counted = savers.iter().filter(|finding| finding.in_total);
    let total = keyspace.saving(&Vec::from_iter(counted.map(|finding| &finding.change)));

    let is_sweeping = |finding: &Finding| matches!(finding.change.scope, Scope::Everything);
    let better = savers.iter().find(|found| is_sweeping(found) && found.saving_bytes > total);
    let Some(total) = better.map(|finding| finding.saving_bytes) else { return total };
    savers.iter_mut().for_each(|finding| finding.in_total = is_sweeping(finding));
    total
}
