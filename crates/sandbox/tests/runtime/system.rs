//! System calls, made straight to their trampoline.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::time::Duration;

use libc::*;
#[cfg(target_arch = "arm")]
use libc::{
    SYS__llseek as SYS_lseek, SYS_fcntl64 as SYS_fcntl, SYS_ftruncate64 as SYS_ftruncate, SYS_mmap2 as SYS_mmap,
    SYS_sendfile64 as SYS_sendfile, SYS_truncate64 as SYS_truncate,
};
use palisade_sandbox::Pointer;

use super::{ErrorKind, Instance, Result, instance, kind, options, turn};

const MIB: isize = 1 << 20;
const ANONYMOUS: isize = (MAP_PRIVATE | MAP_ANONYMOUS) as isize;
const WRITABLE: isize = (PROT_READ | PROT_WRITE) as isize;

struct Guest(Instance);

impl Guest {
    fn try_call(&mut self, number: c_long, arguments: &[isize]) -> Result<isize> {
        let scratch = self.0.symbol("scratch")?;
        let words = arguments.iter().chain(&[0; 6]).take(6).flat_map(|word| word.to_le_bytes());
        self.0.bytes_mut(scratch, 48)?.iter_mut().zip(words).for_each(|(place, byte)| *place = byte);
        self.0.call_pointer(Pointer::at(0x10020), (number, scratch))
    }

    fn call(&mut self, number: c_long, arguments: &[isize]) -> isize {
        self.try_call(number, arguments).unwrap()
    }

    /// A copy in the guest, with a zero after it.
    fn put(&mut self, bytes: impl AsRef<[u8]>) -> isize {
        self.0.copy_in(&[bytes.as_ref(), &[0]].concat()).unwrap().pointer().address() as isize
    }

    fn get(&self, address: isize, len: usize) -> &[u8] {
        self.0.bytes(Pointer::at(address as u32), len).unwrap()
    }

    fn path(&mut self, path: &Path) -> isize {
        self.put(path.as_os_str().as_encoded_bytes())
    }

    fn open(&mut self, path: &Path, flags: c_int) -> isize {
        let path = self.path(path);
        self.call(SYS_open, &[path, flags as isize, 0o4644])
    }

    fn map(&mut self, len: isize) -> isize {
        self.call(SYS_mmap, &[0, len, WRITABLE, ANONYMOUS, -1])
    }
}

fn error(number: c_int) -> isize {
    -number as isize
}

#[test]
fn a_guest_starts_with_nothing() {
    let (_turn, mut guest) = (turn(), Guest(instance(&options())));
    let text = guest.put("text");
    assert_eq!(guest.call(SYS_write, &[1, text, 4]), error(EBADF));
    assert_eq!(guest.open(Path::new("Cargo.toml"), O_RDONLY), error(EACCES));
    assert_eq!(guest.call(SYS_execve, &[text]), error(ENOSYS));
    assert_eq!(guest.call(-1, &[]), error(ENOSYS));
    assert_eq!(kind(guest.try_call(SYS_exit_group, &[3])), ErrorKind::Exit(3));
}

#[test]
fn buffers_are_checked_whole() {
    let ((input, mut sender), (mut receiver, output)) = (std::io::pipe().unwrap(), std::io::pipe().unwrap());
    let (_turn, mut guest) = (turn(), Guest(instance(&options().stdin(input).stdout(output))));
    let (text, code) = (guest.put("......"), guest.0.symbol("sum").unwrap().address() as isize);
    let vectors = guest.put([text + 4, 2, text, 2, 0, 1].map(isize::to_le_bytes).as_flattened());
    sender.write_all(b"abcd").unwrap();
    assert_eq!(guest.call(SYS_read, &[0, code, 1]), error(EFAULT));
    assert_eq!(guest.call(SYS_readv, &[0, vectors, 3]), error(EFAULT));
    assert_eq!(guest.call(SYS_readv, &[0, vectors, 2]), 4);
    assert_eq!(guest.get(text, 6), b"cd..ab");
    assert_eq!(guest.call(SYS_write, &[1, text, 1 << 30]), error(EFAULT));
    assert_eq!(guest.call(SYS_write, &[1, text, -text]), error(EFAULT));
    assert_eq!(guest.call(SYS_writev, &[1, vectors, 3]), error(EFAULT));
    assert_eq!(guest.call(SYS_writev, &[1, vectors, 2]), 4);

    guest.0.set_time_limit(Some(Duration::from_millis(10)));
    assert_eq!(kind(guest.try_call(SYS_read, &[0, text, 1])), ErrorKind::TimeLimit);
    guest.0.set_time_limit(None);
    guest.0.reset().unwrap();
    let hour = guest.put([3600isize, 0].map(isize::to_le_bytes).as_flattened());
    guest.0.set_time_limit(Some(Duration::from_millis(10)));
    assert_eq!(kind(guest.try_call(SYS_nanosleep, &[hour])), ErrorKind::TimeLimit);
    drop(guest);
    let mut written = [0; 4];
    receiver.read_exact(&mut written).unwrap();
    assert_eq!(&written, b"abcd");
}

