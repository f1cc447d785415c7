//! Takes the first call of a function that is not compiled yet, in a program that runs in this process.
//!
//! The call may come on any thread, on a small stack, or in a signal handler, and the program must see no trace of it.
//! So the compiler runs under one lock, on a stack of its own, with signals held back.

use std::cell::UnsafeCell;
use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, OnceLock};
use std::{io, ptr};

use memmap2::MmapOptions;
use palisade_ir::{Error, Result};

use crate::memory::{PAGE_BYTES, protect};
use crate::{exit_at_once, machine};

/// Given the address of a stub's slot, it returns that of the function's code.
type Server = Box<dyn FnMut(u64) -> u64 + Send>;

/// Each with the slots that it answers for. Only the holder of [`LOCK`] takes this lock.
static SERVERS: Mutex<Vec<(Range<u64>, Server)>> = Mutex::new(Vec::new());
static STACK_TOP: OnceLock<u64> = OnceLock::new();

/// Not Rust's, because `fork` must take it in one function and release it in another.
struct Lock(UnsafeCell<libc::pthread_mutex_t>);

// SAFETY: a mutex is made to be shared.
unsafe impl Sync for Lock {}

static LOCK: Lock = Lock(UnsafeCell::new(libc::PTHREAD_MUTEX_INITIALIZER));

const CANCEL_DISABLE: c_int = 1;
/// That of a panic in Rust.
const PANIC_STATUS: i32 = 101;

unsafe extern "C" {
    fn pthread_setcancelstate(state: c_int, old: *mut c_int) -> c_int;
}

extern "C" fn lock() {
    // SAFETY: the mutex is initialised, and never moves.
    unsafe { libc::pthread_mutex_lock(LOCK.0.get()) };
}

extern "C" fn unlock() {
    // SAFETY: each call follows one of `lock`.
    unsafe { libc::pthread_mutex_unlock(LOCK.0.get()) };
}

/// From now on, `server` takes the calls of stubs whose slots are in `slots`. It gets a stack of `stack_bytes`.
pub fn serve_first_calls(
    slots: Range<u64>,
    stack_bytes: usize,
    server: impl FnMut(u64) -> u64 + Send + 'static,
) -> Result<()> {
    exclusively(|| {
        if STACK_TOP.get().is_none() {
            let cannot = |error| Error::unsupported(format!("cannot map a stack for the compiler: {error}"));
            _ = STACK_TOP.set(map_stack(stack_bytes).map_err(cannot)?);
            // SAFETY: the handlers only keep a child from starting in the middle of a compilation.
            unsafe { libc::pthread_atfork(Some(lock), Some(unlock), Some(unlock)) };
        }
        SERVERS.lock().expect("a panic under this lock ends the process").push((slots, Box::new(server)));
        Ok(())
    })
}

fn map_stack(bytes: usize) -> io::Result<u64> {
    let stack = Box::leak(Box::new(MmapOptions::new().len(bytes).stack().no_reserve_swap().map_anon()?));
    let bottom = stack.as_mut_ptr() as u64;
    // SAFETY: the page is the stack's own, and is to be its guard.
    unsafe { protect(bottom..bottom + PAGE_BYTES, libc::PROT_NONE) }?;
    Ok(bottom + bytes as u64)
}

/// Does `work` while no first call is being served, and none can start. It must not run the program's code.
pub fn exclusively<T>(work: impl FnOnce() -> T) -> T {
    let (mut all, mut signals, mut cancel_state) = (MaybeUninit::uninit(), MaybeUninit::uninit(), 0);
    // SAFETY: each call writes only to these variables or to this thread's state, and the second group undoes the first.
    unsafe {
        let errno = *libc::__errno_location();
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_BLOCK, all.as_ptr(), signals.as_mut_ptr());
        pthread_setcancelstate(CANCEL_DISABLE, &mut cancel_state);
        lock();
        let outcome = panic::catch_unwind(AssertUnwindSafe(work));
        unlock();
        pthread_setcancelstate(cancel_state, ptr::null_mut());
        libc::pthread_sigmask(libc::SIG_SETMASK, signals.as_ptr(), ptr::null_mut());
        *libc::__errno_location() = errno;
        outcome.unwrap_or_else(|payload| panic::resume_unwind(payload))
    }
}

/// What the machine's entry calls, once it has saved the arguments.
pub(crate) extern "C" fn resolve(slot: usize) -> usize {
    exclusively(|| {
        let top = *STACK_TOP.get().expect("a program runs only once it has a server");
        // SAFETY: the lock makes the stack ours, and `serve` does not unwind.
        unsafe { machine::call_on_stack(slot, serve, top as *mut c_void) }
    })
}

extern "C" fn serve(slot: usize) -> usize {
    let outcome = panic::catch_unwind(|| {
        let mut servers = SERVERS.lock().expect("a panic under this lock ends the process");
        let server = servers.iter_mut().find(|server| server.0.contains(&(slot as u64)));
        server.expect("only a stub leads here").1(slot as u64) as usize
    });
    outcome.unwrap_or_else(|_| exit_at_once(PANIC_STATUS))
}
