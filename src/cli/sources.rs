//! Turns paths that may be dumps or saved profiles into one [`Profile`].

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use super::Failure;
use super::flags::ReadFlags;
use super::scanning::Reader;
use crate::input::{STDIN, decompressed, folder};
use crate::report::families::Grouping;
use crate::report::profile::{
    Basis, Patterns, Profile, ProfileError, Profiling, starts_like_profile,
};
use crate::scan::overlap::{Identity, refuse_copy};
use crate::scan::{Dump, Fold, Wants};

/// The shards of one deployment, with the profiles among them loaded and the dumps not yet read.
pub struct Sources {
    /// Has the dumps to scan, and every file among its `inputs`.
    pub reader: Reader,
    /// The saved profiles, merged.
    pub saved: Option<Profile>,
    /// How the dumps' names will be grouped.
    pub grouping: Grouping,
    basis: Basis,
    identities: Vec<Identity>,
}

impl Sources {
    /// Without a `grouping`, it is that of the saved profiles or else the automatic one.
    pub fn new(
        paths: &[PathBuf],
        flags: &ReadFlags,
        grouping: Option<Grouping>,
    ) -> Result<Self, Failure> {
        Reader::refuse_stdin_twice(paths)?;
        if grouping.as_ref().is_some_and(|it| it.patterns.len() > Patterns::MOST_GIVEN) {
            let most = Patterns::MOST_GIVEN;
            return Err(Failure::Usage(format!("--pattern can be given at most {most} times")));
        }
        let (mut dumps, mut profiles) = (Vec::new(), Vec::new());
        for path in paths {
            match profiles_at(path, flags).map_err(|error| unreadable(path, error.into()))? {
                found if found.is_empty() => dumps.push(path.clone()),
                found => profiles.extend(found),
            }
        }
        let reader = Reader::new(&dumps, flags)?;
        let basis = flags.basis(&reader.scan.assumptions);
        let mut sources = Self {
            reader,
            saved: None,
            grouping: grouping.clone().unwrap_or_default(),
            basis,
            identities: Vec::new(),
        };
        for path in profiles {
            let profile = open(&path).map_err(ProfileError::from).and_then(Profile::load);
            let profile = profile.map_err(|error| unreadable(&path, error))?;
            sources.admit(&path, &profile, grouping.as_ref())?;
            sources.grouping = profile.patterns.grouping.clone();
            sources.add(profile, Some(&path))?;
            sources.reader.inputs.push(path);
        }
        Ok(sources)
    }

    pub fn profile(&mut self) -> Result<Profile, Failure> {
        let nothing = || None::<crate::report::census::Census>;
        self.profile_beside(Wants::default(), nothing).map(|(profile, ..)| profile)
    }

    /// Runs another fold in the same pass. It sees only the dumps, whose shards come last.
    pub fn profile_beside<F: Fold>(
        &mut self,
        wants: Wants,
        new_fold: impl Fn() -> F + Sync,
    ) -> Result<(Profile, F, Vec<Dump>), Failure> {
        let assumptions = &self.reader.scan.assumptions;
        let profiling = Profiling::new(self.grouping.clone(), self.basis.clone(), assumptions);
        let ((profiler, fold), dumps) =
            self.reader.scan(&profiling.wants(wants), || (profiling.profiler(), new_fold()))?;
        if !dumps.is_empty() {
            self.add(profiler.finish(&dumps), None)?;
        }
        let partial = !self.reader.damage.is_empty();
        Ok((Profile { partial, ..self.saved.take().unwrap_or_default() }, fold, dumps))
    }

