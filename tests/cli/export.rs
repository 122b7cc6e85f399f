//! `export`, on dumps whose contents are known.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::support::builder::{Dump, Kind};
use crate::support::run::{Via, rdbprof};
use crate::support::workload::FAR_FUTURE_MS;
use crate::support::{Scratch, fixture};

/// The commands of a RESP stream, each as its arguments.
fn commands(mut resp: &[u8]) -> Vec<Vec<Vec<u8>>> {
    let (mut parser, mut commands) = (redis::Parser::new(), Vec::new());
    while let Ok(command) = parser.parse_value(&mut resp) {
        commands.push(redis::from_redis_value(command).unwrap());
    }
    commands
}

#[test]
fn each_type_has_its_documented_form() {
    let dump = Dump::redis("8.8.0").select(2).expiry(FAR_FUTURE_MS).idle(7);
    let dump = dump.string(b"\xff", b"\xff\x00").string("quoted", "\"用户\"\n");
    let dump =
        dump.key(Kind::Quicklist, "l", &["a", "12"]).key(Kind::ZsetListpack, "z", &["a", "b"]);
    let dump = dump.key(Kind::HashWithTtls, "h", &["f", "v"]).key(Kind::Array, "a", &["x", "y"]);
    let dump = dump.key(Kind::Stream1, "x", &["f", "v"]).finish();
    let lines = rdbprof("export -").stdin(dump).ok().json_lines();
    let first = json!({"database": 2, "type": "string", "key": r#""\xff""#,
        "expiry_ms": FAR_FUTURE_MS, "idle_seconds": 7, "value": {"base64": "/wA="}});
    assert_eq!(lines[0], first);
    let time = FAR_FUTURE_MS;
    let group = json!({"name": "group", "last_delivered_id": "1-0", "entries_read": null,
        "pending": [{"id": "1-0", "delivered_at_ms": time, "deliveries": 1}],
        "consumers": [{"name": "consumer", "seen_at_ms": time, "active_at_ms": time, "pending": ["1-0"]}],
        "released": []});
    let values = [
        json!("\"用户\"\n"),
        json!(["a", "12"]),
        json!([{"member": "a", "score": 0}, {"member": "b", "score": 0.5}]),
        json!({"f": "v"}),
        json!({"next_index": 0, "elements": [{"index": 0, "value": "x"}, {"index": 3, "value": "y"}]}),
        json!({"entries": [{"id": "1-0", "fields": [["f", "v"]]}], "last_id": "1-0",
            "max_deleted_id": null, "entries_added": null, "groups": [group]}),
    ];
    assert_eq!(Vec::from_iter(lines[1..].iter().map(|line| line["value"].clone())), values);
    assert_eq!(lines[4]["field_expiry_ms"], json!({"f": time}));
}

#[test]
fn infinite_scores_are_valid_json() {
    let line = rdbprof("export").arg(fixture("cases/infinite-scores.rdb")).ok().json();
    let scores = line["value"].as_array().unwrap().iter().map(|member| member["score"].clone());
    assert_eq!(Vec::from_iter(scores), [json!("-inf"), json!(1.5), json!("inf")]);
}

#[test]
fn what_is_no_key_is_named() {
    rdbprof("export")
        .arg(fixture("cases/function.rdb"))
        .ok()
        .says("not exported")
        .says("greetings");
}

/// Several batches in two databases, with keys too long for any batch.
fn large_dump() -> (Vec<u8>, [Vec<u8>; 2]) {
    let text = "€\"".repeat(600_000).into_bytes();
    let cut_character = [&text[..], b"\xe2\x82"].concat();
    let members = Vec::from_iter((0..20_000).map(|n| format!("{n:030}")));
    let mut dump = Dump::redis("7.2.11").string("text", &text).key(Kind::Set, "set", &members);
    dump = dump.compressed(true).string("binary", &cut_character).compressed(false);
    for n in 0..3000 {
        dump =
            if n == 1500 { dump.select(1) } else { dump }.string(format!("k{n}"), "v".repeat(700));
    }
    (dump.finish(), [text, cut_character])
}

