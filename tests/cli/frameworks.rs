//! Keyspaces in the style of real frameworks give their families, one row each, with no flags.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::support::builder::Dump;
use crate::support::run::rdbprof;

/// Writes `count` keys for each template, and expects one row for it. In a template, `<KIND>` is a
/// part that varies, and the pattern has `*` there.
#[track_caller]
fn assert_families(families: &[(&str, usize)]) {
    let (mut rng, mut dump) = (Rng::with_seed(7), Dump::redis("7.2.11"));
    let mut expected = BTreeMap::new();
    for (template, count) in families {
        let pieces = || template.split(['<', '>']).enumerate();
        for index in 0..*count {
            let piece = |(at, text): (usize, &str)| match at % 2 {
                0 => text.to_owned(),
                _ => varying(text, index, &mut rng),
            };
            dump = dump.string(String::from_iter(pieces().map(piece)), "v");
        }
        let pattern = String::from_iter(pieces().map(|(at, text)| [text, "*"][at % 2]));
        expected.insert(pattern, *count as u64);
    }
    let rows = rdbprof("patterns - --format jsonl").stdin(dump.finish()).ok().json_lines();
    let row = |row: &serde_json::Value| {
        (row["pattern"].as_str().unwrap().to_owned(), row["keys"].as_u64().unwrap())
    };
    assert_eq!(BTreeMap::from_iter(rows.iter().map(row)), expected);
}

fn varying(kind: &str, index: usize, rng: &mut Rng) -> String {
    let mut of = |alphabet: &str, len: usize| {
        let letters = Vec::from_iter(alphabet.chars());
        String::from_iter((0..len).map(|_| letters[rng.usize(..letters.len())]))
    };
    let (hex, lower) = ("0123456789abcdef", "abcdefghijklmnopqrstuvwxyz");
    match kind {
        "id" => (1000 + index).to_string(),
        "md5" => of(hex, 32),
        "sha1" => of(hex, 40),
        "uuid" => [8, 4, 4, 4, 12].map(|len| of(hex, len)).join("-"),
        // Nothing parts the backend's name from the random key, so they are one word.
        "session" => of(&format!("{lower}0123456789"), 32),
        "base62" => of(&format!("{lower}{}0123456789", lower.to_uppercase()), 40),
        "date" => {
            format!("{}-{:02}-{:02}", 2020 + index / 336, 1 + index / 28 % 12, 1 + index % 28)
        }
        "millis" => (1_798_761_600_000 + 60_000 * index).to_string(),
        "ip" => format!("10.{}.{}.7", index / 200, index % 200),
        "email" => format!("{}.{}@example.org", of(lower, 5), of(lower, 7)),
        "login" => of(lower, 8),
        "phone" => format!("138{:08}", index * 7919),
        "人名" => of(
            "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高伟芳娜敏静丽强磊军洋勇艳杰涛明超秀霞平刚",
            4,
        ),
        _ => panic!("no such kind: {kind}"),
    }
}

#[test]
fn django() {
    assert_families(&[
        (":<id>:django.contrib.sessions.cache<session>", 400),
        (":<id>:views.decorators.cache.cache_header..<md5>.en-us.UTC", 200),
        (":<id>:template.cache.sidebar.<md5>", 150),
        (":<id>:throttle_anon_<ip>", 120),
        ("asgi:group:chat_<id>", 90),
    ]);
}

#[test]
fn rails_and_sidekiq() {
    assert_families(&[
        ("cache:views/products/<id>/card", 300),
        ("_session_id:<id>::<md5>", 250),
        ("stat:processed:<date>", 365),
        ("stat:failed:<date>", 365),
        ("rack::attack:<id>:req/ip:<ip>", 100),
        ("stat:processed", 1),
        ("queue:default", 1),
        ("queue:mailers", 1),
        ("schedule", 1),
        ("retry", 1),
    ]);
}

#[test]
fn spring_session() {
    assert_families(&[
        ("spring:session:sessions:<uuid>", 500),
        ("spring:session:sessions:expires:<uuid>", 500),
        ("spring:session:expirations:<millis>", 30),
        (
            "spring:session:index:org.springframework.session.FindByIndexNameSessionRepository.\
             PRINCIPAL_NAME_INDEX_NAME:<login>",
            300,
        ),
    ]);
}

#[test]
fn laravel() {
    assert_families(&[
        ("laravel_database_laravel_cache_:<base62>", 400),
        ("laravel_database_laravel_cache_:<sha1>:timer", 100),
        ("laravel_database_laravel_cache_:password_reset:<email>", 80),
        ("laravel_horizon:<uuid>", 300),
        ("laravel_horizon:recent_jobs", 1),
        ("laravel_database_queues:default", 1),
        ("laravel_database_queues:default:delayed", 1),
    ]);
}

#[test]
fn celery() {
    assert_families(&[
        ("celery-task-meta-<uuid>", 600),
        ("celery-taskset-meta-<uuid>", 50),
        ("_kombu.binding.<uuid>.reply.celery.pidbox", 20),
        ("_kombu.binding.celery", 1),
        ("celery", 1),
        ("unacked", 1),
        ("unacked_index", 1),
    ]);
}

#[test]
fn bullmq() {
    assert_families(&[
        ("bull:emails:<id>", 500),
        ("bull:emails:<id>:logs", 200),
        ("bull:emails:<id>:lock", 12),
        ("bull:video:<id>", 300),
        ("bull:emails:wait", 1),
        ("bull:emails:completed", 1),
        ("bull:emails:events", 1),
        ("bull:video:wait", 1),
    ]);
}

#[test]
fn names_in_chinese() {
    assert_families(&[
        ("用户:<id>:资料", 300),
        ("用户:<id>:购物车", 200),
        ("订单_<id>", 250),
        ("短信验证码：<phone>", 150),
        ("昵称:<人名>", 300),
        ("系统:配置", 1),
    ]);
}
