//! Runs validated code in a sandbox. Internal to Palisade: use `palisade::sandbox`, which exports all of this.
//!
//! A guest leaves its sandbox only through a trampoline or a signal, and either way `switch` simply returns. So host
//! calls run on the host's own stack, in safe code, with no guest frame below them.
//!
//! Three modules have `unsafe` code: `space` maps memory, `switch` enters the guest, and `signals` stops it.

#![warn(missing_docs)]

mod backtrace;
mod call;
mod code;
mod error;
mod handle;
mod heap;
mod instance;
mod memory;
mod module;
mod options;
mod signals;
mod space;
mod start;
mod switch;
mod symbols;
mod system;
mod value;

pub use backtrace::Frame;
pub use call::Function;
pub use error::{Error, ErrorKind, Result};
pub use handle::{Buffer, Pointer};
pub use instance::Instance;
pub use module::{Module, Target, validate, validate_raw};
pub use options::Options;
pub use palisade_validate::{Rejection, Violation};
pub use value::{Arguments, Value};
