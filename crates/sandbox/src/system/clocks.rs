//! Clocks and sleep.

use std::thread;
use std::time::{Duration, Instant};

use rustix::fs::{Timestamps, UTIME_NOW};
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

    /// Two signed fields of this size.
    fn read_time(&self, pointer: usize, field_bytes: usize) -> Result<Timespec> {
        let (seconds, nanoseconds) = self.bytes(pointer, 2 * field_bytes)?.split_at(field_bytes);
        let spare_bits = 64 - 8 * field_bytes;
        let signed = |field| (bits_of(field) as i64) << spare_bits >> spare_bits;
        Ok(Timespec { tv_sec: signed(seconds), tv_nsec: signed(nanoseconds) as _ })
    }

    /// A file's times of access and of change. A null pointer means now.
    pub(super) fn read_times(&self, pointer: usize, field_bytes: usize) -> Result<Timestamps> {
        let read = |offset| match pointer {
            0 => Ok(Timespec { tv_sec: 0, tv_nsec: UTIME_NOW }),
            _ => self.read_time(pointer.wrapping_add(offset), field_bytes),
        };
        Ok(Timestamps { last_access: read(0)?, last_modification: read(2 * field_bytes)? })
    }

    /// Sleeps for a time, or until a clock shows it. It wakes at the deadline.
    pub(super) fn sleep(&mut self, until_clock: Option<usize>, pointer: usize, field_bytes: usize) -> Result {
        let Timespec { tv_sec: seconds @ 0.., tv_nsec: nanoseconds @ 0..1_000_000_000 } =
            self.read_time(pointer, field_bytes)?
        else {
            return Err(Errno::INVAL);
        };
        let mut time = Duration::new(seconds as u64, nanoseconds as u32);
        if let Some(clock) = until_clock {
            time = time.saturating_sub(now(clock)?.try_into().unwrap_or_default());
        }
        thread::sleep(self.deadline.map_or(time, |end| time.min(end.saturating_duration_since(Instant::now()))));
        Ok(0)
    }
}
