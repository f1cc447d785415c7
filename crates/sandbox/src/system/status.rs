//! A file's metadata, in the kernel's structures.

use cap_std::fs::{Metadata, MetadataExt};

/// Each field is an offset, a size and a value.
fn structure<const BYTES: usize>(fields: &[(usize, usize, u64)]) -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    fields.iter().for_each(|&(at, len, value)| bytes[at..at + len].copy_from_slice(&value.to_le_bytes()[..len]));
    bytes
}

/// The `struct stat` of x86-64.
#[rustfmt::skip]
pub fn stat(file: &Metadata) -> [u8; 144] {
    structure(&[
        (0, 8, file.dev()), (8, 8, file.ino()), (16, 8, file.nlink()), (24, 4, file.mode().into()),
        (28, 4, file.uid().into()), (32, 4, file.gid().into()), (40, 8, file.rdev()), (48, 8, file.size()),
        (56, 8, file.blksize()), (64, 8, file.blocks()),
        (72, 8, file.atime() as u64), (80, 8, file.atime_nsec() as u64),
        (88, 8, file.mtime() as u64), (96, 8, file.mtime_nsec() as u64),
        (104, 8, file.ctime() as u64), (112, 8, file.ctime_nsec() as u64),
    ])
}

/// `struct statx`, with its basic fields.
#[rustfmt::skip]
pub fn statx(file: &Metadata) -> [u8; 256] {
    use rustix::fs::{StatxFlags, major, minor};
    structure(&[
        (0, 4, StatxFlags::BASIC_STATS.bits().into()), (4, 4, file.blksize()), (16, 4, file.nlink()),
        (20, 4, file.uid().into()), (24, 4, file.gid().into()), (28, 2, file.mode().into()), (32, 8, file.ino()),
        (40, 8, file.size()), (48, 8, file.blocks()),
        (64, 8, file.atime() as u64), (72, 4, file.atime_nsec() as u64),
        (96, 8, file.ctime() as u64), (104, 4, file.ctime_nsec() as u64),
        (112, 8, file.mtime() as u64), (120, 4, file.mtime_nsec() as u64),
        (128, 4, major(file.rdev()).into()), (132, 4, minor(file.rdev()).into()),
        (136, 4, major(file.dev()).into()), (140, 4, minor(file.dev()).into()),
    ])
}
