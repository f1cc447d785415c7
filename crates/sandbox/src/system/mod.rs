//! A guest's system calls. None is passed to the kernel as it is: each is taken apart and done again by safe code.
//!
//! The guest has the host's processor, so its constants are those of `libc`. A whole buffer is checked before any of
//! it is touched.

mod clocks;
mod descriptors;
mod numbers;
mod paths;
mod process;
mod status;

use std::io;
use std::time::Instant;

pub use descriptors::Files;
use numbers::Call;
pub use paths::Folder;
use rustix::io::Errno;
use rustix::rand::{GetRandomFlags, getrandom};

use crate::call::check_deadline;
use crate::space::{Access, WORD_BYTES};
use crate::switch::{INT_RESULT, Passed};
use crate::{Error, ErrorKind, Instance};

type Result<T = usize> = std::result::Result<T, Errno>;

const CURRENT_FOLDER: usize = libc::AT_FDCWD as usize;
/// A guest cannot make a file set-user-ID.
const PERMISSIONS: u32 = 0o777;

/// One call in progress. Descriptors and pointers are words, as the guest gave them.
struct System<'a> {
    instance: &'a mut Instance,
    deadline: Option<Instant>,
}

/// `passed` holds the call's number, and a pointer to its six arguments.
pub fn call(instance: &mut Instance, passed: &Passed, deadline: Option<Instant>) -> crate::Result<Passed> {
    let mut system = System { instance, deadline };
    let exit = |status: i32| Error::new(ErrorKind::Exit(status), format!("the guest exited with status {status}"));
    let outcome = match (numbers::find(passed.ints[0]), system.read_words::<6>(passed.ints[1])) {
        (None, _) => Err(Errno::NOSYS),
        (_, Err(error)) => Err(error),
        (Some(Call::Exit), Ok([status, ..])) => return Err(exit(status as i32)),
        (Some(Call::Kill(at)), Ok(arguments)) => process::kill(arguments[at - 1] as i32, arguments[at] as i32)?,
        (Some(call), Ok(arguments)) => loop {
            match system.dispatch(call, arguments) {
                // A guest has no signals of its own.
                Err(Errno::INTR) => check_deadline(deadline)?,
                Err(Errno::PIPE) => return Err(exit(128 + libc::SIGPIPE)),
                Err(Errno::DEADLK) => return Err(process::deadlock()),
                outcome => break outcome,
            }
        },
    };
    let mut results = Passed::default();
    results.ints[INT_RESULT] = outcome.unwrap_or_else(|error| (error.raw_os_error() as usize).wrapping_neg());
    Ok(results)
}

/// `cap-std` refuses a path that leads out with an error that has no number.
fn errno(error: io::Error) -> Errno {
    let by_kind = if error.kind() == io::ErrorKind::PermissionDenied { Errno::ACCESS } else { Errno::INVAL };
    Errno::from_io_error(&error).unwrap_or(by_kind)
}

/// A 64-bit argument. On ARM it takes the next even pair of words.
fn wide(arguments: &[usize; 6], position: usize) -> u64 {
    match (WORD_BYTES, position.next_multiple_of(2)) {
        (4, low) => arguments[low] as u64 | (arguments[low + 1] as u64) << 32,
        _ => arguments[position] as u64,
    }
}

