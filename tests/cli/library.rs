//! The public API, against what real servers answered and against dumps built here.

use std::collections::HashMap;
use std::io::{self, Cursor};

use rdbprof::{Assumptions, Checksum, Dump, Event, Fault, StreamPart, Type};

use crate::support::answers::{Answers, hex};
use crate::support::builder::{self, Kind};
use crate::support::fixture;
use crate::support::run::rdbprof;
use crate::support::server::RELEASES;

fn open(bytes: Vec<u8>) -> Dump {
    Dump::from_reader(Cursor::new(bytes)).unwrap()
}

/// The events of the first key, in words.
fn events(mut dump: Dump) -> Vec<String> {
    let mut events = Vec::new();
    let visited = dump.next_entry().unwrap().unwrap().visit(|event| {
        events.push(match event {
            Event::Member(piece) => format!("member {}", piece.bytes.escape_ascii()),
            Event::Field(piece) => format!("field {}", piece.bytes.escape_ascii()),
            Event::Value(piece) => format!("value {}", piece.bytes.escape_ascii()),
            other => format!("{other:?}"),
        });
        Ok(())
    });
    visited.map(|()| events).unwrap()
}

#[test]
fn keys_and_values_are_what_each_release_loaded() {
    for release in RELEASES {
        let path = fixture(&format!("releases/{release}.rdb"));
        let (mut dump, mut found) = (Dump::open(&path).unwrap(), HashMap::new());
        while let Some(entry) = dump.next_entry().unwrap() {
            let (key, mut elements) = (entry.key().clone(), 0);
            let visited = entry.visit(|event| {
                elements += match event {
                    Event::String(piece) => piece.bytes.len() as i64,
                    Event::Member(piece) => piece.last.into(),
                    Event::Field(piece) if key.key_type == Type::Hash => piece.last.into(),
                    Event::Stream(StreamPart::Entry { .. }) => 1,
                    _ => 0,
                };
                Ok(())
            });
            visited.unwrap();
            let elements = (key.key_type != Type::Module).then_some(elements);
            found.insert((key.database.into(), hex(key.name)), (key.expiry, elements));
        }
        let answers = Answers::recorded(&path).keys.into_iter();
        let answers =
            answers.map(|key| ((key.database, key.key_hex), (key.expiry_ms, key.num_elements)));
        assert!(found == answers.collect(), "{release}");
        assert_eq!(dump.metadata().checksum, Checksum::Verified);
    }
}

#[test]
fn sizes_are_those_of_the_command() {
    let columns = "--sort none --columns encoding,size_in_bytes,memory_usage,len_largest_element";
    for (name, release) in
        [("lru.rdb", None), ("sample.rdb", None), ("releases/redis-6.2.6.rdb", Some("valkey-9.1"))]
    {
        let mut dump = Dump::open(fixture(name)).unwrap();
        let parsed = release.map(|name| name.parse().unwrap());
        dump.assume(&Assumptions { release: parsed, ..Assumptions::default() });
        let ours = dump.sizes().map(Result::unwrap).map(|(_, size)| {
            let (cost, largest) = (size.cost, size.largest_element.unwrap());
            format!("{},{},{},{largest}", cost.encoding, cost.size_in_bytes, cost.memory_usage)
        });
        let flag = release.map(|name| format!("--as {name}")).unwrap_or_default();
        let command = rdbprof("keys").words(columns).words(&flag).arg(fixture(name)).ok();
        assert!(ours.eq(command.text().lines().skip(1)), "{name}");
    }
}

#[test]
fn events_do_not_depend_on_the_encoding() {
    let of = |kind| {
        events(open(builder::Dump::redis("7.2.11").key(kind, "k", &["a", "7", "", "1.5"]).finish()))
    };
    for kind in [Kind::Zset, Kind::ZsetTextScores, Kind::ZsetZiplist] {
        assert_eq!(of(kind)[..4], ["member a", "Score(0.0)", "member 7", "Score(0.5)"]);
    }
    for kind in [Kind::Hash, Kind::HashZipmap, Kind::HashZiplist] {
        assert_eq!(of(kind), ["field a", "value 7", "field ", "value 1.5"]);
    }
}

#[test]
fn a_giant_string_comes_in_pieces() {
    let value = b"0123456789".repeat(200_000);
    for compress in [false, true] {
        let built = builder::Dump::redis("7.2.11").compressed(compress).string("k", &value);
        let (mut dump, mut pieces) = (open(built.finish_unchecked()), Vec::new());
        let visited = dump.next_entry().unwrap().unwrap().visit(|event| {
            let Event::String(piece) = event else { panic!("{event:?}") };
            pieces.push((piece.bytes.to_vec(), piece.last));
            Ok(())
        });
        visited.unwrap();
        assert!(pieces.iter().all(|(bytes, _)| bytes.len() < 300_000));
        assert_eq!(pieces.iter().position(|(_, last)| *last), Some(pieces.len() - 1));
        assert!(pieces.into_iter().flat_map(|(bytes, _)| bytes).eq(value.iter().copied()));
    }
}

#[test]
fn an_error_has_its_place_and_ends_the_keys() {
    let whole = builder::Dump::redis("7.2.11").string("a", "v").string("b", "value").finish();
    let cut = whole.len() - 11;
    let results = Vec::from_iter(open(whole[..cut].to_vec()).sizes());
    let [Ok(_), Err(error)] = &results[..] else { panic!("{results:?}") };
    assert!(matches!(error.fault, Fault::Truncated) && error.offset == cut as u64);
    assert_eq!((&error.key, &error.last_good_key), (&Some("b".into()), &Some("a".into())));

    let mut changed = whole.clone();
    changed[cut] ^= 1;
    let results = Vec::from_iter(open(changed).keys());
    assert!(matches!(&results[..], [Ok(_), Ok(_), Err(e)] if matches!(e.fault, Fault::Checksum)));

    let mut dump = open(whole);
    let failed = dump.next_entry().unwrap().unwrap().visit(|_| Err(io::Error::other("enough")));
    assert!(failed.unwrap_err().to_string().starts_with("enough"));
    assert_eq!(std::thread::spawn(move || dump.keys().count()).join().unwrap(), 0);
}
