//! Other programs, and the temporary files that they are given.

use std::cell::{Cell, OnceCell};
use std::cmp::Reverse;
use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::{env, fs};

use tempfile::TempDir;

use crate::interrupt::{self, Deferral};
use crate::{Error, Result, words};

/// The least that Linux promises for a command line.
const COMMAND_LINE_LIMIT_BYTES: usize = 128 << 10;

/// Listing a folder like /usr/bin takes a tenth of Palisade's time for a small file. Asking for a hundred names does not.
const LARGE_FOLDER_BYTES: u64 = 16 << 10;

pub fn run(command: &mut Command) -> Result<u8> {
    let status = command.spawn().and_then(interrupt::wait).map_err(Error::cannot("run", command.get_program()))?;
    exit_status(command.get_program(), status)
}

/// Also gives what the program wrote to standard output.
pub fn run_for_output(command: &mut Command) -> Result<(u8, Vec<u8>)> {
    let mut bytes = Vec::new();
    let read = |child: &mut Child| child.stdout.take().expect("it is piped").read_to_end(&mut bytes).map(drop);
    let status = command.stdout(Stdio::piped()).spawn().and_then(|child| interrupt::attend(child, read));
    Ok((exit_status(command.get_program(), status.map_err(Error::cannot("run", command.get_program()))?)?, bytes))
}

/// A program that a signal ended has had no chance to explain.
pub fn exit_status(program: &OsStr, status: ExitStatus) -> Result<u8> {
    match status.signal() {
        Some(signal) => Err(Error::Usage(format!("{} was ended by signal {signal}", program.display()))),
        None => Ok(status.code().map_or(1, |code| code as u8)),
    }
}

/// The value of an environment variable, unless it is empty.
pub fn setting(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// The program on `PATH` that is called `name-N` with the highest N, else the one called `name`.
pub fn newest(name: &str) -> Option<PathBuf> {
    // /bin is often the same folder as /usr/bin.
    let (path, mut seen, mut candidates) = (env::var_os("PATH")?, HashSet::new(), Vec::new());
    for folder in env::split_paths(&path) {
        if let Ok(data) = fs::metadata(&folder)
            && seen.insert((data.dev(), data.ino()))
        {
            candidates.extend(versions_in(&folder, data.len() > LARGE_FOLDER_BYTES, name));
        }
    }
    // A link of this name may lead to ccache or distcc, which would then come back to Palisade or do its work twice.
    let is_genuine = |path: &PathBuf| {
        let target = fs::canonicalize(path).unwrap_or_default();
        target.file_name().is_some_and(|file| file.as_encoded_bytes().starts_with(name.as_bytes()))
    };
    candidates.sort_by_key(|(version, _)| Reverse(*version));
    candidates.into_iter().map(|(_, path)| path).find(is_genuine)
}

/// The plain name counts as version 0.
fn versions_in(folder: &Path, is_large: bool, name: &str) -> Vec<(u32, PathBuf)> {
    if is_large {
        let file = |version| if version == 0 { name.to_owned() } else { format!("{name}-{version}") };
        return (0..100).map(|version| (version, folder.join(file(version)))).filter(|row| row.1.exists()).collect();
    }
    let version = |file: &OsStr| match file.to_str()?.strip_prefix(name)? {
        "" => Some(0),
        rest => rest.strip_prefix('-')?.parse().ok(),
    };
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    files.filter_map(|file| Some((version(&file.file_name())?, file.path()))).collect()
}

/// A private folder, which is removed when this is dropped. A signal to end the process waits for that.
pub struct Scratch {
    /// Made on first use: for a small file, a folder costs a tenth of Palisade's time.
    folder: OnceCell<TempDir>,
    /// The number of inner folders. The last one takes each new file whose name is free there.
    inner_count: Cell<u32>,
    /// Fields are dropped in order, so this is last.
    _deferral: Deferral,
}

impl Scratch {
    pub fn begin() -> Self {
        Self { folder: OnceCell::new(), inner_count: Cell::new(0), _deferral: Deferral::begin() }
    }

    pub fn path(&self) -> Result<&Path> {
        if let Some(folder) = self.folder.get() {
            return Ok(folder.path());
        }
        let folder =
            tempfile::Builder::new().prefix("palisade-").permissions(fs::Permissions::from_mode(0o700)).tempdir();
        let folder = folder.map_err(Error::cannot("make a folder in", env::temp_dir()))?;
        Ok(self.folder.get_or_init(|| folder).path())
    }

    /// Makes a new file with exactly this name, which linkers show in messages and match in scripts.
    pub fn add(&self, name: impl AsRef<OsStr>, bytes: &[u8]) -> Result<PathBuf> {
        let folder = self.path()?;
        let last = || folder.join(self.inner_count.get().to_string());
        if self.inner_count.get() == 0 || last().join(name.as_ref()).exists() {
            self.inner_count.update(|count| count + 1);
            fs::create_dir(last()).map_err(Error::cannot("make", last()))?;
        }
        let path = last().join(name.as_ref());
        fs::write(&path, bytes).map_err(Error::cannot("write", &path))?;
        Ok(path)
    }

    /// A command for a program that takes GNU response files, which a long command line then goes through.
    pub fn command(&self, program: impl AsRef<OsStr>, arguments: &[OsString]) -> Result<Command> {
        let mut command = Command::new(program);
        if arguments.iter().map(|word| word.len() + 1).sum::<usize>() < COMMAND_LINE_LIMIT_BYTES {
            command.args(arguments);
        } else {
            let lines: Vec<_> = arguments.iter().map(|word| words::quote(word)).collect();
            command.arg(words::joined("@", self.add("arguments", &lines.join(&b'\n'))?));
        }
        Ok(command)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_has_the_same_versions_whatever_its_size() {
        let folder = TempDir::new().unwrap();
        for file in ["clang", "clang-9", "clang-22", "clang-format-23", "clang++-24", "clangd"] {
            fs::write(folder.path().join(file), "").unwrap();
        }
        for is_large in [false, true] {
            let mut found = versions_in(folder.path(), is_large, "clang");
            found.sort();
            let expected = [(0, "clang"), (9, "clang-9"), (22, "clang-22")];
            assert_eq!(found, expected.map(|(version, file)| (version, folder.path().join(file))));
        }
    }
}