#[test]
fn a_stream_allows_only_its_own_use() {
    let mut log = tempfile::NamedTempFile::new().unwrap();
    log.write_all(b"earlier ").unwrap();
    let streams = options().stdin(log.reopen().unwrap()).stdout(log.as_file().try_clone().unwrap());
    let (_turn, mut guest) = (turn(), Guest(instance(&streams)));
    let (text, copy) = (guest.put("later"), guest.call(SYS_dup, &[1]));
    for stream in [0, 1, copy] {
        assert_eq!(guest.call(SYS_ftruncate, &[stream, 0]), error(EACCES));
        assert_eq!(guest.call(SYS_fchmod, &[stream, 0o777]), error(EACCES));
        assert_eq!(guest.call(SYS_utimensat, &[stream]), error(EACCES));
        assert_eq!(guest.call(SYS_fcntl, &[stream, F_SETFL as isize]), error(EACCES));
    }
    assert_eq!(guest.call(SYS_pwrite64, &[1, text, 5]), error(ESPIPE));
    assert_eq!(guest.call(SYS_lseek, &[1]), error(ESPIPE));
    assert_eq!(guest.call(SYS_pread64, &[1, text, 5]), error(EBADF));
    assert_eq!(guest.call(SYS_write, &[0, text, 5]), error(EBADF));
    assert_eq!(guest.call(SYS_sendfile, &[0, 0, 0, 5]), error(EBADF));
    assert_eq!(guest.call(SYS_write, &[1, text, 5]), 5);
    assert_eq!(fs::read(&log).unwrap(), b"earlier later");
}

#[test]
fn paths_stay_under_their_folder() {
    let world = tempfile::tempdir().unwrap();
    let (home, outside) = (world.path().join("home"), world.path().join("homeless"));
    fs::create_dir(&home).unwrap();
    fs::write(&outside, "outside").unwrap();
    symlink("../homeless", home.join("relative")).unwrap();
    symlink(&outside, home.join("absolute")).unwrap();
    let (_turn, mut guest) = (turn(), Guest(instance(&options().folder(&home).unwrap())));
    let (file, folder) = (guest.open(&home.join("new"), O_RDWR | O_CREAT), guest.open(&home, O_DIRECTORY));
    let (text, new) = (guest.put("text"), guest.path(&home.join("new")));
    assert_eq!(guest.call(SYS_write, &[file, text, 4]), 4);
    assert_eq!(fs::metadata(home.join("new")).unwrap().permissions().mode() & 0o7700, 0o600);
    assert_eq!(guest.open(&home.join("new"), O_RDWR | O_CREAT | O_EXCL), error(EEXIST));
    assert_eq!(guest.open(&home.join("new/"), O_RDONLY), error(ENOTDIR));

    let buffer = guest.put([0; 512]);
    assert_eq!(guest.call(SYS_statx, &[AT_FDCWD as isize, new, 0, 0, buffer]), 0);
    assert_eq!(guest.get(buffer + 40, 8), 4u64.to_le_bytes());
    let listed = guest.call(SYS_getdents64, &[folder, buffer, 512]);
    assert!(guest.get(buffer, listed as usize).windows(5).any(|part| part == b"\x08new\0"));

    for name in [Path::new("../homeless"), Path::new("relative"), Path::new("absolute"), &outside] {
        assert_eq!(guest.open(&home.join(name), O_WRONLY | O_TRUNC), error(EACCES), "{name:?}");
        let (whole, name) = (guest.path(&home.join(name)), guest.path(name));
        assert_eq!(guest.call(SYS_truncate, &[whole]), error(EACCES));
        assert_eq!(guest.call(SYS_chmod, &[whole, 0o777]), error(EACCES));
        assert_eq!(guest.call(SYS_utimensat, &[folder, name]), error(EACCES));
        assert_eq!(guest.call(SYS_openat, &[folder, name, O_RDWR as isize]), error(EACCES));
        assert_eq!(guest.call(SYS_statx, &[folder, name, 0, 0, buffer]), error(EACCES));
    }
    let (escape, renamed) = (guest.path(&home.join("../homeless")), guest.path(&home.join("renamed")));
    assert_eq!(guest.call(SYS_rename, &[new, escape]), error(EACCES));
    assert_eq!(guest.call(SYS_unlink, &[escape]), error(EACCES));
    assert_eq!(guest.call(SYS_rename, &[new, renamed]), 0);
    assert_eq!(fs::read(home.join("renamed")).unwrap(), b"text");
    assert_eq!(fs::read(&outside).unwrap(), b"outside");
    assert_eq!((0..256).map(|_| guest.call(SYS_dup, &[file])).last(), Some(error(EMFILE)));
}

