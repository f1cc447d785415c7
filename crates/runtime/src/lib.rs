//! Loads compiled objects into a running program. Internal to Palisade: use the `palisade` crate.
//!
//! This crate does the work of the linker, the dynamic loader and the C start-up code, for objects of the processor
//! that it runs on. A [`Loader`] puts them in a [`Space`], which is this process or a sandbox in it. A program is never
//! unloaded, since it may leave threads and exit handlers behind.

#![expect(unsafe_code, reason = "this crate maps memory and enters compiled code")]

mod first_call;
mod layout;
mod libraries;
mod link;
#[cfg_attr(target_arch = "arm", path = "arm.rs")]
#[cfg_attr(target_arch = "x86_64", path = "x86.rs")]
#[cfg_attr(not(any(target_arch = "x86_64", target_arch = "arm")), path = "none.rs")]
mod machine;
mod memory;
mod process;
mod program;
mod space;
mod thread_local;

pub use first_call::{exclusively, serve_first_calls};
pub use libraries::Libraries;
pub use link::{Loaded, Loader};
pub use machine::FILL;
pub use memory::OwnMemory;
pub use process::{at_exit, exit_at_once, flush_standard_output, limit_memory, restore_default_signals};
pub use program::Program;
pub use space::{Extent, Parts, Space, WORD_BYTES};

#[cfg(target_pointer_width = "64")]
type Header = object::elf::FileHeader64<object::LittleEndian>;
#[cfg(target_pointer_width = "32")]
type Header = object::elf::FileHeader32<object::LittleEndian>;
type Elf<'a> = object::read::elf::ElfFile<'a, Header>;

fn malformed(error: object::Error) -> palisade_ir::Error {
    palisade_ir::Error::invalid(format!("the object is malformed: {error}"))
}
