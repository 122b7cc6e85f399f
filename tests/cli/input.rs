//! Backups as they really arrive, and files that are none.

use std::fs;
use std::io::Write;

use crate::support::builder::Dump;
use crate::support::run::{Via, rdbprof};
use crate::support::{Scratch, fixture};

type Compressor = fn(&[u8]) -> Vec<u8>;

const COMPRESSORS: [(&str, Compressor); 4] =
    [("gzip", gzip), ("zstd", zstd), ("xz", xz), ("lz4", lz4)];

const SET_COMMAND: &[u8] = b"*3\r\n$3\r\nSET\r\n$5\r\nlater\r\n$1\r\nv\r\n";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

fn xz(bytes: &[u8]) -> Vec<u8> {
    liblzma::encode_all(bytes, 0).unwrap()
}

fn lz4(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = lz4_flex::frame::FrameEncoder::new(Vec::new());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn sample() -> Vec<u8> {
    fs::read(fixture("sample.rdb")).unwrap()
}

fn sample_keys() -> Vec<u8> {
    rdbprof("keys").arg(fixture("sample.rdb")).ok().stdout
}

/// `bytes` give the sample's result, as a file and through a pipe. Returns the last messages.
#[track_caller]
fn assert_reads_as_sample(name: &str, bytes: &[u8]) -> String {
    let (scratch, expected) = (Scratch::new(), sample_keys());
    let dump = scratch.write(name, bytes);
    let [_, messages] = Via::BOTH.map(|via| {
        let output = rdbprof("keys").input(via, &dump).ok();
        assert!(output.stdout == expected, "{name}, {via:?}");
        output.stderr
    });
    messages
}

#[test]
fn any_name_of_a_file_will_do() {
    assert_reads_as_sample("备份 2027/not compressed.rdb.gz", &sample());
}

#[test]
fn compression_is_recognised_by_content() {
    for (name, compress) in COMPRESSORS {
        assert_reads_as_sample(&format!("{name}.rdb"), &compress(&sample()));
    }
}

#[test]
fn every_member_of_a_compressed_file_is_read() {
    for (name, compress) in COMPRESSORS {
        let members: Vec<_> = sample().chunks(100_000).flat_map(compress).collect();
        assert_reads_as_sample(name, &members);
    }
}

#[test]
fn a_cut_compressed_file_is_refused() {
    for (_, compress) in COMPRESSORS {
        let whole = compress(&sample());
        assert!(rdbprof("keys -").stdin(&whole[..whole.len() / 2]).exits(3).stdout.is_empty());
    }
}

#[test]
#[cfg(unix)]
fn a_named_pipe_is_read() {
    let scratch = Scratch::new();
    let pipe = scratch.path("dump.rdb");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let run = rdbprof("keys").arg(&pipe);
    let writer = std::thread::spawn(move || fs::write(pipe, sample()));
    assert!(run.ok().stdout == sample_keys());
    writer.join().unwrap().unwrap();
}

#[test]
fn padding_or_a_diskless_marker_may_follow_the_checksum() {
    assert_reads_as_sample("padded", &[sample(), vec![0; 509]].concat());
    assert_reads_as_sample("diskless", &[sample(), b"0123456789abcdef0123".repeat(2)].concat());
}

#[test]
fn commands_after_a_snapshot_are_said_to_be_left_out() {
    let messages = assert_reads_as_sample("appendonly.aof", &[&sample(), SET_COMMAND].concat());
    assert!(messages.contains("not counted"), "{messages}");
}

#[test]
fn an_appendonlydir_is_read_by_its_manifest() {
    let scratch = Scratch::new();
    let file = |name: &str| format!("appendonlydir/appendonly.aof.{name}");
    scratch.write(&file("1.base.rdb"), Dump::redis("7.2.11").string("history", "v").finish());
    scratch.write(&file("2.base.rdb"), sample());
    scratch.write(&file("2.incr.aof"), SET_COMMAND);
    let manifest = "file appendonly.aof.2.base.rdb seq 2 type b\n\
                    file appendonly.aof.1.base.rdb seq 1 type h\n\
                    file appendonly.aof.2.incr.aof seq 2 type i\n";
    scratch.write(&file("manifest"), manifest);
    let output = rdbprof("keys").arg(scratch.path("appendonlydir")).ok();
    assert!(output.says("not counted").stdout == sample_keys());
}

#[test]
fn a_file_that_is_no_dump_is_named_for_what_it_is() {
    let mut tar = vec![0; 1024];
    tar[..8].copy_from_slice(b"dump.rdb");
    tar[257..265].copy_from_slice(b"ustar\x0000");
    let cases: [(&[u8], &str); 8] = [
        (b"", "empty"),
        (SET_COMMAND, "AOF"),
        (&tar, "tar"),
        (&gzip(&tar), "tar"),
        (b"PK\x03\x04\x14\0\0\0\x08\0 and so on", "zip"),
        (b"<!DOCTYPE html>\n<html><title>403 Forbidden</title></html>", "HTML"),
        (b"Salted__\x8a\x11\xf0\x07 and so on", "encrypted"),
        (b"some notes about the backup", "RDB"),
    ];
    let scratch = Scratch::new();
    for (bytes, what) in cases {
        let dump = scratch.write("backup", bytes);
        for via in Via::BOTH {
            assert!(rdbprof("keys").input(via, &dump).exits(3).says(what).stdout.is_empty());
        }
    }
}

#[test]
fn a_format_from_the_future_is_refused_by_its_version() {
    rdbprof("keys -").stdin(Dump::new("REDIS0047").string("k", "v").finish()).exits(3).says("47");
}

#[test]
fn a_missing_file_or_a_folder_without_a_dump_is_an_error() {
    let scratch = Scratch::new();
    rdbprof("keys").arg(scratch.path("absent.rdb")).exits(3).says("absent.rdb");
    rdbprof("keys").arg(scratch.folder()).exits(3);
}

#[test]
fn zeros_may_follow_a_gzip_file() {
    assert_reads_as_sample("padded.gz", &[gzip(&sample()), vec![0; 300_000]].concat());
}

#[test]
fn an_aof_may_have_any_name_and_be_in_the_middle_of_a_rewrite() {
    let scratch = Scratch::new();
    scratch.write("data/temp-rewriteaof-7.aof", &sample()[..1000]);
    scratch.write("data/logs/my log.1.base.rdb", sample());
    scratch.write("data/logs/my log.1.incr.aof", SET_COMMAND);
    let manifest =
        "file \"my log.1.base.rdb\" seq 1 type b\nfile \"my log.1.incr.aof\" seq 1 type i\n";
    scratch.write("data/logs/my log.manifest", manifest);
    let output = rdbprof("keys").arg(scratch.path("data")).ok();
    assert!(output.says("not counted").stdout == sample_keys());
}

#[test]
fn small_values_from_a_pipe_need_no_temporary_file() {
    let scratch = Scratch::new();
    let export = rdbprof("export -").env("TMPDIR", scratch.path("absent")).stdin(sample()).ok();
    assert_eq!(export.json_lines().len(), 1330);
}
