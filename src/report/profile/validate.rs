//! The checks on a profile that comes from a file, after which reports can trust it.

use super::{Profile, ProfileError, Shard, Tally};
use crate::rdb::quoting::is_control;

/// No sum reaches this, which leaves room to add, subtract and take percentages.
pub const MOST: u64 = 1 << 53;
/// The latest `ctime` that the decoder accepts, in milliseconds.
const LATEST: i64 = 1000 << 52;

fn require(holds: bool, otherwise: &str) -> Result<(), ProfileError> {
    if holds { Ok(()) } else { Err(ProfileError::Damaged(otherwise.to_owned())) }
}

fn sum(figures: impl IntoIterator<Item = u64>) -> u64 {
    figures.into_iter().fold(0, u64::saturating_add)
}

fn before(shard: &Shard) -> Option<Tally> {
    shard.before.as_ref().map(|before| before.types.values().copied().sum())
}

pub fn size(profile: &Profile) -> Result<(), ProfileError> {
    let figures = profile.shards.iter().flat_map(|shard| {
        [
            shard.tally.keys,
            shard.tally.size_in_bytes,
            shard.tables_bytes,
            shard.file_size,
            shard.before.as_ref().map_or(0, |before| before.tables_bytes),
            before(shard).unwrap_or_default().size_in_bytes,
        ]
    });
    require(sum(figures.chain([profile.name_bytes])) < MOST, "its figures are impossibly large")
}

pub fn all(profile: &Profile) -> Result<(), ProfileError> {
    require(!profile.shards.is_empty(), "it has no shards")?;
    size(profile)?;
    sums(profile)?;
    let is_plain = |text: &String| !text.chars().any(is_control);
    for shard in &profile.shards {
        let before = shard.before.iter().map(|before| &before.model);
        let texts = [&shard.format, &shard.checksum, &shard.model].into_iter().chain(before);
        let mut texts =
            texts.chain(&shard.caveats).chain([&profile.basis.selection, &profile.basis.model]);
        require(texts.all(is_plain), "its text holds a control character")?;
        require(
            shard.saved_at.is_none_or(|time| (0..LATEST).contains(&time))
                && shard.used_memory.is_none_or(|bytes| bytes < MOST)
                && shard.maxmemory != Some(0),
            "a shard has an impossible time or amount of memory",
        )?;
    }
    let bytes = profile.tally().size_in_bytes;
    let mut keys = profile.largest.iter().chain(&profile.hottest);
    require(
        keys.all(|key| key.shard < profile.shards.len() && key.size_in_bytes <= bytes),
        "it lists a key that no shard can hold",
    )
}

fn sums(profile: &Profile) -> Result<(), ProfileError> {
    let all = profile.tally();
    let within = |part: Tally| part.keys <= all.keys && part.size_in_bytes <= all.size_in_bytes;
    let patterns = profile.patterns.families.clone().save();
    let same_keys = |shard: &Shard| before(shard).is_none_or(|it| it.keys == shard.tally.keys);
    let checks = [
        ("groups", profile.groups.iter().map(|group| group.tally).sum::<Tally>() == all),
        ("patterns", patterns.iter().map(|part| part.totals.tally).sum::<Tally>() == all),
        ("expiry", profile.expiry.bands().iter().map(|band| band.1).sum::<Tally>() == all),
        ("parts", sum(profile.parts.to_array()) == all.size_in_bytes),
        ("key_lengths", profile.key_lengths.count() == all.keys),
        ("sizes", profile.sizes.count() == all.keys),
        ("elements", profile.elements.count() <= all.keys),
        ("idle", within(profile.idle.tally())),
        ("lfu", within(profile.lfu.values().copied().sum())),
        ("before", profile.shards.iter().all(same_keys)),
    ];
    checks.into_iter().try_for_each(|(field, holds)| {
        require(holds, &format!("`{field}` does not add up to the shards' totals"))
    })
}
