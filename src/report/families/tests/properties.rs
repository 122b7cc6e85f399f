//! What holds for any names at all.

use proptest::prelude::*;

use super::*;

const PIECES: &str = ": : : : _ - . / { } @ %2f ： user cart feed ab cd gh Kl mn op 用 1 42 2001 :: \
    a1b2c3 aB3xK9q xYzQwEr x.io * ? [ \\ \n";

fn names(rng: &mut fastrand::Rng) -> Vec<Vec<u8>> {
    let mut pieces: Vec<&[u8]> = PIECES.split(' ').map(str::as_bytes).collect();
    pieces.extend([&b"\xFF"[..], b"\xF9", b" "]);
    rng.shuffle(&mut pieces);
    pieces.truncate(rng.usize(3..pieces.len()));
    let (count, longest, words) = (rng.usize(..400), rng.usize(1..9), rng.usize(1..40));
    let name = |_| {
        let piece = |_| match rng.u8(..4) {
            0 => (word(rng.usize(..words)) + ":").into_bytes(),
            1 => word(rng.usize(..words)).into_bytes(),
            _ => pieces[rng.usize(..pieces.len())].to_vec(),
        };
        let all: Vec<_> = (0..longest).map(piece).collect();
        all[..rng.usize(..=longest)].concat()
    };
    let names: std::collections::BTreeSet<_> = (0..count).map(name).collect();
    names.into_iter().collect()
}

/// Mostly limits so low that a few hundred names are folded and cut many times over.
fn empty(rng: &mut fastrand::Rng) -> Families<Names> {
    let mut grouping = match rng.u8(..8) {
        0 => prefixes(rng.usize(..4), ":"),
        1 => prefixes(2, "::"),
        _ => Grouping::default(),
    };
    if rng.u8(..4) == 0 {
        grouping.patterns = vec![Glob::new(b"k?*[:_]*"), Glob::new(b"*a:")];
    }
    let mut families = Families::new(&grouping);
    if rng.u8(..4) > 0 {
        let (leaves, words) = (rng.usize(4..600), rng.usize(1..6));
        families.tree = Tree::new(Limits { leaves, first_words: words * 2, words });
    }
    families
}

fn filled(mut families: Families<Names>, names: &[Vec<u8>]) -> Families<Names> {
    for name in names {
        families.entry(name).0.insert(name.clone());
    }
    families
}

proptest! {
    #[test]
    fn order_workers_and_profiles_change_nothing(seed: u64) {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let (mut names, empty) = (names(rng), empty(rng));
        let whole = filled(empty.clone(), &names);
        rng.shuffle(&mut names);
        let shards = names.chunks(rng.usize(1..=names.len().max(1)).max(20));
        let mut workers: Vec<_> = shards.map(|shard| filled(empty.clone(), shard)).collect();
        workers.push(empty);
        while workers.len() > 1 {
            rng.shuffle(&mut workers);
            let other = workers.remove(0);
            if rng.bool() {
                workers[0].merge(other);
            } else {
                other.save().into_iter().try_for_each(|part| workers[0].restore(part))?;
            }
        }
        let merged = workers.remove(0);
        prop_assert_eq!(merged.clone().save(), whole.clone().save());
        prop_assert_eq!(merged.finish(), whole.finish());
    }

    #[test]
    fn each_key_is_in_one_row_and_globs_tell_the_truth(seed: u64) {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let names = names(rng);
        let rows = filled(empty(rng), &names).finish();
        let mut held: Vec<_> = rows.iter().flat_map(|row| row.totals.0.clone()).collect();
        held.sort();
        prop_assert_eq!(&held, &names);
        for row in &rows {
            let glob = Glob::new(&row.pattern);
            for name in &names {
                let (own, matched) = (row.totals.0.contains(name), glob.matches(name));
                let (pattern, name) = (row.pattern.escape_ascii(), name.escape_ascii());
                prop_assert!(own == matched || (matched && row.overlaps), "{pattern} on {name}");
            }
        }
    }

    #[test]
    fn damaged_parts_lose_no_keys(seed: u64) {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let (names, mut families) = (names(rng), empty(rng));
        let mut accepted = 0;
        for mut part in filled(families.clone(), &names).save() {
            let at = rng.usize(..part.shape.len());
            part.shape[at] = if rng.bool() { rng.u8(0xF5..) } else { rng.u8(..) };
            let keys = part.totals.0.len();
            accepted += families.restore(part).map_or(0, |()| keys);
        }
        let held = families.finish().iter().map(|row| row.totals.0.len()).sum::<usize>();
        prop_assert_eq!(held, accepted);
    }
}
