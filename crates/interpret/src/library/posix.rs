//! Files by descriptor, anonymous mappings, and facts about the system.

use std::ffi::OsStr;
use std::fs::{self, Metadata, OpenOptions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

use rustix::fs::Access;

use super::Arguments;
use super::errno::{EINVAL, EIO, ENOMEM, ERANGE, ESPIPE, error};
use super::stdio::position;
use super::stream::Device;
use crate::machine::Machine;
use crate::memory::{Allocator, Kind, Request, Use};
use crate::stop::{Result, defined, unsupported};
use crate::word::Pointer;

const PAGE_BYTES: u64 = 4096;

shims! { SHIMS, "":
    "open" | "open64" "i:pi." |m, a| open(m, a)?;
    "close" "i:i" |m, a| {
        let result = m.library.files.close(a.int(0));
        m.status(result)?
    };
    "read" "l:ipl" |m, a| read(m, a.int(0), a.pointer(1), a.size(2))?;
    "write" "l:ipl" |m, a| {
        let bytes = m.memory.read_raw(a.pointer(1), a.size(2))?;
        if m.write_descriptor(a.int(0), &bytes)? { a.long(2) } else { -1 }
    };
    "lseek" | "lseek64" "l:ili" |m, a| {
        let result = position(a.long(1), a.int(2)).and_then(|to| m.library.files.seek(a.int(0), to));
        m.or_fail(result, u64::MAX)?
    };
    "isatty" "i:i" |_, _| false;
    "unlink" "i:p" |m, a| m.path(a.pointer(0)).and_then(|path| m.status(fs::remove_file(path)))?;
    "rmdir" "i:p" |m, a| m.path(a.pointer(0)).and_then(|path| m.status(fs::remove_dir(path)))?;
    "mkdir" "i:pi" |m, a| {
        m.path(a.pointer(0)).and_then(|path| m.status(fs::DirBuilder::new().mode(a.int(1) as u32).create(path)))?
    };
    "stat" | "stat64" "i:pp" |m, a| {
        m.path(a.pointer(0)).and_then(|path| describe(m, fs::metadata(path), a.pointer(1)))?
    };
    "fstat" | "fstat64" "i:ip" |m, a| {
        let metadata = m.library.files.device(a.int(0)).and_then(|device| match device {
            Device::File(file) => file.metadata(),
            _ => Err(error(ESPIPE)),
        });
        describe(m, metadata, a.pointer(1))?
    };
    "access" "i:pi" |m, a| {
        let result = rustix::fs::access(m.path(a.pointer(0))?, Access::from_bits_retain(a.int(1) as _));
        m.status(result.map_err(Into::into))?
    };
    "getcwd" "p:pl" |m, a| working_directory(m, a.pointer(0), a.size(1))?;
    "mkstemp" | "mkstemp64" "i:p" |m, a| make_temporary(m, a.pointer(0))?;
    "sysconf" "l:i" |_, a| configuration(a.int(0))?;
    "getpid" "i:" |_, _| std::process::id() as i32;
    "getpagesize" "i:" |_, _| PAGE_BYTES;
    "mmap" | "mmap64" "p:pliiil" |m, a| map(m, a)?;
    "munmap" "i:pl" |m, a| unmap(m, a.pointer(0), a.size(1)).map(|()| 0)?;
}

fn open(machine: &mut Machine, arguments: Arguments) -> Result<i32> {
    let (path, flags) = (machine.path(arguments.pointer(0))?, arguments.int(1));
    let mode = defined(arguments.skip(2).words, "the mode of a new file")?.bits as u32;
    let mut options = OpenOptions::new();
    let file = options.read(flags & 3 != 1).write(flags & 3 != 0).custom_flags(flags).mode(mode).open(path);
    let descriptor = file.map(|file| machine.library.files.open(file));
    machine.or_fail(descriptor, -1)
}

fn read(machine: &mut Machine, descriptor: i32, to: Pointer, size: u64) -> Result<i64> {
    if size != 0 {
        machine.memory.check(to, size, 1, Use::Write)?;
    }
    let mut buffer = vec![0; size as usize];
    match machine.library.read(descriptor, &mut buffer) {
        Ok(count) => machine.memory.write_bytes(to, &buffer[..count]).map(|()| count as i64),
        Err(error) => machine.or_fail(Err(error), -1),
    }
}

/// Fills a `struct stat`.
fn describe(machine: &mut Machine, file: io::Result<Metadata>, to: Pointer) -> Result<i32> {
    let Ok(file) = file else { return machine.status(file) };
    let identity = [file.dev(), file.ino(), file.nlink(), u64::from(file.mode()) | u64::from(file.uid()) << 32];
    let extent = [file.gid().into(), file.rdev(), file.size(), file.blksize(), file.blocks()];
    let times =
        [file.atime(), file.atime_nsec(), file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec(), 0, 0, 0];
    let words = identity.into_iter().chain(extent).chain(times.map(|time| time as u64));
    machine.memory.write_bytes(to, &Vec::from_iter(words.flat_map(u64::to_le_bytes))).map(|()| 0)
}

fn map(machine: &mut Machine, arguments: Arguments) -> Result<Pointer> {
    const MAP_FIXED: i32 = 0x10;
    const MAP_ANONYMOUS: i32 = 0x20;
    if arguments.int(3) & (MAP_FIXED | MAP_ANONYMOUS) != MAP_ANONYMOUS {
        return Err(unsupported("`mmap` of a file, or at a fixed address"));
    }
    let size = arguments.size(1).checked_next_multiple_of(PAGE_BYTES).unwrap_or(u64::MAX);
    let request = Request::uninitialised(Kind::Heap(Allocator::Mapping), size, PAGE_BYTES, machine.site());
    let pages = machine.memory.allocate(Request { is_zeroed: true, ..request });
    pages.map_or_else(|| machine.fail(ENOMEM, Pointer::NULL.minus(1)), Ok)
}

fn unmap(machine: &mut Machine, pages: Pointer, size: u64) -> Result<()> {
    let mapping = machine.memory.object(machine.memory.resolved(pages).identity);
    let is_part = mapping.is_some_and(|mapping| {
        matches!(mapping.kind, Kind::Heap(Allocator::Mapping)) && size.div_ceil(PAGE_BYTES) != mapping.size / PAGE_BYTES
    });
    if is_part { Err(unsupported("`munmap` of part of a mapping")) } else { machine.free(pages, Allocator::Mapping) }
}

fn configuration(name: i32) -> Result<u64> {
    const CLOCK_TICKS: i32 = 2;
    const OPEN_FILES: i32 = 4;
    const PAGE_SIZE: i32 = 30;
    const PROCESSORS: i32 = 83;
    const PROCESSORS_ONLINE: i32 = 84;
    match name {
        CLOCK_TICKS => Ok(100),
        OPEN_FILES => Ok(1024),
        PAGE_SIZE => Ok(PAGE_BYTES),
        PROCESSORS | PROCESSORS_ONLINE => Ok(1),
        _ => Err(unsupported(format_args!("`sysconf({name})`"))),
    }
}

/// Without a buffer, GNU's `getcwd` allocates one.
fn working_directory(machine: &mut Machine, buffer: Pointer, size: u64) -> Result<Option<Pointer>> {
    let Some(path) = machine.or_fail(std::env::current_dir().map(Some), None)? else { return Ok(None) };
    let path = path.as_os_str().as_bytes();
    let buffer = match (buffer.is_null(), size) {
        (true, 0) => return machine.malloc_string(path),
        (false, 0) => return machine.fail(EINVAL, None),
        _ if size <= path.len() as u64 => return machine.fail(ERANGE, None),
        (true, _) => machine.malloc(size)?,
        (false, _) => Some(buffer),
    };
    buffer.map(|buffer| machine.memory.write_string(buffer, path).map(|()| buffer)).transpose()
}

fn make_temporary(machine: &mut Machine, template: Pointer) -> Result<i32> {
    const BLANKS: &[u8] = b"XXXXXX";
    let text = machine.memory.string(template)?;
    let Some(start) = text.strip_suffix(BLANKS) else { return machine.fail(EINVAL, -1) };
    let (folder, prefix) = start.split_at(start.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1));
    let create = |path: &Path| OpenOptions::new().read(true).write(true).create_new(true).mode(0o600).open(path);
    // The library's own errors have no number, so the system's is kept aside.
    let mut failure = EIO;
    let made = tempfile::Builder::new()
        .prefix(OsStr::from_bytes(prefix))
        .rand_bytes(BLANKS.len())
        .disable_cleanup(true)
        .make_in(OsStr::from_bytes(folder), |path| {
            create(path).inspect_err(|error| failure = error.raw_os_error().unwrap_or(EIO))
        });
    let Ok(made) = made else { return machine.fail(failure, -1) };
    let path = made.path().as_os_str().as_bytes();
    machine.memory.write_bytes(template.plus(start.len() as u64), &path[path.len() - BLANKS.len()..])?;
    Ok(machine.library.files.open(made.into_file()))
}
