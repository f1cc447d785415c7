//! Stops a guest that faults or runs out of time, and passes every other signal to the handler that was there before.

#![expect(unsafe_code, reason = "handles signals")]

use std::cell::{Cell, RefCell};
use std::ffi::{c_int, c_void};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};
use std::{io, mem, ptr};

use libc::{SA_ONSTACK, SA_SIGINFO, SIG_DFL, SIG_IGN, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, siginfo_t};

use crate::switch::{self, Context, MACHINE, PROGRAM_COUNTER, Signal};
use crate::{Error, Result};

/// A real-time signal far from both ends of their range, where programs pick theirs. Those are queued, so a timer
/// cannot swallow one that is meant for the host.
pub const TIMER_SIGNAL: c_int = 53;
const HANDLED: [c_int; 6] = [SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, TIMER_SIGNAL];

/// The host's handlers run on it too.
const SIGNAL_STACK_BYTES: usize = 256 << 10;
const SIGNAL_STACK_GUARD_BYTES: usize = 64 << 10;
/// A timer that finds the host running, not the guest, tries again this much later.
const RETRY: Duration = Duration::from_millis(2);

/// Its address also marks the signals of our own timers.
static PREVIOUS: OnceLock<[libc::sigaction; HANDLED.len()]> = OnceLock::new();

thread_local! {
    /// Set only while control may be in the guest.
    static RUNNING: Cell<*mut Context> = const { Cell::new(ptr::null_mut()) };
    static IS_PREPARED: Cell<bool> = const { Cell::new(false) };
    static SIGNAL_STACK: RefCell<Option<SignalStack>> = const { RefCell::new(None) };
}

#[inline]
pub fn while_running(context: &mut Context, run: impl FnOnce(*mut Context) -> u32) -> u32 {
    let context = ptr::from_mut(context);
    RUNNING.set(context);
    let outcome = run(context);
    RUNNING.set(ptr::null_mut());
    outcome
}

/// Installs our handlers once, and moves all that the process has by now onto the signal stack. On the guest's stack a
/// handler would leave the host's data behind, or find no room.
pub fn install_handlers() {
    static LOCK: Mutex<()> = Mutex::new(());
    let _guard = LOCK.lock().unwrap_or_else(PoisonError::into_inner);
    if PREVIOUS.set(HANDLED.map(action_of)).is_ok() {
        for signal in HANDLED {
            // There is no `SA_RESTART`, so that the timer ends a host call that blocks.
            let mut action = action_of(signal);
            (action.sa_sigaction, action.sa_flags) = (handle as *const () as usize, SA_SIGINFO | SA_ONSTACK);
            set_action(signal, &action);
        }
    }
    for signal in 1..=libc::SIGRTMAX() {
        let mut action = action_of(signal);
        if !matches!(action.sa_sigaction, SIG_DFL | SIG_IGN) && action.sa_flags & SA_ONSTACK == 0 {
            action.sa_flags |= SA_ONSTACK;
            set_action(signal, &action);
        }
    }
}

fn action_of(signal: c_int) -> libc::sigaction {
    // SAFETY: zeros are the default action, which is what remains for a number that the C library keeps to itself.
    unsafe {
        let mut action = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        action
    }
}

fn set_action(signal: c_int, action: &libc::sigaction) {
    // SAFETY: the handler is `handle`, the default, or the one that the signal already has.
    unsafe { libc::sigaction(signal, action, ptr::null_mut()) };
}

extern "C" fn handle(number: c_int, info: *mut siginfo_t, interrupted: *mut c_void) {
    // SAFETY: the kernel passes valid pointers, and `RUNNING` points at a context that nothing else can touch until
    // this thread goes on.
    unsafe {
        let is_timer = number == TIMER_SIGNAL
            && (*info).si_code == libc::SI_TIMER
            && ptr::addr_eq((*info).si_value().sival_ptr, &PREVIOUS);
        // Any other code means that a process sent the signal.
        let is_fault = number != TIMER_SIGNAL && (*info).si_code > 0;
        let machine = &mut (*interrupted.cast::<libc::ucontext_t>()).uc_mcontext;
        let registers = switch::interrupted_registers(machine);
        let is_inside = |context: &*mut Context| {
            (registers[PROGRAM_COUNTER].wrapping_sub((**context).base) as u64) < MACHINE.sandbox_bytes()
        };
        match Some(RUNNING.get()).filter(|context| !context.is_null()).filter(is_inside) {
            Some(context) if is_fault || is_timer && (*context).deadline.is_some_and(|end| Instant::now() >= end) => {
                (*context).signal = Some(Signal { number, address: (*info).si_addr() as usize, registers });
                switch::divert(machine);
            }
            _ if is_timer => {}
            _ => pass_on(number, info, interrupted, is_fault),
        }
    }
}

