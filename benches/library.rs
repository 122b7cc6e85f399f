//! The decoder and the model on one thread, through the library, for each kind of value.

#[path = "../tests/support/mod.rs"]
mod support;

use std::hint::black_box;
use std::io::Cursor;
use std::sync::Arc;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use fastrand::Rng;
use support::builder::{Dump, Kind};

/// Name, value type, keys and elements in each.
const KEYSPACES: [(&str, Kind, usize, usize); 5] = [
    ("strings", Kind::String, 200_000, 1),
    ("listpack hashes", Kind::HashListpack, 20_000, 20),
    ("ziplist hashes", Kind::HashZiplist, 20_000, 20),
    ("one large hash", Kind::Hash, 1, 400_000),
    ("one large sorted set", Kind::Zset, 1, 400_000),
];

fn dump(kind: Kind, keys: usize, elements: usize) -> Arc<[u8]> {
    let mut rng = Rng::with_seed(1);
    let mut dump = Dump::redis("7.2.11").compressed(true);
    for key in 0..keys {
        // Every other element is a number, which serves as a value and as a score.
        let element = |index: usize| match index % 2 {
            0 => format!("element:{index}:{}", "ab".repeat(rng.usize(..12))),
            _ => rng.u32(..).to_string(),
        };
        let elements: Vec<String> = (0..elements).map(element).collect();
        dump = dump.key(kind, format!("key:{key}"), &elements);
    }
    dump.finish().into()
}

fn benchmarks(criterion: &mut Criterion) {
    for (name, kind, keys, elements) in KEYSPACES {
        let bytes = dump(kind, keys, elements);
        let open = || rdbprof::Dump::from_reader(Cursor::new(bytes.clone())).unwrap();
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Bytes(bytes.len() as u64));
        group.bench_function("keys", |b| b.iter(|| open().keys().map(Result::unwrap).count()));
        group.bench_function("sizes", |b| {
            b.iter(|| open().sizes().map(|sized| sized.unwrap().1.cost.size_in_bytes).sum::<u64>());
        });
        group.bench_function("values", |b| {
            b.iter(|| {
                let mut dump = open();
                while let Some(entry) = dump.next_entry().unwrap() {
                    let visited = entry.visit(|event| {
                        black_box(event);
                        Ok(())
                    });
                    visited.unwrap();
                }
            });
        });
    }
}

criterion_group!(all, benchmarks);
criterion_main!(all);
