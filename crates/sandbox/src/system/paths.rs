//! Files by name. This only picks a granted folder; `cap-std` follows the rest of the path, and keeps it inside.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::{env, io};

use cap_std::fs::{
    Dir, DirBuilder, DirBuilderExt, Metadata, MetadataExt, OpenOptions, OpenOptionsExt, Permissions, PermissionsExt,
};
use rustix::fs::Timestamps;
use rustix::io::Errno;

use super::descriptors::{Descriptor, Origin};
use super::{CURRENT_FOLDER, PERMISSIONS, Result, System, errno};

pub struct Folder {
    handle: Dir,
    /// Its absolute path as it was given, and with links resolved.
    names: [PathBuf; 2],
    /// The host's when it was granted. Relative paths start there.
    current: PathBuf,
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        let handle = Dir::open_ambient_dir(path, cap_std::ambient_authority())?;
        Ok(Self { handle, names: [path::absolute(path)?, path.canonicalize()?], current: env::current_dir()? })
    }

    /// Whether the way to it leads through `path`, which the guest knows from its name.
    fn lies_under(&self, path: &Path) -> bool {
        self.names.iter().any(|name| name.starts_with(self.current.join(path)))
    }

    fn rest_of(&self, path: &Path) -> Option<PathBuf> {
        let whole = self.current.join(path);
        let rest = self.names.iter().find_map(|name| whole.strip_prefix(name).ok())?;
        // Stripping drops a final slash, which says that a folder is meant.
        let rest = Path::new(".").join(rest);
        Some(if path.as_os_str().as_bytes().ends_with(b"/") { rest.join("") } else { rest })
    }
}