    /// Refuses flags that the profile was not made with, since its keys are gone.
    fn admit(
        &mut self,
        path: &Path,
        profile: &Profile,
        grouping: Option<&Grouping>,
    ) -> Result<(), Failure> {
        let (name, asked, made) = (path.display(), &self.basis, &profile.basis);
        let differs = |asked: &String, made: &String| !asked.is_empty() && asked != made;
        let refused = if differs(&asked.selection, &made.selection) {
            Some("select other keys")
        } else if differs(&asked.model, &made.model) {
            Some("size the keys for another server")
        } else if grouping.is_some_and(|grouping| !profile.patterns.is_grouped_by(grouping)) {
            Some("group the names in another way")
        } else {
            None
        };
        if let Some(what) = refused {
            return Err(Failure::Usage(format!(
                "{name} is a saved profile, so flags cannot {what}; give them to `rdbprof profile`, \
                 or use the dump"
            )));
        }
        if asked.selection != made.selection {
            self.reader.run.note(format_args!("{name}: has only the keys of {}", made.selection));
        }
        let caveats = profile.shards.iter().flat_map(|shard| &shard.caveats);
        for caveat in BTreeSet::from_iter(caveats) {
            self.reader.run.note(format_args!("{name}: {caveat}"));
        }
        if profile.partial {
            let damage = format!("{name}: the profile was salvaged from a damaged dump");
            if !self.reader.run.salvage {
                return Err(Failure::Input(format!("{damage}; pass --salvage to use it")));
            }
            self.reader.damage.push(damage);
        }
        Ok(())
    }

    /// `file` is where it was saved, if it was.
    fn add(&mut self, profile: Profile, file: Option<&Path>) -> Result<(), Failure> {
        let name = |source: &[u8]| match file {
            Some(file) => file.display().to_string(),
            None => String::from_utf8_lossy(source).into_owned(),
        };
        let identities: Vec<_> =
            profile.shards.iter().map(|shard| shard.identity(name(&shard.source))).collect();
        // The shards of one profile were compared when it was made.
        if !self.reader.run.shards_anyway {
            identities.iter().try_for_each(|shard| refuse_copy(&self.identities, shard))?;
        }
        match &mut self.saved {
            None => self.saved = Some(profile),
            Some(saved) => saved.merge(profile).map_err(|error| {
                let (first, second) = (&self.identities[0].name, &identities[0].name);
                Failure::Usage(format!("{first} and {second}: {error}"))
            })?,
        }
        self.identities.extend(identities);
        Ok(())
    }
}

fn unreadable(path: &Path, error: ProfileError) -> Failure {
    Failure::Input(format!("{}: {error}", path.display()))
}

fn open(path: &Path) -> io::Result<Box<dyn BufRead>> {
    if path == Path::new(STDIN) {
        return Ok(Box::new(io::stdin().lock()));
    }
    Ok(Box::new(BufReader::new(decompressed(File::open(path)?)?)))
}

/// Goes by content. What cannot be looked into without using it up is taken for a dump.
pub fn is_profile(path: &Path) -> bool {
    let starts_like_one =
        |mut file: Box<dyn BufRead>| file.fill_buf().is_ok_and(starts_like_profile);
    (path == Path::new(STDIN) || path.is_file()) && open(path).is_ok_and(starts_like_one)
}

/// In a folder, a file named like a profile counts even if it is damaged, so that it fails the run.
pub fn counts_as_profile(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending == "json") || is_profile(file)
}

/// None if `path` is for the scan: a dump, or a folder that holds any.
fn profiles_at(path: &Path, flags: &ReadFlags) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(Vec::from_iter(is_profile(path).then(|| path.to_owned())));
    }
    let mut files = folder::entries(path)?;
    files.retain(|file| counts_as_profile(file));
    if files.is_empty() || folder::find(path).is_err() {
        return Ok(files);
    }
    if let Some(profile) = files.iter().find(|file| opens(file)) {
        flags.run.note(format_args!(
            "{}: not counted, as a folder that holds dumps stands for those",
            profile.display()
        ));
    }
    Ok(Vec::new())
}

fn opens(file: &Path) -> bool {
    open(file).is_ok_and(|file| Profile::load(file).is_ok())
}
