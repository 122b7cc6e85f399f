//! Turns paths that each stand for one day into profiles that can be compared.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::slice;

use super::Failure;
use super::flags::ReadFlags;
use super::scanning::Reader;
use super::sources::{Sources, counts_as_profile};
use crate::input::folder;
use crate::report::families::Grouping;
use crate::report::history::{Day, History};

/// With the profiles loaded, and the dumps not yet read.
pub struct Days {
    /// Scans nothing itself, but has the inputs and the damage of every day.
    pub reader: Reader,
    /// That of the flags, or else of the first saved profile.
    pub grouping: Grouping,
    days: Vec<(String, Sources)>,
}

impl Days {
    /// Each path is a dump, a profile, or a folder of one day's shards.
    pub fn new(
        paths: &[PathBuf],
        flags: &ReadFlags,
        grouping: Option<Grouping>,
    ) -> Result<Self, Failure> {
        Reader::refuse_stdin_twice(paths)?;
        let (mut reader, mut days) = (Reader::new(&[], flags)?, Vec::new());
        for path in paths {
            let sources = Sources::new(slice::from_ref(path), flags, grouping.clone())?;
            reader.inputs.extend(sources.reader.inputs.iter().cloned());
            days.push((path.display().to_string(), sources));
        }
        let saved = days.iter().find(|(_, sources)| sources.saved.is_some());
        let grouping = saved.map(|(_, sources)| sources.grouping.clone()).or(grouping);
        Ok(Self { reader, grouping: grouping.unwrap_or_default(), days })
    }

    pub fn read(&mut self) -> Result<Vec<Day>, Failure> {
        let mut days = Vec::new();
        for (name, mut sources) in self.days.drain(..) {
            sources.grouping = self.grouping.clone();
            days.push(Day { name, profile: sources.profile()? });
            self.reader.damage.append(&mut sources.reader.damage);
        }
        Ok(days)
    }

    /// Says which servers the sizes are for, if people read them or if the days differ in that.
    pub fn note_models(&self, history: &History, for_people: bool) {
        let shards = history.days.iter().flat_map(|day| &day.profile.shards);
        if for_people || !history.is_sized_alike() {
            let models = BTreeSet::from_iter(shards.map(|shard| shard.model.clone()));
            self.reader.run.note_models(models.into_iter());
        }
    }
}

/// A folder on its own stands for the dumps, profiles and folders in it.
pub fn expand(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let ([path], true) = (paths, paths.iter().all(|path| path.is_dir())) else {
        return Ok(paths.to_vec());
    };
    let mut days = folder::entries(path)
        .map_err(|error| Failure::Input(format!("{}: {error}", path.display())))?;
    let is_day = |path: &Path| match path.is_dir() {
        true => !path.ends_with("lost+found"),
        false => folder::is_dump(path) || counts_as_profile(path),
    };
    days.retain(|path| is_day(path));
    if days.is_empty() {
        return Err(Failure::Input(format!("{}: it holds no dump or profile", path.display())));
    }
    Ok(days)
}

/// Puts days in the order of their own times. A dump and its own profile are one day.
pub fn in_order(mut days: Vec<Day>) -> Result<Vec<Day>, Failure> {
    if let Some(day) = days.iter().find(|day| day.profile.saved_at().is_none()) {
        return Err(Failure::Input(format!("{}: it does not say when it was saved", day.name)));
    }
    days.sort_by_key(|day| day.profile.saved_at());
    days.dedup_by(|a, b| a.is_copy_of(b));
    Ok(days)
}

/// Refuses days whose differences would come from the flags that they were profiled with.
pub fn compare(days: Vec<Day>) -> Result<History, Failure> {
    for pair in days.windows(2) {
        let (a, b) = (&pair[0].profile, &pair[1].profile);
        let unlike = if a.basis.selection != b.basis.selection {
            "select other keys"
        } else if !a.patterns.is_grouped_by(&b.patterns.grouping) {
            "group names in another way"
        } else {
            continue;
        };
        return Err(Failure::Usage(format!(
            "{} cannot be compared with {}: its flags {unlike}",
            pair[0].name, pair[1].name
        )));
    }
    Ok(History::new(days))
}