impl System<'_> {
    fn path(&self, pointer: usize) -> Result<&Path> {
        match self.instance.space.c_string(pointer as u32).ok_or(Errno::FAULT)? {
            [] => Err(Errno::NOENT),
            name if name.len() >= libc::PATH_MAX as usize => Err(Errno::NAMETOOLONG),
            name => Ok(Path::new(OsStr::from_bytes(name))),
        }
    }

    /// A folder, and the path to follow from it.
    fn resolve(&self, start: usize, pointer: usize) -> Result<(Dir, PathBuf)> {
        let path = self.path(pointer)?;
        if start as i32 != CURRENT_FOLDER as i32 && path.is_relative() {
            return Ok((Dir::from_std_file(self.granted_file(start)?.try_clone().map_err(errno)?), path.to_owned()));
        }
        let grants = self.instance.options.folders.iter().filter_map(|folder| Some((folder, folder.rest_of(path)?)));
        // The outermost folder allows all that an inner one does.
        let (folder, rest) = grants.max_by_key(|(_, rest)| rest.as_os_str().len()).ok_or(Errno::ACCESS)?;
        Ok((folder.handle.try_clone().map_err(errno)?, rest))
    }

    pub(super) fn open(&mut self, start: usize, pointer: usize, flags: usize, mode: usize) -> Result {
        let (number, mode) = (self.files().first_free(0)?, self.files().mode_of_new_file(mode));
        let file = Arc::new(self.open_file(start, pointer, flags as i32, mode)?);
        self.files().set(number, Descriptor { file, origin: Origin::Granted })
    }

    fn open_file(&self, start: usize, pointer: usize, flags: i32, mode: u32) -> Result<File> {
        const PASSED_ON: i32 =
            libc::O_APPEND | libc::O_CREAT | libc::O_EXCL | libc::O_TRUNC | libc::O_DIRECTORY | libc::O_NONBLOCK;
        let (folder, path) = self.resolve(start, pointer)?;
        if flags & libc::O_NOFOLLOW != 0 && folder.symlink_metadata(&path).is_ok_and(|found| found.is_symlink()) {
            return Err(Errno::LOOP);
        }
        let (mut options, access) = (OpenOptions::new(), flags & (libc::O_WRONLY | libc::O_RDWR));
        options.read(access != libc::O_WRONLY).write(access != libc::O_RDONLY).mode(mode);
        let file = folder.open_with(&path, options.custom_flags(flags & PASSED_ON | libc::O_NOCTTY)).map_err(errno)?;
        // `/proc/self/mem` is the host's memory.
        if rustix::fs::fstatfs(&file)?.f_type == rustix::fs::PROC_SUPER_MAGIC {
            return Err(Errno::ACCESS);
        }
        Ok(file.into_std())
    }

    pub(super) fn file_metadata(&self, number: usize) -> Result<Metadata> {
        Metadata::from_file(self.file(number)?).map_err(errno)
    }

    pub(super) fn metadata(&self, start: usize, pointer: usize, flags: usize) -> Result<Metadata> {
        if flags as i32 & libc::AT_EMPTY_PATH != 0 && self.bytes(pointer, 1)? == [0] {
            return self.file_metadata(start);
        }
        let (folder, path) = self.resolve(start, pointer)?;
        let follows = flags as i32 & libc::AT_SYMLINK_NOFOLLOW == 0;
        if follows { folder.metadata(path) } else { folder.symlink_metadata(path) }.map_err(errno)
    }

    /// It goes by whether anyone has the permissions. Opening the file gives the last word.
    pub(super) fn access(&self, start: usize, pointer: usize, wanted: usize) -> Result {
        let mode = self.metadata(start, pointer, 0)?.mode() as usize;
        if wanted & 7 & !(mode | mode >> 3 | mode >> 6) == 0 { Ok(0) } else { Err(Errno::ACCESS) }
    }

    pub(super) fn remove(&self, start: usize, pointer: usize, flags: usize) -> Result {
        let (folder, path) = self.resolve(start, pointer)?;
        let is_folder = flags as i32 & libc::AT_REMOVEDIR != 0;
        if is_folder { folder.remove_dir(path) } else { folder.remove_file(path) }.map(|()| 0).map_err(errno)
    }

    pub(super) fn make_folder(&self, start: usize, pointer: usize, mode: usize) -> Result {
        let (folder, path) = self.resolve(start, pointer)?;
        folder
            .create_dir_with(path, DirBuilder::new().mode(self.instance.state.files.mode_of_new_file(mode)))
            .map(|()| 0)
            .map_err(errno)
    }

    pub(super) fn rename(&self, from: [usize; 2], to: [usize; 2]) -> Result {
        let (from, to) = (self.resolve(from[0], from[1])?, self.resolve(to[0], to[1])?);
        from.0.rename(from.1, &to.0, to.1).map(|()| 0).map_err(errno)
    }

    pub(super) fn truncate(&self, pointer: usize, len: u64) -> Result {
        let file = self.open_file(CURRENT_FOLDER, pointer, libc::O_WRONLY | libc::O_NONBLOCK, 0)?;
        rustix::fs::ftruncate(file, len).map(|()| 0)
    }

    /// `realpath` asks about each folder from the root on, so those above a granted one pass for plain folders.
    pub(super) fn read_link(&mut self, start: usize, pointer: usize, buffer: usize, len: usize) -> Result {
        let name = self.path(pointer)?;
        let is_on_the_way = self.instance.options.folders.iter().any(|folder| folder.lies_under(name));
        let (folder, path) = match self.resolve(start, pointer) {
            Err(Errno::ACCESS) if is_on_the_way => return Err(Errno::INVAL),
            outcome => outcome?,
        };
        if !folder.symlink_metadata(&path).map_err(errno)?.is_symlink() {
            return Err(Errno::INVAL);
        }
        let target = folder.read_link(path).map_err(errno)?.into_os_string();
        let len = len.min(target.len());
        self.put(buffer, &target.as_bytes()[..len]).map(|_| len)
    }

    pub(super) fn set_mode(&self, start: usize, pointer: usize, mode: usize) -> Result {
        let (folder, path) = self.resolve(start, pointer)?;
        folder.set_permissions(path, Permissions::from_mode(mode as u32 & PERMISSIONS)).map(|()| 0).map_err(errno)
    }

    /// A null path means `start` itself.
    pub(super) fn set_times(&self, start: usize, pointer: usize, times: Timestamps, flags: usize) -> Result {
        let no_follow = if flags as i32 & libc::AT_SYMLINK_NOFOLLOW != 0 { libc::O_NOFOLLOW } else { 0 };
        let file = match pointer {
            0 => self.granted_file(start)?.clone(),
            _ => Arc::new(self.open_file(start, pointer, libc::O_RDONLY | libc::O_NONBLOCK | no_follow, 0)?),
        };
        rustix::fs::futimens(file, &times).map(|()| 0)
    }

    /// A guest that has no folder learns nothing of where the host is.
    pub(super) fn current_folder(&mut self, pointer: usize, len: usize) -> Result {
        let current = self.instance.options.folders.first().map_or(Path::new("/"), |folder| &folder.current);
        let name = [current.as_os_str().as_bytes(), &[0]].concat();
        if name.len() > len { Err(Errno::RANGE) } else { self.put(pointer, &name).map(|_| name.len()) }
    }
}
