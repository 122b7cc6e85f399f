//! `small-strings`: very many, each paying more for its key than for its value.

use crate::model::KeyShape;
use crate::model::shape::Item;
use crate::rdb::decimal_len;
use crate::rdb::quoting::Shown;
use crate::report::advice::Finding;
use crate::report::advice::buckets::Spread;
use crate::report::advice::finding::Scope;
use crate::report::advice::keyspace::Keyspace;
use crate::report::advice::notes::{Group, Lot, Notes};
use crate::report::families::fixed_ends;
use crate::report::human;
use crate::scan::Key;

/// The flags in one bitmap, which then just fits the size class of 8 KiB.
const BITS: u64 = 64_000;

/// Sums over the bucketable strings. A name's number is its last run of digits.
#[derive(Default)]
pub struct Sums {
    /// The strings whose values fit a compact hash, with a TTL or without.
    pub short: u64,
    name_len: u64,
    longest_name: u64,
    /// What the values, and the numbers, would add to a packed container.
    values: u64,
    values_squared: u64,
    numbers: u64,
    digits: u64,
    /// The highest number, and the complement of the lowest, so that both start at 0.
    highest: u64,
    not_lowest: u64,
    /// The values that are 0 or 1.
    flags: u64,
}

impl Sums {
    #[inline(always)]
    pub fn merge(&mut self, other: &Self) {
        self.short += other.short;
        self.name_len += other.name_len;
        self.longest_name = self.longest_name.max(other.longest_name);
        self.values += other.values;
        self.values_squared = self.values_squared.saturating_add(other.values_squared);
        self.numbers += other.numbers;
        self.digits += other.digits;
        self.highest = self.highest.max(other.highest);
        self.not_lowest = self.not_lowest.max(other.not_lowest);
        self.flags += other.flags;
    }
}

#[inline(always)]
pub fn note(key: &Key<'_>, notes: &mut Notes) {
    let (model, value) = (&key.dump.model, key.shape.string);
    notes[Lot::SmallStrings].count(key);
    if key.shape.count > model.limits.hash_value {
        return;
    }
    notes.small.short += 1;
    if key.head.expiry().is_some() {
        return;
    }
    notes[Lot::Bucketable].count(key);
    let (entry, name_len) = (model.packed_entries(&[value]), key.name.len() as u64);
    let mut sums = Sums {
        name_len,
        longest_name: name_len,
        values: entry,
        values_squared: entry.saturating_mul(entry),
        flags: matches!(value, Item::Integer(0 | 1)).into(),
        ..Sums::default()
    };
    if let Some(number) = last_number(key.name) {
        sums.numbers = model.packed_entries(&[Item::Integer(number)]);
        sums.digits = decimal_len(number);
        (sums.highest, sums.not_lowest) = (number as u64, !(number as u64));
    }
    notes.small.merge(&sums);
}

#[inline(always)]
fn last_number(name: &[u8]) -> Option<i64> {
    let name = &name[..=name.iter().rposition(u8::is_ascii_digit)?];
    let digits = name.rsplit(|byte| !byte.is_ascii_digit()).next()?;
    let next = |number: i64, digit: &u8| number.checked_mul(10)?.checked_add((digit - b'0').into());
    digits.iter().try_fold(0, next)
}

/// Strings that a finding among `siblings` would move into hashes are left to that.
pub fn findings(keyspace: &Keyspace<'_>, siblings: &[Finding]) -> Vec<Finding> {
    let is_sibling = |family: &usize| {
        let has = |found: &Finding| matches!(&found.change.scope, Scope::Lot(lot) if lot.contains(family));
        siblings.iter().any(has)
    };
    let many = keyspace.lots(Lot::Bucketable).filter(|(family, group)| {
        group.keys >= keyspace.thresholds.small_strings_from
            && 10 * group.keys >= 9 * keyspace.notes(*family)[Lot::All].keys
            && !is_sibling(family)
    });
    many.filter_map(|(family, group)| finding(keyspace, family, group)).collect()
}

/// The strings of a family, whose id is what lies between the fixed start and end of their names.
struct Strings<'a> {
    keyspace: &'a Keyspace<'a>,
    group: &'a Group,
    sums: &'a Sums,
    start: &'a [u8],
    end: &'a [u8],
}

