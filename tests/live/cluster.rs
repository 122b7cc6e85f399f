//! A real cluster of three nodes on loopback, formed by `redis-cli --cluster create`.

use std::collections::BTreeMap;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use crate::support::Scratch;
use crate::support::answers::unhex;
use crate::support::run::{Run, rdbprof, row_with};
use crate::support::server::{Server, Setup, program};

const ODD_TAGS: [&[u8]; 8] =
    [b"", b"{}", b"a{}{b}", b"a{{b}}", b"a{b}{c}", b"}a{", b"{\xff\x00}x", "{用户}:1".as_bytes()];

fn cluster(release: &str) -> [Server; 3] {
    let mut nodes = [(); 3].map(|()| Setup::of(release).start_unjoined());
    let create = Run::of(Command::new(program(release, "cli"))).words("--cluster create");
    let create = nodes.iter().fold(create, |run, node| run.arg(format!("127.0.0.1:{}", node.port)));
    create.arg("--cluster-yes").ok();
    for node in &mut nodes {
        while !node.call::<String>(("CLUSTER", "INFO")).contains("cluster_slots_ok:16384") {
            sleep(Duration::from_millis(50));
        }
        node.await_cluster();
    }
    nodes
}

fn fill(node: &mut Server) {
    node.feed(|feed| {
        (0..3000).for_each(|id| feed.send(("SET", format!("user:{id}:name"), "v", "EX", 9000)));
        (0..400).for_each(|id| feed.send(("HSET", format!("{{big}}:order:{id}"), "f", id)));
        ODD_TAGS.iter().for_each(|name| feed.send(("SET", *name, "v")));
    });
}

#[test]
#[ignore = "needs real servers"]
fn three_nodes_are_one_deployment_with_the_slots_that_they_report() {
    for release in ["redis-7.4.7", "valkey-9.1.0"] {
        let (scratch, mut nodes) = (Scratch::new(), cluster(release));
        for (index, node) in nodes.iter_mut().enumerate() {
            fill(node);
            node.save(&scratch.path(&format!("node-{index}/dump.rdb")));
        }
        let run = |words| rdbprof(words).arg(scratch.folder()).ok();

        let summary = run("summary --format json").json();
        let planned = run("slots --shards 3 --sort shard").rows();
        for (index, node) in nodes.iter_mut().enumerate() {
            let keys: i64 = node.call("DBSIZE");
            assert_eq!(summary["shards"][index]["keys"], keys);
            assert_eq!(planned[index].number("keys"), keys);
            let known: String = node.call(("CLUSTER", "NODES"));
            let range =
                format!(" {}-{}", &planned[index]["first_slot"], &planned[index]["last_slot"]);
            assert!(known.lines().any(|line| line.contains("myself") && line.ends_with(&range)));
        }
        assert_eq!(summary["keys"], 3400 + ODD_TAGS.len());
        let patterns = run("patterns").rows();
        assert_eq!(row_with(&patterns, "pattern", "user:*:name").number("keys"), 3000);

        let names = run("keys --columns key_hex").column("key_hex");
        let asked = names.iter().map(|name| ("CLUSTER", "KEYSLOT", unhex(name)));
        let mut expected = BTreeMap::<i64, i64>::new();
        nodes[0]
            .call_each(asked)
            .into_iter()
            .for_each(|slot| *expected.entry(slot).or_default() += 1);
        let slots = run("slots").rows();
        let counts = slots.iter().map(|row| (row.number("slot"), row.number("keys")));
        assert_eq!(BTreeMap::from_iter(counts), expected);
        assert_eq!(slots[0].number("slot"), nodes[0].call::<i64>(("CLUSTER", "KEYSLOT", "big")));
        assert_eq!(&slots[0]["heaviest_tag"], "big");
    }
}
