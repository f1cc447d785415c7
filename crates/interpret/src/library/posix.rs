//! Files by descriptor, anonymous mappings, and the locks and keys of a program that has one thread.

use std::fs::{self, Metadata, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};

use super::Arguments;
use super::errno::{ENOMEM, ESPIPE, error};
use super::stdio::position;
use super::stream::Device;
use crate::machine::Machine;
use crate::memory::{Allocator, Kind, Request, Use};
use crate::stop::{Result, defined, unsupported};
use crate::word::Pointer;

const PAGE_BYTES: u64 = 4096;
const KEY_LIMIT: u64 = 1024;

shims! { SHIMS, "":
    "open" | "open64" "i:pi." |m, a| open(m, a)?;
    "close" "i:i" |m, a| {
        let result = m.library.files.close(a.int(0));
        m.status(result)?
    };
    "read" "l:ipl" |m, a| read(m, a.int(0), a.pointer(1), a.size(2))?;
    "write" "l:ipl" |m, a| {
        let bytes = m.memory.read_bytes(a.pointer(1), a.size(2))?;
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
    "getpid" "i:" |_, _| std::process::id() as i32;
    "getpagesize" "i:" |_, _| PAGE_BYTES;
    "mmap" | "mmap64" "p:pliiil" |m, a| map(m, a)?;
    "munmap" "i:pl" |m, a| unmap(m, a.pointer(0), a.size(1)).map(|()| 0)?;

    "pthread_self" "l:" |_, _| 1u64;
    "pthread_mutex_init" | "pthread_cond_init" | "pthread_rwlock_init" "i:pp" |m, a| touch(m, a.pointer(0))?;
    "pthread_mutex_lock" | "pthread_mutex_trylock" | "pthread_mutex_unlock" | "pthread_mutex_destroy"
        | "pthread_cond_signal" | "pthread_cond_broadcast" | "pthread_cond_destroy" | "pthread_rwlock_rdlock"
        | "pthread_rwlock_wrlock" | "pthread_rwlock_unlock" | "pthread_rwlock_destroy" | "pthread_mutexattr_init"
        | "pthread_mutexattr_destroy" "i:p" |m, a| touch(m, a.pointer(0))?;
    "pthread_mutexattr_settype" "i:pi" |m, a| touch(m, a.pointer(0))?;
    "pthread_once" "i:pp" |m, a| {
        if m.memory.integer(a.pointer(0), 4)? == 0 {
            m.call_back(a.pointer(1), ":", &[])?;
        }
        m.memory.set_integer(a.pointer(0), 4, 1).map(|()| 0)?
    };
    "pthread_key_create" "i:pp" |m, a| {
        let count = key(m, 0)?;
        let new = m.memory.integer(count, 8)? + 1;
        if new == KEY_LIMIT {
            return Err(unsupported(format_args!("more than {KEY_LIMIT} keys of threads")));
        }
        m.memory.set_integer(count, 8, new).and_then(|()| m.memory.set_integer(a.pointer(0), 4, new)).map(|()| 0)?
    };
    "pthread_getspecific" "p:i" |m, a| key(m, a.size(0)).and_then(|at| m.memory.pointer(at))?;
    "pthread_setspecific" "i:ip" |m, a| {
        key(m, a.size(0)).and_then(|at| m.memory.set_pointer(at, a.pointer(1))).map(|()| 0)?
    };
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

/// With one thread there is nothing to wait for, but the lock must exist.
fn touch(machine: &mut Machine, lock: Pointer) -> Result<i32> {
    machine.memory.check(lock, 4, 4, Use::Write).map(|_| 0)
}

/// Where the value of a key is kept. Key 0 holds their number.
fn key(machine: &mut Machine, key: u64) -> Result<Pointer> {
    Ok(machine.own_object("keys", KEY_LIMIT * 8, |_, _| Ok(()))?.plus(key * 8))
}
