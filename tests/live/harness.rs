//! The other tests' own instruments, held against a real server.

use fastrand::Rng;

use crate::support::Scratch;
use crate::support::answers::Answers;
use crate::support::builder::{Dump, Kind, random};
use crate::support::server::Setup;

#[test]
#[ignore = "needs real servers"]
fn a_server_finds_in_the_builders_dumps_what_the_builder_put_there() {
    let shared = Kind::REDIS.into_iter().filter(|kind| kind.id() <= 21);
    let valkey_kinds: Vec<_> = shared.chain([Kind::ValkeyHashWithTtls]).collect();
    let cases = [
        ("redis-8.8.0", Dump::redis("8.8.0"), &Kind::REDIS[..]),
        ("valkey-9.1.0", Dump::valkey("9.1.0"), &valkey_kinds),
    ];
    for (release, start, kinds) in cases {
        let (dump, listed) = random::keys(start, &mut Rng::with_seed(1), &kinds.repeat(4), 300);
        let scratch = Scratch::new();
        let setup = Setup::of(release).set("sanitize-dump-payload", "yes");
        let answers = Answers::ask_in_full(&setup, &scratch.write("dump.rdb", dump.finish()));
        assert_eq!(answers.keys.len(), listed.len(), "{release}");
        for (key, listed) in answers.keys.iter().zip(listed) {
            let found = (key.database, &key.key_hex, &key.r#type, key.num_elements, key.expiry_ms);
            let (name, kind) = (&listed.key_hex, &listed.type_name);
            assert_eq!(found, (listed.database, name, kind, listed.num_elements, listed.expiry_ms));
            if kind != "array" {
                assert_eq!(key.len_largest_element, listed.len_largest_element, "{key:?}");
            }
        }
    }
}

#[test]
#[ignore = "needs real servers"]
fn an_empty_dump_makes_no_server_grow() {
    let scratch = Scratch::new();
    let dump = scratch.write("dump.rdb", Dump::redis("6.2.6").finish());
    for release in crate::support::server::RELEASES {
        let growth = Answers::ask(&Setup::of(release), &dump).growth;
        assert!(growth.abs() <= 2048, "{release} grew by {growth}");
    }
}
