mod keyspaces;
mod properties;

use super::*;

/// The names of a row's keys, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Names(std::collections::BTreeSet<Vec<u8>>);

impl Totals for Names {
    fn merge(&mut self, mut other: Self) {
        if other.0.len() > self.0.len() {
            std::mem::swap(self, &mut other);
        }
        self.0.extend(other.0);
    }
}

impl Totals for u64 {
    fn merge(&mut self, other: Self) {
        *self += other;
    }
}

fn scan<N: AsRef<[u8]>>(grouping: &Grouping, names: impl IntoIterator<Item = N>) -> Families<u64> {
    let mut families = Families::new(grouping);
    names.into_iter().for_each(|name| *families.entry(name.as_ref()) += 1);
    families
}

/// Each row as `pattern totals`, with a `!` if it overlaps.
fn show<T: std::fmt::Debug>(rows: Vec<Family<T>>) -> Vec<String> {
    let show = |row: Family<T>| {
        let mark = if row.overlaps { "!" } else { "" };
        format!("{} {:?}{mark}", String::from_utf8_lossy(&row.pattern), row.totals)
    };
    rows.into_iter().map(show).collect()
}

fn rows_of(grouping: &Grouping, names: &str) -> Vec<String> {
    show(scan(grouping, names.split(' ')).finish())
}

fn automatic(names: &str) -> Vec<String> {
    rows_of(&Grouping::default(), names)
}

fn prefixes(depth: usize, separator: &str) -> Grouping {
    let prefixes = Some(Prefixes { depth, separator: separator.into() });
    Grouping { prefixes, ..Grouping::default() }
}

/// A different word for each number, with nothing of an id about it.
fn word(mut number: usize) -> String {
    let mut word = String::new();
    while number > 0 || word.len() < 4 {
        word.push(b"klmnprstvz"[number % 10].into());
        word.push(b"aeiou"[number / 10 % 5].into());
        number /= 50;
    }
    word
}

#[test]
fn words_that_resemble_ids_stay() {
    for name in ["api:v2", "oauth2:s3", "feed:face", "i18n:sha256", "getUserById:HTTPServer"] {
        assert_eq!(automatic(name), [format!("{name} 1")]);
    }
}

#[test]
fn glob_characters_are_escaped() {
    assert_eq!(automatic(r"a[1]*?\"), [r"a\[*\]\*\?\\ 1"]);
}

#[test]
fn repeated_separators_and_the_empty_name_have_rows() {
    assert_eq!(automatic("f::1 f:::2 f "), [" 1", "f 1", "f::* 1!", "f:::* 1"]);
}

#[test]
fn only_globs_that_reach_other_rows_overlap() {
    assert_eq!(
        automatic("17:cart 93:cart session:5 user:1 user:1:name user:1:city user:2_lock"),
        ["*:cart 2", "session:* 1", "user:* 1!", "user:*:city 1", "user:*:name 1", "user:*_lock 1"]
    );
}

#[test]
fn fields_stay_apart_under_ids_and_names() {
    for users in [20, 1000] {
        for user in [|n: usize| n.to_string(), word, |n| format!("{}_{}", word(n), word(n + 7))] {
            let key = |n: usize| format!("user:{}:{}", user(n / 30), word(5000 + n % 30));
            let rows = scan(&Grouping::default(), (0..users * 30).map(key)).finish();
            assert_eq!(rows.len(), 30);
            assert!(rows.iter().all(|row| row.pattern.starts_with(b"user:*:") && !row.overlaps));
        }
    }
}

#[test]
fn the_users_patterns_come_first() {
    let patterns = ["user:1*", "user:*:name", "unused"].map(|glob| Glob::new(glob.as_bytes()));
    let grouping = Grouping { patterns: patterns.into(), prefixes: None };
    assert_eq!(
        rows_of(&grouping, "user:1:name user:2:name user:2:city job:1"),
        ["job:* 1", "user:*:city 1!", "user:*:name 1!", "user:1* 1"]
    );
}

#[test]
fn prefixes_are_plain() {
    let names = "a:1:x a:1:y:z a:2:x a:b c::d::e";
    assert_eq!(rows_of(&prefixes(1, ":"), names), ["a:* 4", "c:* 1"]);
    assert_eq!(rows_of(&prefixes(2, ":"), names), ["a:* 1!", "a:1:* 2", "a:2:* 1", "c::* 1"]);
    assert_eq!(rows_of(&prefixes(2, "::"), names), ["* 4!", "c::d::* 1"]);
}

#[test]
fn too_many_prefixes_cost_only_their_own_depth() {
    let names = (0..40_000).map(|n| format!("user:{n}:name")).chain(["job:mail:1".into()]);
    assert_eq!(show(scan(&prefixes(2, ":"), names).finish()), ["job:mail:* 1", "user:* 40000"]);
}

#[test]
fn days_are_grouped_alike() {
    let day = |users: std::ops::Range<usize>, other: &str| {
        let names = users.map(|n| format!("user:{}:name", word(n)));
        scan(&Grouping::default(), names.chain([other.into()]))
    };
    assert_eq!(
        show(align(vec![day(0..3, "old:1"), day(2..32, "old:2"), day(0..500, "new:1")])),
        [
            "new:* [None, None, Some(1)]",
            "old:* [Some(1), Some(1), None]",
            "user:*:name [Some(3), Some(30), Some(500)]"
        ]
    );
}

#[test]
fn parts_of_another_grouping_are_refused() {
    let part = scan(&prefixes(1, ":"), ["a:b"]).save().remove(0);
    assert_eq!(Families::new(&Grouping::default()).restore(part), Err(super::saved::ForeignPart));
}

#[test]
fn unrelated_deep_and_long_names_leave_few_rows_and_spare_the_rest() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut families = Families::<u64>::new(&Grouping::default());
    for n in 0..60_000 {
        let words = if n % 20_000 == 0 { 200_000 } else { rng.usize(1..12) };
        let piece = |_| word(rng.usize(..100_000)) + [":", "_", "/", "."][rng.usize(..4)];
        *families.entry((0..words).map(piece).collect::<String>().as_bytes()) += 1;
        *families.entry(format!("session:{n}").as_bytes()) += 1;
    }
    assert!(families.clone().save().len() <= Limits::DEFAULT.leaves);
    let rows = families.finish();
    assert!(rows.len() <= 2000);
    assert_eq!(rows.iter().map(|row| row.totals).sum::<u64>(), 120_000);
    assert!(rows.iter().any(|row| row.pattern == b"session:*" && row.totals == 60_000));
}

#[test]
fn patterns_split_into_segments() {
    let split = |pattern: &str| segments(pattern.as_bytes()).join(&b' ');
    assert_eq!(split(":*:a.b::*"), b":*: a.b:: *");
    assert_eq!(split("celery-task-*"), b"celery- task- *");
    assert_eq!(split("queues"), b"queues");
}

#[test]
fn a_pattern_gives_its_fixed_ends() {
    assert_eq!(fixed_ends(br"u\*:*:f:*:x"), Some((b"u*:".into(), b":x".into())));
    assert_eq!(fixed_ends(b"plain"), None);
    assert_eq!(fixed_ends(b"u?:*"), None);
}
