//! Puts off the signals that ask a process to end, until its temporary files are gone.
//!
//! Such a signal is passed to the program that is being waited for. That program's failure unwinds the driver, and the
//! last [`Deferral`] to be dropped lets the signal take its course. A second signal is not put off.

#![expect(unsafe_code, reason = "handles signals")]

use std::ffi::c_int;
use std::process::{Child, ExitStatus};
use std::sync::Mutex;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::{io, mem, ptr};

const SIGNALS: [c_int; 3] = [libc::SIGHUP, libc::SIGINT, libc::SIGTERM];

/// Each is 0 if there is none.
static RECEIVED: AtomicI32 = AtomicI32::new(0);
static CHILD: AtomicI32 = AtomicI32::new(0);

static DEFERRALS: Mutex<usize> = Mutex::new(0);

pub struct Deferral(());

impl Deferral {
    pub fn begin() -> Self {
        *DEFERRALS.lock().expect("nothing panics under the lock") += 1;
        replace_handler(libc::SIG_DFL, handler());
        Self(())
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        let mut deferrals = DEFERRALS.lock().expect("nothing panics under the lock");
        *deferrals -= 1;
        if *deferrals == 0 {
            replace_handler(handler(), libc::SIG_DFL);
            send(std::process::id() as i32, RECEIVED.load(SeqCst));
        }
    }
}

pub fn wait(child: Child) -> io::Result<ExitStatus> {
    attend(child, |_| Ok(()))
}

/// Does `work` and then waits, and all the while passes signals on to the child.
pub fn attend(mut child: Child, work: impl FnOnce(&mut Child) -> io::Result<()>) -> io::Result<ExitStatus> {
    CHILD.store(child.id() as i32, SeqCst);
    send(child.id() as i32, RECEIVED.load(SeqCst));
    let (outcome, status) = (work(&mut child), child.wait());
    CHILD.store(0, SeqCst);
    outcome.and(status)
}

fn handler() -> libc::sighandler_t {
    extern "C" fn receive(signal: c_int) {
        RECEIVED.store(signal, SeqCst);
        send(CHILD.load(SeqCst), signal);
    }
    receive as *const () as libc::sighandler_t
}

fn send(process: i32, signal: c_int) {
    if process != 0 && signal != 0 {
        // SAFETY: `kill` touches no memory, and a signal handler may call it.
        unsafe { libc::kill(process, signal) };
    }
}

/// A signal with any other handler keeps it, so one that `nohup` ignores stays ignored.
fn replace_handler(old: libc::sighandler_t, new: libc::sighandler_t) {
    for signal in SIGNALS {
        // SAFETY: zeros are a valid `sigaction`, and our handler only uses atomics and `kill`.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            if libc::sigaction(signal, ptr::null(), &mut action) == 0 && action.sa_sigaction == old {
                (action.sa_sigaction, action.sa_flags) = (new, libc::SA_RESTART | libc::SA_RESETHAND);
                libc::sigaction(signal, &action, ptr::null_mut());
            }
        }
    }
}
