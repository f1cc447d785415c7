//! Loads a compiled object into this process and runs it. Internal to Palisade: use the `palisade` crate.
//!
//! This crate does the work of the linker, the dynamic loader and the C start-up code for one position-independent
//! object. No page is ever both writable and executable. A program is never unloaded, since it may leave threads and
//! exit handlers behind.

#![expect(unsafe_code, reason = "this crate maps memory and enters compiled code")]

mod host;
mod layout;
mod link;
mod process;
mod program;
mod thread_local;
mod x86;

pub use host::Libraries;
pub use process::{exit_at_once, limit_memory, restore_default_signals};
pub use program::Program;

type Elf<'a> = object::read::elf::ElfFile64<'a, object::LittleEndian>;

fn malformed(error: object::Error) -> palisade_ir::Error {
    palisade_ir::Error::invalid(format!("the object is malformed: {error}"))
}
