//! Settings of the whole process, for a host that gives itself over to one program.

use std::{fs, io};

/// Undoes what Rust's start-up code did, so that the program meets closed pipes and bad addresses as a C program does.
pub fn restore_default_signals() {
    for signal in [libc::SIGPIPE, libc::SIGSEGV, libc::SIGBUS] {
        // SAFETY: the default action runs no code in this process.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

/// Lets the process map only `bytes` more of private, writable memory. Past that, allocations fail.
pub fn limit_memory(bytes: u64) -> io::Result<()> {
    let status = fs::read_to_string("/proc/self/status")?;
    let used_kib =
        status.lines().find_map(|line| line.strip_prefix("VmData:")?.strip_suffix("kB")?.trim().parse().ok());
    let used_kib: u64 =
        used_kib.ok_or_else(|| io::Error::other("the kernel does not say how much memory is in use"))?;
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: both calls only access `limit`.
    let failed = unsafe {
        libc::getrlimit(libc::RLIMIT_DATA, &mut limit) != 0 || {
            let most = libc::rlim_t::try_from(bytes.saturating_add(used_kib * 1024));
            let most = most.map_or(limit.rlim_cur, |most| most.min(limit.rlim_cur));
            libc::setrlimit(libc::RLIMIT_DATA, &libc::rlimit { rlim_cur: most, rlim_max: most }) != 0
        }
    };
    if failed { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Ends the process without running the program's exit handlers, which could hang or change the status.
pub fn exit_at_once(status: i32) -> ! {
    // SAFETY: this only makes a system call.
    unsafe { libc::_exit(status) }
}

/// Calls `handler` when the process exits, after the handlers that are added later.
pub fn at_exit(handler: extern "C" fn()) {
    // SAFETY: a function stays valid for ever.
    unsafe { libc::atexit(handler) };
}

/// Writes out what the program has printed, unless another thread is in the middle of printing.
pub fn flush_standard_output() {
    unsafe extern "C" {
        static stdout: *mut libc::FILE;
        fn ftrylockfile(file: *mut libc::FILE) -> libc::c_int;
        fn funlockfile(file: *mut libc::FILE);
    }
    // SAFETY: the C library keeps its standard streams valid, even once they are closed.
    unsafe {
        if ftrylockfile(stdout) == 0 {
            libc::fflush(stdout);
            funlockfile(stdout);
        }
    }
}
