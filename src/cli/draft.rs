//! Output files. Each replaces the old one in one step, so that no one reads half, and a failure loses nothing.

use std::fs::{File, Permissions};
use std::io::Write;
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Context;
use tempfile::TempPath;

/// Who may read a file, as its mode before the umask.
#[derive(Clone, Copy)]
pub enum Readers {
    Anyone = 0o666,
    /// For whatever holds callers' words.
    Owner = 0o600,
}

impl From<Readers> for Permissions {
    fn from(readers: Readers) -> Self {
        Self::from_mode(readers as u32)
    }
}

/// A file on its way to a path. It is deleted unless it is finished.
pub struct Draft {
    file: File,
    path: PathBuf,
    /// `None` for what cannot be replaced, such as a pipe, which is written in place.
    temporary: Option<TempPath>,
}

impl Draft {
    pub fn new(path: &Path, readers: Readers) -> anyhow::Result<Self> {
        let open = || -> std::io::Result<Self> {
            if path.exists() && !path.is_file() {
                return Ok(Self { file: File::create(path)?, path: path.into(), temporary: None });
            }
            // A link stays a link.
            let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let folder = path.parent().unwrap_or(&path);
            let draft = tempfile::Builder::new().suffix(".part").permissions(readers.into()).tempfile_in(folder)?;
            let (file, temporary) = draft.into_parts();
            Ok(Self { file, path, temporary: Some(temporary) })
        };
        open().with_context(|| path.display().to_string())
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// Writes the whole file, and finishes it.
    pub fn write(mut self, contents: &[u8]) -> anyhow::Result<()> {
        self.file.write_all(contents).with_context(|| self.path.display().to_string())?;
        self.finish()
    }

    /// Sends it to a name with this prefix instead, sparing the file that it would replace. Returns where it goes.
    pub fn divert(&mut self, prefix: &str) -> &Path {
        if let Some(name) = self.path.file_name().filter(|_| self.temporary.is_some()) {
            let mut diverted = std::ffi::OsString::from(prefix);
            diverted.push(name);
            self.path.set_file_name(diverted);
        }
        &self.path
    }

    pub fn finish(self) -> anyhow::Result<()> {
        let Some(temporary) = self.temporary else { return Ok(()) };
        temporary.persist(&self.path).with_context(|| self.path.display().to_string())
    }
}

/// If the shell has sent standard output to a file, keeps that file to its owner.
pub fn make_output_private() {
    let Ok(output) = std::io::stdout().as_fd().try_clone_to_owned().map(File::from) else { return };
    if output.metadata().is_ok_and(|about| about.is_file())
        && let Err(error) = output.set_permissions(Readers::Owner.into())
    {
        eprintln!("Other users may be able to read the output: {error}");
    }
}
