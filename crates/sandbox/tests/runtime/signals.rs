//! The host's own signals. Each case runs in a process of its own.

#![expect(unsafe_code, reason = "handles signals")]

use std::hint::black_box;
use std::os::unix::process::ExitStatusExt;
use std::process::Output;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::*;

const TIMER_SIGNAL: i32 = 53;

/// In the parent, runs the calling test again in a child, and gives what came of it.
fn in_child() -> Option<Output> {
    const MARK: &str = "PALISADE_TEST_CHILD";
    let test = std::thread::current().name().expect("a test's thread has its name").to_owned();
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", &test, "--nocapture"]).env(MARK, "1");
    std::env::var_os(MARK).is_none().then(|| command.output().unwrap())
}

fn fault_once() -> Instance {
    let mut guest = instance(&options());
    assert_eq!(kind(guest.call::<_, ()>("load", (0,))), ErrorKind::Fault);
    guest.reset().unwrap();
    guest
}

#[test]
fn rust_still_reports_a_stack_overflow() {
    fn descend(depth: u64) -> u64 {
        if black_box(true) { black_box([depth; 64])[0] ^ descend(depth + 1) } else { 0 }
    }
    if let Some(child) = in_child() {
        return assert!(String::from_utf8_lossy(&child.stderr).contains("has overflowed its stack"), "{child:?}");
    }
    let mut guest = fault_once();
    let overflow = guest.callback(|_, (): ()| Ok(descend(0))).unwrap();
    _ = guest.call::<_, ()>("apply", (overflow, 0));
}

#[test]
fn a_signal_that_the_host_does_not_handle_still_ends_it() {
    if let Some(child) = in_child() {
        return assert_eq!(child.status.signal(), Some(libc::SIGFPE), "{child:?}");
    }
    fault_once();
    // SAFETY: it only ends this process.
    unsafe { libc::raise(libc::SIGFPE) };
}

#[test]
fn earlier_handlers_get_their_signals_and_stay_off_the_guests_stack() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    static STACK: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn count(number: i32) {
        CALLS.fetch_add(1, Ordering::SeqCst);
        STACK.store(&raw const number as usize, Ordering::SeqCst);
    }
    if let Some(child) = in_child() {
        return assert!(child.status.success(), "{child:?}");
    }
    let signals = [libc::SIGSEGV, TIMER_SIGNAL, libc::SIGUSR1];
    // SAFETY: the handler touches only atomics.
    signals.into_iter().for_each(|signal| _ = unsafe { libc::signal(signal, count as *const () as usize) });
    let mut guest = fault_once();
    // SAFETY: it has no precondition.
    let thread = unsafe { libc::pthread_self() };
    let sender = std::thread::spawn(move || {
        for (sent, signal) in (1..).zip(signals) {
            std::thread::sleep(Duration::from_millis(20));
            // SAFETY: the thread waits for this one before it ends.
            unsafe { libc::pthread_kill(thread, signal) };
            while CALLS.load(Ordering::SeqCst) < sent {
                std::thread::yield_now();
            }
        }
    });
    while !sender.is_finished() {
        guest.set_time_limit(Some(Duration::from_millis(50)));
        assert_eq!(kind(guest.call::<_, ()>("spin", ())), ErrorKind::TimeLimit);
        guest.set_time_limit(None);
        guest.reset().unwrap();
    }
    let scratch = guest.symbol("scratch").unwrap();
    guest.write(scratch, scratch).unwrap();
    assert_eq!(CALLS.load(Ordering::SeqCst), signals.len());
    assert_ne!(STACK.load(Ordering::SeqCst) >> 32, guest.read::<usize>(scratch).unwrap() >> 32);
}

#[test]
fn a_thread_locals_destructor_can_call_a_guest() {
    struct OverflowsLast(Instance);
    impl Drop for OverflowsLast {
        fn drop(&mut self) {
            let error = self.0.call::<_, ()>("recurse", ()).unwrap_err();
            assert!(error.to_string().contains("a stack overflow"), "{error}");
        }
    }
    thread_local!(static GUEST: std::cell::OnceCell<OverflowsLast> = const { std::cell::OnceCell::new() });
    if let Some(child) = in_child() {
        return assert!(child.status.success(), "{child:?}");
    }
    let keep_guest = || {
        let guest = OverflowsLast(fault_once());
        GUEST.with(|place| _ = place.set(guest));
    };
    std::thread::spawn(keep_guest).join().unwrap();
}

/// It would raise a pending exception, and shows a full stack or another rounding mode.
pub fn x87_one_third() -> f64 {
    let mut value = 3.0f64;
    // SAFETY: it touches only `value`, and leaves the x87 stack as it was.
    unsafe {
        std::arch::asm!("fld1; fdiv qword ptr [rdi]; fstp qword ptr [rdi]", in("rdi") &mut value, clobber_abi("C"))
    };
    value
}
