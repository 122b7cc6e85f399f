//! Turns the flags into a scan, and runs it with a progress bar and notes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::flags::{ReadFlags, RunFlags};
use super::{Failure, progress};
use crate::input::{Progress, STDIN, folder};
use crate::scan::{Dump, Fold, Scan, Wants};

pub struct Reader {
    pub scan: Scan,
    pub run: RunFlags,
    /// Every file that is read, so that none is overwritten.
    pub inputs: Vec<PathBuf>,
    /// What `--salvage` stopped at.
    pub damage: Vec<String>,
}

impl Reader {
    pub fn refuse_stdin_twice(paths: &[PathBuf]) -> Result<(), Failure> {
        if paths.iter().filter(|path| *path == Path::new(STDIN)).count() > 1 {
            return Err(Failure::Usage("standard input can be read only once".into()));
        }
        Ok(())
    }

    /// `dumps` are files, folders or `-`.
    pub fn new(dumps: &[PathBuf], flags: &ReadFlags) -> Result<Self, Failure> {
        Self::refuse_stdin_twice(dumps)?;
        let mut scan = Scan {
            dumps: Vec::new(),
            selection: flags.select.selection(),
            assumptions: flags.model.assumptions()?,
            threads: flags.run.threads(),
            verify_checksum: !flags.run.no_checksum,
            shards_anyway: flags.run.shards_anyway,
            salvage: flags.run.salvage,
            progress: Progress::default(),
        };
        let mut inputs = Vec::from_iter(flags.model.server_config.clone());
        for path in dumps {
            let found = folder::find(path)
                .map_err(|error| Failure::Input(format!("{}: {error}", path.display())))?;
            for commands in &found.later_commands {
                flags.run.note(format_args!(
                    "{}: these AOF commands follow the snapshot, and are not counted",
                    commands.display()
                ));
            }
            inputs.extend(found.dumps.iter().cloned().chain(found.later_commands));
            scan.dumps.extend(found.dumps);
        }
        Ok(Self { scan, run: flags.run.clone(), inputs, damage: Vec::new() })
    }

    pub fn scan<F: Fold>(
        &mut self,
        wants: &Wants,
        new_fold: impl Fn() -> F + Sync,
    ) -> Result<(F, Vec<Dump>), Failure> {
        let scanned =
            progress::show_during(&self.scan, self.run.quiet, || self.scan.run(wants, new_fold))?;
        self.damage.extend(scanned.damage.iter().map(ToString::to_string));
        // Fifty shards of one release need the remark once.
        let mut said = BTreeSet::new();
        for dump in &scanned.dumps {
            let commands = dump
                .metadata
                .commands_follow
                .then_some("AOF commands follow the snapshot, and are not counted");
            for note in dump
                .model
                .caveats
                .iter()
                .map(String::as_str)
                .filter(|note| said.insert(*note))
                .chain(commands)
            {
                self.run.note(format_args!("{}: {note}", dump.name));
            }
        }
        Ok((scanned.fold, scanned.dumps))
    }
}
