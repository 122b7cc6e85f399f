//! Keyspaces in the style of real programs. Each family must come out as one row.

use fastrand::Rng;

use super::*;

/// A line is a recipe for names, then the pattern that a person would write for them. A line with
/// no pattern is a single key.
const KEYSPACES: &[&str] = &[
    // Django
    ":1:django.contrib.sessions.cache<base36> => :*:django.contrib.sessions.cache*
    :1:views.decorators.cache.cache_page..GET.<md5>.<md5>.en-us.UTC => :*:views.decorators.cache.cache_page..GET.*.en-us.UTC
    :1:views.decorators.cache.cache_header..<md5>.en-us.UTC => :*:views.decorators.cache.cache_header..*.en-us.UTC
    :1:template.cache.sidebar.<md5> => :*:template.cache.sidebar.*
    :1:throttle_user_<n> => :*:throttle_user_*
    asgi:group:chat_<name> => asgi:group:chat_*",
    // Rails and Sidekiq
    "views/products/show:<md5>/products/<n>-<stamp> => views/products/show:*/products/*
    _session_id:2::<md5><md5> => _session_id:*::*
    rack::attack:<n>:req/ip:<ipv4> => rack::attack:*:req/ip:*
    stat:processed:<date> => stat:processed:*
    stat:failed:<date> => stat:failed:*
    uniquejobs:<md5>:LOCKED => uniquejobs:*:LOCKED
    stat:processed
    queue:default
    queue:mailers
    queues
    retry
    dead",
    // Spring Session
    "spring:session:sessions:<uuid> => spring:session:sessions:*
    spring:session:sessions:expires:<uuid> => spring:session:sessions:expires:*
    spring:session:expirations:<stamp> => spring:session:expirations:*
    spring:session:index:org.springframework.session.FindByIndexNameSessionRepository.PRINCIPAL_NAME_INDEX_NAME:<login> => spring:session:index:org.springframework.session.FindByIndexNameSessionRepository.PRINCIPAL_NAME_INDEX_NAME:*
    userCache::<n> => userCache::*
    <java>account:<n> => *account:*",
    // Laravel
    "laravel_database_laravel_cache_:<base62> => laravel_database_laravel_cache_:*
    laravel_database_laravel_cache_<email>|<ipv4>:timer => laravel_database_laravel_cache_*:timer
    laravel_cache:tag:<name>:entries => laravel_cache:tag:*:entries
    laravel_horizon:<uuid> => laravel_horizon:*
    laravel_horizon:recent_jobs
    laravel_database_queues:default
    laravel_database_queues:default:notify",
    // Celery
    "celery-task-meta-<uuid> => celery-task-meta-*
    celery-taskset-meta-<uuid> => celery-taskset-meta-*
    <uuid>.reply.celery.pidbox => *.reply.celery.pidbox
    _kombu.binding.celery
    _kombu.binding.celeryev
    unacked_index
    celery",
    // BullMQ
    "bull:mail:<n> => bull:mail:*
    bull:mail:<n>:logs => bull:mail:*:logs
    bull:resize:<uuid> => bull:resize:*
    bull:mail:repeat:<md5>:<stamp> => bull:mail:repeat:*:*
    bull:mail:id
    bull:mail:wait
    bull:mail:completed
    bull:mail:stalled-check
    bull:mail:events",
    // Chinese
    "用户:<n>:资料 => 用户:*:资料
    用户:<hanzi>:积分 => 用户:*:积分
    订单<stamp>详情 => 订单*详情
    商品：<hanzi> => 商品：*
    验证码_<n> => 验证码_*",
    // Names that only their count gives away
    "session:<md5> => session:*
    config:main
    mode:live
    user:<login>:name => user:*:name
    user:<login>:city => user:*:city
    cache:user_<name> => cache:user_*
    cache:widget_<name> => cache:widget_*
    post:<slug> => post:*
    post:<slug>:views => post:*:views
    grant:<name>:<uuid> => grant:*:*
    worker<n> => worker*
    badge_<name>_earned => badge_*_earned",
    // Names with no separator before the id
    "user<n>name => user*name
    user<n>city => user*city
    userProfile<n>Cache => userProfile*Cache
    session<base62> => session*
    csrf<base36> => csrf*
    img:<n>:1080p => img:*:1080p
    OAuth2AccessToken::<n> => OAuth2AccessToken::*
    OAuth2RefreshToken::<n> => OAuth2RefreshToken::*
    cache:GetUserByEmailV2:<n> => cache:GetUserByEmailV2:*",
    // Addresses, times and tokens
    "otp:<email> => otp:*
    ban:<ipv4> => ban:*
    hits:<ipv6>:count => hits:*:count
    seen:<date>T<time>Z => seen:*:*:*
    page:https://example.com/<name>/<slug>?p=<n> => page:https://example.com/*
    follow:{<n>}:ids => follow:{*}:ids
    {team:<name>}:roster => {team:*}:roster
    blob:<binary> => blob:*
    thumb:<binary>:size => thumb:*:size
    sess:<base64url> => sess:*
    csrf_<base64url>:used => csrf_*:used
    etag:<base64> => etag:*
    short:<code> => short:*
    trace:<hex8> => trace:*
    commit:<hex6> => commit:*
    oauth2:v2:s3:<n> => oauth2:v2:s3:*
    <n>|basket => *|basket",
];

