//! `errno`, with the numbers of Linux.

use std::io;

use crate::machine::Machine;
use crate::stop::Result;
use crate::word::Pointer;

pub const EPERM: i32 = 1;
pub const EIO: i32 = 5;
pub const EBADF: i32 = 9;
pub const ENOMEM: i32 = 12;
pub const EBUSY: i32 = 16;
pub const EINVAL: i32 = 22;
pub const ESPIPE: i32 = 29;
pub const EDOM: i32 = 33;
pub const ERANGE: i32 = 34;
pub const EDEADLK: i32 = 35;
pub const EOVERFLOW: i32 = 75;

pub fn error(number: i32) -> io::Error {
    io::Error::from_raw_os_error(number)
}

/// The text of `strerror`.
pub fn message(number: i32) -> String {
    let text = error(number).to_string();
    text.strip_suffix(&format!(" (os error {number})")).unwrap_or(&text).to_owned()
}

pub fn is_known(number: i32) -> bool {
    !message(number).starts_with("Unknown error")
}

impl Machine<'_> {
    pub(super) fn errno(&mut self) -> Result<Pointer> {
        self.own_object("errno", 4, |_, _| Ok(()))
    }

    /// Sets `errno`, and passes on what the function returns.
    pub(super) fn fail<T>(&mut self, number: i32, result: T) -> Result<T> {
        let errno = self.errno()?;
        self.memory.set_integer(errno, 4, number as u64).map(|()| result)
    }

    /// The value of an operation of the host, or else `failure`, with `errno` set.
    pub(super) fn or_fail<T>(&mut self, result: io::Result<T>, failure: T) -> Result<T> {
        result.or_else(|error| self.fail(error.raw_os_error().unwrap_or(EIO), failure))
    }

    /// 0, or else -1 with `errno` set.
    pub(super) fn status<T>(&mut self, result: io::Result<T>) -> Result<i32> {
        self.or_fail(result.map(|_| 0), -1)
    }
}