#[test]
fn the_process_file_system_is_never_opened() {
    let (_turn, mut guest) = (turn(), Guest(instance(&options().folder("/proc/self").unwrap())));
    assert_eq!(guest.open(Path::new("/proc/self/status"), O_RDONLY), error(EACCES));
}

#[test]
fn the_heap_keeps_to_its_limit_and_its_place() {
    let (_turn, mut guest) = (turn(), Guest(instance(&options().memory_limit(9 << 20))));
    let (first, second) = (guest.map(2 * MIB), guest.map(2 * MIB));
    assert_eq!(guest.map(5 * MIB), error(ENOMEM));
    guest.0.write(Pointer::at((first + MIB) as u32), 7u8).unwrap();
    assert_eq!(guest.call(SYS_mremap, &[first, 2 * MIB, 6 * MIB, 0]), error(ENOMEM));
    let moved = guest.call(SYS_mremap, &[first, 2 * MIB, 6 * MIB, MREMAP_MAYMOVE as isize]);
    assert_eq!(guest.get(moved + MIB, 2), [7, 0]);
    assert_eq!(guest.call(SYS_madvise, &[moved, 2 * MIB, MADV_DONTNEED as isize]), 0);
    assert_eq!(guest.get(moved + MIB, 1), [0]);

    let added = guest.0.add_data(4 << 20).unwrap();
    assert_eq!(guest.call(SYS_munmap, &[added.address() as isize, 4096]), error(EINVAL));
    guest.0.write(added.plus((4 << 20) - 1), 1u8).unwrap();
    assert_eq!(kind(guest.0.add_data(64 << 20)), ErrorKind::OutOfMemory);

    let start = guest.call(SYS_brk, &[0]);
    assert_eq!(guest.call(SYS_brk, &[start + 2 * MIB]), start);
    assert_eq!(guest.call(SYS_munmap, &[second, 2 * MIB]), 0);
    assert_eq!(guest.call(SYS_brk, &[start + 2 * MIB]), start + 2 * MIB);

    let (code, fixed) = (guest.0.symbol("_start").unwrap().address() as isize & !4095, ANONYMOUS | MAP_FIXED as isize);
    assert_eq!(guest.call(SYS_mmap, &[code, 4096, WRITABLE, fixed, -1]), error(EINVAL));
    assert_eq!(guest.call(SYS_mprotect, &[code, 4096, WRITABLE]), error(EINVAL));
    assert_eq!(guest.call(SYS_munmap, &[code, 4096]), error(EINVAL));
    assert_eq!(guest.call(SYS_munmap, &[moved, -1]), error(ENOMEM));
    assert_eq!(guest.call(SYS_mmap, &[0, 4096, PROT_EXEC as isize, ANONYMOUS, -1]), error(EPERM));
    assert_eq!(guest.call(SYS_mprotect, &[moved, 4096, (PROT_READ | PROT_EXEC) as isize]), error(EPERM));
    assert_eq!(guest.call(SYS_mprotect, &[moved, 4096, PROT_READ as isize]), 0);
    assert_eq!(guest.call(SYS_getrandom, &[moved, 8]), error(EFAULT));
}

/// What the host may touch must be just what the guest may, or one of the two would fault.
#[test]
fn random_mappings_keep_the_record_true() {
    let (_turn, mut guest, mut random) = (turn(), Guest(instance(&options())), fastrand::Rng::with_seed(1));
    let (area, mut writable) = (guest.map(4096), [false; 64]);
    writable[0] = true;
    for _ in 0..500 {
        let first = random.usize(..64);
        let pages = first..random.usize(first + 1..=64.min(first + 12));
        let (start, len) = (area + 4096 * first as isize, 4096 * pages.len() as isize);
        let access = [PROT_NONE as isize, PROT_READ as isize, WRITABLE, -1][random.usize(..4)];
        match access {
            -1 => assert_eq!(guest.call(SYS_munmap, &[start, len]), 0),
            _ => assert_eq!(guest.call(SYS_mmap, &[start, len, access, ANONYMOUS | MAP_FIXED as isize, -1]), start),
        }
        writable[pages].fill(access == WRITABLE);
        for (page, &is_writable) in writable.iter().enumerate() {
            assert_eq!(guest.0.write(Pointer::at(area as u32).plus(4096 * page), 1u8).is_ok(), is_writable);
        }
    }
}

#[test]
#[cfg(target_arch = "arm")]
fn the_thread_pointer_is_what_was_set() {
    let (_turn, mut guest) = (turn(), Guest(instance(&options())));
    assert_eq!(guest.call(0xf0005, &[0x1234]), 0);
    assert_eq!(guest.0.call::<_, u32>("thread_pointer", ()).unwrap(), 0x1234);
}