#[test]
fn large_values_are_exact_and_commands_are_bounded() {
    let (dump, [text, binary]) = large_dump();
    let lines = rdbprof("export -").stdin(dump.clone()).ok().json_lines();
    assert!(lines[0]["value"].as_str().unwrap().as_bytes() == text);
    assert!(
        BASE64_STANDARD.decode(lines[2]["value"]["base64"].as_str().unwrap()).unwrap() == binary
    );

    let resp = rdbprof("export - --format resp --match text --match set").stdin(dump).ok().stdout;
    let commands = commands(&resp);
    let of = |key: &'static str| commands.iter().filter(move |words| words[1] == key.as_bytes());
    assert!(Vec::from_iter(of("text").flat_map(|words| words[2].clone())) == text);
    assert_eq!(of("set").map(|words| words.len() - 2).sum::<usize>(), 20_000);
    assert!(commands.iter().all(|words| words.len() <= 1026 && words.concat().len() < 1_100_000));
}

#[test]
fn the_output_is_the_same_at_any_thread_count_and_from_a_pipe() {
    let scratch = Scratch::new();
    let dump = scratch.write("dump.rdb", large_dump().0);
    for format in ["jsonl", "resp"] {
        let export = |threads| rdbprof(&format!("export --format {format} --threads {threads}"));
        let alone = export(1).arg(&dump).ok().stdout;
        for via in Via::BOTH {
            assert!(export(4).input(via, &dump).ok().stdout == alone, "{format} {via:?}");
        }
    }
}

#[test]
fn damage_leaves_no_file_and_spoils_standard_output() {
    let (scratch, whole) = (Scratch::new(), std::fs::read(fixture("sample.rdb")).unwrap());
    let mut changed = whole.clone();
    *changed.last_mut().unwrap() ^= 1;
    for dump in [&changed, &whole[..whole.len() / 2]] {
        rdbprof("export - -o").arg(scratch.path("out.jsonl")).stdin(dump).exits(3);
        assert!(scratch.names().is_empty());
        let output = rdbprof("export -").stdin(dump).exits(3);
        assert!(output.text().ends_with("\nrdbprof failed, and this export is incomplete\n"));
        let commands = commands(&rdbprof("export - --format resp").stdin(dump).exits(3).stdout);
        assert_eq!(commands.last().unwrap(), &[b"rdbprof-failed-and-this-export-is-incomplete"]);
    }
    let file = scratch.write("changed.rdb", changed);
    assert_eq!(commands(&rdbprof("export --format resp").arg(file).exits(3).stdout).len(), 1);
}

#[test]
fn a_salvage_has_only_whole_keys() {
    let dump = Dump::redis("7.2.11").string("good", "v").raw([Kind::Zset.id()]).text("bad");
    let dump =
        dump.length(2).text("a").raw(1f64.to_le_bytes()).text("b").raw(f64::NAN.to_le_bytes());
    let output = rdbprof("export - --salvage").stdin(dump.finish()).exits(3);
    output.says("a score is not a number");
    assert!(output.text().contains("good") && !output.text().contains("bad"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_not_blamed_on_the_dump() {
    for format in ["jsonl", "resp"] {
        let export = rdbprof("export - -o /dev/full --format").arg(format);
        export.stdin(large_dump().0).exits(3).says("cannot write: /dev/full");
    }
}

/// Workers that wait for the reader come to their keys after the window has given those pages back.
#[test]
#[cfg(target_os = "linux")]
fn memory_does_not_grow_with_the_dump() {
    use std::io::{self, Read};
    const MIB: u64 = 1 << 20;
    let (scratch, value) = (Scratch::new(), vec![b'v'; 10 * MIB as usize]);
    let dump = (0..20).fold(Dump::redis("7.2.11"), |dump, n| dump.string(format!("k{n}"), &value));
    let dump = scratch.write("dump.rdb", dump.finish_unchecked());
    let export = rdbprof("export --format resp --threads 4 --no-checksum").arg(dump);
    let mut child = export.into_command().stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut output = child.stdout.take().unwrap();
    assert_eq!(io::copy(&mut (&mut output).take(195 * MIB), &mut io::sink()).unwrap(), 195 * MIB);
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    io::copy(&mut output, &mut io::sink()).unwrap();
    assert!(child.wait().unwrap().success());
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    let kibibytes: u64 = peak.trim_end_matches("kB").trim().parse().unwrap();
    // The dump has 200 MiB, and the code of a debug build counts too.
    assert!(kibibytes < 128 << 10, "{peak}");
}