/// Kept out of the mix: past 256 first words, it draws in other families of two plain segments.
const NAME_FIRST: &str = "<name>:cart => *:cart
    session:<md5> => session:*
    user:<name>:name => user:*:name
    config:main
    mode:live";

const BASE64: &str = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_";

fn random(rng: &mut Rng, alphabet: usize, len: usize) -> String {
    (0..len).map(|_| char::from(BASE64.as_bytes()[rng.usize(..alphabet)])).collect()
}

fn value(kind: &str, n: usize, rng: &mut Rng) -> Vec<u8> {
    let name = word(n);
    let text = match kind {
        "binary" => return (0..16).map(|_| rng.u8(..)).collect(),
        "java" => return b"\xAC\xED\x00\x05t\x00\x0D".to_vec(),
        "n" => n.to_string(),
        "stamp" => (1_790_000_000_000 + n * 977).to_string(),
        "date" => format!("{}-{:02}-{:02}", 2000 + n / 336, n / 28 % 12 + 1, n % 28 + 1),
        "time" => format!("{:02}:{:02}:{:02}", rng.u8(..24), rng.u8(..60), rng.u8(..60)),
        "md5" => random(rng, 16, 32),
        "hex8" => random(rng, 16, 8),
        "hex6" => random(rng, 16, 6),
        "uuid" => [8, 4, 4, 4, 12].map(|len| random(rng, 16, len)).join("-"),
        "base36" => random(rng, 36, 32),
        "base62" => random(rng, 62, 40),
        "code" => random(rng, 62, 7),
        "base64url" => random(rng, 64, 32),
        "base64" => random(rng, 64, 27).replace('-', "+").replace('_', "/") + "=",
        "ipv4" => std::net::Ipv4Addr::from(rng.u32(..)).to_string(),
        "ipv6" => {
            let host = rng.u128(..) >> rng.u32(32..128);
            std::net::Ipv6Addr::from(0x2001_0db8 << 96 | host).to_string()
        }
        "name" => name,
        "login" => match n % 5 {
            0 => format!("{name}.{}", word(rng.usize(..500))),
            1 => format!("{name}_{}", word(rng.usize(..500))),
            2 => format!("{name}{}", rng.u32(..2020)),
            _ => name,
        },
        "email" => format!("{name}.{}@{}.co.uk", word(n / 3), word(n % 7)),
        "slug" => (0..rng.usize(1..6)).fold(name, |slug, _| match rng.u8(..8) {
            0 => slug + "-" + ["video", "list", "user", "price"][rng.usize(..4)],
            _ => slug + "-" + &word(rng.usize(..3000)),
        }),
        "hanzi" => (0..3).map(|_| rng.char('\u{4E00}'..'\u{9FA5}')).collect(),
        _ => panic!("no recipe for {kind}"),
    };
    text.into_bytes()
}

fn name(recipe: &str, n: usize, rng: &mut Rng) -> Vec<u8> {
    let mut name = Vec::new();
    for (index, part) in recipe.split(['<', '>']).enumerate() {
        name.extend(if index % 2 == 0 { part.into() } else { value(part, n, rng) });
    }
    name
}

/// The rows that are missing or unexpected, if more than `strays` keys of a family are astray.
fn faults(keyspace: &str, size: usize, strays: u64) -> Vec<String> {
    let mut rng = Rng::with_seed(size as u64);
    let mut families = Families::<u64>::new(&Grouping::default());
    let mut expected = BTreeMap::new();
    for line in keyspace.lines().map(str::trim) {
        let (recipe, pattern, keys) = match line.split_once(" => ") {
            Some((recipe, pattern)) => (recipe, pattern, size),
            None => (line, line, 1),
        };
        (0..keys).for_each(|n| *families.entry(&name(recipe, n, &mut rng)) += 1);
        expected.insert(pattern.to_owned(), keys as u64);
    }
    let rows = families.finish().into_iter();
    let rows = rows.map(|row| (String::from_utf8(row.pattern).unwrap(), row.totals));
    let unexpected = rows.filter(|(pattern, keys)| match expected.remove(pattern) {
        Some(all) => *keys > all || *keys < all.saturating_sub(strays),
        None => *keys > strays,
    });
    let unexpected: Vec<_> = unexpected.map(|(row, keys)| format!("got {row} {keys}")).collect();
    expected.keys().map(|pattern| format!("no {pattern}")).chain(unexpected).collect()
}

fn check_alone_and_mixed(size: usize, strays: u64) {
    let mixed = KEYSPACES.join("\n");
    let all = KEYSPACES.iter().copied().chain([NAME_FIRST, &*mixed]);
    let all = all.map(|keyspace| faults(keyspace, size, strays));
    let all: Vec<_> = all.filter(|faults| !faults.is_empty()).collect();
    assert!(all.is_empty(), "{all:?}");
}

#[test]
fn twenty_keys_a_family() {
    check_alone_and_mixed(20, 0);
}

#[test]
fn a_thousand_keys_a_family() {
    check_alone_and_mixed(1000, 0);
}

#[test]
#[ignore = "takes minutes unless optimised"]
fn a_hundred_thousand_keys_a_family() {
    // A few base64 tokens in a thousand start and end with what looks like words.
    check_alone_and_mixed(100_000, 200);
}