/// The keys that would replace them.
struct Layout {
    keys: u64,
    bytes: u64,
    remedy: String,
    catch: &'static str,
}

fn finding(keyspace: &Keyspace<'_>, family: usize, group: &Group) -> Option<Finding> {
    let (start, end) = &fixed_ends(keyspace.pattern(family))?;
    let strings = Strings { keyspace, group, sums: &keyspace.notes(family).small, start, end };
    let layout = strings.bitmaps().or_else(|| strings.hashes())?;
    let saving = group.bytes.checked_sub(layout.bytes)?;
    keyspace.pays(saving, group.bytes).then(|| Finding {
        rule: "small-strings",
        evidence: format!(
            "{} with no TTL take {} each, for a value of about {}.",
            group.counted("short string"),
            human::size(group.bytes / group.keys),
            human::size((strings.sums.values / group.keys).saturating_sub(2).max(1)),
        ),
        remedy: layout.remedy,
        catch: layout.catch,
        ..keyspace.changing(family, group, saving, group.replaced_by(layout.keys, 0))
    })
}

impl Strings<'_> {
    fn fixed_len(&self) -> u64 {
        (self.start.len() + self.end.len()) as u64
    }

    /// Whether the numbers are all that varies, with no leading zeros.
    fn ids_are_numbers(&self) -> bool {
        self.sums.name_len - self.sums.digits == self.group.keys * self.fixed_len()
    }

    /// A bucket is named as a string was, with `b` and its number for the id.
    fn stem(&self) -> (KeyShape, String) {
        let name = [self.start, b"b<N>", self.end].concat();
        (
            KeyShape { name_len: self.fixed_len() + 1, ..KeyShape::default() },
            Shown(&name).to_string(),
        )
    }

    fn bitmaps(&self) -> Option<Layout> {
        let (sums, group) = (self.sums, self.group);
        if sums.flags < group.keys || !self.ids_are_numbers() {
            return None;
        }
        let (first, last) = (!sums.not_lowest / BITS, sums.highest / BITS);
        let keys = (last.checked_sub(first)? + 1).checked_mul(group.databases.count())?;
        // With fewer than one id in 32, a field in a hash is the smaller.
        if keys > (32 * group.keys).div_ceil(BITS) {
            return None;
        }
        let (stem, name) = self.stem();
        let key = KeyShape { name_len: stem.name_len + decimal_len(last as i64), ..stem };
        Some(Layout {
            keys,
            bytes: keys * self.keyspace.model.size_of_string(key, Item::Text(BITS / 8)),
            remedy: format!(
                "They are flags over dense integer ids. Keep them in {} bitmaps, {name} with \
                 N = id / {BITS}, by SETBIT and GETBIT at offset id % {BITS}.",
                human::count(keys)
            ),
            catch: "A bitmap cannot tell a flag that is off from one that was never set.",
        })
    }

    fn hashes(&self) -> Option<Layout> {
        let (sums, model, count) = (self.sums, &self.keyspace.model, self.group.keys);
        if sums.longest_name.checked_sub(self.fixed_len())? > model.limits.hash_value {
            return None;
        }
        let mean = |sum: u64| sum as f64 / count as f64;
        let id_len = mean(sums.name_len) - self.fixed_len() as f64;
        let whole = id_len as u64;
        let field = match self.ids_are_numbers() {
            true => mean(sums.numbers),
            false => model.packed_entries(&[Item::Text(whole)]) as f64 + id_len.fract(),
        };
        let spread = Spread {
            elements: count / self.group.databases.count(),
            mean_len: field + mean(sums.values),
            variance: (mean(sums.values_squared) - mean(sums.values).powi(2)).max(0.0),
            header: model.packed_len(&[]),
            limit: model.limits.hash_entries,
        };
        let (buckets, (stem, name)) = (spread.buckets()?, self.stem());
        Some(Layout {
            keys: buckets * self.group.databases.count(),
            bytes: spread.size(model, stem, buckets) * self.group.databases.count(),
            remedy: format!(
                "Keep them in {} compact hashes, {name} with N = crc32(id) % {buckets} and the id \
                 as the field.",
                human::count(buckets)
            ),
            catch: "They can no longer expire or be evicted one by one, and the buckets have to be \
                    dealt anew if the family grows severalfold.",
        })
    }
}