impl System<'_> {
    fn dispatch(&mut self, call: Call, arguments: [usize; 6]) -> Result {
        const NO_FOLLOW: usize = libc::AT_SYMLINK_NOFOLLOW as usize;
        let [a, b, c, d, e, _] = arguments;
        match call {
            Call::Read => self.read(a, &[[b, c]], None),
            Call::Write => self.write(a, &[[b, c]], None),
            Call::Readv => self.read(a, &self.read_vectors(b, c)?, None),
            Call::Writev => self.write(a, &self.read_vectors(b, c)?, None),
            Call::Pread => self.read(a, &[[b, c]], Some(wide(&arguments, 3))),
            Call::Pwrite => self.write(a, &[[b, c]], Some(wide(&arguments, 3))),
            Call::Close => self.files().close(a),
            Call::Lseek => self.seek(a, b as i64, c).map(|position| position as usize),
            Call::Llseek => {
                self.seek(a, (b as i64) << 32 | c as i64, e).and_then(|end| self.put(d, &end.to_le_bytes()))
            }
            Call::Ftruncate => rustix::fs::ftruncate(self.granted_file(a)?, wide(&arguments, 1)).map(|()| 0),
            Call::Truncate => self.truncate(a, wide(&arguments, 1)),
            Call::Sendfile => self.send(a, b, c, d),
            Call::Fsync => self.file(a)?.sync_all().map(|()| 0).map_err(errno),
            Call::Fcntl => self.control(a, b, c),
            Call::Dup => self.control(a, libc::F_DUPFD as usize, 0),
            Call::Dup2 => self.files().copy_to(a, b),
            Call::Ioctl => self.window_size(a, b, c),
            Call::Getdents => self.list(a, b, c),
            Call::Open => self.open(CURRENT_FOLDER, a, b, c),
            Call::OpenAt => self.open(a, b, c, d),
            Call::Stat => self.put(b, &status::stat(&self.metadata(CURRENT_FOLDER, a, 0)?)),
            Call::Lstat => self.put(b, &status::stat(&self.metadata(CURRENT_FOLDER, a, NO_FOLLOW)?)),
            Call::Fstat => self.put(b, &status::stat(&self.file_metadata(a)?)),
            Call::FstatAt => self.put(c, &status::stat(&self.metadata(a, b, d)?)),
            Call::Statx => self.put(e, &status::statx(&self.metadata(a, b, c)?)),
            Call::Access => self.access(CURRENT_FOLDER, a, b),
            Call::AccessAt => self.access(a, b, c),
            Call::Unlink => self.remove(CURRENT_FOLDER, a, 0),
            Call::Rmdir => self.remove(CURRENT_FOLDER, a, libc::AT_REMOVEDIR as usize),
            Call::UnlinkAt => self.remove(a, b, c),
            Call::Mkdir => self.make_folder(CURRENT_FOLDER, a, b),
            Call::MkdirAt => self.make_folder(a, b, c),
            Call::Rename => self.rename([CURRENT_FOLDER, a], [CURRENT_FOLDER, b]),
            Call::RenameAt => self.rename([a, b], [c, d]),
            Call::Readlink => self.read_link(CURRENT_FOLDER, a, b, c),
            Call::ReadlinkAt => self.read_link(a, b, c, d),
            Call::Chmod => self.set_mode(CURRENT_FOLDER, a, b),
            Call::ChmodAt => self.set_mode(a, b, c),
            Call::Fchmod => self.set_file_mode(a, b),
            Call::SetTimes(bytes) => self.set_times(a, b, self.read_times(c, bytes)?, d),
            Call::Umask => Ok(self.files().replace_mask(a)),
            Call::Getcwd => self.current_folder(a, b),
            Call::Brk | Call::Mmap | Call::Munmap | Call::Mremap | Call::Mprotect | Call::Madvise => {
                self.change_heap(call, arguments)
            }
            Call::ClockGetTime => self.put_time(b, clocks::now(a)?, 1),
            Call::ClockGetResolution => self.put_time(b, clocks::resolution(a)?, 1),
            Call::GetTimeOfDay => self.put_time(a, clocks::now(libc::CLOCK_REALTIME as usize)?, 1000),
            Call::Nanosleep => self.sleep(None, a, WORD_BYTES),
            Call::ClockNanosleep(bytes) => self.sleep((b & libc::TIMER_ABSTIME as usize != 0).then_some(a), c, bytes),
            Call::GetRandom => getrandom(self.bytes_mut(a, b)?, GetRandomFlags::empty()),
            Call::Futex(bytes) => self.futex(arguments, bytes),
            Call::GetId(number) => Ok(number),
            Call::Yield => Ok(0),
            Call::SetTls => {
                self.instance.state.lasting.set_thread_pointer(a);
                Ok(0)
            }
            Call::Kill(_) | Call::Exit => unreachable!("these may end the guest"),
        }
    }

    fn change_heap(&mut self, call: Call, [start, len, third, flags, ..]: [usize; 6]) -> Result {
        let (heap, space) = (&mut self.instance.state.heap, &mut self.instance.space);
        let (start, flags, base) = (start as u32, flags as i32, space.base());
        let pointer = |address: u32| base + address as usize;
        let access = match third as i32 {
            libc::PROT_NONE => Ok(Access::None),
            libc::PROT_READ => Ok(Access::Read),
            bits if bits & !libc::PROT_READ == libc::PROT_WRITE => Ok(Access::Write),
            _ => Err(Errno::PERM),
        };
        match call {
            Call::Brk => Ok(pointer(heap.move_break(space, start))),
            Call::Mmap if flags & libc::MAP_ANONYMOUS == 0 => Err(Errno::NODEV),
            Call::Mmap if flags & libc::MAP_FIXED == 0 => heap.map(space, len, access?).map(pointer),
            Call::Mmap => heap.map_at(space, heap.pages(start, len)?, access?).map(|()| pointer(start)),
            Call::Munmap => heap.unmap(space, heap.pages(start, len)?).map(|()| 0),
            Call::Mprotect => heap.protect(space, heap.pages(start, len)?, access?).map(|()| 0),
            Call::Mremap if flags & !libc::MREMAP_MAYMOVE != 0 => Err(Errno::INVAL),
            Call::Mremap => heap.resize(space, heap.pages(start, len)?, third, flags != 0).map(pointer),
            // All other advice may be ignored.
            _ if third as i32 != libc::MADV_DONTNEED => Ok(0),
            _ if !space.allows(start, len, |access| access == Access::Write) => Err(Errno::INVAL),
            _ => heap.map_at(space, heap.pages(start, len)?, Access::Write).map(|()| 0),
        }
    }

    fn files(&mut self) -> &mut Files {
        &mut self.instance.state.files
    }

    fn bytes(&self, pointer: usize, len: usize) -> Result<&[u8]> {
        self.instance.space.bytes(pointer as u32, len).ok_or(Errno::FAULT)
    }

    fn bytes_mut(&mut self, pointer: usize, len: usize) -> Result<&mut [u8]> {
        self.instance.space.bytes_mut(pointer as u32, len).ok_or(Errno::FAULT)
    }

    /// Gives 0, as a call does whose result is in memory.
    fn put(&mut self, pointer: usize, bytes: &[u8]) -> Result {
        self.bytes_mut(pointer, bytes.len())?.copy_from_slice(bytes);
        Ok(0)
    }

    fn read_words<const COUNT: usize>(&self, pointer: usize) -> Result<[usize; COUNT]> {
        let mut words = [0; COUNT];
        for (index, word) in words.iter_mut().enumerate() {
            *word = self.instance.space.read_word(pointer.wrapping_add(index * WORD_BYTES)).ok_or(Errno::FAULT)?;
        }
        Ok(words)
    }

    /// Each is a pointer and a length.
    fn read_vectors(&self, pointer: usize, count: usize) -> Result<Vec<[usize; 2]>> {
        if count > libc::UIO_MAXIOV as usize {
            return Err(Errno::INVAL);
        }
        (0..count).map(|index| self.read_words(pointer.wrapping_add(2 * WORD_BYTES * index))).collect()
    }
}
