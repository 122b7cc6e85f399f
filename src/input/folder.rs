//! Finds the dumps in a folder: one per shard, or the snapshot of an `appendonlydir`.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::open::decompressed;

/// Enough for `backups/shard-1/data/appendonlydir`, and an end to symbolic links in a circle.
const MAX_DEPTH: usize = 4;

#[derive(Debug, Default)]
pub struct Found {
    pub dumps: Vec<PathBuf>,
    /// Files of AOF commands that change the data after a snapshot in `dumps`.
    pub later_commands: Vec<PathBuf>,
}

/// `path` itself if it is no folder; else the dumps in it or, if it has none, in its subfolders.
pub fn find(path: &Path) -> io::Result<Found> {
    let mut found = Found::default();
    if !path.is_dir() {
        found.dumps.push(path.to_owned());
        return Ok(found);
    }
    search(path, MAX_DEPTH, &mut found)?;
    if found.dumps.is_empty() {
        return Err(io::Error::other("the folder holds no dump"));
    }
    Ok(found)
}

/// The entries of a folder by name, without hidden ones.
pub fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        paths.push(entry?.path());
    }
    paths.retain(|path| !file_name(path).starts_with('.'));
    paths.sort();
    Ok(paths)
}

fn search(folder: &Path, depth: usize, found: &mut Found) -> io::Result<()> {
    let (folders, files): (Vec<_>, Vec<_>) = entries(folder)?.into_iter().partition(|p| p.is_dir());
    let before = found.dumps.len();
    for manifest in files.iter().filter(|path| is_manifest(path)) {
        read_manifest(folder, manifest, found)?;
    }
    if found.dumps.len() == before {
        found.dumps.extend(files.into_iter().filter(|path| is_dump(path)));
    }
    if found.dumps.len() == before && depth > 0 {
        for folder in folders.iter().filter(|path| file_name(path) != "lost+found") {
            search(folder, depth - 1, found)?;
        }
    }
    Ok(())
}

/// It is named after `appendfilename`, which can be anything.
fn is_manifest(path: &Path) -> bool {
    let name = file_name(path);
    name.ends_with(".manifest")
        && !is_unfinished(&name)
        && (name.ends_with(".aof.manifest") || starts_with(path, &[b"file "]))
}

/// A server writes `temp-PID.rdb` and the like, and renames them once they are whole.
fn is_unfinished(name: &str) -> bool {
    name.starts_with("temp-")
        && [".rdb", ".aof", ".manifest"].iter().any(|ending| name.ends_with(ending))
}

/// Each line is name-value pairs: `file appendonly.aof.1.base.rdb seq 1 type b`.
fn read_manifest(folder: &Path, manifest: &Path, found: &mut Found) -> io::Result<()> {
    let before = found.dumps.len();
    for line in fs::read_to_string(manifest)?.lines() {
        // The name is in quotes if it has a blank.
        let entry = line.strip_prefix("file ").and_then(|rest| rest.rsplit_once(" seq "));
        let Some((name, rest)) = entry else { continue };
        let file = folder.join(name.trim_matches('"'));
        match rest.split_whitespace().skip_while(|word| *word != "type").nth(1) {
            Some("b") => found.dumps.push(file),
            Some("i") if file.metadata().map_or(true, |file| file.len() > 0) => {
                found.later_commands.push(file);
            }
            _ => {}
        }
    }
    if found.dumps.len() == before {
        return Err(io::Error::other("its AOF manifest names no base file, so it has no snapshot"));
    }
    Ok(())
}

/// A file named like a dump counts even if it is damaged, so that it fails the run.
pub fn is_dump(path: &Path) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    if is_unfinished(&name) {
        return false;
    }
    let endings = [".rdb", ".rdb.gz", ".rdb.zst", ".rdb.xz", ".rdb.lz4"];
    endings.iter().any(|ending| name.ends_with(ending))
        || path.is_file() && starts_with(path, &[b"REDIS0", b"VALKEY0"])
}

fn starts_with(path: &Path, magic: &[&[u8]]) -> bool {
    let mut start = [0; 7];
    let read = File::open(path).and_then(|file| decompressed(file)?.read_exact(&mut start));
    read.is_ok() && magic.iter().any(|magic| start.starts_with(magic))
}

fn file_name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}
