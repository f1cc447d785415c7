//! Clocks and sleep.

use std::thread;
use std::time::{Duration, Instant};

use rustix::io::Errno;
use rustix::time::{ClockId, Timespec, clock_getres, clock_gettime};

use super::{Result, System};
use crate::value::bits_of;

/// Other numbers would name the clocks of other processes.
fn clock(number: usize) -> Result<ClockId> {
    match number as libc::clockid_t {
        libc::CLOCK_REALTIME | libc::CLOCK_REALTIME_COARSE => Ok(ClockId::Realtime),
        libc::CLOCK_MONOTONIC | libc::CLOCK_MONOTONIC_RAW | libc::CLOCK_MONOTONIC_COARSE | libc::CLOCK_BOOTTIME => {
            Ok(ClockId::Monotonic)
        }
        libc::CLOCK_PROCESS_CPUTIME_ID | libc::CLOCK_THREAD_CPUTIME_ID => Ok(ClockId::ThreadCPUTime),
        _ => Err(Errno::INVAL),
    }
}

pub fn now(number: usize) -> Result<Timespec> {
    clock(number).map(clock_gettime)
}

pub fn resolution(number: usize) -> Result<Timespec> {
    clock(number).map(clock_getres)
}

impl System<'_> {
    /// Writes two 64-bit fields, the second in units of so many nanoseconds. A null pointer asks for nothing.
    pub(super) fn put_time(&mut self, pointer: usize, time: Timespec, unit: u32) -> Result {
        let fields = [time.tv_sec, i64::from(time.tv_nsec as u32 / unit)].map(i64::to_le_bytes);
        if pointer == 0 { Ok(0) } else { self.put(pointer, fields.as_flattened()) }
    }

    /// Sleeps for a time, or until a clock shows it. It wakes at the deadline.
    pub(super) fn sleep(&mut self, until_clock: Option<usize>, pointer: usize, field_bytes: usize) -> Result {
        let (seconds, nanoseconds) = self.bytes(pointer, 2 * field_bytes)?.split_at(field_bytes);
        let (seconds, nanoseconds) = (bits_of(seconds), bits_of(nanoseconds));
        if seconds >> (8 * field_bytes - 1) != 0 || nanoseconds >= 1_000_000_000 {
            return Err(Errno::INVAL);
        }
        let mut time = Duration::new(seconds, nanoseconds as u32);
        if let Some(clock) = until_clock {
            time = time.saturating_sub(now(clock)?.try_into().unwrap_or_default());
        }
        thread::sleep(self.deadline.map_or(time, |end| time.min(end.saturating_duration_since(Instant::now()))));
        Ok(0)
    }
}
