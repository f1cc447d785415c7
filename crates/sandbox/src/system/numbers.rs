//! The system calls that a guest may make, by Linux's numbers.

use palisade_validate::Machine;

use crate::switch::MACHINE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    Read,
    Write,
    Readv,
    Writev,
    Pread,
    Pwrite,
    Close,
    Lseek,
    Llseek,
    Ftruncate,
    Truncate,
    Sendfile,
    Fsync,
    Fcntl,
    Dup,
    Dup2,
    Ioctl,
    Getdents,
    Open,
    OpenAt,
    Stat,
    Lstat,
    Fstat,
    FstatAt,
    Statx,
    Access,
    AccessAt,
    Unlink,
    UnlinkAt,
    Rmdir,
    Mkdir,
    MkdirAt,
    Rename,
    RenameAt,
    Readlink,
    ReadlinkAt,
    Chmod,
    ChmodAt,
    Fchmod,
    /// With the size of each field of a `timespec`.
    SetTimes(usize),
    Umask,
    Getcwd,
    Brk,
    Mmap,
    Munmap,
    Mremap,
    Mprotect,
    Madvise,
    ClockGetTime,
    ClockGetResolution,
    GetTimeOfDay,
    Nanosleep,
    /// With the size of each field of its `timespec`.
    ClockNanosleep(usize),
    GetRandom,
    /// With the size of each field of its `timespec`.
    Futex(usize),
    /// The number of a process, a thread, a user or a group.
    GetId(usize),
    Yield,
    SetTls,
    /// With the position of the signal among its arguments.
    Kill(usize),
    Exit,
}

/// The number of the guest's one process, and of its one thread.
pub const PROCESS: usize = 1;
/// The guest's user and group, whoever runs the host.
const NOBODY: usize = 65534;

const ABSENT: usize = usize::MAX;

/// The numbers on x86-64 and on ARM. The commonest come first.
#[rustfmt::skip]
const NUMBERS: &[(Call, usize, usize)] = {
    use Call::*;
    &[
        (Read, 0, 3), (Write, 1, 4), (Readv, 19, 145), (Writev, 20, 146), (Brk, 12, 45), (Mmap, 9, 192),
        (Munmap, 11, 91), (Mremap, 25, 163), (Mprotect, 10, 125), (Madvise, 28, 220), (ClockGetTime, 228, 403),
        (Pread, 17, 180), (Pwrite, 18, 181), (Close, 3, 6), (Lseek, 8, ABSENT), (Llseek, ABSENT, 140),
        (Ftruncate, 77, 194), (Fsync, 74, 118), (Fsync, 75, 148), (Fcntl, 72, 221), (Dup, 32, 41), (Dup2, 33, 63),
        (Dup2, 292, 358), (Ioctl, 16, 54), (Getdents, 217, 217), (Open, 2, 5), (OpenAt, 257, 322), (Stat, 4, ABSENT),
        (Fstat, 5, ABSENT), (Lstat, 6, ABSENT), (FstatAt, 262, ABSENT), (Statx, 332, 397), (Access, 21, 33),
        (AccessAt, 269, 334), (Unlink, 87, 10), (UnlinkAt, 263, 328), (Rmdir, 84, 40), (Mkdir, 83, 39),
        (MkdirAt, 258, 323), (Rename, 82, 38), (RenameAt, 264, 329), (Getcwd, 79, 183),
        (ClockGetResolution, 229, 406), (GetTimeOfDay, 96, ABSENT), (Nanosleep, 35, 162),
        (ClockNanosleep(8), 230, 407), (ClockNanosleep(4), ABSENT, 265), (GetRandom, 318, 384),
        (Truncate, 76, 193), (Sendfile, 40, 239), (Readlink, 89, 85), (ReadlinkAt, 267, 332), (Chmod, 90, 15),
        (ChmodAt, 268, 333), (Fchmod, 91, 94), (SetTimes(8), 280, 412), (SetTimes(4), ABSENT, 348), (Umask, 95, 60),
        (Futex(8), 202, 422), (Futex(4), ABSENT, 240),
        // `getpid`, `gettid`, `set_tid_address` and `getppid`.
        (GetId(PROCESS), 39, 20), (GetId(PROCESS), 186, 224), (GetId(PROCESS), 218, 256), (GetId(0), 110, 64),
        // `getuid`, `getgid`, `geteuid` and `getegid`.
        (GetId(NOBODY), 102, 199), (GetId(NOBODY), 104, 200), (GetId(NOBODY), 107, 201), (GetId(NOBODY), 108, 202),
        (Yield, 24, 158), (SetTls, ABSENT, 0xf0005), (Kill(1), 62, 37), (Kill(1), 200, 238), (Kill(2), 234, 268),
        (Exit, 60, 1), (Exit, 231, 248),
    ]
};

pub fn find(number: usize) -> Option<Call> {
    let is_it = |&&(_, x86, arm): &&_| number == if MACHINE == Machine::Armv7 { arm } else { x86 };
    NUMBERS.iter().find(is_it).filter(|_| number != ABSENT).map(|row| row.0)
}
