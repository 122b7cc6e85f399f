//! Where a result goes. A regular file is replaced only once the result is whole.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::NamedTempFile;

pub enum Destination {
    /// Standard output, a pipe or a device. Nothing is buffered here.
    Stream(File),
    Replacing {
        draft: NamedTempFile,
        target: PathBuf,
    },
}

impl Destination {
    /// Goes round the line buffer of `io::Stdout`, which would search every page for its last newline.
    pub fn stdout() -> io::Result<Self> {
        Ok(Self::Stream(Handle::stdout()?.as_file().try_clone()?))
    }

    pub fn open(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|file| !file.is_file()) {
            return Ok(Self::Stream(File::options().write(true).open(path)?));
        }
        // `/dev/stdout` leads to a regular file when the shell has redirected it.
        if existing.is_some()
            && Handle::from_path(path)
                .ok()
                .is_some_and(|file| Handle::stdout().is_ok_and(|out| out == file))
        {
            return Self::stdout();
        }
        let target =
            if existing.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
        let mut builder = tempfile::Builder::new();
        builder.prefix(".rdbprof-");
        // A new file is as open as the umask allows. A replaced one stays as private as it was.
        #[cfg(unix)]
        if existing.is_none() {
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        }
        let draft = builder.tempfile_in(target.parent().unwrap_or(&target))?;
        if let Some(existing) = existing {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        Ok(Self::Replacing { draft, target })
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self, Self::Stream(file) if file.is_terminal())
    }

    /// The file to remove if the process is interrupted.
    pub fn draft(&self) -> Option<&Path> {
        match self {
            Self::Stream(_) => None,
            Self::Replacing { draft, .. } => Some(draft.path()),
        }
    }

    /// Without this call, the draft is removed and the target stays as it was.
    pub fn commit(self) -> io::Result<()> {
        match self {
            Self::Stream(_) => Ok(()),
            Self::Replacing { draft, target } => {
                draft.persist(target).map(drop).map_err(|failure| failure.error)
            }
        }
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Stream(file) => file.write(bytes),
            Self::Replacing { draft, .. } => draft.as_file_mut().write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
