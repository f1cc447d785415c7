//! Runs untrusted C and C++ in this process, confined by software fault isolation.
//!
//! `palisade cc --sandbox` links a module. [`Module`] validates it once, and each [`Instance`] of it has a sandbox of
//! its own. `docs/embedding.md` is the guide, and `docs/sandbox.md` says what is promised.
//!
//! ```no_run
//! use palisade::sandbox::{Instance, Module, Options};
//!
//! let module = Module::open("checksum.sandbox")?;
//! let mut instance = Instance::new(&module, &Options::new().memory_limit(16 << 20))?;
//! let data = instance.copy_in(b"some bytes")?;
//! let sum: u32 = instance.call("checksum", (data.pointer(), data.len()))?;
//! # Ok::<(), palisade::sandbox::Error>(())
//! ```

#[doc(inline)]
pub use palisade_sandbox::{
    Arguments, Buffer, Error, ErrorKind, Frame, Function, Instance, Module, Options, Pointer, Rejection, Result,
    Target, Value, Violation, validate, validate_raw,
};

impl From<Error> for crate::Error {
    fn from(error: Error) -> Self {
        let kind = match error.kind() {
            ErrorKind::Unsupported | ErrorKind::OutOfMemory | ErrorKind::TimeLimit => crate::ErrorKind::Unsupported,
            ErrorKind::Usage | ErrorKind::Stopped => crate::ErrorKind::Usage,
            ErrorKind::Io => crate::ErrorKind::Io,
            _ => crate::ErrorKind::Invalid,
        };
        Self::new(kind, format!("{error:#}"))
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct Guide;
