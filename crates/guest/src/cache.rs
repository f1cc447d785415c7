//! A folder of entries that are made once, and that any number of processes may share.
//!
//! An entry is a folder whose name says all that its contents depend on. It is filled under another name and then
//! renamed, so it is whole if it exists. A lock keeps two processes from doing the same work; the system drops it
//! when a process ends.

use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{self, Path, PathBuf};
use std::time::{Duration, SystemTime};

use palisade_driver::process::setting;
use palisade_driver::{Error, Result};
use sha2::{Digest, Sha256};

/// Its number is the version of the layout.
const FOLDER: &str = "guest-1";
const UNFINISHED: &str = ".unfinished-";
/// An entry that goes unused for this long is removed when another is made.
const LIFETIME: Duration = Duration::from_hours(14 * 24);

pub struct Cache {
    root: PathBuf,
}

impl Cache {
    pub fn of_user() -> Result<Self> {
        let within = |variable, path| setting(variable).map(|folder| Path::new(&folder).join(path));
        let root = (within("PALISADE_CACHE", ""))
            .or_else(|| within("XDG_CACHE_HOME", "palisade"))
            .or_else(|| within("HOME", ".cache/palisade"))
            .ok_or_else(|| Error::Usage("the guest library needs a cache; name a folder in PALISADE_CACHE".into()))?;
        Ok(Self { root: path::absolute(root.join(FOLDER)).map_err(Error::cannot("find", &root))? })
    }

    /// The folder of an entry. If there is none yet, `fill` is given an empty one.
    pub fn entry(&self, name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let path = self.root.join(name);
        if let Ok(folder) = File::open(&path) {
            // A cache that is read-only is never tidied either.
            _ = folder.set_modified(SystemTime::now());
            return Ok(path);
        }
        let _lock = self.lock(name)?;
        if !path.exists() {
            let prefix = format!("{name}{UNFINISHED}");
            self.tidy(&prefix);
            let mut builder = tempfile::Builder::new();
            let folder = builder.prefix(&prefix).permissions(fs::Permissions::from_mode(0o777)).tempdir_in(&self.root);
            let folder = folder.map_err(Error::cannot("make a folder in", &self.root))?;
            fill(folder.path())?;
            fs::rename(folder.path(), &path).map_err(Error::cannot("make", &path))?;
        }
        Ok(path)
    }

    fn lock(&self, name: &str) -> Result<File> {
        let path = self.root.join(format!("{name}.lock"));
        let file = fs::create_dir_all(&self.root).and_then(|()| File::create(&path));
        file.and_then(|file| file.lock().map(|()| file)).map_err(Error::cannot("lock", &path))
    }

    /// Removes what is old, and what interrupted builds left of the entry whose lock is held.
    fn tidy(&self, prefix: &str) {
        for (number, entry) in fs::read_dir(&self.root).into_iter().flatten().flatten().enumerate() {
            let age = entry.metadata().and_then(|data| data.modified()).ok().and_then(|time| time.elapsed().ok());
            if age > Some(LIFETIME) || entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()) {
                // Half of an entry must never keep its name.
                let doomed = self.root.join(format!("{prefix}{number}"));
                _ = fs::rename(entry.path(), &doomed);
                _ = fs::remove_dir_all(&doomed).or_else(|_| fs::remove_file(&doomed));
            }
        }
    }
}

/// A hash of a list of things.
#[derive(Default)]
#[must_use]
pub struct Key(Sha256);

impl Key {
    pub fn with(mut self, item: impl AsRef<[u8]>) -> Self {
        self.0.update((item.as_ref().len() as u64).to_le_bytes());
        self.0.update(item);
        self
    }

    pub fn with_all(self, items: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        items.into_iter().fold(self, Self::with).with("")
    }

    /// A program is known by its size and time, since reading it would take too long.
    pub fn with_program(self, path: &Path) -> Result<Self> {
        let data = fs::metadata(path).map_err(Error::cannot("read", path))?;
        Ok(self.with_all([data.size() as i64, data.mtime(), data.mtime_nsec()].map(i64::to_le_bytes)))
    }

    pub fn digest(self) -> String {
        hex::encode(self.0.finalize())
    }

    /// For an entry.
    pub fn name(self, what: &str) -> String {
        format!("{what}-{:.16}", self.digest())
    }
}

/// Writes a file, and makes its folder.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder.and_then(|()| fs::write(path, bytes)).map_err(Error::cannot("write", path))
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(Error::cannot("read", path))
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};
    use std::thread;

    use super::*;

    fn with_cache(test: impl FnOnce(&Cache)) {
        test(&Cache { root: tempfile::tempdir().unwrap().path().join("cache") });
    }

    #[test]
    fn racing_builds_fill_an_entry_once() {
        with_cache(|cache| {
            let fills = AtomicU32::new(0);
            let fill = |folder: &Path| {
                fills.fetch_add(1, Ordering::Relaxed);
                (0..50).try_for_each(|number| write(&folder.join(number.to_string()), "text"))
            };
            let count = || assert_eq!(fs::read_dir(cache.entry("a", fill).unwrap()).unwrap().count(), 50);
            thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(count)));
            assert_eq!(fills.into_inner(), 1);
        });
    }

    #[test]
    fn an_unfinished_entry_is_never_used_and_is_removed() {
        with_cache(|cache| {
            let failed = cache.entry("a", |folder| write(&folder.join("half"), "").and(Err(Error::Usage("no".into()))));
            assert!(failed.is_err());
            let left_over = cache.root.join(format!("a{UNFINISHED}killed"));
            write(&left_over.join("half"), "").unwrap();
            let entry = cache.entry("a", |folder| write(&folder.join("whole"), "")).unwrap();
            assert!(entry.join("whole").exists() && !entry.join("half").exists() && !left_over.exists());
        });
    }

    #[test]
    fn only_unused_entries_expire() {
        with_cache(|cache| {
            let [used, unused] = ["used", "unused"].map(|name| cache.entry(name, |_| Ok(())).unwrap());
            for path in [&used, &unused] {
                File::open(path).unwrap().set_modified(SystemTime::now() - 2 * LIFETIME).unwrap();
            }
            cache.entry("used", |_| unreachable!()).unwrap();
            cache.entry("new", |_| Ok(())).unwrap();
            assert!(used.exists() && !unused.exists());
        });
    }
}