/// # Safety
/// The arguments are those of a signal handler.
unsafe fn pass_on(number: c_int, info: *mut siginfo_t, interrupted: *mut c_void, is_fault: bool) {
    let Some((_, previous)) = HANDLED.iter().zip(PREVIOUS.get().into_iter().flatten()).find(|pair| *pair.0 == number)
    else {
        return;
    };
    let default = libc::sigaction { sa_sigaction: SIG_DFL, ..*previous };
    // SAFETY: the flags say which type the earlier handler has, and it is called as the kernel would call it.
    unsafe {
        match previous.sa_sigaction {
            SIG_IGN if !is_fault => {}
            SIG_DFL | SIG_IGN => {
                set_action(number, &default);
                libc::raise(number);
            }
            handler => {
                if previous.sa_flags & libc::SA_RESETHAND != 0 {
                    set_action(number, &default);
                }
                if previous.sa_flags & SA_SIGINFO != 0 {
                    mem::transmute::<usize, extern "C" fn(c_int, *mut siginfo_t, *mut c_void)>(handler)(
                        number,
                        info,
                        interrupted,
                    );
                } else {
                    mem::transmute::<usize, extern "C" fn(c_int)>(handler)(number);
                }
            }
        }
    }
}

/// Gives this thread a signal stack, and lets our signals through.
#[inline]
pub fn prepare_thread() -> Result<()> {
    if IS_PREPARED.get() { Ok(()) } else { prepare_new_thread() }
}

#[cold]
fn prepare_new_thread() -> Result<()> {
    let stack = SignalStack::install().map_err(|error| Error::io("make a stack for signals", error))?;
    let kept = SIGNAL_STACK.try_with(|slot| slot.replace(Some(stack)));
    kept.map_err(|_| Error::usage("a thread that is ending cannot call into a sandbox"))?;
    unblock(&HANDLED);
    IS_PREPARED.set(true);
    Ok(())
}

/// Takes the place of the C library's function, to learn that a thread has lost our stack. Rust's runtime switches a
/// thread's off before the destructors of its variables run, and asking the kernel would cost more than a whole call.
///
/// # Safety
/// As for the C library's.
#[unsafe(no_mangle)]
unsafe extern "C" fn sigaltstack(new: *const libc::stack_t, old: *mut libc::stack_t) -> c_int {
    if !new.is_null() {
        IS_PREPARED.set(false);
    }
    // SAFETY: the caller vouches for the pointers.
    unsafe { libc::syscall(libc::SYS_sigaltstack, new, old) as c_int }
}

fn unblock(signals: &[c_int]) {
    // SAFETY: the set is initialised before it is read.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        signals.iter().for_each(|&signal| _ = libc::sigaddset(&mut set, signal));
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, ptr::null_mut());
    }
}

/// The start of its mapping, which is a guard.
struct SignalStack(*mut c_void);

impl SignalStack {
    const BYTES: usize = SIGNAL_STACK_GUARD_BYTES + SIGNAL_STACK_BYTES;

    fn install() -> io::Result<Self> {
        use rustix::mm::{MapFlags, MprotectFlags, ProtFlags, mmap_anonymous, mprotect};
        // SAFETY: the mapping is new, and stays until the kernel has been told to stop using it.
        unsafe {
            let stack = Self(mmap_anonymous(ptr::null_mut(), Self::BYTES, ProtFlags::empty(), MapFlags::PRIVATE)?);
            mprotect(stack.usable(), SIGNAL_STACK_BYTES, MprotectFlags::READ | MprotectFlags::WRITE)?;
            let description = libc::stack_t { ss_sp: stack.usable(), ss_flags: 0, ss_size: SIGNAL_STACK_BYTES };
            if sigaltstack(&description, ptr::null_mut()) == 0 { Ok(stack) } else { Err(io::Error::last_os_error()) }
        }
    }

    fn usable(&self) -> *mut c_void {
        self.0.wrapping_byte_add(SIGNAL_STACK_GUARD_BYTES)
    }
}

impl Drop for SignalStack {
    fn drop(&mut self) {
        // SAFETY: the stack is unmapped only once the kernel no longer has it.
        unsafe {
            let mut current: libc::stack_t = mem::zeroed();
            sigaltstack(ptr::null(), &mut current);
            let disabled = libc::stack_t { ss_flags: libc::SS_DISABLE, ..current };
            if current.ss_sp != self.usable() || sigaltstack(&disabled, ptr::null_mut()) == 0 {
                libc::munmap(self.0, Self::BYTES);
            }
        }
    }
}

/// Interrupts this thread after a time, and then again and again until it is dropped.
pub struct Alarm(libc::timer_t);

impl Alarm {
    pub fn after(delay: Duration) -> Result<Self> {
        let failed = || Error::io("set a timer", io::Error::last_os_error());
        unblock(&[TIMER_SIGNAL]);
        // SAFETY: zeros are valid for these plain structures, and the timer is used only once it exists.
        unsafe {
            let (mut event, mut timer): (libc::sigevent, _) = mem::zeroed();
            (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, TIMER_SIGNAL);
            event.sigev_notify_thread_id = libc::gettid();
            event.sigev_value.sival_ptr = ptr::from_ref(&PREVIOUS).cast_mut().cast();
            if libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut timer) != 0 {
                return Err(failed());
            }
            let (alarm, mut times): (_, libc::itimerspec) = (Self(timer), mem::zeroed());
            // A time of zero would switch the timer off.
            for (field, time) in
                [(&mut times.it_value, delay.max(Duration::from_nanos(1))), (&mut times.it_interval, RETRY)]
            {
                (field.tv_sec, field.tv_nsec) = (time.as_secs().min(i32::MAX as u64) as _, time.subsec_nanos() as _);
            }
            if libc::timer_settime(timer, 0, &times, ptr::null_mut()) == 0 { Ok(alarm) } else { Err(failed()) }
        }
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        // SAFETY: the timer exists, and this is its one owner.
        unsafe { libc::timer_delete(self.0) };
    }
}
