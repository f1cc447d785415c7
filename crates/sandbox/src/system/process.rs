//! Waits and signals, in a guest that is one process of one thread.

use rustix::io::Errno;

use super::numbers::PROCESS;
use super::{Result, System};
use crate::{Error, ErrorKind};

const LAST_SIGNAL: i32 = 64;

/// A guest has no handlers, so a signal does what it would by default: nothing, or it ends the guest.
pub fn kill(target: i32, signal: i32) -> crate::Result<Result> {
    // 0 and -1 name groups, and the guest is in each.
    let is_guest = [PROCESS as i32, 0, -1].contains(&target);
    match signal {
        _ if !(0..=LAST_SIGNAL).contains(&signal) => Ok(Err(Errno::INVAL)),
        _ if !is_guest => Ok(Err(Errno::SRCH)),
        0 | libc::SIGCHLD | libc::SIGCONT | libc::SIGURG | libc::SIGWINCH => Ok(Ok(0)),
        libc::SIGABRT => Err(Error::new(ErrorKind::Fault, "the guest aborted")),
        _ => Err(Error::new(ErrorKind::Fault, format!("the guest sent itself signal {signal}"))),
    }
}

pub fn deadlock() -> Error {
    Error::new(ErrorKind::Fault, "the guest was stopped for a deadlock: it waits for another thread, and has only one")
}

impl System<'_> {
    /// Nobody else waits or wakes. A wait that could never end gives `EDEADLK`.
    pub(super) fn futex(&mut self, [word, operation, expected, timeout, ..]: [usize; 6], field_bytes: usize) -> Result {
        let is_real_time = operation as i32 & libc::FUTEX_CLOCK_REALTIME != 0;
        let clock = if is_real_time { libc::CLOCK_REALTIME } else { libc::CLOCK_MONOTONIC };
        let until_clock = match operation as i32 & libc::FUTEX_CMD_MASK {
            libc::FUTEX_WAIT => None,
            libc::FUTEX_WAIT_BITSET => Some(clock as usize),
            libc::FUTEX_WAKE | libc::FUTEX_WAKE_BITSET | libc::FUTEX_REQUEUE => return Ok(0),
            _ => return Err(Errno::NOSYS),
        };
        if self.bytes(word, 4)? != (expected as u32).to_le_bytes() {
            return Err(Errno::AGAIN);
        }
        if timeout == 0 {
            return Err(Errno::DEADLK);
        }
        self.sleep(until_clock, timeout, field_bytes)?;
        Err(Errno::TIMEDOUT)
    }
}
