//! Joins compiled functions and a module's data into a position-independent ELF object. Internal to Palisade: use
//! the `palisade` crate.
//!
//! [`build`] works in two rounds. The first gives every global a section and an offset. The second fills in contents,
//! and since every address is known by then, a difference of two labels is a subtraction. The result is an [`Object`],
//! which can be written as a file or as a listing.

mod arm;
mod assembly;
mod builder;
mod checked;
mod code;
mod data;
mod debug;
mod exception_table;
mod expression;
mod file;
pub mod lazy;
mod listing;
mod model;
mod sections;
mod special;
mod symbols;
mod target;
mod unwind;
mod unwind_index;
mod x86;

use palisade_codegen::fragment::Fragment;
use palisade_ir::{GlobalId, Module, Result};

pub use arm::{ARM_FILL, ARMV7, load_addend, store_addend};
pub use assembly::{Assembled, assemble};
pub use listing::flag_letters;
pub use model::Object;
pub use target::Target;
pub use x86::X86_64;

/// The most bytes of code and initialised data in one object. Position-independent code cannot reach further.
pub const CONTENT_LIMIT_BYTES: u64 = 1 << 31;

/// The largest section of zeros. A process has no more address space than this.
pub const ZEROS_LIMIT_BYTES: u64 = 1 << 47;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Gives each function a section of its own, so that the linker can drop it.
    pub function_sections: bool,
    /// The same for each variable.
    pub data_sections: bool,
    /// Adds DWARF for the module's debug information, which has been verified.
    pub debug_info: bool,
}

/// Lays out a verified module. `functions` has an entry for each function that the module emits, in source order,
/// and has been through [`assemble`].
pub fn build<'a>(
    target: &'static Target,
    module: &'a Module,
    functions: &'a [(GlobalId, Fragment)],
    assembled: &'a Assembled,
    options: Options,
) -> Result<Object<'a>> {
    builder::Builder::new(target, module, options).build(functions, assembled)
}
