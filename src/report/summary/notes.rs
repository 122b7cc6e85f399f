//! What a summary says in sentences.

use std::collections::BTreeSet;

use super::tables;
use crate::rdb::quoting::Shown;
use crate::report::human;
use crate::report::profile::{Profile, Shard};

pub fn all(profile: &Profile) -> Vec<String> {
    let caveats = BTreeSet::from_iter(profile.shards.iter().flat_map(|shard| &shard.caveats));
    let notes = [
        payload(profile),
        reconciliation(profile),
        expiry(profile),
        listing("Function libraries", tables::libraries(profile)),
        listing("Module types", tables::modules(profile)),
        estimates(profile),
        clocks(profile),
        Some(models(profile)),
    ];
    let caveats = caveats.into_iter().map(|caveat| format!("Caveat: {caveat}."));
    notes.into_iter().flatten().chain(caveats).collect()
}

/// What the writers recorded, if all did.
pub fn used_memory(profile: &Profile) -> Option<u64> {
    profile.shards.iter().try_fold(0u64, |sum, shard| sum.checked_add(shard.used_memory?))
}

fn models(profile: &Profile) -> String {
    let models = BTreeSet::from_iter(profile.shards.iter().map(|shard| shard.model.as_str()));
    let models = Vec::from_iter(models).join("; ");
    format!("Sized for {models}. A dump does not name its allocator: see --allocator.")
}

fn payload(profile: &Profile) -> Option<String> {
    let (data, total) = (profile.parts.data, profile.total_bytes());
    (profile.tally().keys > 0).then(|| {
        format!(
            "Names and values are {} of the memory; the other {} is overhead.",
            human::percent(data as f64 / total.max(1) as f64),
            human::size(total - data),
        )
    })
}

fn reconciliation(profile: &Profile) -> Option<String> {
    let used = used_memory(profile).filter(|used| *used > 0)?;
    let data: u64 = profile.shards.iter().map(Shard::written_bytes).sum();
    let share = human::percent(data as f64 / used as f64);
    Some(match used.checked_sub(data) {
        _ if !profile.basis.selection.is_empty() || profile.partial => {
            format!("These keys are {share} of the writer's used_memory.")
        }
        Some(rest) => format!(
            "The data explains {share} of the writer's used_memory. The other {} is usually the \
             server itself, client and replication buffers, scripts, and slack that a reload frees.",
            human::size(rest)
        ),
        None => format!(
            "The data is sized {} above the writer's used_memory: check --allocator, and give \
             --server-config if lists were compressed.",
            human::size(data - used)
        ),
    })
}

fn expiry(profile: &Profile) -> Option<String> {
    let second = profile.busiest_second()?;
    let after = profile.saved_at().and_then(|saved| second.at.checked_sub(saved));
    let when = after.filter(|after| *after >= 0).map_or(String::new(), |after| {
        format!(", {} after the save", human::duration(after as u64 / 1000))
    });
    let unit = if second.keys == 1 { "key" } else { "keys" };
    Some(format!("The busiest second of expiry has {} {unit}{when}.", human::count(second.keys)))
}

fn listing(title: &str, names: BTreeSet<&[u8]>) -> Option<String> {
    const MOST: usize = 8;
    let shown = names.iter().take(MOST).map(|name| Shown(name).to_string());
    let more = (names.len() > MOST).then(|| format!("and {} more", names.len() - MOST));
    let shown = Vec::from_iter(shown.chain(more)).join(", ");
    (!names.is_empty()).then(|| format!("{title}: {shown}."))
}

fn estimates(profile: &Profile) -> Option<String> {
    let modules = profile.estimated();
    (modules.keys > 0).then(|| {
        format!("The {} of module values is an estimate.", human::size(modules.size_in_bytes))
    })
}

fn clocks(profile: &Profile) -> Option<String> {
    let how = "For idle times or hot keys, save with an LRU or LFU maxmemory-policy.";
    (profile.hottest.is_empty() && profile.tally().keys > 0).then(|| how.to_owned())
}
